#include "capture/ptrace/call_time.h"

#include "base/clock.h"
#include "capture/ptrace/pulse.h"
#include "capture/ptrace/state.h"

enum {
    DEAREST_STOP_NS = 30000,
    COST_STEPS = 32,
    COST_SPREAD = 3, // with cold caches, a stop costs up to this many times the usual
};

// The CPU time of a stop is that of the briefest stretches between two, so this follows their lower
// quartile.
static void learn_cost(uint64_t *cost_ns, uint64_t used_ns)
{
    uint64_t step_ns = *cost_ns / COST_STEPS + 1;
    uint64_t next_ns = !*cost_ns            ? used_ns
                       : used_ns > *cost_ns ? *cost_ns + step_ns
                                            : *cost_ns - MINIMUM(*cost_ns, 3 * step_ns);
    *cost_ns = MINIMUM(next_ns, (uint64_t)DEAREST_STOP_NS);
}

static void take_from_sampler(struct ptracer *tracer, struct traced_thread *thread, uint64_t cpu_ns)
{
    struct credit *own = &thread->credit, *common = &tracer->sampler.pace.common;
    own->owed_ns -= (int64_t)cpu_ns;
    own->since_ns -= MINIMUM(own->since_ns, cpu_ns);
    common->since_ns -= MINIMUM(common->since_ns, cpu_ns);
}

void call_time_arrive(struct call_time *time, struct ptracer *tracer, struct traced_thread *thread,
                      const struct stop *stop, bool was_in_call, uint64_t *stop_cost_ns)
{
    uint64_t before_ns = time->cpu_ns;
    // By a random start, a thread that is briefer than a period gets its share.
    if (!before_ns) {
        time->in_calls_ns = stop->time_ns % tracer->sampler.pace.period_ns;
        time->in_stops_ns = tracer->sampler.pace.period_ns - 1 - time->in_calls_ns;
    }
    if (!before_ns || (stop->kind != STOP_CALL && !was_in_call)) {
        time->cpu_ns = pulse_read(thread).cpu_ns;
        return;
    }
    thread->is_probed = false;
    lookout_read_times(tracer, thread);
    time->cpu_ns = thread->seen.times.cpu_ns;
    uint64_t used_ns = time->cpu_ns - MINIMUM(time->cpu_ns, before_ns);
    learn_cost(stop_cost_ns, used_ns);
    bool is_all_ours = used_ns <= *stop_cost_ns * (was_in_call ? 1 : COST_SPREAD);
    uint64_t ours_ns = is_all_ours ? used_ns : *stop_cost_ns;
    time->in_stops_ns += ours_ns;
    time->in_calls_ns += was_in_call ? used_ns - ours_ns : 0;
    take_from_sampler(tracer, thread, was_in_call ? used_ns : ours_ns);
}

static void pay(struct ptracer *tracer, struct traced_thread *thread, uint64_t *owed_ns,
                bool is_in_tracer)
{
    uint64_t period_ns = tracer->sampler.pace.period_ns;
    if (*owed_ns < period_ns || ptracer_is_backed_up(tracer))
        return;
    struct event event = ptracer_event(thread, EVENT_SAMPLE);
    if (!ptracer_capture(tracer, thread, &event))
        return;
    event.sample.repeats = (uint32_t)(*owed_ns / period_ns - 1);
    event.sample.is_in_tracer = is_in_tracer;
    event.time_ns = clock_now_ns();
    ptracer_queue(tracer, &event);
    tracer->sampled_stops++;
    *owed_ns %= period_ns;
}

void call_time_sample(struct call_time *time, struct ptracer *tracer, struct traced_thread *thread)
{
    pay(tracer, thread, &time->in_calls_ns, false);
    pay(tracer, thread, &time->in_stops_ns, true);
}

// Takes time samples. At ticks that come at random, it stops the threads that may be on a CPU.
// /proc does not tell those from the ones that wait for one, but afterwards it does: the latter
// have needed a new turn to get to their stop. Only the former count, so that code is seen as often
// as it runs.
#include <sched.h>

#include "base/array.h"
#include "base/clock.h"
#include "capture/ptrace/registers.h"
#include "capture/ptrace/state.h"

enum {
    CALL_RELUCTANCE = 8,
    PROMPT_NS = 60000,            // a tick that is later has waited for a CPU
    LONGEST_HANDOVER_NS = 250000, // beyond this, it is unclear when a wait began
    SWITCH_NS = 40000,            // from a thread's losing its CPU until the tracer reads the clock
    LONGEST_SPIN_NS = 60000,      // to sleep and be woken takes about as long
    LONGEST_DELAY_NS = 100000     // beyond this, a late stop tells of the machine's load
};

void sampler_init(struct sampler *sampler, uint32_t frequency_hz)
{
    bool is_known = sched_getaffinity(0, sizeof sampler->own_cpus, &sampler->own_cpus) == 0;
    pace_init(&sampler->pace, frequency_hz,
              is_known ? (uint64_t)CPU_COUNT(&sampler->own_cpus) : CPU_SETSIZE);
}

void sampler_deinit(struct sampler *sampler)
{
    arrfree(sampler->hot);
    arrfree(sampler->probed);
    arrfree(sampler->suspects);
}

void sampler_switch(struct ptracer *tracer, bool is_on)
{
    size_t cursor = 0;
    for (struct traced_thread *thread; (thread = ptracer_next(tracer, &cursor));) {
        thread->is_probed = false;
        if (lookout_read_times(tracer, thread) || thread->hot_place)
            lookout_read_state(tracer, thread);
        // The recorder reads names and mappings for itself when sampling comes on.
        thread->seen.name[0] = '\0';
        arrfree(thread->process->code);
        if (thread->seen.state == 'R')
            lookout_warm(tracer, thread);
    }
    visits_end(&tracer->sampler);
    tracer->is_sampling = is_on;
    tracer->is_awaiting_exec = false;
    pace_start(&tracer->sampler.pace, clock_now_ns());
    CALL_HOOK(tracer, switched, is_on);
}

static void probe(struct ptracer *tracer, struct traced_thread *thread, bool is_prompt)
{
    // One that has only just been resumed is still where it stopped.
    if (thread->seen.state != 'R' || thread->interrupted_ns ||
        thread->stopped_ns >= tracer->woke_ns)
        return;
    thread->is_probe_prompt = is_prompt;
    thread->rival_ns = thread->seen.cpu == (uint32_t)sched_getcpu() ? tracer->woke_ns : 0;
    if (!thread->rival_ns && visits_are_for(&tracer->sampler, thread) &&
        !pace_is_overdue(&tracer->sampler.pace, thread->credit.owed_ns / CALL_RELUCTANCE))
        return;
    ptracer_interrupt(tracer, thread);
    thread->is_probed = thread->interrupted_ns;
    arrput(tracer->sampler.probed, thread->tid);
}

// Not while a thread needs this very CPU to get to its stop.
static void await_probed(struct ptracer *tracer)
{
    array_each (tid, tracer->sampler.probed) {
        const struct traced_thread *thread = ptracer_find(tracer, *tid);
        if (thread && thread->rival_ns)
            return;
    }
    uint64_t end_ns = clock_now_ns() + LONGEST_SPIN_NS;
    array_each (tid, tracer->sampler.probed)
        while (!ptracer_attend(tracer, *tid) && clock_now_ns() < end_ns)
            continue;
}

void sampler_tick(struct ptracer *tracer)
{
    struct sampler *sampler = &tracer->sampler;
    uint64_t start_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    bool takes_samples = !tracer->plan.is_silent && !ptracer_is_backed_up(tracer);
    bool is_prompt = tracer->woke_ns - sampler->pace.due_ns < PROMPT_NS;
    tracer->slowed_ns += pace_tick(&sampler->pace, clock_now_ns());
    sampler->has_planned = false;
    array_clear(sampler->probed);
    // Backwards, as one that goes cold leaves its place to the last.
    for (size_t i = arrlenu(sampler->hot); i-- > 0;) {
        struct traced_thread *thread = sampler->hot[i];
        // What was seen before a probe must last until its stop.
        if (!thread->is_probed && lookout_look(tracer, thread) && takes_samples)
            probe(tracer, thread, is_prompt);
    }
    sampler->pace.unbilled_ns += clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
    await_probed(tracer);
    lookout_audit(tracer, clock_now_ns());
}

// Whether it ran when the tick came. The tracer itself may have taken its CPU, and then its wait
// began no earlier. That tells nothing of a system call unless the timer did it: a late tracer gets
// its turn in calls. Nor does it of a wait, as a thread that has just been woken can look the same.
static bool was_running(const struct traced_thread *thread, const struct thread_sight *before,
                        const struct thread_registers *registers, uint64_t now_ns)
{
    if (thread->seen.turns == before->turns)
        return true;
    uint64_t since_ns = now_ns - thread->rival_ns;
    if (!thread->rival_ns || thread->seen.queued_ns - before->queued_ns > since_ns + SWITCH_NS)
        return false;
    return !registers->is_in_call ||
           (thread->is_probe_prompt && since_ns < LONGEST_HANDOVER_NS && !registers->is_in_wait);
}

// On a crowded machine, a thread may seldom be caught running. Where it was preempted is the next
// best thing, and a system call, which invites that, the last resort.
static bool is_better_than_none(const struct pace *pace, const struct traced_thread *thread,
                                const struct thread_registers *registers)
{
    return !registers->is_in_wait &&
           pace_is_overdue(pace,
                           thread->credit.owed_ns / (registers->is_in_call ? CALL_RELUCTANCE : 1));
}

static void take_sample(struct ptracer *tracer, struct traced_thread *thread,
                        const struct thread_registers *registers)
{
    uint32_t count = pace_weigh(&tracer->sampler.pace, &thread->credit);
    if (!count)
        return;
    struct event event = ptracer_event(thread, EVENT_SAMPLE);
    event.sample = (struct sample_event){.user.registers = registers->user,
                                         .repeats = count - 1,
                                         .is_in_system_call = registers->is_in_call};
    thread->thread_pointer = registers->thread_pointer;
    ptracer_capture_stack(tracer, thread, &event);
    event.time_ns = clock_now_ns();
    ptracer_queue(tracer, &event);
    tracer->sampled_stops++;
}

void sampler_see_stop(struct ptracer *tracer, struct traced_thread *thread, const struct stop *stop)
{
    struct pace *pace = &tracer->sampler.pace;
    bool is_probed = thread->is_probed;
    thread->is_probed = false;
    if (thread->stopped_ns)
        lookout_warm(tracer, thread);
    thread->stopped_ns = stop->time_ns;
    if (!is_probed || stop->kind == STOP_GROUP)
        return;
    uint64_t start_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    struct thread_sight before = thread->seen;
    struct thread_registers registers;
    // The request waits until it is off its CPU, so the times that follow are exact.
    if (!registers_read(thread->tid, &registers))
        return;
    lookout_read_times(tracer, thread);
    bool is_hit = was_running(thread, &before, &registers, stop->time_ns);
    if (is_hit || is_better_than_none(pace, thread, &registers))
        take_sample(tracer, thread, &registers);
    uint64_t work_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
    uint64_t delay_ns =
        stop->time_ns - (thread->rival_ns ? thread->rival_ns : thread->interrupted_ns);
    pace->unbilled_ns += work_ns;
    if (!is_hit)
        return;
    pace_add_stall(pace, MINIMUM(delay_ns, LONGEST_DELAY_NS) + work_ns + tracer->sampler.move_ns);
    visits_see_hit(thread, registers.is_in_call);
}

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
    SWITCH_NS = 40000,          // from a thread's losing its CPU until the tracer reads the clock
    LONGEST_SPIN_NS = 60000,    // to sleep and be woken takes about as long
    LONGEST_DELAY_NS = 100000,  // beyond this, a late stop tells of the machine's load
    LONGEST_QUEUE_NS = 300000,  // the same for the waits between two stops
    LONGEST_STALL_NS = 1000000, // a hypervisor can be this slow to wake a CPU
    LONG_WAY_NS = 100000,       // of CPU time: more than it takes just to get to a stop
    MIGRATION_NS = 100000,      // to fill the caches of another CPU
    DEEP_STACK_BYTES = 256 << 10,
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
        thread->mark.time_ns = 0;
        thread->ration = (struct ration){0};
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

static void probe(struct ptracer *tracer, struct traced_thread *thread)
{
    // One that has only just been resumed is still where it stopped.
    if (thread->seen.state != 'R' || thread->interrupted_ns ||
        thread->stopped_ns >= tracer->woke_ns)
        return;
    thread->rival_ns = thread->seen.cpu == (uint32_t)sched_getcpu() ? tracer->woke_ns : 0;
    if (!thread->rival_ns && visits_are_for(&tracer->sampler, thread) &&
        !pace_is_overdue(&tracer->sampler.pace, thread->credit.owed_ns / CALL_RELUCTANCE))
        return;
    ptracer_interrupt(tracer, thread);
    thread->is_probed = thread->interrupted_ns;
    thread->probe_tick = tracer->sampler.pace.tick_count;
    thread->missed_ticks = thread->rival_ns ? tracer->sampler.pace.missed : 0;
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
    tracer->slowed_ns += pace_tick(&sampler->pace, clock_now_ns());
    sampler->has_planned = false;
    array_clear(sampler->probed);
    // Backwards, as one that goes cold leaves its place to the last.
    for (size_t i = arrlenu(sampler->hot); i-- > 0;) {
        struct traced_thread *thread = sampler->hot[i];
        // What was seen before a probe must last until its stop.
        if (!thread->is_probed && lookout_look(tracer, thread) && takes_samples)
            probe(tracer, thread);
    }
    sampler->pace.unbilled_ns += clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
    await_probed(tracer);
    lookout_audit(tracer, clock_now_ns());
}

// Whether it ran when the tick came. The tracer itself may have taken its CPU, and then its wait
// began no earlier. That tells nothing of a call that waits: a thread that has just been woken can
// look the same.
static bool was_running(const struct traced_thread *thread, const struct thread_times *before,
                        const struct thread_registers *registers, uint64_t now_ns)
{
    if (thread->seen.times.turns == before->turns)
        return true;
    return thread->rival_ns && !registers->is_in_wait &&
           thread->seen.times.queued_ns - before->queued_ns <=
               now_ns - thread->rival_ns + SWITCH_NS;
}

// A thread stops only as it leaves the kernel, so the ticks that it ran through until then belong
// to this stop.
static double count_ticks_on_the_way(const struct pace *pace, const struct traced_thread *thread,
                                     const struct thread_times *before, uint64_t now_ns)
{
    uint64_t used_ns = thread->seen.times.cpu_ns - before->cpu_ns;
    double running = (double)used_ns / (double)(now_ns - thread->interrupted_ns + 1);
    return used_ns > LONG_WAY_NS
               ? (double)(pace->tick_count - thread->probe_tick) * MINIMUM(running, 1.0)
               : 0;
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

// Returns the time that a deep stack took.
static uint64_t take_sample(struct ptracer *tracer, struct traced_thread *thread,
                            const struct thread_registers *registers, uint32_t count)
{
    struct pace *pace = &tracer->sampler.pace;
    struct event event = ptracer_event(thread, EVENT_SAMPLE);
    event.sample = (struct sample_event){.user.registers = registers->user,
                                         .repeats = count - 1,
                                         .is_in_system_call = registers->is_in_call};
    thread->thread_pointer = registers->thread_pointer;
    uint64_t sp = stack_capture_start(&event.sample.user);
    if (capture_measure_stack(tracer, thread, sp) > DEEP_STACK_BYTES)
        event.sample.deep =
            pace_allows_copy(&thread->ration, thread->used_ns, sp) ? DEEP_COPIED : DEEP_AS_BEFORE;
    if (event.sample.deep == DEEP_AS_BEFORE) {
        tracer->slowed_ns += count * pace->period_ns;
        ptracer_queue(tracer, &event);
        return 0;
    }
    uint64_t start_ns = event.sample.deep ? clock_read_ns(CLOCK_THREAD_CPUTIME_ID) : 0;
    ptracer_capture_stack(tracer, thread, &event);
    event.time_ns = clock_now_ns();
    ptracer_queue(tracer, &event);
    tracer->sampled_stops++;
    if (!event.sample.deep)
        return 0;
    uint64_t cost_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
    pace_add_copy(pace, &thread->ration, thread->used_ns, cost_ns);
    return cost_ns;
}

// What its last stop cost. If nothing but the tracer has taken its CPU since, that is all the time
// in which it did not run. Else the way back is taken to be as long as the way there.
static uint64_t measure_stall(const struct traced_thread *thread, bool is_hit, uint64_t now_ns)
{
    const struct stop_mark *mark = &thread->mark;
    const struct thread_sight *seen = &thread->seen;
    uint64_t busy_ns = seen->times.cpu_ns - mark->seen.times.cpu_ns + mark->copy_ns;
    uint64_t lost_ns = now_ns - mark->time_ns - MINIMUM(busy_ns, now_ns - mark->time_ns);
    bool is_undisturbed =
        is_hit && seen->times.turns - mark->seen.times.turns <= (thread->rival_ns ? 2U : 1U) &&
        seen->times.queued_ns - mark->seen.times.queued_ns < LONGEST_QUEUE_NS;
    return (is_undisturbed ? MINIMUM(lost_ns, (uint64_t)LONGEST_STALL_NS) : mark->stall_ns) +
           (seen->cpu != mark->seen.cpu ? MIGRATION_NS : 0);
}

void sampler_see_stop(struct ptracer *tracer, struct traced_thread *thread, const struct stop *stop)
{
    struct pace *pace = &tracer->sampler.pace;
    bool is_probed = thread->is_probed;
    thread->is_probed = false;
    if (thread->stopped_ns)
        lookout_warm(tracer, thread);
    thread->stopped_ns = stop->time_ns;
    if (stop->kind == STOP_EXEC)
        thread->ration = (struct ration){0};
    if (!is_probed || stop->kind == STOP_GROUP)
        return;
    uint64_t start_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    struct thread_times before = thread->seen.times;
    struct thread_registers registers;
    // The request waits until it is off its CPU, so the times that follow are exact.
    if (!registers_read(thread->tid, &registers))
        return;
    lookout_read_times(tracer, thread);
    bool is_hit = was_running(thread, &before, &registers, stop->time_ns);
    double ticks = is_hit ? (double)thread->missed_ticks : 0;
    if (is_hit || !registers.is_in_wait)
        ticks += count_ticks_on_the_way(pace, thread, &before, stop->time_ns);
    uint32_t count = pace_claim(pace, &thread->credit, ticks);
    if (is_hit || is_better_than_none(pace, thread, &registers))
        count += pace_weigh(pace, &thread->credit);
    uint64_t copy_ns = count ? take_sample(tracer, thread, &registers, count) : 0;
    uint64_t work_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns - copy_ns;
    pace->unbilled_ns += work_ns;
    if (thread->mark.time_ns)
        pace_add_stall(pace, measure_stall(thread, is_hit, stop->time_ns));
    uint64_t delay_ns =
        stop->time_ns - (thread->rival_ns ? thread->rival_ns : thread->interrupted_ns);
    thread->mark = (struct stop_mark){
        thread->seen, is_hit ? stop->time_ns : 0,
        MINIMUM(2 * delay_ns, LONGEST_DELAY_NS) + work_ns + tracer->sampler.move_ns, copy_ns};
    if (is_hit)
        visits_see_hit(thread, registers.is_in_call);
}

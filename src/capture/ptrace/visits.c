// A request to stop takes microseconds to reach another CPU, and a thread that makes a system call
// meanwhile stops there instead. One that makes many would be seen nowhere else. So the tracer
// awaits its tick on such a thread's own CPU, where the timer preempts it at whichever instruction
// it is.
#include <sched.h>

#include "base/array.h"
#include "base/clock.h"
#include "capture/ptrace/state.h"

enum {
    TELLING_CALLS = 2, // among its last 64 stops from afar
    FIRST_STAY = 128,  // stops
    LONGEST_STAY = 8192,
    RECENT_LOOKS = 4,
};

void visits_see_hit(struct traced_thread *thread, bool is_in_call)
{
    if (thread->visits_left) {
        thread->visits_left--;
        return;
    }
    if (thread->rival_ns)
        return;
    thread->call_history = thread->call_history << 1 | is_in_call;
    if (__builtin_popcountll(thread->call_history) < TELLING_CALLS)
        return;
    thread->call_history = 0;
    thread->stay = MINIMUM(MAXIMUM(4 * thread->stay, FIRST_STAY), LONGEST_STAY);
    thread->visits_left = thread->stay;
}

bool visits_are_for(const struct sampler *sampler, const struct traced_thread *thread)
{
    return thread->visits_left && CPU_ISSET(thread->seen.cpu, &sampler->own_cpus);
}

static bool is_needier(const struct traced_thread *thread, const struct traced_thread *other)
{
    bool is_busy = thread->idle_looks < RECENT_LOOKS;
    if (is_busy != (other->idle_looks < RECENT_LOOKS))
        return is_busy;
    return is_busy ? thread->credit.owed_ns > other->credit.owed_ns
                   : thread->idle_looks < other->idle_looks;
}

void visits_end(struct sampler *sampler)
{
    if (sampler->is_visiting)
        sched_setaffinity(0, sizeof sampler->own_cpus, &sampler->own_cpus);
    sampler->is_visiting = false;
}

static void move_to(struct sampler *sampler, uint32_t cpu)
{
    if (sampler->is_visiting && cpu == (uint32_t)sched_getcpu())
        return;
    uint64_t start_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    sampler->is_visiting |= sched_setaffinity(0, sizeof cpus, &cpus) == 0;
    sampler->move_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
    sampler->pace.unbilled_ns += sampler->move_ns;
}

void visits_plan(struct ptracer *tracer)
{
    struct sampler *sampler = &tracer->sampler;
    if (sampler->has_planned)
        return;
    struct traced_thread *host = NULL;
    array_each (thread, sampler->hot)
        if (visits_are_for(sampler, *thread) && (!host || is_needier(*thread, host)))
            host = *thread;
    // It may resume on another CPU.
    if (host && host->is_probed)
        return;
    sampler->has_planned = true;
    sampler->move_ns = 0;
    if (host && host->stopped_ns >= sampler->pace.ticked_ns)
        lookout_read_state(tracer, host);
    if (host && visits_are_for(sampler, host))
        move_to(sampler, host->seen.cpu);
    else
        visits_end(sampler);
}

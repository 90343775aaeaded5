#include "capture/ptrace/pulse.h"

#include <unistd.h>

#include "base/clock.h"
#include "capture/procfs.h"

enum {
    IDLE_TO_PAUSE = 32,
    STIR_NS = 150000, // of CPU time, from a wait to a stop or back
};

struct thread_times pulse_read(const struct traced_thread *thread)
{
    char text[80] = "";
    return pread(thread->schedstat, text, sizeof text - 1, 0) > 0
               ? thread_times_parse(text)
               : procfs_thread_times(thread->process->pid, thread->tid);
}

bool pulse_check(struct pulse *pulse, const struct traced_thread *thread, uint64_t now_ns,
                 uint64_t longest_pause_ns)
{
    uint64_t pause_ns = MINIMUM((now_ns - pulse->changed_ns) / IDLE_TO_PAUSE, longest_pause_ns);
    if (!thread->hot_place && now_ns - pulse->checked_ns < pause_ns)
        return false;
    struct thread_times times = thread->hot_place ? thread->seen.times : pulse_read(thread);
    pulse->checked_ns = now_ns;
    if (times.turns != pulse->times.turns || times.cpu_ns != pulse->times.cpu_ns) {
        pulse->has_changed = pulse->changed_ns;
        pulse->changed_ns = pulse->checked_ns = clock_now_ns();
        pulse->times = times;
    }
    return true;
}

bool pulse_has_only_stirred(struct thread_times before, struct thread_times after)
{
    return after.turns == before.turns + 1 && after.cpu_ns - before.cpu_ns < STIR_NS;
}

// In doubt the answer is late, as a time-out may be, and not early.
uint64_t pulse_blocked_since(const struct pulse *pulse, const struct traced_thread *thread)
{
    bool is_same_wait = pulse_has_only_stirred(pulse->times, pulse_read(thread));
    return pulse->changed_ns && is_same_wait ? pulse->changed_ns : clock_now_ns();
}

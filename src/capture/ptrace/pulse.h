// When a thread last ran, as far as the kernel's counts for it show. Reading them does not disturb
// it. Only its tracer may call.
#pragma once

#include "capture/ptrace/threads.h"

struct pulse {
    struct thread_times times;
    uint64_t changed_ns; // when they were first seen as they are
    uint64_t checked_ns; // and last
    bool has_changed;    // since the first look, so the present wait began under our eyes
};

// Zeros if it is gone.
struct thread_times pulse_read(const struct traced_thread *thread);
// The longer a thread has been idle, the less often it is read, unless the sampler reads it anyway.
// Returns whether it was.
bool pulse_check(struct pulse *pulse, const struct traced_thread *thread, uint64_t now_ns,
                 uint64_t longest_pause_ns);
// Whether it has had one turn, too brief for more than the way between a wait and a stop.
bool pulse_has_only_stirred(struct thread_times before, struct thread_times after);
// For a thread that a stop has taken out of a call: a time at which it was in that call already.
uint64_t pulse_blocked_since(const struct pulse *pulse, const struct traced_thread *thread);

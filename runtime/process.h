// The runtime's state in one process, and its link to the recorder. Nothing in the runtime calls
// malloc or takes a lock, and any thread may call, also from a signal handler.
#pragma once

#include "system.h"

// Why every free must take the slow path.
enum { WATCH_ALL = 1, WATCH_UNLOAD = 2 };

// What a forked child finds zeroed, and the child of a vfork shares.
struct lifetime {
    _Atomic uint32_t program; // 0 until it has a number of its own
    uint32_t pid;             // 0 after a fork that libc knows nothing of
    _Atomic uint32_t waiter_count;
};

struct process {
    struct runtime_shared *shared; // NULL unless a recorder is, or may be, listening
    _Atomic uint8_t watch;
    const volatile int *loader_state; // the dynamic loader's: RT_DELETE while it unloads code
    _Atomic uint64_t generation;      // changes once it has
    uint32_t sample_bytes;
    bool has_cycle_stamps;
    bool follows_glibc; // into the calls of mmap and brk that its malloc makes unseen
    bool has_own_malloc;
    bool is_started;
    bool is_starting;
    uint32_t ring_count;
    uint32_t last_program; // which a forked child inherits
    struct lifetime *lifetime;
    uint64_t runtime_base;
    char setting[4352];  // RUNTIME_VARIABLE with its name, as the process got it
    const char *library; // in `setting`
    uint32_t start_uid;
};

extern HIDDEN struct process process;

void process_start_now(void);

// Every hook calls this before it uses `next`. It fails only within the start itself.
INLINE bool process_start(void)
{
    if (UNLIKELY(!process.is_started))
        process_start_now();
    return process.is_started;
}

INLINE enum runtime_state process_state(void)
{
    const struct runtime_shared *shared = process.shared;
    return shared ? atomic_load_explicit(&shared->recorder.state, memory_order_relaxed)
                  : RUNTIME_ENDED;
}

// Also stops all further tracing if it is not.
bool process_is_recorder_alive(void);
void process_call_recorder(struct runtime_shared *shared);
// Waits a while for a futex to change from `value`. Returns false if the recorder is gone.
bool process_wait(struct runtime_shared *shared, _Atomic uint32_t *futex, uint32_t value);
// For a free that `watch` or the loader has sent down the slow path, and before a stack is walked.
void process_follow_loader(void);

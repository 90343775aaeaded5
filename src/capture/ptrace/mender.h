// Hides from a thread what tracing does to its system calls. A stop ends any wait, and so does a
// signal that the thread ignores, which the kernel would have dropped if it were not traced.
//
// A wait is made again with the arguments that it had, and its time-out is kept by the tracer,
// which ends the call when that is due. A transfer that was cut short is completed by detours
// (call_site.h). So whenever the tracer dies, the worst that follows is a late time-out or a short
// count. Only the thread's tracer may call.
#pragma once

#include "capture/ptrace/blocking_calls.h"
#include "capture/ptrace/ptracer.h"
#include "capture/ptrace/pulse.h"

enum mending {
    MENDING_NONE,
    MENDING_RESTART,
    MENDING_REST,     // a detour moves more of the data
    MENDING_QUESTION, // a detour asks for the socket's time-out
};

// A zeroed one has nothing to mend.
struct mender {
    enum mending state;
    struct call_site site; // the program's own call
    uint64_t began_ns;     // no earlier than it really did; 0 until that is needed
    uint64_t deadline_ns;  // when the thread must be stopped, for its call to time out; or 0
    uint64_t timeout_ns;
    bool knows_timeout;
    bool is_entered; // the detour's call
    bool was_asked;  // the last stop, whose request may also cut the call that it let begin
    bool sees_all;   // each call stops, so every restart is followed
    bool has_seen_entry;
    struct detour_call detour;
    uint64_t stub_address;
};

enum call_news {
    CALL_NONE,
    CALL_BEGINS,
    CALL_GOES_ON, // as far as the program will know, it has never left it
    CALL_RETURNS,
};

// First at each stop. `site` becomes the thread's state as its program knows it.
enum call_news mender_arrive(struct mender *mender, const struct traced_thread *thread,
                             const struct stop *stop, const struct pulse *pulse,
                             struct call_site *site);
// Last at each stop. Returns whether the next entry and exit of a call must stop.
bool mender_depart(struct mender *mender, const struct traced_thread *thread);

// A thread's runs and waits, without an event for each switch. Whenever the thread is off its CPU,
// the kernel's counts say exactly how long it has run and how long it has waited for a CPU, and the
// rest of the time it was blocked. So between two such moments the amounts are measured, and only
// their order is assumed. The tracer's own stops are part of the runs, and query/wall.c tells them
// from the thread's CPU time. Only the tracer may call.
#pragma once

#include "capture/procfs.h"
#include "capture/ptrace/mender.h"

// A zeroed one takes the thread up as it finds it.
struct gait {
    bool tells_switches; // else another engine does, and this tells only where the thread waits
    bool is_begun;
    bool is_blocked;
    bool is_unborn;
    struct thread_times times; // as they were when the events so far end
    uint64_t told_ns;          // which is then
    uint64_t still_ns;         // when it was last known to be in the same wait
    uint64_t sleeps;           // its voluntary switches that are accounted for
    bool was_stopped;          // it has not been seen since the tracer let it go on

    bool resumes_call; // the one in `site`, after the last stop
    struct call_site site;
    struct blocked_place place; // of its wait
    bool lacks_registers;       // the stack of that was told with the two that /proc has
};

// What these need to know of the thread besides.
struct walker {
    struct ptracer *tracer;
    struct traced_thread *thread;
    const struct pulse *pulse;
    const struct mender *mender;
    bool is_in_listed_call; // whose stack serves for its waits
};

// After the pulse has been checked.
void gait_look(struct gait *gait, const struct walker *walker);
// Stops a blocked thread whose stack lacks registers, if that can be hidden.
void gait_fetch_registers(struct gait *gait, const struct walker *walker);
void gait_arrive(struct gait *gait, const struct walker *walker, const struct stop *stop,
                 enum call_news news, const struct call_site *site);
void gait_depart(struct gait *gait, const struct walker *walker, const struct stop *stop);
// Tells the rest, as the thread or the sampling has ended.
void gait_end(struct gait *gait, const struct walker *walker);

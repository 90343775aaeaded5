// The one thread that makes every ptrace request. It follows the target and all that it starts,
// passes signals on, takes time samples, and queues ordinary events. It never takes a stop's report
// from the kernel, but only looks at it, so the target runs on unharmed whenever the recorder dies.
#pragma once

#include "capture/engine.h"
#include "capture/ptrace/threads.h"

// Sent to the thread that started the tracer when a launched command has ended, in place of
// SIGCHLD.
#define PTRACER_END_SIGNAL SIGURG

enum stop_kind {
    STOP_ASKED,   // by ptracer_interrupt(); also a new thread's first, and the end of a group stop
    STOP_SIGNAL,  // which is delivered as it resumes
    STOP_GROUP,   // job control: it stays stopped
    STOP_CALL,    // the entry or the exit of a system call
    STOP_CLONING, // it has made a thread or a process
    STOP_EXEC,    // its record has the process's id by now
};

struct stop {
    enum stop_kind kind;
    int signal; // of STOP_SIGNAL and STOP_GROUP; a hook may set the former's to 0
    uint64_t time_ns;
    bool was_asked; // ptracer_interrupt() was waiting for it
};

// What is added to the tracer. All are called on its thread, and each may be NULL.
struct ptracer_hooks {
    void *context;
    // `parent` is NULL for one that was there before, which is not stopped.
    void (*began)(void *context, struct ptracer *tracer, struct traced_thread *thread,
                  const struct traced_thread *parent);
    // Its record is about to be freed: it has exited, or the tracer ends.
    void (*ended)(void *context, struct ptracer *tracer, struct traced_thread *thread);
    // At every stop, before any of its events.
    void (*arrived)(void *context, struct ptracer *tracer, struct traced_thread *thread,
                    struct stop *stop);
    // At every stop, after any time sample and before the thread resumes.
    void (*stopped)(void *context, struct ptracer *tracer, struct traced_thread *thread,
                    struct stop *stop);
    // The sampler has read `thread->seen` anew, and found that it has run.
    void (*has_run)(void *context, struct ptracer *tracer, struct traced_thread *thread);
    void (*switched)(void *context, struct ptracer *tracer, bool is_sampling);
    // About once a period while sampling, after the sampler.
    void (*tick)(void *context, struct ptracer *tracer, uint64_t now_ns);
    // At the time that was given to ptracer_set_deadline().
    void (*deadline)(void *context, struct ptracer *tracer, uint64_t now_ns);
    // Before the target is let go. The stops that it asks for are still handled, for a short while.
    void (*leaving)(void *context, struct ptracer *tracer);
};

struct ptracer_plan {
    const struct engine_request *request;
    struct ptracer_hooks hooks;
    bool is_silent; // beside another engine: only the hooks queue events
};

// For the recorder's thread. SIGCHLD must be blocked in all threads, and left to the tracer.

struct error *ptracer_start(const struct ptracer_plan *plan, struct ptracer **tracer);
// Lets the target go. Takes NULL.
void ptracer_stop(struct ptracer *tracer);
void ptracer_set_sampling(struct ptracer *tracer, bool is_on);
// In order of queueing.
void ptracer_drain(struct ptracer *tracer, event_handler *handler, void *context);
struct engine_totals ptracer_totals(struct ptracer *tracer);
// From now on, copies more of the stacks whose top is not known.
void ptracer_widen_copies(struct ptracer *tracer);
// Runs `work` on the tracer's thread, and waits for it. The work may stop threads and look at their
// stops (WNOWAIT), but neither seize nor detach them. A thread that it leaves stopped is resumed as
// from any stop of that kind.
void ptracer_call(struct ptracer *tracer, void (*work)(struct ptracer *tracer, void *context),
                  void *context);
// Returns once the signals that have reached the target are delivered, as the recorder is about to
// be suspended. Takes NULL.
void ptracer_settle(struct ptracer *tracer);
// Names the programs that were let go (exemptions.h). Takes NULL.
void ptracer_report_exemptions(struct ptracer *tracer, struct run *run);
// The one that runs now, or NULL.
struct ptracer *ptracer_current(void);

// For the tracer's thread.

bool ptracer_is_sampling(const struct ptracer *tracer);
// NULL if it is not traced.
struct traced_thread *ptracer_find(const struct ptracer *tracer, uint32_t tid);
// Each thread in turn, from a `*cursor` of 0 on, and then NULL.
struct traced_thread *ptracer_next(const struct ptracer *tracer, size_t *cursor);
// Asks for a stop. Any kind of stop answers it.
void ptracer_interrupt(struct ptracer *tracer, struct traced_thread *thread);
// For ptracer_call()'s work: handles the stop or the end that a thread has to report, if any.
bool ptracer_attend(struct ptracer *tracer, uint32_t tid);
// Keeps the earliest, until the hook is called.
void ptracer_set_deadline(struct ptracer *tracer, uint64_t time_ns);

// An event of the thread, at this moment.
struct event ptracer_event(const struct traced_thread *thread, enum event_kind kind);
// Fills in `event->sample` from a stopped thread, and queues the mappings that it needs. The copy
// lasts until the next one. False if the thread is gone.
bool ptracer_capture(struct ptracer *tracer, struct traced_thread *thread, struct event *event);
// The same for a thread that need not be stopped, from the registers in `event->sample.user`.
void ptracer_capture_stack(struct ptracer *tracer, struct traced_thread *thread,
                           struct event *event);
// Of its process's memory. Returns how many bytes were mapped.
size_t ptracer_read(const struct traced_thread *thread, uint64_t address, size_t size, void *data);
// Copies it, with all that it points at.
void ptracer_queue(struct ptracer *tracer, const struct event *event);
// Whether the recorder is so far behind that no more stacks should be queued.
bool ptracer_is_backed_up(const struct ptracer *tracer);

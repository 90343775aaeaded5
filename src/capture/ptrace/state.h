// What the files behind ptracer.h share. All but the members under `lock` and the atomic ones
// belong to the tracer's thread.
#pragma once

#include <pthread.h>
#include <sched.h>

#include "base/map.h"
#include "capture/event_queue.h"
#include "capture/ptrace/pace.h"
#include "capture/ptrace/ptracer.h"

#define CALL_HOOK(tracer, name, ...)                                                        \
    do {                                                                                    \
        if ((tracer)->plan.hooks.name)                                                      \
            (tracer)->plan.hooks.name((tracer)->plan.hooks.context, tracer, ##__VA_ARGS__); \
    } while (0)

struct sampler {
    struct pace pace;
    struct traced_thread **hot; // an array: those that are looked at in each tick
    uint32_t *probed;           // tids, of this tick
    uint32_t *suspects;         // tids of cold threads, one of which has run
    uint64_t audit_ns;          // when cold threads are next checked on
    uint64_t audited_ns;
    cpu_set_t own_cpus; // those that the recorder may use
    bool has_planned;   // where to await the next tick
    bool is_visiting;
    uint64_t move_ns; // what it cost to get there
};

struct ptracer {
    struct ptracer_plan plan;
    pthread_t starter;
    pthread_t thread;
    pid_t own_tid;

    pthread_mutex_t lock;
    pthread_cond_t work_done;
    void (*_Atomic work)(struct ptracer *tracer, void *context);
    void *work_context;
    struct event_queue queue;
    struct event_queue drained; // the recorder's

    _Atomic size_t queued_bytes;
    _Atomic size_t window_bytes; // how much is copied of a stack whose top is not known
    _Atomic uint64_t cpu_ns;
    _Atomic uint64_t sampled_stops;
    _Atomic uint64_t slowed_ns;

    struct map threads;   // by tid
    struct map processes; // by pid
    uint32_t *awaited;    // tids that are expected to stop
    struct sampler sampler;
    struct exemptions exemptions;
    struct buffer stack_copy;
    struct buffer outer_copy;
    bool is_sampling;
    bool is_awaiting_exec;
    bool is_leaving;
    bool lacks_map_query;
    uint64_t woke_ns;
    uint64_t deadline_ns;
    uint64_t sweep_ns;       // when all threads are next asked for their reports
    uint64_t sweep_pause_ns; // what is left between two sweeps
};

// attach.c
struct error *attach_to_target(struct ptracer *tracer);

// stops.c
// Handles what SIGCHLD has told of. That names only one thread, or none (0), of all that stopped.
void stops_hear(struct ptracer *tracer, uint32_t tid);
// Handles every report that there is.
void stops_sweep(struct ptracer *tracer);

// parting.c
// `parent` is NULL for one that was there before.
void parting_see_process(struct ptracer *tracer, struct traced_process *process,
                         const struct traced_process *parent);
// While the thread that has made it is still stopped.
void parting_see_child(struct ptracer *tracer, uint32_t tid);
// Whether the thread is to be let go now.
bool parting_see_stop(struct ptracer *tracer, struct traced_thread *thread,
                      const struct stop *stop);

// sampler.c
void sampler_init(struct sampler *sampler, uint32_t frequency_hz);
void sampler_deinit(struct sampler *sampler);
void sampler_switch(struct ptracer *tracer, bool is_on);
void sampler_tick(struct ptracer *tracer);
void sampler_see_stop(struct ptracer *tracer, struct traced_thread *thread,
                      const struct stop *stop);

// capture.c
// How much of the stack a capture would copy, at most.
size_t capture_measure_stack(const struct ptracer *tracer, const struct traced_thread *thread,
                             uint64_t sp);

// visits.c
// For a stop at which the thread was caught running.
void visits_see_hit(struct traced_thread *thread, bool is_in_call);
// Whether a thread is better not stopped from another CPU.
bool visits_are_for(const struct sampler *sampler, const struct traced_thread *thread);
// Before each sleep while sampling. May move the tracer to another CPU.
void visits_plan(struct ptracer *tracer);
void visits_end(struct sampler *sampler);

// lookout.c: reads how threads fare, and leaves alone those that have long been idle.
void lookout_warm(struct ptracer *tracer, struct traced_thread *thread);
// Warms a new thread, unless many are hot.
void lookout_welcome(struct ptracer *tracer, struct traced_thread *thread);
void lookout_drop(struct ptracer *tracer, struct traced_thread *thread);
// Renews the times in `thread->seen`, and accounts for them. Returns whether it has run.
bool lookout_read_times(struct ptracer *tracer, struct traced_thread *thread);
// Renews the rest.
void lookout_read_state(struct ptracer *tracer, struct traced_thread *thread);
// Both, as far as needed. May make it hot or cold.
bool lookout_look(struct ptracer *tracer, struct traced_thread *thread);
// Finds cold threads that have run.
void lookout_audit(struct ptracer *tracer, uint64_t now_ns);

// mappings.c: queues the code that a process has mapped, if that may have changed or lacks `pc`.
void mappings_update(struct ptracer *tracer, struct traced_thread *thread, uint64_t pc);

// Of the tracer's own: left out beside another engine, and while sampling is off.
void ptracer_announce(struct ptracer *tracer, const struct event *event);

// Pairs the beginnings and ends that an engine reports into spans: for each thread its runs and
// waits, which leave no holes in its life, and its calls and faults. Times are the engine's own.
#pragma once

#include "capture/engine.h"
#include "capture/stacker.h"

// A span that has begun.
struct open_span {
    bool is_open;
    struct span_row row;
};

struct track {
    uint32_t pid;
    uint32_t tid;
    thread_id thread;
    uint16_t cpu;
    uint64_t last_ns;   // of any event
    uint64_t exited_ns; // 0 while it lives

    struct open_span run;
    struct open_span wait;
    node_id wait_node;    // where it waits; 0 where it has no user stack
    uint16_t wait_inside; // see model/markers.h
    uint64_t peeked_ns;   // when that stack was read from outside, or 0
    // What stands in for a stack that was not seen, where waits are sampled.
    node_id sample_node; // that of the last sample or call
    node_id brief_node;  // that of the last brief wait
    uint16_t brief_inside;
    bool has_stand_in; // `wait_node` is one of those
    bool wants_peek;
    bool is_presumed;    // no event has yet shown whether it waits or runs
    bool is_woken_early; // before it was off the CPU, by `early_waker`
    struct tracer_peer early_waker;

    struct open_span call;
    node_id call_node;
    uint64_t arguments[SYSCALL_MAX_ARGUMENTS];
    bool lacks_path;
    struct open_span fault;
    bool has_fault_code;
    uint32_t fault_code;
};

struct tracker {
    struct stacker *stacker;
    struct profile *profile;
    uint64_t origin_ns;
    size_t series[SERIES_UNKNOWN]; // the row of each type; 0 if it is not traced
    uint64_t event_count;          // begun so far
    struct map tracks;             // by tid
    uint32_t *to_peek;             // tids
    bool samples_waits;            // as in struct engine
    bool infers_switches;          // they come late, and in order only among themselves
    bool lacks_registers;          // some wait's stack was cut for want of them
    bool has_asked;                // the engine for those
    struct open_span gap;
    struct buffer scratch;
};

// Adds the series that the preset and the engine give.
void tracker_init(struct tracker *tracker, struct stacker *stacker, const struct preset *preset,
                  const struct engine *engine);
void tracker_deinit(struct tracker *tracker);

static inline bool tracker_is_in_use(const struct tracker *tracker)
{
    return tracker->series[SERIES_RUNS];
}

// Takes up the threads that there are already, as events come on at `time_ns`.
void tracker_start(struct tracker *tracker, uint64_t time_ns);
// Ends every span.
void tracker_stop(struct tracker *tracker, uint64_t time_ns);
// For an event before EVENT_SAMPLE, once the tasks have had it.
void tracker_follow(struct tracker *tracker, const struct event *event);
// Before the tasks have an EVENT_EXEC: it may come from any thread, which then takes the pid.
void tracker_prepare_exec(struct tracker *tracker, const struct event *event);
// For any other event, with its stack if it has one.
void tracker_add(struct tracker *tracker, const struct event *event, struct task *task,
                 node_id node);
// Reads the stacks of threads that have been blocked for a while without one.
void tracker_peek(struct tracker *tracker, struct engine *engine);
// Ends the threads that exited before `time_ns`, and whose last switch was not seen.
void tracker_forget_exited(struct tracker *tracker, uint64_t time_ns);

// For the files behind this header.

void tracker_open(struct tracker *tracker, struct track *track, struct open_span *span,
                  uint64_t time_ns, uint16_t kind);
// Does nothing to one that is not open.
void tracker_close(struct tracker *tracker, enum series_type type, struct open_span *span,
                   uint64_t time_ns);
stack_id tracker_stack(struct tracker *tracker, node_id node);

void tracker_begin_wait(struct tracker *tracker, struct track *track, uint64_t time_ns,
                        enum wait_state state);
void tracker_end_wait(struct tracker *tracker, struct track *track, uint64_t time_ns);
void tracker_end_run(struct tracker *tracker, struct track *track, uint64_t time_ns,
                     enum run_end reason);
// For an event that shows the thread on a CPU.
void tracker_see_running(struct tracker *tracker, struct track *track, uint64_t time_ns);
void tracker_switch_in(struct tracker *tracker, struct track *track, const struct event *event);
void tracker_switch_out(struct tracker *tracker, struct track *track, const struct event *event,
                        node_id node);
void tracker_place_wait(struct tracker *tracker, struct track *track, const struct event *event,
                        node_id node);
void tracker_wake(struct tracker *tracker, struct track *track, const struct event *event);

// For the other events of a trace.
void tracker_add_system(struct tracker *tracker, struct track *track, const struct event *event,
                        struct task *task, node_id node);
// Closes a call or a fault whose end will not come.
void tracker_abandon(struct tracker *tracker, struct track *track, uint64_t time_ns);

// The samples of a trace: those that refer to its "stackFrames", and those of V8's profiler.
#pragma once

#include "formats/trace_event/trace.h"

// A row of `calls`.
typedef uint32_t trace_call_id;

struct trace_call {
    frame_id frame;
    trace_call_id parent;
    enum { CALL_MISSING, CALL_DEFINED, CALL_ABOVE_ROOTS, CALL_CLIMBED, CALL_ENTERED } state;
    // Once it is entered.
    node_id node;
    uint32_t depth;
    bool is_broken; // the way to its root is
};

struct trace_sample {
    int64_t time_ns; // for V8 at first the time since the sample before
    int64_t weight;
    trace_call_id call;
    uint32_t thread; // a row; or a tid, if `has_only_tid`
    uint32_t metric; // in the trace's `texts`
    int cpu;
    struct place place;
    bool has_only_tid;
};

// The samples of one event of V8's.
struct v8_chunk {
    uint32_t profile;
    int64_t time_ns;
    size_t first;
    size_t end;
};

struct v8_profile {
    uint32_t thread; // a row
    int64_t start_ns;
    bool has_start;
};

// The pointers are arrays.
struct trace_samples {
    struct trace_call *calls; // row 0 is above all roots
    struct map call_ids;
    struct trace_sample *plain;
    struct trace_sample *v8;
    struct v8_chunk *chunks;
    struct v8_profile *profiles;
    struct map profile_rows;
    trace_call_id *climb;
};

void samples_destroy(struct trace_samples *samples);
// The call with that id, which may not be defined yet. Scope 0 is that of "stackFrames".
trace_call_id samples_call(struct trace *trace, uint32_t scope, struct json_value id);
trace_call_id samples_add_call(struct trace *trace, struct trace_call call);
void samples_add_frame(struct trace *trace, const struct event *event);
void samples_add(struct trace *trace, const struct event *event);
// Once the whole file has been covered.
void samples_enter(struct trace *trace, const struct trace_sample *sample, size_t metric);
void samples_enter_plain(struct trace *trace);

// v8.c. Returns false for an event that holds no part of a profile.
bool samples_add_v8(struct trace *trace, const struct event *event, int64_t time_ns);
// Gives them their times, which the trace then covers.
void samples_time_v8(struct trace *trace);
void samples_enter_v8(struct trace *trace);

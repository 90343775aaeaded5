// A trace-event file as it is gathered. Its events come in any order, and may refer to what comes
// later, so they enter the profile only once all are there. For the files of this folder.
#pragma once

#include "formats/input/importer.h"
#include "formats/input/json_text.h"

// Of something in the file. Both count from 1.
struct place {
    uint32_t number; // among the events, samples and stack frames
    uint32_t line;
};

// What cannot be taken as it stands.
enum flaw {
    FLAW_UNREADABLE,
    FLAW_UNMATCHED_END,
    FLAW_NO_END,
    FLAW_OVERLAP,
    FLAW_THREAD_DURATION,
    FLAW_NO_STACK,
    FLAW_TOO_MANY_NAMES,
    FLAW_UNUSED,
    FLAW_TOTAL,
    FLAW_DRAWING,
    FLAW_COUNT
};

struct flaws {
    uint64_t count;
    struct place first;
    const char *why; // of the first; static, or NULL
};

// The members that mean anything, of an event, a sample or a stack frame. A null is absent.
struct event {
    struct json_value ph, name, cat, pid, tid, ts, dur, tdur, id, id2, scope, args;
    struct json_value sf, stack, weight, cpu, parent, category, kernel;
    struct json_value key; // of a stack frame
    size_t member_count;
    struct place place;
};

typedef uint32_t label_id;

struct label {
    frame_id frame;
    uint32_t name;     // in the trace's `texts`; 0 for none
    mark_name_id zone; // 0 until one is needed
};

enum slice_flag {
    SLICE_IS_END = 1,  // among edges
    SLICE_IS_OPEN = 2, // no end has been found
    SLICE_IS_UNFINISHED = 4,
    SLICE_FOLLOWS_INNER = 8, // its writer puts a slice after those in it
};

// Times are the file's, in nanoseconds. Any two differ by less than 2^62.
struct slice {
    int64_t start_ns;
    int64_t end_ns;
    label_id label;
    uint32_t flags;
    struct place place;
};

// A thread of the file, or all the asynchronous events of one id. The pointers are arrays.
struct strand {
    uint32_t pid;
    uint32_t tid;
    uint32_t real_tid; // these two are `tid`, unless dialect.h has them
    uint32_t first_tid;
    uint32_t name;    // in `texts`
    thread_id thread; // 0 until it has something to show
    struct slice *slices;
    struct nested_slice *nested; // what the slices become
    struct slice *edges;         // beginnings and ends, each at its `start_ns`
};

struct trace_process {
    uint32_t name;
    uint32_t real_pid;
};

// A value of a counter; or a frame, whose value is its duration.
struct trace_value {
    int64_t time_ns;
    double value;
    uint32_t strand;
    mark_name_id name; // 0 for a frame
};

// What dogfish says of a file of its own.
struct own_facts {
    bool is_own;
    bool has_times;
    bool has_spans; // each sample lasts as long as it weighs
    enum counting_unit unit;
    uint32_t metric; // in `texts`
    int64_t ns_per_unit;
    bool has_sure_stacks; // each is whole, or marked as truncated
};

struct trace {
    struct importer importer;
    struct intern_table texts;
    struct buffer scratch;
    struct label *labels;
    struct map label_ids; // by a hash of the name and category as the file has them
    struct map mark_ids;

    struct strand *threads;
    struct map thread_rows; // by pid and tid: 1 + a row
    struct map tid_rows;    // the same by tid alone, for samples
    struct trace_process *processes;
    struct map process_rows;
    struct strand *operations; // asynchronous
    struct intern_table operation_keys;
    struct trace_value *values;
    struct trace_samples *samples;
    struct drawn_call *drawn;

    int64_t first_ns;
    int64_t last_ns;
    struct own_facts own;
    struct flaws flaws[FLAW_COUNT];
    uint64_t overlap_ns;
    bool unused_phases[128];
    bool is_cut_off;
};

void trace_open(struct trace *trace, const struct foreign_file *file, struct profile *profile);
void trace_close(struct trace *trace);

// Its number in `texts`.
uint32_t trace_text(struct trace *trace, struct json_value value);
// For these two, the category stands for a module.
frame_id trace_frame(struct trace *trace, uint32_t name, uint32_t category, bool is_kernel);
label_id trace_label(struct trace *trace, struct json_value name, struct json_value category);
// 0 once there are too many.
mark_name_id trace_mark(struct trace *trace, enum mark_kind kind, uint32_t text);
// A pid or a tid. What is no number of 32 bits gets one, and `*text` is then its own in `texts`.
uint32_t trace_id(struct trace *trace, struct json_value value, uint32_t *text);
// Each gives a row that is added if it is new.
struct trace_process *trace_process(struct trace *trace, uint32_t pid);
uint32_t trace_thread(struct trace *trace, uint32_t pid, uint32_t tid);
uint32_t trace_thread_of(struct trace *trace, const struct event *event);
// The thread of the profile for a row of `threads`.
thread_id trace_show_thread(struct trace *trace, uint32_t row);
// Takes microseconds.
bool trace_parse_time(struct json_value value, int64_t *time_ns);
bool trace_is_time(int64_t time_ns);
void trace_refuse_depth(struct trace *trace);

// Widens the time that the trace covers.
static inline void trace_cover(struct trace *trace, int64_t time_ns)
{
    trace->first_ns = MINIMUM(trace->first_ns, time_ns);
    trace->last_ns = MAXIMUM(trace->last_ns, time_ns);
}

// As the profile counts it, once the whole file has been covered.
static inline uint64_t trace_since_start(const struct trace *trace, int64_t time_ns)
{
    return (uint64_t)(time_ns - trace->first_ns);
}

// events.c
void trace_add_event(struct trace *trace, const struct event *event);

// document.c: gathers the whole file.
void trace_read_document(struct trace *trace);

// drawn.c: the stacks that dogfish draws as slices, which stand in for samples that are cut off.
void trace_add_drawn(struct trace *trace, const struct event *event, int64_t time_ns);
void trace_sample_drawn(struct trace *trace);

// operations.c: lays them on further threads.
void trace_add_lanes(struct trace *trace);

// flaws.c
void trace_note(struct trace *trace, enum flaw flaw, struct place place, const char *why);
void trace_remark_flaws(struct trace *trace);
// For free(); NULL if there is none.
char *trace_describe_flaw(const struct trace *trace, enum flaw flaw);

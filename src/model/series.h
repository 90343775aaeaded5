// The events of one type, as columns. Samples are instants, in order of time. All other events are
// spans: they have a duration and further columns, and come in no order, since each is known only
// when it ends. The spans of one series on one thread never overlap.
#pragma once

#include "base/array.h"
#include "base/reader.h"
#include "model/counting.h"
#include "model/ids.h"

// What `kind`, `value`, `peer` and `detail` hold. Where nothing is said, they are 0.
enum series_type {
    SERIES_SAMPLES,
    // kind: the call's number. value: its result. detail: its arguments (model/syscalls.h).
    SERIES_SYSCALLS,
    // kind: enum fault_kind. value: the address.
    SERIES_FAULTS,
    // A page that the thread wrote out to make room. It has no duration.
    SERIES_PAGE_OUTS,
    // A time on a CPU. kind: enum run_end. value: the kernel's priority plus 1, or 0. If it had to
    // give way, peer is the thread that came next, or else detail says in words who. The stack is
    // that of the wait that follows, or 0.
    SERIES_RUNS,
    // A time off the CPU. kind: enum wait_state. The stack ends in a marker (model/markers.h). If
    // it ended with a wake-up, peer is the waker, or else detail says in words who. cpu: the last.
    SERIES_WAITS,
    // One that hit the thread. kind: enum interrupt_kind. detail: its name. No stack.
    SERIES_INTERRUPTS,
    // A time in which events were lost. value: how many. No stack, and no thread.
    SERIES_GAPS,
    // The waits, and the samples as spans that add up to the runs. It is derived, never stored.
    SERIES_WALL,
    // The origins of a malloc trace, each with the sum of some of its blocks as its value. A query
    // derives it. Its time is that of the peak, or else the start of the range. It has no other
    // columns of a span, and --kind names an enum origin_kind.
    SERIES_ORIGINS,
    // Samples of a counted event (model/counting.h). value: the weight. It has no other columns of
    // a span.
    SERIES_COUNTED,
    SERIES_UNKNOWN, // of a later dogfish
};

enum fault_kind {
    FAULT_OTHER,
    FAULT_ZERO_FILL,
    FAULT_COPY_ON_WRITE,
    FAULT_CACHE_HIT,
    FAULT_PAGE_IN,
};

enum run_end {
    RUN_END_UNKNOWN, // the recording stopped, or events were lost
    RUN_END_BLOCKED,
    RUN_END_PREEMPTED,
    RUN_END_SLICE, // its time slice was used up
    RUN_END_YIELDED,
    RUN_END_THROTTLED,
    RUN_END_EXEC, // it ran on, as a thread of the new program
    RUN_END_EXIT,
    RUN_END_COUNT
};

enum wait_state {
    WAIT_ASLEEP,
    WAIT_UNINTERRUPTIBLE,
    WAIT_FOR_IO,
    WAIT_STOPPED, // by a signal or a debugger
    WAIT_FOR_CPU,
    WAIT_THROTTLED,
    WAIT_UNBORN, // no duration: it only tells who started the thread
    WAIT_STATE_COUNT
};

enum interrupt_kind { INTERRUPT_DEVICE, INTERRUPT_TIMER, INTERRUPT_BETWEEN_CPUS, INTERRUPT_SOFT };

// Added to the kind of a span whose end was not seen, such as a call of `exit`: it has no result,
// and lasted at least its duration.
enum { SPAN_UNFINISHED = 0x8000 };

// Whether a thread in a wait of this kind could have run.
static inline bool wait_is_ready(uint16_t kind)
{
    return kind % SPAN_UNFINISHED == WAIT_FOR_CPU || kind % SPAN_UNFINISHED == WAIT_THROTTLED;
}

// Every pointer but `name` is an array (base/array.h). All are owned.
struct series {
    char *name;
    enum series_type type;
    uint64_t period_ns; // of CPU time that a time sample stands for; 0 if none were taken
    uint64_t *time_ns;  // since the start of the recording
    stack_id *stack;
    thread_id *thread;
    uint16_t *cpu;

    uint64_t *duration_ns;
    uint16_t *kind;
    uint64_t *value;
    thread_id *peer;
    detail_id *detail;

    struct counting counting; // of a counted event
    char *spelling;           // of the same: another name, as the user typed it; may be NULL
    uint64_t weight;          // of the same: that of all rows that were ever added
};

// One row.
struct span_row {
    uint64_t time_ns;
    uint64_t duration_ns;
    uint64_t value;
    stack_id stack;
    thread_id thread;
    thread_id peer;
    detail_id detail;
    uint16_t cpu;
    uint16_t kind;
};

// For a type of spans: "syscalls".
const char *series_type_name(enum series_type type);
enum series_type series_type_of(const char *name, uint64_t period_ns);

static inline bool series_has_spans(const struct series *series)
{
    return series->type != SERIES_SAMPLES && series->type != SERIES_COUNTED;
}

// `series` may be NULL.
static inline size_t series_count(const struct series *series)
{
    return series ? arrlenu(series->time_ns) : 0;
}

static inline void series_add(struct series *series, uint64_t time_ns, stack_id stack,
                              thread_id thread, uint16_t cpu)
{
    arrput(series->time_ns, time_ns);
    arrput(series->stack, stack);
    arrput(series->thread, thread);
    arrput(series->cpu, cpu);
}

static inline void series_add_weighted(struct series *series, uint64_t time_ns, stack_id stack,
                                       thread_id thread, uint16_t cpu, uint64_t weight)
{
    series_add(series, time_ns, stack, thread, cpu);
    arrput(series->value, weight);
    series->weight += weight;
}

// Its rows, if they are things that happened, and not gaps, sums or derived.
uint64_t series_event_count(const struct series *series);
void series_add_span(struct series *series, const struct span_row *span);
// Also for a sample.
struct span_row series_row(const struct series *series, size_t row);
// Only for a series in order of time.
size_t series_count_before(const struct series *series, uint64_t time_ns);
// It may only shrink.
void series_set_count(struct series *series, size_t count);
// Makes room for so many samples in all.
void series_reserve(struct series *series, size_t count);
// Frees its rows.
void series_drop_rows(struct series *series);
void series_deinit(struct series *series);

struct kind_name {
    char text[32];
};

// "read", "zero-fill", "preempted"; empty for a type that has no kinds.
struct kind_name series_kind_name(enum series_type type, uint16_t kind);

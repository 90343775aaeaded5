// What a query lets through of a recording, sorted by thread and time, for the exports that have a
// time axis. It borrows the analysis. One thread at a time.
#pragma once

#include "base/buffer.h"
#include "formats/exports/export.h"
#include "query/events.h"
#include "query/merged_tree.h"

// The intervals of one track of one thread never overlap, but for zones, which nest.
enum track {
    TRACK_ZONES,
    TRACK_FRAMES,
    TRACK_SYSCALLS,
    TRACK_FAULTS,
    TRACK_STATES, // runs and waits
    TRACK_INTERRUPTS,
    TRACK_GAPS, // these two are of thread 0
    TRACK_PAUSES,
    TRACK_COUNT
};

struct track_type {
    const char *name;  // "syscall"
    const char *title; // "system calls"
    unsigned series;   // a bit for each type of series that it holds
};

extern const struct track_type track_types[TRACK_COUNT];

// Arrays, in order of time. Where the weights have no times, `weighed` is in the order of the tree.
struct excerpt_thread {
    uint32_t *weighed; // rows of the analysis' series
    uint32_t *tracks[TRACK_COUNT];
};

struct excerpt {
    const struct analysis *analysis;
    const struct profile *profile;
    struct merged_tree tree;
    struct excerpt_thread *threads; // by thread
    uint64_t from_ns;
    uint64_t to_ns;
    bool has_times; // its weights do: sums and the blocks of a heap have none
    char **remarks; // an array: those of the options, and what had to be left out
    struct event_numbers numbers;
};

struct interval {
    uint64_t start_ns;
    uint64_t end_ns;
    const char *name;
    const char *details;  // "" for none, as is `result`
    const char *result;   // of a system call
    const char *function; // that made it happen, or NULL
    stack_id stack;       // or 0
    bool is_unfinished;
    bool is_clipped; // to the query's range
};

// Set the first four members. The texts of an interval last until the next is taken.
struct track_walk {
    const struct excerpt *excerpt;
    thread_id thread;
    enum track track;
    bool is_terse; // it leaves out `details`, `result` and `function`, which are dear
    size_t next;
    uint64_t end_ns;
    struct kind_name name;
    struct buffer details;
    struct buffer result;
};

// Deinit it after an error too.
struct error *excerpt_init(struct excerpt *excerpt, const struct analysis *analysis,
                           const struct export_options *options);
void excerpt_deinit(struct excerpt *excerpt);
// Whether it has nothing of the thread.
bool excerpt_lacks(const struct excerpt *excerpt, thread_id thread);
// For free(): "solver: cpu-ns (thread 12)".
char *excerpt_title(const struct excerpt *excerpt);
// For a viewer that takes a file without threads for a damaged one.
struct error *excerpt_refuse_empty(const char *viewer);

bool track_walk_next(struct track_walk *walk, struct interval *interval);
void track_walk_deinit(struct track_walk *walk);

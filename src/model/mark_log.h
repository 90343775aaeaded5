// Marks as they are read from a file, at a few bytes each, and their merging into order of time.
// One thread at a time.
#pragma once

#include "base/array.h"
#include "base/buffer.h"
#include "model/ids.h"

struct raw_mark {
    uint64_t time_ns;
    double value; // of a counter
    thread_id thread;
    mark_name_id name;
    bool is_end;      // of the innermost open zone of that name
    bool is_supposed; // a start that was not seen, placed where recording began or resumed
};

// Marks of one thread that were added in order of time.
struct mark_run {
    size_t offset; // in the log's bytes
    thread_id thread;
};

// A place in one of those.
struct mark_cursor {
    uint64_t time_ns; // of the next mark, whose other parts are still to be read
    size_t number;    // of its run
    struct reader rest;
    thread_id thread;
};

// Zeroed, it is empty.
struct mark_log {
    struct buffer bytes;
    struct mark_run *runs; // an array
    uint64_t last_ns;
    uint64_t latest_ns; // of any mark
};

void mark_log_add(struct mark_log *log, const struct raw_mark *mark);
// Leaves it empty.
void mark_log_deinit(struct mark_log *log);

// Goes through a log in the order in which it was filled. Set `log`, and zero the rest.
struct mark_walk {
    const struct mark_log *log;
    size_t next_run;
    struct mark_cursor cursor;
};

// Returns false if none is left.
bool mark_walk_next(struct mark_walk *walk, struct raw_mark *mark);

// Zeroed, it has no marks.
struct mark_merge {
    struct mark_cursor *cursors; // an array that is a binary heap, with the earliest first
    size_t run_count;
};

// Borrows the log, which must not change. Marks of one time keep the order in which they and their
// logs were added. Call it before the first is taken.
void mark_merge_add(struct mark_merge *merge, const struct mark_log *log);
// Returns false if none is left.
bool mark_merge_take(struct mark_merge *merge, struct raw_mark *mark);
void mark_merge_deinit(struct mark_merge *merge);

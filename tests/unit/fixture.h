// Profiles from stacks written as text, one on a line, and queries of them as text.
//
//     main;solve:12>dot:3;libm.so.6!cos 40 thread=2 cpu=1
//
// Frames go from root to leaf, and the count of samples follows. `a>b` is b inlined into a. A plain
// name is in the program `app`, and has debug info; `MODULE!name` has none, and is unnamed if it
// holds "+0x". A stack may start with `[truncated]`. Samples are 1 ms apart, from 0 on.
//
// Threads 1 "main" and 2 "worker" (tids 101, 102) are of process "app" (pid 101), and thread 3
// "helper" (103) is of "tool" (103). The run went perfectly, until a test changes its facts.
#pragma once

#include "model/stack_builder.h"
#include "unit.h"
#include "views/view.h"

enum { FIXTURE_PERIOD_NS = 1000000, FIXTURE_THREADS = 3, FIXTURE_FIRST_TID = 101 };

// It must not move.
struct fixture {
    struct profile profile;
    struct stack_builder builder;
    uint64_t sample_count;

    // Of the last query.
    struct profile_index index;
    struct query query;
    struct analysis analysis;
    struct table table;
    char *text;
};

#define AUTO_FIXTURE CLEANUP(fixture_deinit)

void fixture_init(struct fixture *fixture, const char *stacks);
// Only before the first query.
void fixture_add(struct fixture *fixture, const char *stacks);
stack_id fixture_stack(struct fixture *fixture, const char *text);
void fixture_deinit(struct fixture *fixture);

// Makes `analysis` from options as on the command line: "--focus=solve --collapse-recursion".
struct error *fixture_query(struct fixture *fixture, const char *options);

// Only after the first query.
function_id fixture_function(const struct fixture *fixture, const char *name);
// A few short stacks of the functions a to d, on any thread and two CPUs, for free().
char *fixture_random_stacks(uint64_t seed);

// What these return lasts until the next of them is called.

// Runs a query, and exports it as folded stacks in sorted order.
const char *fixture_folded(struct fixture *fixture, const char *options);
// Builds `table` from the last query. Returns a sorted line for each row of a view of functions:
// the names of the rows above it and its own, then self and total, as in "main;solve 3 10".
const char *fixture_rows(struct fixture *fixture, const char *view, struct view_request request);

// Builds only `table`.
struct error *fixture_view(struct fixture *fixture, const char *view, struct view_request request);
// The last query must have just these notices, as ids between spaces, with `part` in their text.
void fixture_expect_notices(const struct fixture *fixture, const char *expected, const char *part);
// A row's value under its key in JSON.
const void *table_cell(const struct table *table, size_t row, const char *key);
// The number that follows `key` in `text`.
unsigned long number_after(const char *text, const char *key, unsigned long fallback);
// For free().
char *sort_lines(const char *text);

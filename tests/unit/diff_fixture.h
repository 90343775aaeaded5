// Comparisons of profiles that are written as text (fixture.h). A line of "--" parts the runs of
// one.
#pragma once

#include "fixture.h"
#include "views/diff/report.h"

enum { DIFF_FIXTURE_SIDES = 6 };

// Zero it to begin with. It must not move.
struct diff_fixture {
    struct fixture sides[DIFF_FIXTURE_SIDES];
    size_t count;
    struct comparison comparison;
    struct diff_request request; // of the last comparison; a test may add to it
    struct gate gate;
    char *text;
};

#define AUTO_DIFF CLEANUP(diff_fixture_deinit)

// Each run takes as long as its samples. The side's facts may be changed until the first
// comparison.
struct fixture *diff_fixture_add(struct diff_fixture *diff, const char *stacks);
// `options` are those of fixture_query().
const struct comparison *diff_fixture_compare(struct diff_fixture *diff, const char *options);
// Both in one, for two sides and no options.
const struct comparison *diff_fixture_pair(struct diff_fixture *diff, const char *before,
                                           const char *after);
// By label; NULL if there is none.
const struct compared_function *diff_fixture_row(const struct diff_fixture *diff,
                                                 const char *label);
// Also puts it into the request.
enum gate_outcome diff_fixture_gate(struct diff_fixture *diff, double percent);
// It lasts until the next call.
const char *diff_fixture_write(struct diff_fixture *diff, const char *view, const char *format);
void diff_fixture_deinit(struct diff_fixture *diff);

// When to stop adding pairs of runs to a comparison. Whoever looks again and again will see
// something in the end, so the looks are few, and share the usual risk between them.
#pragma once

#include "query/gate.h"

enum { STOPPING_FIRST_PAIRS = 4, STOPPING_MOST_LOOKS = 10 };

#define STOPPING_RISK (CHANGE_USUAL_RISK / STOPPING_MOST_LOOKS)
// Without a limit to judge by, two commands that differ by less than this count as equal.
#define STOPPING_TOLERANCE 0.02

// The count of pairs at which to look next, after `pairs`. The last is `most_pairs`; the others are
// even, so that each command has gone first as often as the other.
size_t stopping_next_look(size_t pairs, size_t most_pairs);

// For these two, measure the change with STOPPING_RISK.

// Whether it is known to be above, or not above, a rise of `limit`, which is 0.05 for 5%.
bool stopping_knows_side(const struct change *change, double limit);
// Whether it is known to be within the tolerance, or else its size is known to within a half.
bool stopping_knows_size(const struct change *change);

enum stopping {
    STOPPING_OPEN,
    STOPPING_ANSWERED, // there is an answer, which more runs would make sharper
    STOPPING_DUE,
    STOPPING_FUTILE, // the gate has nothing to judge by, and more runs will not bring it
};

// Of a comparison that was made with STOPPING_RISK. `limit` is that of the gate, or NULL.
enum stopping stopping_judge(const struct comparison *comparison, enum gate_subject subject,
                             const double *limit);

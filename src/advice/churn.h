// What the two sources of `allocation-churn` share: time samples, and a malloc trace.
#pragma once

#include "advice/whole_run.h"

// The call of the user's that asked for a block or gave it up: that of `payer`, or of the nearest
// caller that is more than a wrapper such as xmalloc, a constructor or a destructor.
call_id churn_find_owner(struct review *review, const struct analysis *analysis, call_id payer);
// Whether one function frees at `release` as often as it allocates at `request`, for all that its
// loops tell.
bool churn_is_paired(struct review *review, const struct analysis *analysis, call_id request,
                     call_id release);

enum churn_kind {
    CHURN_PAIRED,    // a block is freed where it was allocated
    CHURN_GROWING,   // a container is moved again and again
    CHURN_SCATTERED, // many blocks, freed elsewhere
};

// For free().
char *churn_describe_fix(const struct review *review, const struct analysis *analysis,
                         call_id owner, enum churn_kind kind);
void churn_check_blocks(struct review *review);

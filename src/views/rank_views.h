// What the views across the ranks of a parallel job share.
#pragma once

#include "query/balance.h"
#include "views/view.h"

// Adds the ranks and their balance to a summary.
void view_ranks_summarize(const struct view_request *request, const struct balance *balance,
                          struct table *table);
// Fails, saying how to record them, if it has none.
struct error *view_require_ranks(const struct profile *profile);

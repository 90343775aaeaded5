// The balance of ranks in sentences, for the rule of advice and for the views. Each is for free().
#pragma once

#include "query/balance.h"

// The verdict in one sentence; NULL if there is none.
char *balance_describe(const struct balance *balance);
// Where the excess is, what the others do meanwhile, and what was allowed for; may be empty.
char *balance_describe_evidence(const struct balance *balance);
// For BALANCE_UNEVEN.
char *balance_describe_gain(const struct balance *balance);

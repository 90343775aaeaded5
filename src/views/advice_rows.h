// Advice as a table, for the advice view, the summary and listings.
#pragma once

#include "advice/advice.h"
#include "views/view.h"

enum advice_detail { ADVICE_BRIEF, ADVICE_WITH_EVIDENCE };

void advice_rows_begin(struct table *table, enum advice_detail detail);
void advice_rows_add(struct table *table, const struct analysis *analysis,
                     const struct advice *advice);
// Adds the best pieces to a summary, if there are any. `balance` is as for advice_make_given().
void advice_rows_summarize(const struct view_request *request, const struct balance *balance,
                           struct table *table);
// Puts the recording's path, which may be NULL, into each `dogfish report` that advice in the table
// or its sections gives to run next.
void advice_rows_name_recording(struct table *table, const char *path);

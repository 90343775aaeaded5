// The columns of query/ratios.h in a table of functions.
#pragma once

#include "base/quantity.h"
#include "query/ratios.h"
#include "views/view.h"

// Adds them to the rows at the top level of a finished table (function_rows.h).
struct error *ratio_columns_add(const struct view_request *request, struct table *table);
// "1.52", "~1.5" if it is rough, "?" if it is withheld, or nothing.
struct quantity ratio_format(const struct ratio_column *column, struct ratio ratio);
// What those marks mean, for free().
char *ratio_explain_marks(bool has_rough, bool has_withheld);

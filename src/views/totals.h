// The result of `dogfish stat`, as text or JSON: the verdict, the counts, and how far to trust
// them.
#pragma once

#include "model/totals.h"
#include "views/render.h"

// An array. Whoever made the totals may add to it.
struct notice *totals_notices(const struct totals *totals);
void totals_write_text(const struct totals *totals, const struct notice *notices,
                       struct terminal terminal, FILE *out);
void totals_write_json(const struct totals *totals, const struct notice *notices, FILE *out);

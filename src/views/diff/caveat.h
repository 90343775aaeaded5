// What a comparison had to assume of its files' weights. If that is wrong, so is its verdict.
#pragma once

#include "views/diff/report.h"

// An array of at most two. They belong beside the verdict, as well as among the notices.
struct notice *diff_caveats(const struct diff_request *request);
// Appends a short sentence for each, with no name from a file in it.
void diff_say_caveats(const struct diff_request *request, struct buffer *text);

// What a comparison had to assume of its files. If that is wrong, so is its verdict.
#pragma once

#include "views/diff/report.h"

// A short array. They belong beside the verdict, as well as among the notices.
struct notice *diff_caveats(const struct diff_request *request);
// Appends a short sentence for each, with no name from a file in it.
void diff_say_caveats(const struct diff_request *request, struct buffer *text);

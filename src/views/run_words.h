// What there is to say of the runs of a repeated recording.
#pragma once

#include "base/buffer.h"
#include "query/steadiness.h"
#include "views/notices.h"

// The start of the headline, for a profile of several runs. `manner` follows "ran 5 times".
void run_words_describe(const struct profile *profile, const char *title, const char *manner,
                        struct buffer *text);
// "unknown", "steady" or "noisy".
const char *run_words_verdict_name(enum steadiness_verdict verdict);
// Whether the runs are good enough to go by, and what to do if not; for free().
char *run_words_verdict(const struct steadiness *steadiness);
// One for each thing that disturbed them.
void run_words_add_disturbances(const struct profile *profile, const struct steadiness *steadiness,
                                struct notice **notices);

// What is said of ranks and hosts, in headlines, `info` and notices.
#pragma once

#include "base/json.h"
#include "base/quantity.h"
#include "views/notices.h"

// After `prefix`: "8 ranks on 2 hosts", "7 of 8 ranks", "rank 3 of 8" or "2 hosts". Else nothing.
struct quantity cluster_words_extent(const struct profile *profile, const char *prefix);
// As --rank takes them, "0-3,8", and no more than fit a line. `numbers` is a sorted array.
void cluster_words_list_ranks(const uint32_t *numbers, struct buffer *text);
// A line for each host, as an array of strings. NULL if it has one host and no ranks.
char **cluster_words_describe_hosts(const struct profile *profile);
// The members "hosts", "ranks" and "clock_uncertainty_ns".
void cluster_words_write_json(const struct profile *profile, struct json *json);

// About members that are missing, cut or unlike the others, and about the clocks.
void cluster_words_add_notices(const struct profile *profile, struct notice **notices);

// One query applied to several recordings, and their comparison. It borrows the indexes and the
// query, and must not move.
#pragma once

#include "query/comparison.h"

struct lineup_side {
    struct query query; // owns only its cover, and its lists of processes and threads
    char *metric;       // as this recording calls it
    struct analysis analysis;
};

struct lineup {
    struct lineup_side *sides;
    size_t count;
    size_t empty_count; // of the sides in which the focus matched nothing
    struct comparison comparison;
};

struct lineup_request {
    const struct profile_index *const *indexes;
    const char *const *labels; // to say which of them an error is about
    size_t count;
    const struct query *query; // not bound to zones yet
    double risk;               // as for comparison_init()
};

// Fails unless so many recordings can be compared.
struct error *lineup_check_count(size_t count);
// Deinit it after an error too.
struct error *lineup_init(struct lineup *lineup, struct lineup_request request);
void lineup_deinit(struct lineup *lineup);

// For `count` recordings, from the texts of --sizes and --element-bytes, either of which may be
// NULL. `sizes` becomes an array, or stays NULL.
struct error *lineup_parse_sizes(const char *list, const char *element, size_t count,
                                 double **sizes, uint64_t *element_bytes);

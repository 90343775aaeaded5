// The last comparison of open recordings, kept as a document keeps its analysis. Zeroed, it is
// none. It borrows the recordings, and must not move. One thread at a time.
#pragma once

#include "formats/recording.h"
#include "query/compared_tree.h"
#include "query/lineup.h"

struct contrast {
    char *key;
    struct query query;
    struct lineup lineup;
    struct compared_tree tree; // zeroed until it is asked for
};

// Makes it that of an array of recordings under a query, which it may take over and leave zeroed.
// Equal recordings and queries have equal keys.
struct error *contrast_update(struct contrast *contrast, const struct recording *const *recordings,
                              struct query *query, const char *key);
void contrast_clear(struct contrast *contrast);
const struct compared_tree *contrast_tree(struct contrast *contrast);

// For `count` recordings, from the texts of --sizes and --element-bytes, either of which may be
// NULL. `sizes` becomes an array, or stays NULL.
struct error *contrast_parse_sizes(const char *list, const char *element, size_t count,
                                   double **sizes, uint64_t *element_bytes);

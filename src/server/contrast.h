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

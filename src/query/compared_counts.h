// What a comparison's recordings counted beside their stacks: calls, and the events of the counter
// spreadsheet. It borrows the comparison.
#pragma once

#include "query/comparison.h"

struct compared_count {
    const char *name;
    enum metric_unit unit;
    struct compared compared;
};

// Arrays, which are empty unless every recording has such counts for what the query takes.

// Of the functions whose calls are all known, by how much their number changed, most first.
struct compared_count *compared_counts_of_calls(const struct comparison *comparison);
// Of the events that every run counted.
struct compared_count *compared_counts_of_events(const struct comparison *comparison);
void compared_counts_free(struct compared_count **counts);

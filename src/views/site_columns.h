// The columns "host" and "rank", which rows of processes, threads and CPUs get where the profile
// has several hosts, or ranks.
#pragma once

#include "views/table.h"

struct site_cells {
    const char *host;
    uint64_t rank; // or CELL_UNKNOWN
};

enum site_subject { SITE_OF_TASKS, SITE_OF_CPUS };

// Puts them before the first column of an id, or else last. `offset` is that of the cells in a row.
void site_columns_add(struct table *table, const struct profile *profile, enum site_subject subject,
                      size_t offset);
// What they take of a line of text.
size_t site_columns_width(const struct profile *profile);
// Thread 0 is nowhere.
struct site_cells site_of_thread(const struct profile *profile, thread_id thread);
struct site_cells site_of_cpu(const struct profile *profile, uint32_t cpu);

// What a report is asked for: a weight, filters and data mining. One struct stands behind flags,
// URLs and exports. A zeroed query asks for everything.
#pragma once

#include "base/option.h"

enum mining_kind {
    MINING_CHARGE,
    MINING_CHARGE_LIBRARY,
    MINING_FLATTEN_LIBRARY,
    MINING_FOCUS,
    MINING_CHARGE_NO_DEBUG,
    MINING_COLLAPSE_RECURSION,
    MINING_CHARGE_INTERPRETER,
};

struct mining_step {
    enum mining_kind kind;
    char *subject; // a symbol or library; NULL where the kind takes none
};

struct rank_range {
    uint32_t first;
    uint32_t last;
};

// Owns all that it points at. The lists are arrays (base/array.h).
struct query {
    char *metric;
    char *heap;       // of a malloc trace; NULL for malloc's
    char **processes; // pids or names
    char **threads;
    char **hosts; // names, or patterns of them (query/cluster_filter.h)
    struct rank_range *ranks;
    uint32_t *cpus; // as each host numbers them
    char **kinds;   // as series_kind_name() has them
    uint64_t run;   // of a repeated recording, from 1; 0 for all. It needs no binding
    uint64_t from_ns;
    uint64_t to_ns;
    bool has_end;
    char **zones;
    bool takes_no_zone;       // the time outside all zones passes, besides that in `zones`
    uint64_t frame;           // from 1; 0 for none
    struct zone_cover *cover; // NULL for all time. zone_bind_query() sets it, and a frame's range
    struct mining_step *mining;
    char **formulas; // further columns, each well formed (base/formula.h)
};

// Their settings are a `struct query`.
extern const struct option_row query_options[];

struct query_option {
    const char *name;
    char *value; // owned; empty where it takes none
};

// The options that give this query again, but for its metric, as an array.
struct query_option *query_list_options(const struct query *query);
void query_free_options(struct query_option **options);

void query_deinit(struct query *query);
bool query_has_filters(const struct query *query);
// Whether it names hosts, ranks, processes or threads.
bool query_picks_tasks(const struct query *query);
bool query_has_same_mining(const struct query *a, const struct query *b);
// In words, for free(): "thread 12, from 1.00 s, libm charged to its callers". Empty for none.
char *query_describe(const struct query *query);

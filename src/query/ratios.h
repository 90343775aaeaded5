// What counted events say of each function's own code, as columns: formulas such as IPC, events for
// each call, and the count of each event. They follow the filters and the data mining of an
// analysis, which they borrow. Once made, any number of threads may read them.
#pragma once

#include "model/formula_set.h"
#include "query/call_counts.h"

// With fewer samples of one of its events a ratio is withheld, and with fewer than the second it is
// rough: chance alone moves it by more than a fifth.
enum { RATIO_LEAST_SAMPLES = 10, RATIO_SOUND_SAMPLES = 100 };

enum ratio_kind { RATIO_FORMULA, RATIO_PER_CALL, RATIO_TOTAL_PER_CALL, RATIO_EVENT };

struct ratio_column {
    enum ratio_kind kind;
    char *key;   // for programs
    char *title; // for people
    char *help;
    size_t source; // the formula's slot, or the event's place among the counted ones
    bool is_time;  // in nanoseconds
    bool is_minor; // only for programs, as it would repeat a column or crowd the table
    bool is_asked; // by the query
    bool is_bytes;
};

struct ratio {
    double value; // NAN where there is none
    bool is_rough;
    bool is_withheld; // there is none, for want of samples
};

struct event_costs;

// A zeroed one has no columns.
struct ratios {
    const struct analysis *analysis;
    struct ratio_column *columns; // an array
    struct event_costs *events;   // an array
    struct formula_set formulas;
    struct call_counts calls;
    struct error **misfits; // an array: why formulas of the recording have no column
};

// It fails for a formula of the query that names what the recording lacks. Deinit it even then.
struct error *ratios_init(struct ratios *ratios, const struct analysis *analysis);
void ratios_deinit(struct ratios *ratios);
// Fills a cell for each column.
void ratios_of_function(const struct ratios *ratios, function_id function, struct ratio *cells);

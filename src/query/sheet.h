// The counter spreadsheet: the readings that a query lets through, summed into rows, with a column
// for each event and formula. A row's values are worked out when they are asked for. It borrows the
// profile. Once made, any number of threads may read it.
#pragma once

#include "model/profile.h"
#include "query/query.h"

// What tells two rows apart. With none of these there is one row, of everything.
enum { BY_INTERVAL = 1, BY_THREAD = 2, BY_CPU = 4, BY_PROCESS = 8 };

struct sheet_layout {
    unsigned by;
    uint64_t least_ns; // intervals that follow each other are joined until a row is this long
    // Only the intervals that reach into this stretch, each of them whole. 0 for no end.
    uint64_t start_ns;
    uint64_t end_ns;
};

struct sheet_column {
    const char *name;
    const char *unit;
    const char *help;
    const struct read_event *event;      // or else
    const struct bound_formula *formula; // this
    uint32_t slot;
    const char *reason; // why no row has it, or NULL
};

struct sheet_row {
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t duration_ns; // without pauses
    thread_id thread;     // 0 and READING_NO_CPU for a row of the rest, or of all
    uint32_t cpu;
    double busy_ns; // summed over the events, so only good for ranking
    uint32_t first_part;
    uint32_t last_part;
};

struct sheet_part;

struct sheet {
    const struct profile *profile;
    struct formula_set formulas;
    struct sheet_column *columns; // an array: formulas, the user's first, and then events
    struct sheet_row *rows;       // an array, by time and then by id; or else the busiest first
    struct sheet_row total;
    struct sheet_part *parts;
    char **reasons;   // by slot
    bool has_lanes;   // its rows are of single threads, processes or CPUs
    bool is_narrowed; // to some of those
    bool is_prorated; // some interval counts only in part
    // By event: the count that no thread has, where rows or filters may lack it for that reason.
    double rest[READINGS_MAX_EVENTS];
};

enum { SHEET_BY_COUNT = 4 };
// In the order of the BY_ flags.
extern const char *const sheet_by_names[SHEET_BY_COUNT];

// "thread" or "interval,cpu", as a set of BY_ flags.
struct error *sheet_parse_by(const char *list, unsigned *by);
// Deinit it after an error too.
struct error *sheet_init(struct sheet *sheet, const struct profile *profile,
                         const struct query *query, struct sheet_layout layout);
// The values of a row or of `total`, by slot, for free().
struct formula_value *sheet_values(const struct sheet *sheet, const struct sheet_row *row);
// The share of the time that an event was really counted, from 0 to 1.
double sheet_counted_share(const struct sheet *sheet, const struct sheet_column *column);
void sheet_deinit(struct sheet *sheet);

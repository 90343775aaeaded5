// Call counts as the cells of a row.
#pragma once

#include "query/call_counts.h"
#include "views/table.h"

// A number for programs, or CELL_UNKNOWN, and its text for people, or NULL.
struct figure {
    uint64_t number;
    const char *text;
};

struct call_cells {
    struct figure calls;
    struct figure self_ps; // for each call
    struct figure total_ps;
    bool is_exact;
    const char *reason;
    uint64_t margin;
};

// Columns for a row type that has these cells as its member `cells`.
#define CALL_DATA_COLUMNS(row_type)                                                        \
    COLUMN("calls", NULL, COLUMN_OPTIONAL, row_type, cells.calls.number),                  \
        COLUMN("exact", NULL, COLUMN_FLAG, row_type, cells.is_exact),                      \
        COLUMN("calls_margin", NULL, COLUMN_OPTIONAL, row_type, cells.margin),             \
        COLUMN("reason", NULL, COLUMN_TEXT, row_type, cells.reason),                       \
        COLUMN("self_per_call_ps", NULL, COLUMN_OPTIONAL, row_type, cells.self_ps.number), \
        COLUMN("total_per_call_ps", NULL, COLUMN_OPTIONAL, row_type, cells.total_ps.number)
#define CALL_TEXT_COLUMNS(row_type)                                             \
    COLUMN(NULL, "calls", COLUMN_FIGURE, row_type, cells.calls.text),           \
        COLUMN(NULL, "self/call", COLUMN_FIGURE, row_type, cells.self_ps.text), \
        COLUMN(NULL, "total/call", COLUMN_FIGURE, row_type, cells.total_ps.text)

// Whether the count reads ? or ≥, which needs a legend.
bool call_cells_are_marked(const struct call_cells *cells);

// The texts last as long as the table's rows.
struct call_cells call_cells_of_function(const struct function_calls *calls, struct table *table);
// For the part of a function's calls that came from one caller. 0 gives empty cells.
struct call_cells call_cells_of_caller(const struct function_calls *calls, uint64_t count,
                                       struct table *table);
struct call_cells call_cells_of_pair(const struct call_counts *counts, function_id function,
                                     function_id caller, struct table *table);

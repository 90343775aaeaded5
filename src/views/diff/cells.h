// Changes as words and as the cells of a row.
#pragma once

#include "base/quantity.h"
#include "views/diff/report.h"

struct quantity diff_amount(enum metric_unit unit, double value);        // 1.20 s, 0.42 ns, 12.5
struct quantity diff_signed_amount(enum metric_unit unit, double value); // +1.20 s
struct quantity diff_percent(double ratio);                              // +21.3%, 14.2×
// The same as diff_amount(), but "~20,600,000" for an estimate.
struct quantity diff_measured(enum metric_unit unit, const struct measure *measure, double value);
// "+12% to +31%"; in the unit where a percentage says nothing; "exact".
struct quantity diff_bounds(enum metric_unit unit, const struct change *change);
// "95%".
struct quantity diff_confidence(const struct comparison *comparison);

// In the middle of a sentence: "elapsed time", "bytes allocated". For free().
char *diff_subject_name(const struct comparison *comparison, enum gate_subject subject);
enum metric_unit diff_subject_unit(const struct comparison *comparison, enum gate_subject subject);

// NAN is for what is unknown or infinite.
struct change_cells {
    double before;
    double after;
    double change;
    double change_low;
    double change_high;
    double percent;
    double percent_low;
    double percent_high;
    double p_value;
    const char *finding;
    bool is_estimate;
    const char *before_text;
    const char *after_text;
    const char *change_text;
    const char *percent_text;
    const char *bounds_text;
};

struct change_cells change_cells_make(struct table *table, enum metric_unit unit,
                                      const struct compared *compared);

// A title that diff_set_columns() replaces.
#define BOUNDS_TITLE "interval"

// NOLINTBEGIN(bugprone-macro-parentheses): `cells` is a member's name
#define CHANGE_DATA(prefix, row_type, cells)                                            \
    COLUMN(prefix "before", NULL, COLUMN_REAL, row_type, cells.before),                 \
        COLUMN(prefix "after", NULL, COLUMN_REAL, row_type, cells.after),               \
        COLUMN(prefix "change", NULL, COLUMN_REAL, row_type, cells.change),             \
        COLUMN(prefix "change_low", NULL, COLUMN_REAL, row_type, cells.change_low),     \
        COLUMN(prefix "change_high", NULL, COLUMN_REAL, row_type, cells.change_high),   \
        COLUMN(prefix "percent", NULL, COLUMN_REAL, row_type, cells.percent),           \
        COLUMN(prefix "percent_low", NULL, COLUMN_REAL, row_type, cells.percent_low),   \
        COLUMN(prefix "percent_high", NULL, COLUMN_REAL, row_type, cells.percent_high), \
        COLUMN(prefix "p_value", NULL, COLUMN_REAL, row_type, cells.p_value),           \
        COLUMN(prefix "verdict", NULL, COLUMN_TEXT, row_type, cells.finding),           \
        COLUMN(prefix "estimated", NULL, COLUMN_FLAG, row_type, cells.is_estimate)
#define CHANGE_TEXT(row_type, cells)                                              \
    COLUMN(NULL, "before", COLUMN_FIGURE, row_type, cells.before_text),           \
        COLUMN(NULL, "after", COLUMN_FIGURE, row_type, cells.after_text),         \
        SPARE_COLUMN(NULL, "change", COLUMN_FIGURE, row_type, cells.change_text), \
        COLUMN(NULL, "by", COLUMN_FIGURE, row_type, cells.percent_text),          \
        COLUMN(NULL, BOUNDS_TITLE, COLUMN_FIGURE, row_type, cells.bounds_text),   \
        COLUMN(NULL, "verdict", COLUMN_PICTURE, row_type, cells.finding)
// NOLINTEND(bugprone-macro-parentheses)

// Gives a table a copy of `columns`, and rows of that size.
void diff_set_columns(const struct diff_request *request, struct table *table,
                      const struct column *columns, size_t row_size);
// Whether a brief table leaves out a row that changed so little.
bool diff_is_slight(const struct diff_request *request, const struct compared *compared,
                    double whole);
// Whether the table takes a further row. If not, that counts as left out.
bool diff_takes_row(const struct diff_request *request, struct table *table, bool is_slight);
struct place diff_place(const struct matched_function *function);
// "new", "gone" or NULL.
const char *diff_presence(enum presence presence);

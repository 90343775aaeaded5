// The result of a view: rows of any struct that starts with a `struct row_head`, and columns that
// say where in that struct each value is. Text, JSON and CSV are all made from it.
#pragma once

#include <stdio.h>

#include "base/buffer.h"
#include "views/notices.h"

enum column_type {
    COLUMN_NAME,       // const char *: indented and coloured in text
    COLUMN_TEXT,       // const char *, or NULL for none
    COLUMN_SYMBOL,     // the same, but shortened as the name of a function is
    COLUMN_LABEL,      // the same, but not dimmed
    COLUMN_NOTE,       // the same, but prose: if the table is too wide, a numbered footnote
    COLUMN_FIGURE,     // the same, set to the right like a number
    COLUMN_PICTURE,    // the same, and never shortened
    COLUMN_MOMENT,     // uint64_t nanoseconds since the start; seconds in text
    COLUMN_NUMBER,     // uint64_t, printed as it is: an id
    COLUMN_LINE,       // uint64_t, 0 for none
    COLUMN_OPTIONAL,   // uint64_t, as an id is, or CELL_UNKNOWN
    COLUMN_COUNT,      // uint64_t, with thousands separators in text
    COLUMN_WEIGHT,     // uint64_t in the metric's unit; a share of the total in text
    COLUMN_TOP_WEIGHT, // the same, but blank in nested rows; text only
    COLUMN_TIME,       // the same weight, as the time that it stands for, a count or a size
    COLUMN_BAR,        // the same weight, as a bar; text only
    COLUMN_DURATION,   // uint64_t nanoseconds, or CELL_UNKNOWN
    COLUMN_CHANGE,     // int64_t nanoseconds
    COLUMN_REAL,       // double; NAN for none, in JSON and CSV
    COLUMN_BYTES,      // uint64_t
    COLUMN_FLAG,       // bool
    COLUMN_PLACE,      // struct place; text only. Titled "library" where no row has a file
};

#define CELL_UNKNOWN UINT64_MAX

struct column {
    const char *key;   // in JSON and CSV; NULL if it is only for text
    const char *title; // in text; NULL if it is only for JSON and CSV
    enum column_type type;
    size_t offset;
    bool is_spare; // in text, it goes before others are cut short
};

struct place {
    const char *module;
    const char *file; // or NULL
    uint64_t line;
};

struct row_head {
    uint32_t depth;
    bool is_kernel;
    bool has_more; // rows under it were left out
};

struct table;
struct terminal;

// What makes the rows of a table that has too many to hold at once.
struct table_pages {
    void (*fill)(struct table *table); // adds the next rows, if there are any
    void (*destroy)(struct table_pages *pages);
};

// Strings in rows are borrowed from the profile, or from table_keep().
struct table {
    const struct column *columns; // ends with a column that has neither key nor title
    struct column *own_columns;   // an array, if they were made for this table
    size_t row_size;
    const char *children_key; // in JSON; NULL unless rows nest
    char *caption;            // owned; may be NULL
    struct buffer rows;
    size_t omitted; // rows at the top level that a limit left out
    bool is_cut;    // any row was left out
    uint64_t total;
    uint64_t ns_per_unit;
    enum metric_unit unit;
    bool is_estimate;       // text rounds its counts
    const char *time_title; // replaces that of COLUMN_TIME; may be NULL
    struct notice *notices; // an array, owned: about these rows, and not the whole recording
    bool is_for_people;     // if not, columns that only text has may be left empty
    bool is_brief;          // `write_text` may fold rows of no weight
    bool explains_no_rows;  // its caption says why, if it has none
    // For rows that are prose or a drawing in text; NULL for columns.
    void (*write_text)(const struct table *table, const struct terminal *terminal, FILE *out);
    struct intern_table texts;
    struct table_pages *pages; // owned; NULL if `rows` are all

    struct table *sections; // an array of further tables, which CSV leaves out
    const char *key;        // of a section, in JSON
    bool comes_first;       // this section stands before the table that has it
    bool is_record;         // its one row is an object in JSON, and text leaves it out
    char *more; // owned: the options that show omitted rows; if NULL, a section names its `key`
};

#define COLUMN(key, title, type, row_type, member)   \
    {                                                \
        key, title, type, offsetof(row_type, member) \
    }
#define SPARE_COLUMN(key, title, type, row_type, member)   \
    {                                                      \
        key, title, type, offsetof(row_type, member), true \
    }
// NOLINTBEGIN(bugprone-macro-parentheses): `column` is being declared
#define column_each(column, table)                                                         \
    for (const struct column *column = (table)->columns; (column)->key || (column)->title; \
         (column)++)
// NOLINTEND(bugprone-macro-parentheses)
// The value of a column in a row.
#define CELL(type, row, column) (*(type const *)((const char *)(row) + (column)->offset))

static inline bool column_holds_text(const struct column *column)
{
    return column->type <= COLUMN_PICTURE;
}

// Adds a copy of a whole row.
void table_add(struct table *table, const void *row);
// A copy of a text that lasts as long as the rows; NULL for an empty one.
const char *table_keep(struct table *table, const char *text);
// Replaces the rows with the next page of them. Returns false if there is none.
bool table_turn_page(struct table *table);
// Earlier sections may move.
struct table *table_add_section(struct table *table, const char *key, bool comes_first);
size_t table_row_count(const struct table *table);
const struct row_head *table_row(const struct table *table, size_t index);
void table_deinit(struct table *table);

struct ranked {
    uint32_t key;
    uint64_t first; // sorted by these, largest first
    uint64_t second;
};

// Sorts an array, and cuts it to `limit` rows (0 for all), noting in `table` what was left out.
void table_rank(struct table *table, struct ranked *ranking, size_t limit);

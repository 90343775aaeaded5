// Writes a report as text, JSON or CSV. The caller checks the stream for errors.
#pragma once

#include <stdio.h>

#include "base/json.h"
#include "views/notices.h"
#include "views/view.h"

struct terminal {
    size_t width; // 0 where lines may be of any length
    bool has_colour;
    bool has_full_names; // in tables, which may then be of any width
};

struct report {
    const struct view *view;
    const struct analysis *analysis;
    struct table *table; // writing it turns its pages
    const struct notice *notices;
};

struct renderer {
    const char *name;
    void (*write)(const struct report *report, struct terminal terminal, FILE *out);
    bool is_for_people;
    bool shows_notices; // if not, the caller must show them elsewhere
};

extern const struct renderer renderers[];
extern const size_t renderer_count;

void render_text(const struct report *report, struct terminal terminal, FILE *out);
void render_json(const struct report *report, struct terminal terminal, FILE *out);
void render_csv(const struct report *report, struct terminal terminal, FILE *out);

// Parts of the above, for other outputs.
// The table's notices and the recording's, as an array that borrows their texts.
struct notice *render_list_notices(const struct report *report);
void render_table_text(const struct table *table, struct terminal terminal, FILE *out);
// What limits left out of a table, for free().
char *render_describe_cut(const struct table *table);
void render_notices_text(const struct notice *notices, struct terminal terminal, FILE *out);
// Writes the members of an object. As it goes, it flushes them to `out` unless that is NULL.
void render_report_json(const struct report *report, struct json *json, FILE *out);
// The same for the rows of a table, as a list, or as an object if it is a record.
void render_rows_json(struct table *table, const char *key, struct json *json, FILE *out);
void render_notices_json(const struct notice *notices, struct json *json);
// Writes any text as printable lines that fit, from `column` on, the later ones at `indent`.
void render_paragraph(const char *text, size_t column, size_t indent, struct terminal terminal,
                      FILE *out);
// Writes the buffer and empties it.
void render_flush(struct buffer *text, FILE *out);

enum mark { MARK_CHAIN = 1, MARK_DEPTH = 2, MARK_MORE = 4, MARK_NARROW = 8 };
// Explains each of the `marks` that a table has used.
void render_legend(unsigned marks, struct terminal terminal, FILE *out);

enum colour { COLOUR_PLAIN, COLOUR_BOLD, COLOUR_DIM, COLOUR_KERNEL, COLOUR_WARNING, COLOUR_GOOD };
// The escape sequence that switches to a colour, or "" where there is to be none.
const char *render_colour(struct terminal terminal, enum colour colour);
// Writes printable text as a line of at most `width` columns, and empties it.
void render_line(struct buffer *line, size_t width, enum colour colour, struct terminal terminal,
                 FILE *out);

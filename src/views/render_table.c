// Lays a table out as text. Numbers keep their width; names and paths give way when room is short.
#include <inttypes.h>

#include "base/array.h"
#include "base/quantity.h"
#include "base/symbol_text.h"
#include "base/text.h"
#include "views/cell_text.h"
#include "views/guides.h"
#include "views/render.h"
#include "views/short_paths.h"

enum {
    GAP = 2,
    NARROWEST_NAME = 16,
    ROOMY_TEXT = 28,
    WIDEST_PADDING = 100, // where lines may be of any length, longer names push their neighbours
};

struct layout {
    const struct table *table;
    struct terminal terminal;
    const struct column **columns;
    size_t *widths;
    struct guide *guides;
    size_t max_indent;
    size_t folded_width; // that names need without their template arguments
    bool has_files;
    struct short_paths paths;
    unsigned marks;                // that were written
    struct intern_table footnotes; // empty if notes stand in their rows
};

static bool is_text(const struct column *column)
{
    return (column_holds_text(column) && column->type != COLUMN_FIGURE) ||
           column->type == COLUMN_PLACE || column->type == COLUMN_BAR;
}

static const char *name_of(const struct table *table, const struct row_head *row)
{
    column_each (column, table)
        if (column->type == COLUMN_NAME && CELL(const char *, row, column))
            return CELL(const char *, row, column);
    return "";
}

static void gather_paths(struct layout *layout)
{
    column_each (column, layout->table) {
        for (size_t i = 0; column->type == COLUMN_PLACE && i < table_row_count(layout->table);
             i++) {
            const struct row_head *row = table_row(layout->table, i);
            const char *file = CELL(struct place, row, column).file;
            if (file)
                short_paths_add(&layout->paths, name_of(layout->table, row), file);
        }
    }
}

// With as much of its path as is to be shown.
static struct place place_of(const struct layout *layout, const struct row_head *row,
                             const struct column *column)
{
    struct place place = CELL(struct place, row, column);
    if (place.file)
        place.file = short_paths_find(&layout->paths, name_of(layout->table, row), place.file);
    return place;
}

static const char *title_of(const struct layout *layout, const struct column *column)
{
    if (column->type == COLUMN_TIME && layout->table->time_title)
        return layout->table->time_title;
    if (column->type == COLUMN_TIME && !layout->table->ns_per_unit)
        return metric_unit_name(layout->table->unit);
    return column->type == COLUMN_PLACE && !layout->has_files ? "library" : column->title;
}

// 0 for none.
static uint32_t footnote_of(const struct layout *layout, const struct row_head *row,
                            const struct column *column)
{
    const char *note = CELL(const char *, row, column);
    return note ? intern_find(&layout->footnotes, note) : 0;
}

static void format_symbol(const struct layout *layout, const char *name, struct buffer *text)
{
    if (layout->terminal.has_full_names) {
        text_append_printable(text, name);
        return;
    }
    AUTO_FREE char *readable = symbol_make_readable(name);
    if (!layout->terminal.width && strstr(readable, "::"))
        memory_replace_string(&readable, symbol_fold_towards(readable, WIDEST_PADDING));
    text_append_printable(text, readable);
}

// `row` is NULL for the titles.
static const char *format_cell(const struct layout *layout, const struct row_head *row,
                               const struct column *column, struct buffer *text)
{
    text->size = 0;
    if (row && row->depth && column->type == COLUMN_TOP_WEIGHT)
        return "";
    if (!row)
        text_append_printable(text, title_of(layout, column));
    else if (column->type == COLUMN_PLACE)
        cell_format_place(place_of(layout, row, column), SIZE_MAX, text);
    else if (column->type == COLUMN_NOTE && footnote_of(layout, row, column))
        buffer_format(text, "(%" PRIu32 ")", footnote_of(layout, row, column));
    else if (column->type == COLUMN_FLAG)
        buffer_append_string(text, CELL(bool, row, column) ? "yes" : "no");
    else if (column->type == COLUMN_REAL)
        buffer_append_string(text, quantity_real(CELL(double, row, column)).text);
    else if (!column_holds_text(column))
        cell_format_number(layout->table, column->type, CELL(uint64_t, row, column), text);
    else if (!CELL(const char *, row, column))
        return "";
    else if (column->type == COLUMN_NAME || column->type == COLUMN_SYMBOL)
        format_symbol(layout, CELL(const char *, row, column), text);
    else
        text_append_printable(text, CELL(const char *, row, column));
    return buffer_text(text);
}

static size_t measure_name(struct layout *layout, size_t index, const char *name)
{
    AUTO_BUFFER struct buffer text = {0};
    guide_append(&layout->guides[index], layout->max_indent, &text);
    buffer_append_string(&text, table_row(layout->table, index)->has_more ? " +" : "");
    size_t extra = text_width(buffer_text(&text));
    symbol_append_folded(&text, name);
    size_t folded = text_width(buffer_text(&text));
    layout->folded_width = MAXIMUM(layout->folded_width, folded);
    return extra + text_width(name);
}

static void measure(struct layout *layout)
{
    const struct table *table = layout->table;
    AUTO_BUFFER struct buffer text = {0};
    column_each (column, table) {
        if (!column->title)
            continue;
        size_t width = 0;
        for (size_t i = 0; i < table_row_count(table); i++) {
            const struct row_head *row = table_row(table, i);
            const char *cell = format_cell(layout, row, column, &text);
            size_t needed =
                column->type == COLUMN_NAME ? measure_name(layout, i, cell) : text_width(cell);
            width = MAXIMUM(width, needed);
            layout->has_files |=
                column->type == COLUMN_PLACE && CELL(struct place, row, column).file;
        }
        size_t title_width = text_width(format_cell(layout, NULL, column, &text));
        // A column of words that has none only takes room.
        if (width || !(column_holds_text(column) || column->type == COLUMN_PLACE))
            width = MAXIMUM(width, title_width);
        if (width) {
            arrput(layout->columns, column);
            arrput(layout->widths, layout->terminal.width ? width : MINIMUM(width, WIDEST_PADDING));
        }
    }
}

// Prose cannot be cut as a name can, and rows tend to repeat it.
static void move_notes_below(struct layout *layout)
{
    size_t needed = 0;
    array_each (width, layout->widths)
        needed += GAP + *width;
    if (!layout->terminal.width || needed <= layout->terminal.width)
        return;
    const struct table *table = layout->table;
    column_each (column, table)
        for (size_t i = 0; column->type == COLUMN_NOTE && i < table_row_count(table); i++)
            intern_string(&layout->footnotes, CELL(const char *, table_row(table, i), column));
    if (intern_count(&layout->footnotes) == 1)
        return;
    array_clear(layout->columns);
    array_clear(layout->widths);
    measure(layout);
}

static void write_footnotes(const struct layout *layout, FILE *out)
{
    for (uint32_t number = 1; number < intern_count(&layout->footnotes); number++) {
        fputs(number == 1 ? "\n" : "", out);
        AUTO_FREE char *label = memory_format("%*s(%" PRIu32 ") ", GAP, "", number);
        size_t indent = strlen(label);
        fputs(label, out);
        render_paragraph(intern_text(&layout->footnotes, number), indent, indent, layout->terminal,
                         out);
    }
}

static void drop_spare_columns(struct layout *layout)
{
    size_t needed = 0;
    for (size_t i = 0; i < arrlenu(layout->columns); i++)
        needed += GAP + MINIMUM(layout->widths[i], (size_t)ROOMY_TEXT);
    for (size_t i = arrlenu(layout->columns); layout->terminal.width && i-- > 0;) {
        if (needed <= layout->terminal.width || !layout->columns[i]->is_spare)
            continue;
        needed -= GAP + MINIMUM(layout->widths[i], (size_t)ROOMY_TEXT);
        arrdel(layout->columns, i);
        arrdel(layout->widths, i);
        layout->marks |= MARK_NARROW;
    }
}

// Takes from template arguments, then from the widest text, counting a name as half as wide as it
// is. If that is not enough, the last columns go.
static void shrink(struct layout *layout)
{
    while (layout->terminal.width && arrlenu(layout->columns) > 1) {
        size_t used = 0;
        size_t *widest = NULL;
        size_t widest_score = 0;
        for (size_t i = 0; i < arrlenu(layout->columns); i++) {
            size_t *width = &layout->widths[i];
            *width = MINIMUM(*width, layout->terminal.width);
            used += GAP + *width;
            size_t score = layout->columns[i]->type == COLUMN_LABEL
                               ? MINIMUM(*width, *width / 2 + CELL_NARROWEST_TEXT / 2)
                           : layout->columns[i]->type != COLUMN_NAME ? *width
                           : *width > MAXIMUM(layout->folded_width, (size_t)NARROWEST_NAME)
                               ? SIZE_MAX
                               : *width / 2;
            if (is_text(layout->columns[i]) && layout->columns[i]->type != COLUMN_PICTURE &&
                score > MAXIMUM(widest_score, CELL_NARROWEST_TEXT)) {
                widest = width;
                widest_score = score;
            }
        }
        if (used <= layout->terminal.width)
            return;
        if (widest) {
            --*widest;
        } else {
            size_t last = arrlenu(layout->columns) - 1;
            last -= layout->columns[last]->type == COLUMN_NAME;
            arrdel(layout->columns, last);
            arrdel(layout->widths, last);
            layout->marks |= MARK_NARROW;
        }
    }
}

static enum colour colour_of(const struct row_head *row, const struct column *column)
{
    if (!row || column->type == COLUMN_PLACE || column->type == COLUMN_TEXT ||
        column->type == COLUMN_SYMBOL || column->type == COLUMN_NOTE)
        return COLOUR_DIM;
    return column->type == COLUMN_NAME && row->is_kernel ? COLOUR_KERNEL : COLOUR_PLAIN;
}

// The name has what room its guide and its mark leave.
static void format_name(struct layout *layout, size_t index, const char *name, size_t room,
                        struct buffer *cell)
{
    const struct guide *guide = &layout->guides[index];
    const char *more = table_row(layout->table, index)->has_more ? " +" : "";
    size_t wanted = MINIMUM(text_width(name), MINIMUM(room / 2, (size_t)NARROWEST_NAME));
    size_t spare = room - MINIMUM(room, wanted + strlen(more) + GUIDE_STEP);
    AUTO_BUFFER struct buffer text = {0};
    if (!guide_append(guide, MINIMUM(layout->max_indent, spare), &text))
        layout->marks |= MARK_DEPTH;
    else if (guide->mark == GUIDE_ONLY)
        layout->marks |= MARK_CHAIN;
    layout->marks |= *more ? MARK_MORE : 0;
    size_t used = text_width(buffer_text(&text)) + strlen(more);
    symbol_append_fitted(&text, name, room > used ? room - used : 1);
    buffer_append_string(&text, more);
    text_append_fitted(cell, buffer_text(&text), room);
}

// `number` counts rows from 1, and is 0 for the titles.
static void write_row(struct layout *layout, size_t number, FILE *out)
{
    const struct row_head *row = number ? table_row(layout->table, number - 1) : NULL;
    AUTO_BUFFER struct buffer text = {0};
    AUTO_BUFFER struct buffer cell = {0};
    size_t blanks = 0; // held back, so that no line ends in spaces
    for (size_t i = 0; i < arrlenu(layout->columns); i++) {
        const struct column *column = layout->columns[i];
        size_t width = layout->widths[i];
        size_t room = layout->terminal.width ? width : SIZE_MAX;
        const char *content = format_cell(layout, row, column, &text);
        cell.size = 0;
        if (row && column->type == COLUMN_NAME)
            format_name(layout, number - 1, content, room, &cell);
        else if (row && column->type == COLUMN_PLACE)
            cell_format_place(place_of(layout, row, column), room, &cell);
        else if (column->type == COLUMN_SYMBOL)
            symbol_append_fitted(&cell, content, room);
        else
            text_append_fitted(&cell, content, room);
        size_t used = text_width(buffer_text(&cell));
        size_t padding = width - MINIMUM(width, used);
        blanks += GAP + (is_text(column) ? 0 : padding);
        if (cell.size) {
            enum colour colour = colour_of(row, column);
            fprintf(out, "%*s%s%s%s", (int)blanks, "",
                    colour ? render_colour(layout->terminal, colour) : "", buffer_text(&cell),
                    colour ? render_colour(layout->terminal, COLOUR_PLAIN) : "");
            blanks = 0;
        }
        blanks += is_text(column) ? padding : 0;
    }
    fputs("\n", out);
}

void render_table_text(const struct table *table, struct terminal terminal, FILE *out)
{
    if (table->write_text) {
        table->write_text(table, &terminal, out);
        return;
    }
    terminal.width = terminal.has_full_names ? 0 : terminal.width;
    struct layout layout = {table, terminal, .guides = guides_make(table),
                            .max_indent = terminal.width ? terminal.width / 4 : WIDEST_PADDING / 2};
    gather_paths(&layout);
    measure(&layout);
    move_notes_below(&layout);
    drop_spare_columns(&layout);
    shrink(&layout);
    for (size_t number = 0; number <= table_row_count(table) && !ferror(out); number++)
        write_row(&layout, number, out);
    write_footnotes(&layout, out);
    render_legend(layout.marks, terminal, out);
    short_paths_deinit(&layout.paths);
    intern_deinit(&layout.footnotes);
    arrfree(layout.columns);
    arrfree(layout.widths);
    free(layout.guides);
}

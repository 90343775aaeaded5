// Draws structs as text: a row for each field, and a rule where a cache line starts.
#include <inttypes.h>

#include "base/file.h"
#include "base/quantity.h"
#include "base/symbol_text.h"
#include "base/text.h"
#include "views/layout_rows.h"
#include "views/render.h"

enum {
    INDENT = 2,
    GAP = 2,
    BAR_WIDTH = 10,
    FIGURES_WIDTH = INDENT + 7 + 7 + GAP + 6 + 1 + GAP, // without the bar
    NARROWEST_FOR_BAR = 60,
    WIDEST_NAME = 32,
    WIDEST_TYPE = 40,
    NARROWEST_PART = 10,
    PLACE_WIDTH = 22,
    // Of a struct with more, runs of cold fields are folded unless --limit is given.
    MOST_ROWS = 40,
};

static size_t bar_width(struct terminal terminal)
{
    return terminal.width && terminal.width < NARROWEST_FOR_BAR ? 0 : BAR_WIDTH;
}

struct drawing {
    const struct table *table;
    struct terminal terminal;
    FILE *out;
    const struct layout_row *whole; // its fields follow it
    size_t count;
    size_t name_width;
    size_t type_width; // 0 where there is no room, as for the next
    size_t place_width;
    uint64_t heaviest;
    uint64_t next_line; // the first cache line that has no rule yet
    struct buffer line;
};

static void append_name(struct buffer *out, const char *name, size_t width)
{
    AUTO_BUFFER struct buffer printable = {0};
    text_append_printable(&printable, name);
    symbol_append_short(out, buffer_text(&printable), width);
}

static void end_line(struct drawing *drawing, enum colour colour)
{
    size_t width = drawing->terminal.width ? drawing->terminal.width : SIZE_MAX;
    render_line(&drawing->line, width, colour, drawing->terminal, drawing->out);
}

static void add_cell(struct drawing *drawing, const char *text, size_t width)
{
    if (!width)
        return;
    AUTO_BUFFER struct buffer cell = {0};
    append_name(&cell, text ? text : "", width);
    buffer_append_string(&drawing->line, buffer_text(&cell));
    buffer_repeat(&drawing->line, ' ',
                  width + GAP - MINIMUM(width, text_width(buffer_text(&cell))));
}

// For free().
static char *label_of(const struct layout_row *whole, const struct layout_row *row)
{
    struct buffer text = {0};
    bool is_own = strcmp(row->kind, "field") == 0 || row->bit_size != CELL_UNKNOWN;
    buffer_append_string(&text, is_own ? row->is_shared ? "| " : "" : "(");
    if (is_own && strcmp(row->owner, whole->name) != 0)
        buffer_format(&text, "%s::", row->owner);
    buffer_format(&text, "%s%s", row->name, is_own ? "" : ")");
    return buffer_take_text(&text);
}

static void measure(struct drawing *drawing)
{
    size_t name = strlen("field");
    size_t type = strlen("type");
    for (size_t i = 1; i <= drawing->count; i++) {
        const struct layout_row *row = &drawing->whole[i];
        AUTO_FREE char *label = label_of(drawing->whole, row);
        AUTO_BUFFER struct buffer fitted = {0};
        append_name(&fitted, row->type ? row->type : "", WIDEST_TYPE);
        name = MAXIMUM(name, MINIMUM(strlen(label), (size_t)WIDEST_NAME));
        type = MAXIMUM(type, text_width(buffer_text(&fitted)));
        drawing->heaviest = MAXIMUM(drawing->heaviest, row->weight);
    }
    size_t width = drawing->terminal.width ? drawing->terminal.width : SIZE_MAX;
    size_t room = width - MINIMUM(width, FIGURES_WIDTH + bar_width(drawing->terminal));
    drawing->name_width = MINIMUM(name, MAXIMUM(room, (size_t)NARROWEST_PART));
    room -= MINIMUM(room, drawing->name_width + GAP);
    drawing->type_width = room >= MINIMUM(type, (size_t)NARROWEST_PART) ? MINIMUM(type, room) : 0;
    drawing->place_width = room >= type + GAP + PLACE_WIDTH ? PLACE_WIDTH : 0;
}

static void write_heading(struct drawing *drawing)
{
    const struct layout_row *whole = drawing->whole;
    if (!text_ends_with(whole->name, "{...}"))
        buffer_format(&drawing->line, "%s ", whole->kind);
    append_name(&drawing->line, whole->name,
                drawing->terminal.width ? drawing->terminal.width * 2 / 3 : SIZE_MAX);
    buffer_format(&drawing->line, "  %s",
                  quantity_share(whole->weight, drawing->table->total).text);
    end_line(drawing, COLOUR_BOLD);
    AUTO_BUFFER struct buffer facts = {0};
    buffer_format(&facts, "%s, aligned to %" PRIu64, quantity_of(whole->size, "byte").text,
                  whole->alignment);
    if (whole->padding)
        buffer_format(&facts, ", %s of them padding", quantity_count(whole->padding).text);
    if (whole->place.file)
        buffer_format(&facts, "; defined at %s:%" PRIu64, file_base_name(whole->place.file),
                      whole->place.line);
    render_paragraph(buffer_text(&facts), 0, 0, drawing->terminal, drawing->out);
    fputs("\n", drawing->out);
    buffer_format(&drawing->line, "%*s%7s%7s%*s%6s %*s", INDENT, "", "offset", "size", GAP, "",
                  "heat", (int)bar_width(drawing->terminal) + GAP, "");
    add_cell(drawing, "field", drawing->name_width);
    add_cell(drawing, "type", drawing->type_width);
    add_cell(drawing, "hottest at", drawing->place_width);
    end_line(drawing, COLOUR_DIM);
}

// Of the lines that start at or before `offset`; those within the row before share one rule.
static void write_rule(struct drawing *drawing, uint64_t offset)
{
    uint64_t line_bytes = drawing->whole->line_bytes;
    uint64_t line = offset / line_bytes;
    if (line < drawing->next_line || drawing->whole->size <= line_bytes)
        return;
    buffer_format(&drawing->line, "%*s── cache line %" PRIu64, INDENT, "", drawing->next_line);
    if (line > drawing->next_line)
        buffer_format(&drawing->line, " to %" PRIu64, line);
    if (drawing->next_line * line_bytes < offset)
        buffer_format(&drawing->line, ", from %" PRIu64 " (in the row above)",
                      drawing->next_line * line_bytes);
    buffer_append_string(&drawing->line, " ");
    size_t end = FIGURES_WIDTH + bar_width(drawing->terminal) + drawing->name_width +
                 (drawing->type_width ? GAP + drawing->type_width : 0);
    for (size_t used = text_width(buffer_text(&drawing->line)); used < end; used++)
        buffer_append_string(&drawing->line, "─");
    end_line(drawing, COLOUR_DIM);
    drawing->next_line = line + 1;
}

static void add_heat(struct drawing *drawing, const struct layout_row *row)
{
    buffer_format(&drawing->line, "%*s%6s ", GAP, "",
                  row->weight   ? quantity_share(row->weight, drawing->table->total).text
                  : row->is_hot ? "used"
                                : "");
    double length =
        drawing->heaviest ? BAR_WIDTH * (double)row->weight / (double)drawing->heaviest : 0;
    for (int i = 0; i < (int)bar_width(drawing->terminal); i++)
        buffer_append_string(&drawing->line, i + 0.5 < length    ? "█"
                                             : !i && row->is_hot ? "▏"
                                                                 : " ");
    buffer_repeat(&drawing->line, ' ', GAP);
}

static void write_field(struct drawing *drawing, const struct layout_row *row)
{
    write_rule(drawing, row->offset);
    bool is_bits = row->bit_size != CELL_UNKNOWN;
    AUTO_FREE char *offset =
        is_bits ? memory_format("%" PRIu64 ".%" PRIu64, row->offset, row->bit_offset)
                : memory_format("%" PRIu64, row->offset);
    AUTO_FREE char *size =
        memory_format("%" PRIu64 "%s", is_bits ? row->bit_size : row->size, is_bits ? " bit" : "");
    buffer_format(&drawing->line, "%*s%7s %6s", INDENT, "", offset, size);
    add_heat(drawing, row);
    AUTO_FREE char *label = label_of(drawing->whole, row);
    add_cell(drawing, label, drawing->name_width);
    add_cell(drawing, row->type, drawing->type_width);
    if (row->place.file && (row->weight || row->is_hot)) {
        AUTO_FREE char *place =
            memory_format("%s:%" PRIu64, file_base_name(row->place.file), row->place.line);
        add_cell(drawing, place, drawing->place_width);
    }
    end_line(drawing, row->is_hot                ? COLOUR_BOLD
                      : row->type || row->weight ? COLOUR_PLAIN
                                                 : COLOUR_DIM);
}

// Returns how many rows it has stood for, which is 0 unless several cold ones start at `first`.
static size_t write_cold_run(struct drawing *drawing, size_t first)
{
    const struct layout_row *rows = drawing->whole;
    size_t end = first;
    size_t fields = 0;
    uint64_t end_offset = 0;
    for (; end <= drawing->count && !rows[end].is_hot && !rows[end].weight; end++) {
        fields += rows[end].type != NULL;
        end_offset = MAXIMUM(end_offset, rows[end].offset + rows[end].size);
    }
    if (fields < 3)
        return 0;
    write_rule(drawing, rows[first].offset);
    buffer_format(&drawing->line, "%*s%7" PRIu64 " %6" PRIu64, INDENT, "", rows[first].offset,
                  end_offset - rows[first].offset);
    add_heat(drawing, &rows[first]);
    buffer_format(&drawing->line, "(%zu cold fields)", fields);
    end_line(drawing, COLOUR_DIM);
    return end - first;
}

static void draw(struct drawing *drawing)
{
    const struct layout_row *whole = drawing->whole;
    measure(drawing);
    write_heading(drawing);
    bool folds = drawing->table->is_brief && drawing->count > MOST_ROWS;
    for (size_t i = 1; i <= drawing->count;) {
        size_t folded = folds ? write_cold_run(drawing, i) : 0;
        if (!folded)
            write_field(drawing, &whole[i]);
        i += MAXIMUM(folded, (size_t)1);
    }
    write_rule(drawing, whole->size - (whole->size > 0));
    fprintf(drawing->out, "\n%*s", INDENT, "");
    render_paragraph(whole->message, INDENT, INDENT, drawing->terminal, drawing->out);
    if (!whole->tighter_order)
        return;
    fprintf(drawing->out, "%*s", 2 * INDENT, "");
    render_paragraph(whole->tighter_order, 2 * (size_t)INDENT, 2 * (size_t)INDENT,
                     drawing->terminal, drawing->out);
}

void layout_write_text(const struct table *table, const struct terminal *terminal, FILE *out)
{
    size_t count = table_row_count(table);
    for (size_t first = 0; first < count;) {
        struct drawing drawing = {table, *terminal, out,
                                  (const struct layout_row *)table_row(table, first)};
        fputs(first ? "\n" : "", out);
        for (first++; first < count && table_row(table, first)->depth; first++)
            drawing.count++;
        draw(&drawing);
        buffer_deinit(&drawing.line);
    }
}

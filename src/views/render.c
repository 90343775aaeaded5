#include "views/render.h"

#include "base/array.h"
#include "base/quantity.h"
#include "base/text.h"
#include "views/headline.h"

const struct renderer renderers[] = {
    {"text", render_text, .is_for_people = true, .shows_notices = true},
    {"json", render_json, .shows_notices = true},
    {"csv", render_csv},
};

const size_t renderer_count = COUNT_OF(renderers);

const char *render_colour(struct terminal terminal, enum colour colour)
{
    static const char *const sequences[] = {
        [COLOUR_PLAIN] = "\033[0m",   [COLOUR_BOLD] = "\033[1m",     [COLOUR_DIM] = "\033[2m",
        [COLOUR_KERNEL] = "\033[31m", [COLOUR_WARNING] = "\033[33m", [COLOUR_GOOD] = "\033[32m",
    };
    return terminal.has_colour ? sequences[colour] : "";
}

void render_flush(struct buffer *text, FILE *out)
{
    if (text->size)
        fwrite(text->data, 1, text->size, out);
    text->size = 0;
}

void render_paragraph(const char *text, size_t column, size_t indent, struct terminal terminal,
                      FILE *out)
{
    AUTO_BUFFER struct buffer printable = {0};
    AUTO_BUFFER struct buffer lines = {0};
    text_append_printable(&printable, text);
    text_append_wrapped(&lines, buffer_text(&printable), column, indent,
                        terminal.width ? terminal.width : SIZE_MAX);
    buffer_append_string(&lines, "\n");
    render_flush(&lines, out);
}

void render_notices_text(const struct notice *notices, struct terminal terminal, FILE *out)
{
    array_each (notice, notices) {
        fprintf(out, "%sNote%s  ", render_colour(terminal, COLOUR_WARNING),
                render_colour(terminal, COLOUR_PLAIN));
        size_t indent = strlen("Note  ");
        render_paragraph(notice->message, indent, indent, terminal, out);
        if (notice->remedy) {
            fprintf(out, "%*s", (int)indent, "");
            render_paragraph(notice->remedy, indent, indent, terminal, out);
        }
    }
}

static void write_footnote(const char *text, struct terminal terminal, FILE *out)
{
    fprintf(out, "%s  ", render_colour(terminal, COLOUR_DIM));
    render_paragraph(text, 2, 2, terminal, out);
    fputs(render_colour(terminal, COLOUR_PLAIN), out);
}

void render_legend(unsigned marks, struct terminal terminal, FILE *out)
{
    if (marks)
        fputs("\n", out);
    if (marks & MARK_CHAIN)
        write_footnote("↳ is one level under the row above it; only forks are indented.", terminal,
                       out);
    if (marks & MARK_DEPTH)
        write_footnote("[N] is N levels from the top, too deep to indent.", terminal, out);
    if (marks & MARK_MORE)
        write_footnote("+ has more under it: see --limit and --depth.", terminal, out);
    if (marks & MARK_NARROW)
        write_footnote("A wider terminal, or a pipe, gets more columns.", terminal, out);
}

char *render_describe_cut(const struct table *table)
{
    if (!table->omitted)
        return memory_copy_string(
            "Rows under some of these were left out: see --limit and --depth.");
    return memory_format("%s%s left out; `--limit 0` shows all.",
                         quantity_of(table->omitted, "more row").text,
                         table->children_key ? " at the top level" : "");
}

struct notice *render_list_notices(const struct report *report)
{
    struct notice *notices = NULL;
    array_each (notice, report->table->notices)
        arrput(notices, *notice);
    const struct query *query = report->analysis->query;
    bool needs_stacks = !report->view->ignores_stacks &&
                        (!report->view->is_of_totals || query->mining || query_has_filters(query));
    array_each (notice, report->notices)
        if (needs_stacks || !notice_is_of_stacks(notice) ||
            (query->mining && notice_is_of_focus(notice)))
            arrput(notices, *notice);
    return notices;
}

static void write_more(const struct table *table, struct terminal terminal, FILE *out)
{
    if (!table->omitted)
        return;
    AUTO_FREE char *rest =
        memory_format("%s more: `%s%s`", quantity_count(table->omitted).text,
                      table->more ? "" : "--view ", table->more ? table->more : table->key);
    write_footnote(rest, terminal, out);
}

static void write_sections(const struct table *table, bool first_ones, struct terminal terminal,
                           FILE *out)
{
    array_each (section, table->sections) {
        if (section->comes_first != first_ones || section->is_record || !table_row_count(section))
            continue;
        fputs("\n", out);
        render_paragraph(section->caption, 0, 0, terminal, out);
        fputs("\n", out);
        render_table_text(section, terminal, out);
        write_more(section, terminal, out);
    }
}

void render_text(const struct report *report, struct terminal terminal, FILE *out)
{
    struct table *table = report->table;
    AUTO_FREE char *headline = headline_make(report->analysis->index);
    render_paragraph(headline, 0, 0, terminal, out);
    write_sections(table, true, terminal, out);
    if (table->caption) {
        fputs("\n", out);
        render_paragraph(table->caption, 0, 0, terminal, out);
    }
    if (table_row_count(table)) {
        // Each page has its own widths, and so its own titles.
        do {
            fputs("\n", out);
            render_table_text(table, terminal, out);
        } while (!ferror(out) && table_turn_page(table));
    } else if (!report->view->is_summary && !table->explains_no_rows) {
        fputs("\nThere are no rows to show.\n", out);
    }
    if (table->more) {
        write_more(table, terminal, out);
    } else if (table->omitted && !report->view->is_summary) {
        AUTO_FREE char *text = render_describe_cut(table);
        write_footnote(text, terminal, out);
    }
    write_sections(table, false, terminal, out);
    AUTO_ARRAY struct notice *notices = render_list_notices(report);
    if (notices)
        fputs("\n", out);
    render_notices_text(notices, terminal, out);
}

void render_line(struct buffer *line, size_t width, enum colour colour, struct terminal terminal,
                 FILE *out)
{
    while (line->size && line->data[line->size - 1] == ' ')
        line->size--;
    AUTO_BUFFER struct buffer clipped = {0};
    text_append_clipped(&clipped, buffer_text(line), width);
    fprintf(out, "%s%s%s\n", colour ? render_colour(terminal, colour) : "", buffer_text(&clipped),
            colour ? render_colour(terminal, COLOUR_PLAIN) : "");
    line->size = 0;
}

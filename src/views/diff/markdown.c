// A comparison as GitHub's Markdown, for a pull request. Nothing from a recording can become
// markup, a link or a mention: names are code, and all other text is escaped.
#include <ctype.h>

#include "base/file.h"
#include "base/symbol_text.h"
#include "base/text.h"
#include "views/diff/report.h"

enum { WIDEST_NAME = 100 };

// It is invisible, and breaks up what would be linked however it is escaped.
#define WORD_JOINER "&#8288;"

static bool could_link(const char *text)
{
    return (strchr("@#", *text) && isalnum((unsigned char)text[1])) ||
           text_starts_with(text, "://") || text_starts_with(text, "www.");
}

// `text` is printable.
static void append_code(struct buffer *out, const char *text)
{
    if (*text && !strpbrk(text, "`|")) {
        buffer_format(out, "`%s`", text);
        return;
    }
    // No way to escape those two works both in a table and outside.
    buffer_append_string(out, "<code>");
    for (; *text; text++)
        if (ispunct((unsigned char)*text))
            buffer_format(out, "&#%d;%s", *text, could_link(text) ? WORD_JOINER : "");
        else
            buffer_append(out, text, 1);
    buffer_append_string(out, "</code>");
}

static void append_name(struct buffer *out, const char *name)
{
    AUTO_BUFFER struct buffer printable = {0};
    AUTO_BUFFER struct buffer fitted = {0};
    text_append_printable(&printable, name);
    symbol_append_short(&fitted, buffer_text(&printable), WIDEST_NAME);
    append_code(out, buffer_text(&fitted));
}

static void append_full_name(struct buffer *out, const char *name)
{
    AUTO_BUFFER struct buffer printable = {0};
    text_append_printable(&printable, name);
    append_code(out, buffer_text(&printable));
}

// What stands between backquotes stays code.
static void append_prose(struct buffer *out, const char *prose)
{
    AUTO_BUFFER struct buffer printable = {0};
    text_append_printable(&printable, prose);
    for (const char *at = buffer_text(&printable); *at; at++) {
        const char *close = *at == '`' ? strchr(at + 1, '`') : NULL;
        if (close) {
            AUTO_FREE char *code = memory_copy_text(at + 1, (size_t)(close - at - 1));
            append_code(out, code);
            buffer_append_string(out, close[1] == '`' ? " " : "");
            at = close;
            continue;
        }
        buffer_format(out, "%s%c", strchr("\\`*_[]<>|~&#$", *at) ? "\\" : "", *at);
        buffer_append_string(out, could_link(at) ? WORD_JOINER : "");
    }
}

static void append_cell(struct buffer *out, const struct row_head *row, const struct column *column,
                        bool has_full_names)
{
    if (column->type == COLUMN_PLACE) {
        struct place place = CELL(struct place, row, column);
        AUTO_FREE char *text =
            place.file && place.line
                ? memory_format("%s:%u", file_base_name(place.file), (unsigned)place.line)
                : memory_copy_string(place.module);
        append_name(out, text);
    } else if (!column_holds_text(column)) {
        buffer_format(out, "%llu", (unsigned long long)CELL(uint64_t, row, column));
    } else if (CELL(const char *, row, column)) {
        const char *text = CELL(const char *, row, column);
        bool is_sure = strcmp(text, "rose") == 0 || strcmp(text, "fell") == 0;
        if (column->type == COLUMN_NAME && has_full_names)
            append_full_name(out, text);
        else if (column->type == COLUMN_NAME)
            append_name(out, text);
        else if (is_sure)
            buffer_format(out, "**%s**", text);
        else
            append_prose(out, text);
    }
}

static bool is_shown(const struct table *table, const struct column *column)
{
    for (size_t i = 0; column->title && i < table_row_count(table); i++) {
        const struct row_head *row = table_row(table, i);
        if (column->type == COLUMN_PLACE
                ? CELL(struct place, row, column).file ||
                      strcmp(CELL(struct place, row, column).module, "[unknown]") != 0
                : !column_holds_text(column) || CELL(const char *, row, column))
            return true;
    }
    return false;
}

static void append_table(struct buffer *out, const struct table *table, bool has_full_names)
{
    AUTO_ARRAY struct column *columns = NULL;
    column_each (column, table)
        if (is_shown(table, column))
            arrput(columns, *column);
    array_each (column, columns) {
        buffer_append_string(out, "| ");
        append_prose(out, column->title);
        buffer_append_string(out, " ");
    }
    buffer_append_string(out, "|\n");
    array_each (column, columns) {
        bool is_words = column->type == COLUMN_PLACE ||
                        (column_holds_text(column) && column->type != COLUMN_FIGURE);
        buffer_append_string(out, is_words ? "| --- " : "| ---: ");
    }
    buffer_append_string(out, "|\n");
    for (size_t i = 0; i < table_row_count(table); i++) {
        array_each (column, columns) {
            buffer_append_string(out, "| ");
            append_cell(out, table_row(table, i), column, has_full_names);
            buffer_append_string(out, " ");
        }
        buffer_append_string(out, "|\n");
    }
}

// `prose` may be NULL.
static void append_paragraph(struct buffer *out, const char *prose)
{
    if (!prose)
        return;
    buffer_append_string(out, "\n");
    append_prose(out, prose);
    buffer_append_string(out, "\n");
}

static void append_title(struct buffer *out, const struct diff_request *request)
{
    static const char *const outcomes[] = {[GATE_PASSED] = ": passed",
                                           [GATE_FAILED] = ": regression",
                                           [GATE_INCONCLUSIVE] = ": inconclusive"};
    size_t count = arrlenu(request->comparison->sides);
    buffer_append_string(out, "### ");
    append_name(out, request->labels[0]);
    buffer_append_string(out, count > 2 ? " → … → " : " → ");
    append_name(out, request->labels[count - 1]);
    buffer_format(out, "%s\n\n", request->gate ? outcomes[request->gate->outcome] : "");
}

void diff_write_markdown(const struct diff_report *report, struct terminal terminal, FILE *out)
{
    const struct diff_request *request = report->request;
    AUTO_BUFFER struct buffer text = {0};
    AUTO_FREE char *headline = diff_report_headline(report, append_name);
    AUTO_FREE char *verdict = diff_verdict(request);
    append_title(&text, request);
    buffer_format(&text, "%s\n", headline);
    append_paragraph(&text, verdict);
    AUTO_ARRAY const struct table **tables = diff_list_tables(report->table);
    array_each (table, tables) {
        AUTO_FREE char *cut = diff_describe_cut(*table);
        append_paragraph(&text, diff_report_caption(report, *table));
        if (table_row_count(*table)) {
            buffer_append_string(&text, "\n");
            append_table(&text, *table, terminal.has_full_names);
        }
        append_paragraph(&text, cut);
    }
    buffer_append_string(&text, report->notices ? "\n" : "");
    array_each (notice, report->notices) {
        AUTO_FREE char *note = memory_format("%s%s%s", notice->message, notice->remedy ? " " : "",
                                             notice->remedy ? notice->remedy : "");
        buffer_append_string(&text, "- Note: ");
        append_prose(&text, note);
        buffer_append_string(&text, "\n");
    }
    render_flush(&text, out);
}

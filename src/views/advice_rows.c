#include "views/advice_rows.h"

#include <inttypes.h>
#include <math.h>

#include "advice/rule.h"
#include "base/array.h"
#include "base/file.h"
#include "base/text.h"
#include "views/render.h"

enum { INDENT = 2, GAP = 2, WIDEST_PLACE = 24, NARROWEST_PROSE = 50 };

struct advice_row {
    struct row_head head;
    const char *rule;
    const char *title;
    const char *function;
    uint64_t function_id;
    struct place place;
    const char *address;
    const char *message;
    const char *finding;
    const char *evidence;
    const char *fix;
    const char *gain;
    const char *command;
    bool is_likely;
    const char *basis;
    double saving;
    double speedup;
};

#define FIELD(key, type, member) COLUMN(key, NULL, type, struct advice_row, member)

static const struct column columns[] = {
    FIELD("rule", COLUMN_TEXT, rule),
    FIELD("title", COLUMN_TEXT, title),
    FIELD("function", COLUMN_TEXT, function),
    FIELD("function_id", COLUMN_OPTIONAL, function_id),
    FIELD("module", COLUMN_TEXT, place.module),
    FIELD("file", COLUMN_TEXT, place.file),
    FIELD("line", COLUMN_LINE, place.line),
    FIELD("address", COLUMN_TEXT, address),
    FIELD("message", COLUMN_TEXT, message),
    FIELD("finding", COLUMN_TEXT, finding),
    FIELD("evidence", COLUMN_TEXT, evidence),
    FIELD("fix", COLUMN_TEXT, fix),
    FIELD("gain", COLUMN_TEXT, gain),
    FIELD("command", COLUMN_TEXT, command),
    FIELD("likely", COLUMN_FLAG, is_likely),
    FIELD("basis", COLUMN_TEXT, basis),
    FIELD("saving", COLUMN_REAL, saving),
    FIELD("speedup", COLUMN_REAL, speedup),
    {0},
};

// Takes over `text`, which may be NULL.
static const char *keep(struct table *table, char *text)
{
    const char *kept = text ? table_keep(table, text) : NULL;
    free(text);
    return kept;
}

static const char *keep_copy(struct table *table, const char *text)
{
    return text ? table_keep(table, text) : NULL;
}

static void set_place(struct table *table, const struct profile_index *index,
                      struct advice_place place, struct advice_row *row)
{
    const struct names *names = &index->profile->names;
    const struct location *location = &names->locations[place.location];
    row->function_id = place.location ? location->function : CELL_UNKNOWN;
    row->function = place.location ? index->function_names[location->function] : NULL;
    row->place =
        (struct place){place.module ? module_name(&index->profile->modules[place.module]) : NULL,
                       location->file ? names_text(names, location->file) : NULL, location->line};
    row->address = keep(table, place.address ? memory_format("0x%" PRIx64, place.address) : NULL);
}

void advice_rows_add(struct table *table, const struct analysis *analysis,
                     const struct advice *advice)
{
    static const char *const bases[] = {[ADVICE_OF_CPU_TIME] = "cpu-time",
                                        [ADVICE_OF_ELAPSED_TIME] = "elapsed-time",
                                        [ADVICE_OF_SIMULATED_TIME] = "simulated-time"};
    bool is_measured = advice->basis != ADVICE_UNMEASURED;
    struct advice_row row = {
        .rule = advice->rule->id,
        .title = advice->rule->title,
        .finding = keep_copy(table, advice->finding),
        .evidence = keep_copy(table, advice->evidence),
        .fix = keep_copy(table, advice->fix),
        .gain = keep(table, advice_describe_gain(advice, analysis)),
        .command =
            keep(table, advice->command ? memory_format("dogfish %s", advice->command) : NULL),
        .is_likely = advice->is_likely,
        .basis = bases[advice->basis],
        .saving = is_measured ? advice->saving : NAN,
        .speedup = is_measured && advice->saving < 1 ? 1 / (1 - advice->saving) : NAN,
    };
    row.message = keep(table, memory_format("%s%s%s %s %s", row.finding, row.evidence ? " " : "",
                                            row.evidence ? row.evidence : "", row.fix, row.gain));
    set_place(table, analysis->index, advice->place, &row);
    table_add(table, &row);
}

void advice_rows_name_recording(struct table *table, const char *path)
{
    static const char report[] = "dogfish report ";
    array_each (section, table->sections)
        advice_rows_name_recording(section, path);
    for (size_t i = 0; path && table->columns == columns && i < table_row_count(table); i++) {
        struct advice_row *row = (struct advice_row *)table_row(table, i);
        if (!row->command || !text_starts_with(row->command, report))
            continue;
        AUTO_BUFFER struct buffer text = {0};
        buffer_append_string(&text, report);
        text_append_shell_word(&text, path);
        buffer_format(&text, " %s", row->command + strlen(report));
        row->command = table_keep(table, buffer_text(&text));
    }
}

static const char *name_place(const struct advice_row *row, struct buffer *text)
{
    text->size = 0;
    text_append_printable(text, row->place.line && row->place.file ? file_base_name(row->place.file)
                                : row->function                    ? row->function
                                : row->place.module                ? row->place.module
                                                                   : "whole run");
    if (row->place.line && row->place.file)
        buffer_format(text, ":%" PRIu64, row->place.line);
    return buffer_text(text);
}

// Where the prose starts: after the places that leave it room.
static size_t find_margin(const struct table *table, struct terminal terminal)
{
    size_t room =
        terminal.width ? terminal.width - MINIMUM(terminal.width, NARROWEST_PROSE) : SIZE_MAX;
    size_t margin = INDENT + GAP;
    AUTO_BUFFER struct buffer text = {0};
    for (size_t i = 0; i < table_row_count(table); i++) {
        size_t width =
            text_width(name_place((const struct advice_row *)table_row(table, i), &text));
        if (width <= WIDEST_PLACE && INDENT + width + GAP <= room)
            margin = MAXIMUM(margin, INDENT + width + GAP);
    }
    return margin;
}

static void write_part(const char *text, enum colour colour, size_t margin,
                       struct terminal terminal, FILE *out)
{
    fprintf(out, "%*s%s", (int)margin, "", colour ? render_colour(terminal, colour) : "");
    render_paragraph(text, margin, margin, terminal, out);
    fputs(colour ? render_colour(terminal, COLOUR_PLAIN) : "", out);
}

static void write_row(const struct advice_row *row, enum advice_detail detail, size_t margin,
                      struct terminal terminal, FILE *out)
{
    AUTO_BUFFER struct buffer name = {0};
    AUTO_BUFFER struct buffer place = {0};
    text_append_fitted(&place, name_place(row, &name),
                       terminal.width > INDENT ? terminal.width - INDENT : SIZE_MAX);
    size_t used = INDENT + text_width(buffer_text(&place));
    bool fits = used + GAP <= margin;
    fprintf(out, "%*s%s%s%s%s%*s", INDENT, "", render_colour(terminal, COLOUR_BOLD),
            buffer_text(&place), render_colour(terminal, COLOUR_PLAIN), fits ? "" : "\n",
            (int)(fits ? margin - used : margin), "");
    if (detail == ADVICE_BRIEF) {
        render_paragraph(row->finding, margin, margin, terminal, out);
    } else {
        fprintf(out, "%s %s[%s]%s\n", row->title, render_colour(terminal, COLOUR_DIM), row->rule,
                render_colour(terminal, COLOUR_PLAIN));
        write_part(row->finding, COLOUR_PLAIN, margin, terminal, out);
        if (row->evidence)
            write_part(row->evidence, COLOUR_DIM, margin, terminal, out);
    }
    AUTO_FREE char *fix = memory_format("%s %s", row->fix, row->gain);
    write_part(fix, COLOUR_PLAIN, margin, terminal, out);
    if (row->command) {
        AUTO_FREE char *next = memory_format("Next: `%s`", row->command);
        write_part(next, COLOUR_PLAIN, margin, terminal, out);
    }
}

static void write_rows(const struct table *table, enum advice_detail detail,
                       const struct terminal *terminal, FILE *out)
{
    size_t margin = find_margin(table, *terminal);
    for (size_t i = 0; i < table_row_count(table); i++) {
        fputs(i ? "\n" : "", out);
        write_row((const struct advice_row *)table_row(table, i), detail, margin, *terminal, out);
    }
}

static void write_briefly(const struct table *table, const struct terminal *terminal, FILE *out)
{
    write_rows(table, ADVICE_BRIEF, terminal, out);
}

static void write_wholly(const struct table *table, const struct terminal *terminal, FILE *out)
{
    write_rows(table, ADVICE_WITH_EVIDENCE, terminal, out);
}

void advice_rows_begin(struct table *table, enum advice_detail detail)
{
    table->columns = columns;
    table->row_size = sizeof(struct advice_row);
    table->write_text = detail == ADVICE_BRIEF ? write_briefly : write_wholly;
}

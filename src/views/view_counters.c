// The counter spreadsheet as a table: its totals, and then its rows, a page at a time.
#include <math.h>

#include "model/members.h"
#include "views/sheet_text.h"
#include "views/site_columns.h"
#include "views/view.h"

enum { PAGE_ROWS = 4096 };

struct cell {
    double number;
    const char *text;
};

struct counter_row {
    struct row_head head;
    uint64_t start_ns;
    uint64_t end_ns;
    double seconds;
    const char *until;
    struct sheet_owner owner;
    struct site_cells site;
    const char *who;
    const char *scaled;
    const char *estimated;
    struct cell cells[]; // by column of the sheet
};

struct total_row {
    struct row_head head;
    const char *name;
    const char *formula;
    const char *unit;
    const char *help;
    const char *reason;
    double value;
    const char *value_text;
    const char *rate_text;
    const char *meaning;
    const char *note;
    bool is_scaled;
    bool is_estimated;
};

#define TOTAL(key, title, type, member) COLUMN(key, title, type, struct total_row, member)

static const struct column total_columns[] = {
    TOTAL("name", "column", COLUMN_NAME, name),
    TOTAL(NULL, "in all", COLUMN_FIGURE, value_text),
    SPARE_COLUMN(NULL, "a second", COLUMN_FIGURE, struct total_row, rate_text),
    TOTAL(NULL, "", COLUMN_TEXT, meaning),
    TOTAL(NULL, "", COLUMN_NOTE, note),
    TOTAL("value", NULL, COLUMN_REAL, value),
    TOTAL("unit", NULL, COLUMN_TEXT, unit),
    TOTAL("formula", NULL, COLUMN_TEXT, formula),
    TOTAL("help", NULL, COLUMN_TEXT, help),
    TOTAL("reason", NULL, COLUMN_TEXT, reason),
    TOTAL("scaled", NULL, COLUMN_FLAG, is_scaled),
    TOTAL("estimated", NULL, COLUMN_FLAG, is_estimated),
    {0},
};

struct counter_pages {
    struct table_pages pages;
    struct sheet sheet;
    unsigned by;
    size_t next;
    size_t end;
};

// Text leaves out the columns that the notice of unavailable events already speaks for.
static bool is_worth_a_line(const struct sheet *sheet, const struct sheet_column *column)
{
    if (!column->reason || (column->formula && !column->formula->built_in))
        return true;
    array_each (event, sheet->profile->readings.events)
        if (event->reason && strcmp(event->reason, column->reason) == 0)
            return column->event != NULL;
    return true;
}

static void add_total(const struct sheet *sheet, const struct sheet_column *column,
                      struct formula_value value, struct table *table)
{
    const char *reason = sheet_explain(column, value);
    const char *formula = column->formula ? column->formula->formula.expression : "";
    struct total_row row = {
        .name = table_keep(table, column->name),
        .formula = table_keep(table, formula),
        .unit = table_keep(table, column->unit),
        .help = column->help,
        .reason = reason ? table_keep(table, reason) : NULL,
        .value = value.number,
        .value_text =
            column->reason ? "not available" : table_keep(table, sheet_format(column, value).text),
        .is_scaled = value.marks & FORMULA_SCALED,
        .is_estimated = value.marks & FORMULA_ESTIMATED,
    };
    if (column->formula && !reason)
        row.meaning = row.help ? row.help : row.formula;
    // A notice has the reason of an event that could not be opened.
    row.note = column->event && column->event->reason ? NULL : row.reason;
    value.number /= (double)MAXIMUM(sheet->total.duration_ns, 1U) / 1e9;
    if (column->event && !reason)
        row.rate_text = table_keep(table, sheet_format(column, value).text);
    table_add(table, &row);
}

static void add_totals(const struct sheet *sheet, bool is_for_people, struct table *table,
                       struct notice **notices)
{
    AUTO_FREE struct formula_value *totals = sheet_values(sheet, &sheet->total);
    table->columns = total_columns;
    table->row_size = sizeof(struct total_row);
    table->caption =
        memory_format("Counters over %s:", quantity_duration(sheet->total.duration_ns).text);
    array_each (column, sheet->columns)
        if (!is_for_people || is_worth_a_line(sheet, column))
            add_total(sheet, column, totals[column->slot], table);
    sheet_add_notices(sheet, totals, notices);
}

static void add_column(struct table *table, const char *key, const char *title,
                       enum column_type type, size_t offset)
{
    // In a narrow terminal, the last values go before a thread's name is cut.
    bool is_spare = offset >= sizeof(struct counter_row) + sizeof(struct cell);
    arrput(table->own_columns, ((struct column){key, title, type, offset, is_spare}));
}

#define ADD(key, title, type, member) \
    add_column(table, key, title, type, offsetof(struct counter_row, member))

static void make_columns(const struct sheet *sheet, unsigned by, struct table *table)
{
    ADD("start_ns", NULL, COLUMN_NUMBER, start_ns);
    ADD("end_ns", NULL, COLUMN_NUMBER, end_ns);
    ADD(INPUT_SECONDS, NULL, COLUMN_REAL, seconds);
    ADD(NULL, "until", COLUMN_FIGURE, until);
    if (by & BY_CPU)
        ADD("cpu", NULL, COLUMN_OPTIONAL, owner.cpu);
    if (by & (BY_THREAD | BY_PROCESS)) {
        ADD("name", NULL, COLUMN_TEXT, owner.name);
        ADD("pid", NULL, COLUMN_OPTIONAL, owner.pid);
    }
    if (by & BY_THREAD)
        ADD("tid", NULL, COLUMN_OPTIONAL, owner.tid);
    ADD(NULL, by & BY_CPU ? "cpu" : by & BY_THREAD ? "thread" : "process", COLUMN_LABEL, who);
    table->row_size = sizeof(struct counter_row);
    array_each (column, sheet->columns) {
        add_column(table, column->name, NULL, COLUMN_REAL, table->row_size);
        if (!column->reason)
            add_column(table, NULL, column->name, COLUMN_FIGURE,
                       table->row_size + offsetof(struct cell, text));
        table->row_size += sizeof(struct cell);
    }
    ADD("scaled", NULL, COLUMN_TEXT, scaled);
    ADD("estimated", NULL, COLUMN_TEXT, estimated);
    arrput(table->own_columns, (struct column){0});
    table->columns = table->own_columns;
    if (by & (BY_CPU | BY_THREAD | BY_PROCESS))
        site_columns_add(table, sheet->profile, by & BY_CPU ? SITE_OF_CPUS : SITE_OF_TASKS,
                         offsetof(struct counter_row, site));
}

// The names of the columns that have a mark, with a space between two.
static const char *list_marked(const struct sheet *sheet, const struct formula_value *values,
                               enum formula_mark mark, struct table *table)
{
    AUTO_BUFFER struct buffer names = {0};
    array_each (column, sheet->columns)
        if (values[column->slot].marks & mark && !isnan(values[column->slot].number))
            buffer_format(&names, "%s%s", names.size ? " " : "", column->name);
    return names.size ? table_keep(table, buffer_text(&names)) : NULL;
}

static void label_row(unsigned by, struct counter_row *row, struct table *table)
{
    const struct sheet_owner *owner = &row->owner;
    AUTO_BUFFER struct buffer who = {0};
    uint64_t number = MINIMUM(owner->cpu, by & BY_THREAD ? owner->tid : owner->pid);
    if (number != UINT64_MAX)
        buffer_format(&who, "%u%s", (unsigned)number, owner->name ? " " : "");
    buffer_append_string(&who, owner->name ? owner->name : "");
    row->who = table_keep(table, buffer_text(&who));
    AUTO_FREE char *until = memory_format("%.3f s", (double)row->end_ns / 1e9);
    row->until = by & BY_INTERVAL ? table_keep(table, until) : NULL;
}

static void add_row(const struct counter_pages *pages, const struct sheet_row *source,
                    struct table *table)
{
    const struct sheet *sheet = &pages->sheet;
    AUTO_FREE struct formula_value *values = sheet_values(sheet, source);
    AUTO_FREE struct counter_row *row = memory_zeroed(1, table->row_size);
    row->start_ns = source->start_ns;
    row->end_ns = source->end_ns;
    row->seconds = (double)source->duration_ns / 1e9;
    row->owner = sheet_owner_of(sheet, source, pages->by);
    row->site = site_of_thread(sheet->profile, source->thread);
    if (row->owner.cpu != UINT64_MAX) {
        row->site = site_of_cpu(sheet->profile, source->cpu);
        row->owner.cpu = members_local_cpu(sheet->profile, source->cpu);
    }
    row->scaled = list_marked(sheet, values, FORMULA_SCALED, table);
    row->estimated = list_marked(sheet, values, FORMULA_ESTIMATED, table);
    struct cell *cell = row->cells;
    array_each (column, sheet->columns) {
        cell->number = values[column->slot].number;
        if (table->is_for_people)
            cell->text = table_keep(table, sheet_format(column, values[column->slot]).text);
        cell++;
    }
    if (table->is_for_people)
        label_row(pages->by, row, table);
    table_add(table, row);
}

static void fill_page(struct table *table)
{
    struct counter_pages *pages = CONTAINER_OF(table->pages, struct counter_pages, pages);
    for (size_t count = 0; count < PAGE_ROWS && pages->next < pages->end; count++)
        add_row(pages, &pages->sheet.rows[pages->next++], table);
}

static void destroy_pages(struct table_pages *own)
{
    struct counter_pages *pages = CONTAINER_OF(own, struct counter_pages, pages);
    sheet_deinit(&pages->sheet);
    free(pages);
}

static char *describe_rows(const struct run *run, unsigned by)
{
    const char *lane = by & BY_CPU ? "CPU" : by & BY_THREAD ? "thread" : "process";
    if (!(by & BY_INTERVAL))
        return memory_format("For each %s:", lane);
    struct quantity interval = quantity_duration(run->interval_ns);
    if (by != BY_INTERVAL)
        return memory_format("Every %s, for each %s that ran:", interval.text, lane);
    const char *other = run->reads_per_cpu ? "cpu" : "thread";
    return memory_format("Every %s (`--by %s` and `--by interval,%s` split it):", interval.text,
                         other, other);
}

struct error *view_counters(const struct view_request *request, struct table *table)
{
    const struct profile *profile = request->analysis->index->profile;
    struct counter_pages *pages = ALLOCATE(struct counter_pages, 1);
    *pages = (struct counter_pages){{fill_page, destroy_pages},
                                    .by = request->by ? request->by : BY_INTERVAL};
    table->pages = &pages->pages;
    const struct sheet *sheet = &pages->sheet;
    TRY(sheet_init(&pages->sheet, profile, request->analysis->query,
                   (struct sheet_layout){pages->by}));
    add_totals(sheet, request->is_for_people, table_add_section(table, "columns", true),
               &table->notices);
    make_columns(sheet, pages->by, table);
    table->caption = describe_rows(&profile->run, pages->by);
    size_t count = arrlenu(sheet->rows);
    pages->end = request->limit ? MINIMUM(request->limit, count) : count;
    table->omitted = count - pages->end;
    table->is_cut = table->omitted;
    fill_page(table);
    return NULL;
}

// A table that ignored a part of the query would pass for its answer, so it is left out then.
struct error *view_counters_summarize(const struct view_request *request, struct table *table)
{
    const struct query *query = request->analysis->query;
    const struct profile *profile = request->analysis->index->profile;
    if (!profile->readings.events || query->mining)
        return NULL;
    CLEANUP(sheet_deinit) struct sheet sheet;
    struct error *error = sheet_init(&sheet, profile, query, (struct sheet_layout){0});
    if (error && error->excerpt)
        return error;
    if (!error)
        add_totals(&sheet, request->is_for_people || request->is_brief,
                   table_add_section(table, "counters", true), &table->notices);
    if (!error && !table->caption)
        table->caption = memory_format("%s, by function:", request->analysis->metric.title);
    error_free(error);
    return NULL;
}

// The views of call counts: calls, and gprof's flat profile.
#include <inttypes.h>

#include "base/file.h"
#include "base/quantity.h"
#include "base/text.h"
#include "views/call_cells.h"
#include "views/function_rows.h"

struct calls_row {
    struct function_row plain;
    struct call_cells cells;
    uint64_t cumulative;
    const char *note;
};

#define FIELD(key, title, type, member) COLUMN(key, title, type, struct calls_row, member)
#define DATA_COLUMNS                                            \
    FIELD("name", NULL, COLUMN_TEXT, plain.name),               \
        FIELD("module", NULL, COLUMN_TEXT, plain.place.module), \
        FIELD("self", NULL, COLUMN_WEIGHT, plain.cost.self),    \
        FIELD("total", NULL, COLUMN_WEIGHT, plain.cost.total), CALL_DATA_COLUMNS(struct calls_row)

static const struct column calls_columns[] = {
    CALL_TEXT_COLUMNS(struct calls_row),
    FIELD(NULL, "function", COLUMN_NAME, plain.name),
    FIELD(NULL, "note", COLUMN_NOTE, note),
    DATA_COLUMNS,
    FIELD("file", NULL, COLUMN_TEXT, plain.place.file),
    FIELD("line", NULL, COLUMN_LINE, plain.place.line),
    {0},
};

static const struct column flat_columns[] = {
    FIELD(NULL, "% time", COLUMN_WEIGHT, plain.cost.self),
    FIELD(NULL, "cumulative", COLUMN_DURATION, cumulative),
    FIELD(NULL, "self", COLUMN_TIME, plain.cost.self),
    CALL_TEXT_COLUMNS(struct calls_row),
    FIELD(NULL, "function", COLUMN_NAME, plain.name),
    DATA_COLUMNS,
    FIELD("cumulative_ns", NULL, COLUMN_DURATION, cumulative),
    {0},
};

static struct calls_row make_row(const struct analysis *analysis, const struct call_counts *counts,
                                 function_id function, struct cost cost, struct table *table)
{
    return (struct calls_row){function_row(analysis->index, function, cost),
                              call_cells_of_function(&counts->functions[function], table)};
}

static void add_callers(const struct analysis *analysis, const struct call_counts *counts,
                        const struct caller_calls *first, struct table *table)
{
    for (const struct caller_calls *pair = first;
         pair < counts->callers + arrlenu(counts->callers) && pair->function == first->function;
         pair++) {
        struct calls_row row = {
            function_row(analysis->index, pair->caller, (struct cost){0}),
            call_cells_of_caller(&counts->functions[pair->function], pair->count, table)};
        row.plain.head.depth = 1;
        row.note = row.cells.reason;
        table_add(table, &row);
    }
}

// Static functions may share a name, and so do overloads in an anonymous namespace, for which gcc
// gives no signature. Equal names are one pointer, which is the key.
static struct map count_names(const struct profile_index *index, const struct ranked *ranking)
{
    struct map counts = {0};
    array_each (ranked, ranking)
        ++*map_slot(&counts, (uintptr_t)index->function_names[ranked->key]);
    return counts;
}

static const char *make_note(const struct calls_row *row, const struct map *name_counts,
                             struct table *table)
{
    const struct place *place = &row->plain.place;
    const char *reason = row->cells.reason;
    if (map_get(name_counts, (uintptr_t)row->plain.name) < 2 || !place->file)
        return reason;
    AUTO_FREE char *note =
        memory_format("the one at %s:%" PRIu64 "%s%s", file_base_name(place->file), place->line,
                      reason ? "; " : "", reason ? reason : "");
    return table_keep(table, note);
}

// By their names, which holds without debug info too.
static bool is_of_header(const struct profile_index *index, function_id function)
{
    const char *name = index->function_names[function];
    return text_starts_with(name, "dogfish_") && text_ends_with(name, "_");
}

// A view leaves out functions of dogfish.h, which the user neither wrote nor calls. `left_out` is
// an array of them.
static void note_header(const struct analysis *analysis, const struct call_counts *counts,
                        const function_id *left_out, struct table *table)
{
    const struct grouping *by_function = &analysis->index->by_function;
    AUTO_FREE bool *is_left_out = ALLOCATE(bool, by_function->count);
    uint64_t calls = 0;
    array_each (function, left_out) {
        is_left_out[*function] = true;
        calls += counts->functions[*function].count;
    }
    struct grouping together = {.count = 2};
    array_each (function, by_function->of_site)
        arrput(together.of_site, is_left_out[*function]);
    AUTO_FREE struct cost *costs = analysis_costs(analysis, &together);
    arrfree(together.of_site);
    if (calls || costs[true].total)
        notices_add(&table->notices, "header-functions",
                    memory_format("Not listed: %s of dogfish.h itself, with %s counted, and %s of "
                                  "the total in or under them.",
                                  quantity_of(arrlenu(left_out), "function").text,
                                  quantity_of(calls, "call").text,
                                  quantity_share(costs[true].total, table->total).text),
                    NULL);
}

struct error *view_calls(const struct view_request *request, struct table *table)
{
    const struct analysis *analysis = request->analysis;
    const struct run *run = &analysis->index->profile->run;
    if (!run->counts_calls || (request->depth > 1 && !run->counts_callers))
        return error_advise(
            error_new("the recording has no call counts%s", run->counts_calls ? " by caller" : ""),
            "Record with `--preset calls%s`.", request->depth > 1 ? " --callers" : "");
    AUTO_FREE bool *chosen = NULL;
    if (request->function)
        TRY(index_match_functions(analysis->index, request->function, &chosen));
    table->columns = calls_columns;
    table->row_size = sizeof(struct calls_row);
    if (run->counts_callers && (request->depth ? request->depth > 1 : chosen != NULL)) {
        table->children_key = "callers";
        table->caption =
            memory_copy_string("A function's callers stand under it, with their calls of it.");
    }
    CLEANUP(call_counts_deinit) struct call_counts counts;
    call_counts_init(&counts, analysis);
    size_t function_count = analysis->index->by_function.count;
    AUTO_FREE struct cost *costs = analysis_costs(analysis, &analysis->index->by_function);
    AUTO_FREE size_t *first_caller = ALLOCATE(size_t, function_count); // plus 1
    for (size_t i = arrlenu(counts.callers); i-- > 0;)
        first_caller[counts.callers[i].function] = i + 1;

    AUTO_ARRAY struct ranked *ranking = NULL;
    AUTO_ARRAY function_id *left_out = NULL;
    for (function_id id = 0; id < function_count; id++) {
        if (counts.functions[id].kind == CALLS_NO_CODE || (chosen && !chosen[id]))
            continue;
        if (!chosen && is_of_header(analysis->index, id))
            arrput(left_out, id);
        else
            arrput(ranking, ((struct ranked){id, counts.functions[id].count, costs[id].total}));
    }
    note_header(analysis, &counts, left_out, table);
    CLEANUP(map_deinit) struct map name_counts = count_names(analysis->index, ranking);
    table_rank(table, ranking, request->limit);
    array_each (ranked, ranking) {
        struct calls_row row = make_row(analysis, &counts, ranked->key, costs[ranked->key], table);
        row.note = make_note(&row, &name_counts, table);
        table_add(table, &row);
        if (table->children_key && first_caller[ranked->key])
            add_callers(analysis, &counts, &counts.callers[first_caller[ranked->key] - 1], table);
    }
    notices_add_call_cells(analysis, false, &table->notices);
    return NULL;
}

struct error *view_flat(const struct view_request *request, struct table *table)
{
    const struct analysis *analysis = request->analysis;
    if (!table->ns_per_unit)
        return error_advise(error_usage("the flat view is of time, and the metric %s is not",
                                        analysis->metric.name),
                            "Use `--view heavy`, or record with `--preset calls`.");
    table->columns = flat_columns;
    table->row_size = sizeof(struct calls_row);
    CLEANUP(call_counts_deinit) struct call_counts counts;
    call_counts_init(&counts, analysis);
    AUTO_FREE struct cost *costs = analysis_costs(analysis, &analysis->index->by_function);
    AUTO_ARRAY struct ranked *ranking = NULL;
    AUTO_ARRAY function_id *left_out = NULL;
    for (function_id id = 0; id < analysis->index->by_function.count; id++) {
        if (!costs[id].total && !counts.functions[id].count)
            continue;
        // Those with self time stay, so that the cumulative time adds up.
        if (!costs[id].self && is_of_header(analysis->index, id))
            arrput(left_out, id);
        else
            arrput(ranking, ((struct ranked){id, costs[id].self, counts.functions[id].count}));
    }
    note_header(analysis, &counts, left_out, table);
    table_rank(table, ranking, request->limit);
    uint64_t cumulative = 0;
    bool has_marks = false;
    array_each (ranked, ranking) {
        struct calls_row row = make_row(analysis, &counts, ranked->key, costs[ranked->key], table);
        has_marks |= call_cells_are_marked(&row.cells);
        row.cumulative = cumulative += ranked->first * table->ns_per_unit;
        table_add(table, &row);
    }
    if (analysis->index->profile->run.counts_calls)
        notices_add_call_cells(analysis, has_marks, &table->notices);
    else
        notices_add(&table->notices, "no-calls",
                    memory_copy_string("The recording has no call counts."),
                    memory_copy_string("Record with `--preset calls`."));
    return NULL;
}

// The view of what threads waited for, and where in the program.
#include "model/markers.h"
#include "query/event_text.h"
#include "query/interpreters.h"
#include "views/function_rows.h"

struct wait_row {
    struct function_row caller;
    const char *name;
};

#define FIELD(key, title, type, member) COLUMN(key, title, type, struct wait_row, member)

static const struct column wait_columns[] = {
    FIELD("total_ns", "share", COLUMN_WEIGHT, caller.cost.self),
    FIELD(NULL, "time", COLUMN_TIME, caller.cost.self),
    FIELD("name", "wait", COLUMN_LABEL, name),
    FIELD("function", "in", COLUMN_NAME, caller.name),
    FIELD(NULL, "at", COLUMN_PLACE, caller.place),
    FIELD("module", NULL, COLUMN_TEXT, caller.place.module),
    FIELD("file", NULL, COLUMN_TEXT, caller.place.file),
    FIELD("line", NULL, COLUMN_LINE, caller.place.line),
    {0},
};

static bool is_wait(const struct analysis *analysis, call_id call)
{
    const struct profile_index *index = analysis->index;
    frame_id frame = index->site_frames[analysis->calls->site[call]];
    return index_is_marker(index, analysis_function(analysis, call)) &&
           marker_is_wait(index->profile->frames[frame].address);
}

// A wait in a runtime, or in a module of Python's own, is that of the script that called it.
static call_id find_caller(const struct analysis *analysis, const bool *is_runtime, call_id wait)
{
    const struct profile_index *index = analysis->index;
    call_id blamed = event_blame(index, analysis->calls, wait);
    module_id module = index->by_module.of_site[analysis->calls->site[blamed]];
    const char *path = index->profile->modules[module].path;
    if (!is_runtime[module] && !(path && strstr(path, "/lib-dynload/")))
        return blamed;
    for (call_id call = blamed; call; call = analysis->calls->parent[call])
        if (index->profile->names.functions[analysis_function(analysis, call)].flags &
            FUNCTION_OF_SCRIPT)
            return call;
    return blamed;
}

static struct wait_row make_row(const struct analysis *analysis, call_id marker, call_id caller)
{
    const struct profile_index *index = analysis->index;
    const struct location *line =
        &index->lines[index->by_line.of_site[analysis->calls->site[caller]]];
    struct wait_row row = {function_row(index, line->function, (struct cost){0}),
                           index->function_names[analysis_function(analysis, marker)]};
    function_row_set_line(&row.caller, index, line);
    // As for a new thread that has yet to run.
    row.caller.name = caller ? row.caller.name : "[no user stack]";
    // A thread that has not run yet has no stack.
    if (caller == marker)
        row.caller = (struct function_row){.place.module = ""};
    return row;
}

struct error *view_waits(const struct view_request *request, struct table *table)
{
    const struct analysis *analysis = request->analysis;
    const struct profile_index *index = analysis->index;
    TRY(events_require(index->profile, SERIES_WALL));
    if (analysis->filter.series->type != SERIES_WALL)
        return error_advise(
            error_usage("waits are weighed by wall-ns, not %s", analysis->metric.name),
            "Leave out --metric and --kind.");
    table->columns = wait_columns;
    table->row_size = sizeof(struct wait_row);
    CLEANUP(map_deinit) struct map places = {0}; // by marker and line
    AUTO_FREE bool *is_runtime = interpreters_find_modules(index);
    AUTO_ARRAY struct wait_row *rows = NULL;
    AUTO_ARRAY struct ranked *ranking = NULL;
    for (call_id call = 1; call < analysis->calls->count; call++) {
        function_id marker = analysis_function(analysis, call);
        if (!analysis_self(analysis, call) || !is_wait(analysis, call))
            continue;
        call_id caller = find_caller(analysis, is_runtime, call);
        uint64_t key = map_pair(marker, index->by_line.of_site[analysis->calls->site[caller]]);
        if (!map_get(&places, key)) {
            arrput(ranking, ((struct ranked){(uint32_t)arrlenu(rows)}));
            arrput(rows, make_row(analysis, call, caller));
            map_put(&places, key, arrlenu(rows));
        }
        ranking[map_get(&places, key) - 1].first += analysis_self(analysis, call);
    }
    table_rank(table, ranking, request->limit);
    array_each (ranked, ranking) {
        rows[ranked->key].caller.cost.self = ranked->first;
        table_add(table, &rows[ranked->key]);
    }
    return NULL;
}

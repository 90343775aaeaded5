#include "server/routes.h"

#include "server/diff_request.h"
#include "server/short_names.h"

#define TREE_PARAMETERS " tree open path search "
#define SIZE_PARAMETERS " sizes element-bytes "

static const struct route routes[] = {
    {"state", route_state, NEEDS_NOTHING, ""},
    {"recordings", route_recordings, NEEDS_NOTHING, ""},
    {"processes", route_processes, NEEDS_NOTHING, ""},
    {"configured-hosts", route_configured_hosts, NEEDS_NOTHING, ""},
    {"announced-hosts", route_announced_hosts, NEEDS_NOTHING, "", .waits = true},
    {"host-processes", route_host_processes, NEEDS_NOTHING, " host ", .changes_state = true,
     .waits = true},
    {"start", route_start, NEEDS_NOTHING,
     " host command folder keep pid all uid cgroup preset frequency duration sample-bytes ",
     .changes_state = true},
    {"stop", route_stop, NEEDS_NOTHING, "", .changes_state = true},
    {"live", route_live, NEEDS_NOTHING, ""},
    {"knobs", route_knobs, NEEDS_NOTHING, ""},
    {"event-search", route_event_search, NEEDS_NOTHING, " words "},
    {"preset", route_preset, NEEDS_NOTHING, " name "},
    {"preset-draft", route_preset_draft, NEEDS_NOTHING, " text set new-name "},
    {"preset-save", route_preset_save, NEEDS_NOTHING, " text set name revision ",
     .changes_state = true},
    {"overview", route_overview, NEEDS_RECORDING, "", .wants_fresh = true},
    {"totals", route_totals, NEEDS_ANALYSIS, " search stacks "},
    {"report", route_report, NEEDS_ANALYSIS, " view function limit depth "},
    {"tasks", route_tasks, NEEDS_QUERY, " by "},
    {"activity", route_activity, NEEDS_QUERY, " bins lanes "},
    {"rows", route_rows, NEEDS_ANALYSIS, TREE_PARAMETERS "sort reversed first count "},
    {"expand", route_expand, NEEDS_ANALYSIS, TREE_PARAMETERS "action function "},
    {"flame", route_flame, NEEDS_ANALYSIS, " tree path width search "},
    {"neighbours", route_neighbours, NEEDS_ANALYSIS, " function limit "},
    {"code", route_code, NEEDS_ANALYSIS, " function syntax "},
    {"stacks", route_stacks, NEEDS_ANALYSIS, " limit "},
    {"events", route_events, NEEDS_QUERY, " type search sort first count event "},
    {"event", route_event, NEEDS_RECORDING, " event "},
    {"timeline", route_timeline, NEEDS_QUERY,
     " by order type start end pixels first count levels colour "},
    {"locate", route_locate, NEEDS_QUERY, " by order type event lane time back "},
    {"zone", route_zone, NEEDS_RECORDING, " span "},
    {"frame", route_frame, NEEDS_QUERY, " number "},
    {"frame-times", route_frame_times, NEEDS_QUERY, " start end pixels "},
    {"plots", route_plots, NEEDS_QUERY, " start end pixels first count "},
    {"rank-split", route_rank_split, NEEDS_QUERY, " start end pixels "},
    {"rank-timeline", route_rank_timeline, NEEDS_QUERY, " start end pixels first count order "},
    {"counters", route_counters, NEEDS_QUERY, " by first count "},
    {"counter-charts", route_counter_charts, NEEDS_QUERY, " start end pixels "},
    {"counter-csv", route_counter_csv, NEEDS_ANALYSIS, " by "},
    {"sites", route_sites, NEEDS_ANALYSIS, " limit "},
    {"memory", route_memory, NEEDS_ANALYSIS, " start end bins sites "},
    {"order", route_order, NEEDS_ANALYSIS, " first step columns levels sites "},
    {"allocation", route_allocation, NEEDS_ANALYSIS, " block number count depth "},
    {"formats", route_formats, NEEDS_NOTHING, ""},
    {"export", route_export, NEEDS_ANALYSIS, " format process-frames thread-frames no-source ",
     .gives_file = true},
    {"diff-overview", route_diff_overview, NEEDS_RECORDING, "", .compares = true,
     .wants_fresh = true},
    {"diff", route_diff, NEEDS_ANALYSIS, SIZE_PARAMETERS, .compares = true},
    {"diff-rows", route_diff_rows, NEEDS_ANALYSIS,
     " figure sort reversed search sure first count function ", .compares = true},
    {"diff-function", route_diff_function, NEEDS_ANALYSIS, " function ", .compares = true},
    {"diff-flame", route_diff_flame, NEEDS_ANALYSIS, " widths path width search ",
     .compares = true},
    {"diff-extras", route_diff_extras, NEEDS_ANALYSIS, "", .compares = true},
    {"diff-series", route_diff_series, NEEDS_ANALYSIS, SIZE_PARAMETERS "search limit ",
     .compares = true},
    {"instruction", route_instruction, NEEDS_NOTHING, " bytes address syntax "},
    {"edit", route_edit, NEEDS_RECORDING, " source line ", .changes_state = true},
};

const struct route *routes_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(routes); i++)
        if (strcmp(routes[i].name, name) == 0)
            return &routes[i];
    return NULL;
}

static const struct option_row *find_query_option(const char *name)
{
    for (const struct option_row *row = query_options; row->name; row++)
        if (strcmp(row->name, name) == 0)
            return row;
    return NULL;
}

// A misspelt filter that was ignored would give the wrong numbers, so none is.
static struct error *read_query(const struct route *route, const struct parameter *parameters,
                                struct query *query, struct buffer *key)
{
    const char *subject = route->compares ? "compare" : "file";
    array_each (parameter, parameters) {
        AUTO_FREE char *spaced = memory_format(" %s ", parameter->name);
        if (strstr(route->parameters, spaced) ||
            (route->need >= NEEDS_RECORDING && strcmp(parameter->name, subject) == 0))
            continue;
        const struct option_row *row = find_query_option(parameter->name);
        if (!row || route->need < NEEDS_QUERY)
            return error_usage("%s has no parameter '%s'", route->name, parameter->name);
        TRY(request_blame(row->name, row->apply(query, row->argument ? parameter->value : NULL)));
        buffer_format(key, "%s %zu %s", row->name, strlen(parameter->value), parameter->value);
    }
    return NULL;
}

static struct error *compare_and_handle(const struct route *route, struct request request,
                                        struct query *query, struct buffer *key)
{
    AUTO_ARRAY const struct recording **recordings = NULL;
    TRY(diff_open(&request, route->wants_fresh, &recordings));
    request.compared = recordings;
    if (route->need == NEEDS_ANALYSIS) {
        array_each (recording, recordings)
            buffer_format(key, "compare %zu %s", strlen((*recording)->path), (*recording)->path);
        request.contrast = &request.workspace->contrast;
        TRY(contrast_update(request.contrast, recordings, query, buffer_text(key)));
    }
    return route->handle(&request);
}

static struct error *prepare_and_handle(const struct route *route, struct request request)
{
    CLEANUP(query_deinit) struct query query = {0};
    AUTO_BUFFER struct buffer key = {0};
    TRY(read_query(route, request.parameters, &query, &key));
    if (route->compares)
        return compare_and_handle(route, request, &query, &key);
    request.query = &query;
    if (route->need >= NEEDS_RECORDING) {
        TRY(workspace_open(request.workspace, request_word(&request, "file"), route->wants_fresh,
                           NULL));
        request.document = request.workspace->document;
        request.index = &request.document->recording.index;
    }
    if (route->need == NEEDS_QUERY)
        TRY(zone_bind_query(request.index->profile, &query));
    if (route->need >= NEEDS_ANALYSIS) {
        TRY(document_analyse(request.document, &query, buffer_text(&key)));
        request.query = &request.document->query;
        request.analysis = &request.document->analysis;
    }
    return route->handle(&request);
}

struct error *routes_answer(const struct route *route, struct workspace *workspace,
                            const struct parameter *parameters, struct buffer *out)
{
    pthread_mutex_t *lock =
        route->need == NEEDS_NOTHING ? &workspace->job_lock : &workspace->document_lock;
    struct json json = {out};
    if (!route->gives_file)
        json_open(&json, NULL, '{');
    size_t start = out->size;
    if (!route->waits)
        pthread_mutex_lock(lock);
    struct error *error = prepare_and_handle(route, (struct request){workspace, parameters, &json});
    if (!route->waits)
        pthread_mutex_unlock(lock);
    if (!route->gives_file && !error)
        short_names_add(&json, start);
    if (!route->gives_file)
        json_close(&json, '}');
    return error;
}

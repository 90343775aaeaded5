// The JSON API, which docs/api.md describes. To add a route, write its function and give it a row
// in routes.c. Any thread may call.
#pragma once

#include "server/request.h"

// Each level includes those before it, and its parameters.
enum route_need {
    NEEDS_NOTHING,   // it runs with the job locked; all others with the document locked
    NEEDS_RECORDING, // `file`
    NEEDS_QUERY,     // the options of QUERY
    NEEDS_ANALYSIS,
};

typedef struct error *route_handler(const struct request *request);

struct route {
    const char *name;
    route_handler *handle;
    enum route_need need;
    const char *parameters; // its own, with a space around each
    bool changes_state;     // so it takes POST
    bool gives_file;        // and no JSON: it appends to the buffer of `json`
    bool compares;          // it takes `compare` for `file`, and its analysis is a comparison
    bool waits;       // for the network, so it gets no lock and must leave the workspace alone
    bool wants_fresh; // reads the file again if it has changed
};

// NULL if there is none.
const struct route *routes_find(const char *name);
// `parameters` is an array.
struct error *routes_answer(const struct route *route, struct workspace *workspace,
                            const struct parameter *parameters, struct buffer *out);

// The member `presets` of `state`.
void route_write_presets(struct json *json);

route_handler route_state, route_recordings, route_processes, route_start, route_stop, route_live;
route_handler route_configured_hosts, route_announced_hosts, route_host_processes;
route_handler route_knobs, route_preset, route_preset_draft, route_preset_save, route_event_search;
route_handler route_overview, route_totals, route_report;
route_handler route_tasks, route_activity;
route_handler route_rows, route_expand, route_flame, route_neighbours;
route_handler route_events, route_event, route_stacks, route_timeline, route_locate;
route_handler route_zone, route_frame, route_frame_times, route_plots;
route_handler route_rank_split, route_rank_timeline;
route_handler route_counters, route_counter_charts, route_counter_csv;
route_handler route_sites, route_memory, route_order, route_allocation;
route_handler route_formats, route_export;
route_handler route_code, route_instruction, route_edit;
route_handler route_diff_overview, route_diff, route_diff_extras, route_diff_series;
route_handler route_diff_rows, route_diff_function, route_diff_flame;

#include "views/view.h"

#include "views/rank_views.h"

const struct view views[] = {
    {"summary", "how the run went, and its hottest functions", view_summary, 10, .is_summary = true,
     .advises = true},
    {"advice", "why it is slow, what to do, and the most that could gain", view_advice, 20,
     .advises = true, .takes_function = true},
    {"heavy", "functions by their own time; --depth opens their callers", view_heavy, 30},
    {"tree", "calls from the roots down, heaviest first", view_tree, 60},
    {"callers", "who calls --function", view_callers, 30, .takes_function = true},
    {"callees", "what --function calls", view_callees, 30, .takes_function = true},
    {"branches", "each function as a root, with everything it calls", view_branches, 12,
     .takes_function = true},
    {"lines", "source lines by their own time", view_lines, 30, .takes_function = true},
    {"layout", "the structs behind hot loads and stores, and the heat of each field", view_layout,
     5, .shows_code = true, .takes_function = true},
    {"calls", "how often each function was called; --depth 2 opens its callers", view_calls, 30,
     .takes_function = true},
    {"flat", "gprof's table: own time, calls, and time for each call", view_flat, 30},
    {"runs", "each run of --repeat, their mean and spread, and how noisy they were", view_runs, 30,
     .is_of_totals = true},
    {"libraries", "time in each executable and library", view_libraries, 30},
    {"processes", "time in each process", view_processes, 30},
    {"threads", "time in each thread", view_threads, 30},
    {"cpus", "time on each CPU core that was used", view_cpus, 0},
    {"ranks", "each MPI rank's compute, MPI, I/O and OpenMP waiting; the straggler", view_ranks,
     32},
    {"rank-time", "that split over time, in up to --limit steps", view_rank_time, 25},
    {"rank-lines", "that split for each line of your code", view_rank_lines, 30,
     .takes_function = true},
    {"rank-functions", "the min, mean and max of each function over the ranks", view_rank_functions,
     30},
    {"mpi-calls", "each rank's stretches in MPI calls, in order of time", view_mpi_calls, 40,
     .ignores_stacks = true},
    {"time", "in a trace: user code, system calls, faults, interrupts, waiting", view_time, 0,
     .ignores_stacks = true, .takes_all_kinds = true},
    {"waits", "what threads waited for, and on which line", view_waits, 30},
    {"scheduler", "each thread's runs, waits, priority and reasons to stop", view_scheduler, 30,
     .ignores_stacks = true, .takes_all_kinds = true},
    {"syscalls", "system calls by name", view_syscalls, 30, .ignores_stacks = true,
     .takes_focus = true},
    {"faults", "page faults by kind", view_faults, 0, .ignores_stacks = true, .takes_focus = true},
    {"trace", "every event; see --type, --search and --sort", view_trace, 100,
     .ignores_stacks = true, .takes_focus = true},
    {"timeline", "when each thread ran; see --by", view_timeline, 40, .ignores_stacks = true},
    {"sizes", "in a malloc trace: a histogram of the blocks' sizes", view_sizes, 0,
     .ignores_stacks = true, .takes_focus = true},
    {"lifetimes", "a histogram of how long blocks lived", view_lifetimes, 0, .ignores_stacks = true,
     .takes_focus = true},
    {"heaps", "peak, leaks and churn of malloc, mappings and each pool", view_heaps, 30,
     .ignores_stacks = true, .takes_focus = true},
    {"zones", "the zones of dogfish.h: count, total, self, mean and spread", view_zones, 30,
     .ignores_stacks = true, .is_of_marks = true},
    {"frames", "frame times, and the spikes among them", view_frames, 10, .ignores_stacks = true,
     .is_of_marks = true},
    {"spike", "why --frame, or the slowest frame, was slow", view_spike, 10, .ignores_stacks = true,
     .is_of_marks = true},
    {"counters", "the counter spreadsheet: events and formulas over time; see --by", view_counters,
     40, .ignores_stacks = true},
    {"values", "the program's own counters", view_values, 30, .ignores_stacks = true,
     .is_of_marks = true},
};

const size_t view_count = COUNT_OF(views);

static struct error *check_options(const struct view *view, const struct view_request *request)
{
    const struct event_choice *events = &request->events;
    if (request->function && !view->takes_function)
        return error_advise(error_usage("the %s view takes no --function", view->name),
                            "Use `--view callers` or `--view callees` with it, or --focus.");
    if ((events->types || events->search || events->sort) && view->build != view_trace)
        return error_advise(
            error_usage("the %s view takes no --type, --search or --sort", view->name),
            "They are for `--view trace`.");
    if (view->takes_all_kinds && request->analysis->query->kinds)
        return error_advise(error_usage("the %s view takes no --kind", view->name),
                            "Use it with `--view tree` or `--view trace`.");
    const struct query *query = request->analysis->query;
    if (view->is_of_marks && (query->cpus || query->kinds))
        return error_advise(error_usage("the %s view takes no --cpu or --kind", view->name),
                            "Use them with a view of stacks, and --zone or --frame.");
    if (query->cover && view->build == view_timeline)
        return error_advise(error_usage("the timeline view takes no --zone or --no-zone"),
                            "`--view time` and `--view trace` do.");
    if (request->by && view->build != view_timeline && view->build != view_counters)
        return error_advise(error_usage("the %s view takes no --by", view->name),
                            "It is for `--view timeline` and `--view counters`.");
    if (request->by & (BY_INTERVAL | BY_PROCESS) && view->build == view_timeline)
        return error_usage("the timeline has a row for each thread or cpu");
    if (query->formulas && view->ignores_stacks && view->build != view_counters)
        return error_advise(error_usage("the %s view takes no --formula", view->name),
                            "Use it with `--view counters` or `--view heavy`.");
    array_each (step, request->analysis->query->mining)
        if (view->ignores_stacks && !(view->takes_focus && step->kind == MINING_FOCUS))
            return error_advise(error_usage("data mining%s does not apply to the %s view",
                                            view->takes_focus ? " other than --focus" : "",
                                            view->name),
                                "Use it with a view of stacks, such as `--view tree%s`.",
                                request->analysis->heap ? "" : " --metric syscalls");
    return NULL;
}

struct error *view_build(const struct view *view, const struct view_request *request,
                         struct table *table)
{
    const struct analysis *analysis = request->analysis;
    *table = (struct table){.total = analysis->total,
                            .ns_per_unit = analysis->metric.ns_per_unit,
                            .unit = analysis->metric.unit,
                            .is_estimate = analysis->metric.is_estimate,
                            .is_for_people = request->is_for_people};
    if (analysis->metric.counting)
        table->time_title = analysis->metric.name;
    TRY(check_options(view, request));
    AUTO_FREE char *filters = query_describe(analysis->query);
    if (view->ignores_stacks && *filters)
        notices_add(&table->notices, "query", memory_format("Showing: %s.", filters), NULL);
    notices_add_symbols(analysis, request->function, &table->notices);
    return view->build(request, table);
}

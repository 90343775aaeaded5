#include "views/view.h"

const struct view views[] = {
#define VIEW(...) {__VA_ARGS__},
#include "views/view_list.h"
#undef VIEW
};

const size_t view_count = COUNT_OF(views);

static struct error *check_options(const struct view *view, const struct view_request *request)
{
    const struct event_choice *events = &request->events;
    if (request->function && !view->takes_function)
        return error_advise(error_usage("the %s view takes no --function", view->name),
                            "Use `--view callers` or `--view callees` with it, or --focus.");
    if ((events->types || events->search || events->sort) && !view->takes_events)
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
    if (request->by && !view->takes_by)
        return error_advise(error_usage("the %s view takes no --by", view->name),
                            "It is for `--view timeline` and `--view counters`.");
    if (query->formulas && view->ignores_stacks && !view->takes_formulas)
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

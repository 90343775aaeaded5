#include "capture/intervals.h"

#include "capture/events/meter.h"
#include "capture/memory_events.h"

struct intervals {
    struct interval_request request;
    struct profile *profile;
    struct named_event *added;  // an array of those that were not asked for
    struct named_event *events; // an array of shallow copies of all
    size_t clock;               // which of them is the CPU time
    struct meter *meter;
    bool is_on;
    uint64_t start_ns;
    uint64_t due_ns;
    size_t task_count; // when threads were last looked for
};

static bool is_cpu_time(const struct named_event *event)
{
    return event->source == SOURCE_SOFTWARE && event->parts &&
           (event->parts->attributes.config == PERF_COUNT_SW_TASK_CLOCK ||
            event->parts->attributes.config == PERF_COUNT_SW_CPU_CLOCK);
}

// CPU time tells how much the threads' own counters have missed. The memory controllers are left
// out where they are refused, so that the traffic is estimated instead.
static struct error *choose_events(struct intervals *intervals)
{
    bool has_clock = false;
    array_each (event, intervals->request.events) {
        if (event->variable)
            return error_advise(
                error_usage("the counter spreadsheet cannot look up '%s'", event->variable),
                "Give its address, or sample it with another preset.");
        has_clock |= is_cpu_time(event);
    }
    struct event_catalog *catalog = event_catalog_open(NULL);
    struct error *error =
        has_clock ? NULL : event_catalog_resolve_list(catalog, "task-clock", &intervals->added);
    memory_events_add(catalog, &intervals->added);
    event_catalog_close(catalog);
    TRY(error);

    array_each (event, intervals->request.events)
        arrput(intervals->events, *event);
    array_each (event, intervals->added) {
        error = is_cpu_time(event) ? NULL : named_event_probe(event, &(bool){false});
        if (!error)
            arrput(intervals->events, *event);
        error_free(error);
    }
    array_each (event, intervals->events)
        if (is_cpu_time(event))
            intervals->clock = (size_t)(event - intervals->events);
    if (arrlenu(intervals->events) > READINGS_MAX_EVENTS)
        return error_usage("the counter spreadsheet takes at most %d events", READINGS_MAX_EVENTS);
    return NULL;
}

static char *explain_absence(const struct target *target, const struct named_event *event,
                             const struct meter_status *status)
{
    if (status->refusal)
        return memory_copy_string(status->refusal->cause);
    if (is_cpu_time(event) && target->kind == RUN_MACHINE && !target->has_uid && !target->cgroup)
        return memory_copy_string("a whole CPU's clock runs on while it is idle");
    return NULL;
}

static void describe_events(const struct intervals *intervals)
{
    for (size_t i = 0; i < arrlenu(intervals->events); i++) {
        const struct named_event *event = &intervals->events[i];
        const struct meter_status *status = meter_status(intervals->meter, i);
        struct read_event described = {
            memory_copy_string(event->name),
            memory_copy_string(event->unit),
            memory_copy_string(event->description ? event->description : ""),
            explain_absence(intervals->request.target, event, status),
            event->scale,
            status->is_machine_wide,
            status->is_user_only,
        };
        arrput(intervals->profile->readings.events, described);
    }
}

static struct error *open_counters(struct intervals *intervals)
{
    const struct interval_request *request = &intervals->request;
    struct run *run = &intervals->profile->run;
    enum interval_lanes lanes = request->options.lanes;
    run->interval_ns = request->options.interval_ns;
    run->reads_per_cpu = lanes ? lanes == LANES_PER_CPU : request->target->kind == RUN_MACHINE;
    TRY(choose_events(intervals));
    TRY(meter_open(&(struct meter_request){request->target, intervals->events,
                                           run->reads_per_cpu ? METER_PER_CPU : METER_PER_THREAD,
                                           request->starts_at_exec},
                   &intervals->meter));
    describe_events(intervals);
    intervals->is_on = request->starts_at_exec;
    intervals->due_ns = run->interval_ns;
    CLEANUP(formula_set_deinit) struct formula_set formulas = {0};
    return readings_bind(&intervals->profile->readings, NULL, request->formulas, &formulas);
}

struct error *intervals_open(const struct interval_request *request, struct profile *profile,
                             struct intervals **intervals)
{
    struct intervals *created = ALLOCATE(struct intervals, 1);
    *created = (struct intervals){*request, profile};
    struct error *error = open_counters(created);
    if (error)
        intervals_close(created);
    *intervals = error ? NULL : created;
    return error;
}

void intervals_close(struct intervals *intervals)
{
    if (!intervals)
        return;
    meter_close(intervals->meter);
    arrfree(intervals->events);
    named_events_free(&intervals->added);
    free(intervals);
}

void intervals_start(struct intervals *intervals, uint64_t time_ns)
{
    if (!intervals)
        return;
    meter_follow(intervals->meter);
    meter_enable(intervals->meter, true);
    intervals->is_on = true;
    intervals->start_ns = time_ns;
    intervals->due_ns = time_ns + intervals->request.options.interval_ns;
}

static bool has_counted(const struct intervals *intervals, const struct meter_lane *lane)
{
    for (size_t i = 0; i < arrlenu(intervals->events); i++)
        if (!lane->counts[i].is_unknown && lane->counts[i].value)
            return true;
    return false;
}

static thread_id find_thread(struct tasks *tasks, const struct meter_lane *lane)
{
    return tasks_row(tasks, tasks_find(tasks, lane->pid, lane->id));
}

static void add_lane(struct intervals *intervals, const struct meter_lane *lane, uint64_t end_ns)
{
    struct reading reading = {intervals->start_ns, end_ns, .cpu = READING_NO_CPU};
    bool is_rest = lane->id == LANE_OF_THE_REST;
    if (!is_rest && intervals->profile->run.reads_per_cpu)
        reading.cpu = lane->id;
    else if (!is_rest)
        reading.thread = find_thread(intervals->request.tasks, lane);
    struct readings *readings = &intervals->profile->readings;
    struct reading_cell *cells = readings_add(readings, reading);
    for (size_t i = 0; i < arrlenu(intervals->events); i++) {
        struct count count = lane->counts[i];
        // The rest is what threads did before they had counters of their own.
        if (is_rest && !readings->events[i].is_of_machine)
            count.wanted_ns = count.counted_ns = lane->counts[intervals->clock].value;
        cells[i] = count.is_unknown
                       ? (struct reading_cell){.enabled_ns = count.wanted_ns}
                       : (struct reading_cell){count.value, count.wanted_ns, count.counted_ns};
    }
}

void intervals_cut(struct intervals *intervals, uint64_t time_ns)
{
    if (!intervals || !intervals->is_on || time_ns <= intervals->start_ns)
        return;
    const struct meter_lane *lanes = meter_read(intervals->meter);
    array_each (lane, lanes)
        if (lane == lanes || has_counted(intervals, lane))
            add_lane(intervals, lane, time_ns);
    intervals->start_ns = time_ns;
    // A late reading does not shift the later ones, but none follows it very closely.
    uint64_t interval_ns = intervals->request.options.interval_ns;
    uint64_t earliest_ns = time_ns + interval_ns / 2;
    if (intervals->due_ns < earliest_ns)
        intervals->due_ns += ((earliest_ns - intervals->due_ns) / interval_ns + 1) * interval_ns;
}

void intervals_freeze(struct intervals *intervals)
{
    if (intervals)
        meter_enable(intervals->meter, false);
}

void intervals_stop(struct intervals *intervals, uint64_t time_ns)
{
    if (!intervals)
        return;
    intervals_cut(intervals, time_ns);
    intervals->is_on = false;
}

void intervals_tend(struct intervals *intervals, uint64_t time_ns)
{
    if (!intervals || !intervals->is_on)
        return;
    bool is_due = time_ns >= intervals->due_ns;
    if (is_due)
        intervals_cut(intervals, time_ns);
    // Looking reads /proc, so between readings it waits for the engine to have seen a fork.
    size_t task_count = intervals->request.tasks->by_tid.count;
    if (is_due || task_count != intervals->task_count)
        meter_follow(intervals->meter);
    intervals->task_count = task_count;
}

uint64_t intervals_due_ns(const struct intervals *intervals)
{
    return intervals && intervals->is_on ? intervals->due_ns : UINT64_MAX;
}

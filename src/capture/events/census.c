#include "capture/events/census.h"

#include "base/array.h"
#include "base/clock.h"
#include "capture/events/meter.h"
#include "capture/events/readiness.h"
#include "capture/machine.h"
#include "capture/watch.h"

#define STEP_NS (20 * NS_PER_MS)

const char census_default_events[] =
    "cycles,instructions,cache-references,cache-misses,L1-dcache-loads,L1-dcache-load-misses,"
    "LLC-loads,LLC-load-misses,branches,branch-misses,stalled-cycles-frontend,"
    "stalled-cycles-backend,task-clock,page-faults,major-faults,context-switches,cpu-migrations";

struct census {
    const struct target *target;
    struct launch *launch;
    struct named_event *events;
    size_t shown_count; // a clock may follow them
    size_t clock;
    struct meter *meter;
    struct watch watch;
    struct cpu_times times_before; // of the machine, a cgroup or a user
    struct readiness readiness;
    uint64_t queued_before_ns;
    uint64_t start_ns;
    bool lacks_counters;
    bool loses_counters; // at its exec
};

// The verdict needs CPU time, whatever was asked for.
static struct error *add_clock(struct event_catalog *catalog, struct census *census)
{
    for (census->clock = 0; census->clock < census->shown_count; census->clock++)
        if (strcmp(census->events[census->clock].name, "task-clock") == 0)
            return NULL;
    struct named_event clock;
    TRY(event_catalog_resolve(catalog, "task-clock", &clock));
    arrput(census->events, clock);
    return NULL;
}

static struct error *prepare(struct census *census)
{
    CLEANUP(event_catalog_release) struct event_catalog *catalog = event_catalog_open(NULL);
    census->lacks_counters = event_catalog_core_kinds(catalog) == 0;
    TRY(add_clock(catalog, census));
    TRY(watch_init(&census->watch, census->target, census->launch));
    struct meter_request request = {census->target, census->events, METER_TOGETHER,
                                    .starts_at_exec = census->launch != NULL};
    return meter_open(&request, &census->meter);
}

struct error *census_open(struct named_event *events, const struct target *target,
                          struct launch *launch, struct census **census)
{
    *census = ALLOCATE(struct census, 1);
    **census = (struct census){target, launch, events, arrlenu(events)};
    (*census)->loses_counters = launch && launch_gains_privileges(launch->command[0], launch->user);
    struct error *error = prepare(*census);
    if (error) {
        census_close(*census);
        *census = NULL;
    }
    return error;
}

// Of the first thread of each process that was named.
static uint64_t read_queued_ns(const struct census *census)
{
    if (census->launch && census->launch->has_ended)
        return census->launch->schedule.queued_ns;
    uint64_t sum_ns = 0;
    array_each (pid, census->target->pids)
        sum_ns += procfs_thread_times(*pid, *pid).queued_ns;
    return sum_ns;
}

struct error *census_start(struct census *census)
{
    if (census->target->kind == RUN_MACHINE)
        census->times_before = target_machine_times(census->target);
    if (!census->launch) {
        watch_update(&census->watch, false);
        meter_enable(census->meter, true);
    }
    census->queued_before_ns = read_queued_ns(census);
    census->start_ns = clock_now_ns();
    census->readiness = readiness_start(census->start_ns);
    return census->launch ? launch_release(census->launch) : NULL;
}

static bool counts_whole_cpus(const struct target *target)
{
    return target->kind == RUN_MACHINE && !target->has_uid && !target->cgroup;
}

bool census_step(struct census *census)
{
    meter_follow(census->meter);
    if (!counts_whole_cpus(census->target))
        readiness_look(&census->readiness, census->target, clock_now_ns());
    if (!census->launch)
        watch_update(&census->watch, true);
    return !watch_has_ended(&census->watch);
}

uint64_t census_due_ns(const struct census *census)
{
    return census->launch ? census->readiness.due_ns : clock_now_ns() + STEP_NS;
}

static uint64_t growth(uint64_t before, uint64_t now)
{
    return now > before ? now - before : 0;
}

static struct cpu_times read_used_times(struct census *census)
{
    if (census->target->kind != RUN_MACHINE) {
        watch_update(&census->watch, true);
        return census->watch.used;
    }
    struct cpu_times now = target_machine_times(census->target);
    return (struct cpu_times){growth(census->times_before.user_ns, now.user_ns),
                              growth(census->times_before.kernel_ns, now.kernel_ns)};
}

// The clock is exact, but only the kernel's accounts divide the time.
static void settle_times(struct census *census, struct count clock, struct totals *totals)
{
    struct cpu_times used = read_used_times(census);
    uint64_t accounted_ns = used.user_ns + used.kernel_ns;
    bool has_clock = !clock.is_unknown && !totals->includes_idle && !census->loses_counters;
    totals->has_cpu_time = true;
    totals->lacks_children =
        !has_clock && !(census->launch && census->launch->has_ended) && !totals->includes_idle;
    totals->cpu_ns = has_clock ? clock.value : accounted_ns;
    totals->has_kernel_time = accounted_ns > 0 && accounted_ns >= totals->cpu_ns / 2;
    if (totals->has_kernel_time)
        totals->kernel_ns =
            (uint64_t)((double)used.kernel_ns / (double)accounted_ns * (double)totals->cpu_ns);
}

// What the kernel tells any parent about a child that has ended.
static bool read_rusage(const struct census *census, const char *name, uint64_t *value)
{
    if (!census->launch || !census->launch->has_ended)
        return false;
    const struct rusage *usage = &census->launch->usage;
    const struct {
        const char *name;
        uint64_t value;
    } accounts[] = {
        {"task-clock", census->watch.used.user_ns + census->watch.used.kernel_ns},
        {"page-faults", (uint64_t)(usage->ru_minflt + usage->ru_majflt)},
        {"minor-faults", (uint64_t)usage->ru_minflt},
        {"major-faults", (uint64_t)usage->ru_majflt},
        {"context-switches", (uint64_t)(usage->ru_nvcsw + usage->ru_nivcsw)},
    };
    for (size_t i = 0; i < COUNT_OF(accounts); i++)
        if (strcmp(accounts[i].name, name) == 0) {
            *value = accounts[i].value;
            return true;
        }
    return false;
}

static struct total *add_row(const struct census *census, size_t index, struct count count,
                             struct totals *totals)
{
    const char *name = census->events[index].name;
    const struct meter_status *status = meter_status(census->meter, index);
    bool is_lost = census->loses_counters && !status->is_machine_wide;
    struct total *row;
    uint64_t value;
    if (!count.is_unknown && !is_lost) {
        row = totals_add(totals, name, 0);
        row->count = count;
        row->group = status->group;
        row->is_user_only = status->is_user_only;
        row->is_machine_wide = status->is_machine_wide;
    } else if (read_rusage(census, name, &value)) {
        row = totals_add(totals, name, value);
        row->is_accounted = true;
    } else if (status->refusal) {
        row = totals_add_unknown(totals, name, status->refusal->cause);
        row->remedy = status->refusal->remedy ? memory_copy_string(status->refusal->remedy) : NULL;
    } else {
        row =
            totals_add_unknown(totals, name,
                               is_lost ? "the kernel stops counting a program that gains privileges"
                                       : "it never got its turn on a counter");
        row->remedy = memory_copy_string(is_lost ? "Run dogfish as the program's owner."
                                                 : "Count fewer events, or for longer.");
    }
    return row;
}

void census_finish(struct census *census, struct totals *totals)
{
    const struct target *target = census->target;
    const struct launch *launch = census->launch;
    meter_enable(census->meter, false);
    *totals = (struct totals){
        .wall_ns = clock_now_ns() - census->start_ns,
        .includes_idle = counts_whole_cpus(target),
        .lacks_counters = census->lacks_counters,
        .may_miss_tasks = target->has_uid,
    };
    const struct count *counts = meter_read(census->meter)->counts;
    target_describe(target, launch ? launch->command : NULL, &totals->run);
    machine_describe(&totals->run);
    settle_times(census, counts[census->clock], totals);
    // The first is exact, but of main threads alone.
    uint64_t of_main_ns = growth(census->queued_before_ns, read_queued_ns(census));
    uint64_t of_all_ns = growth(totals->cpu_ns, census->readiness.ready_ns);
    uint64_t queued_ns = MAXIMUM(of_main_ns, of_all_ns);
    totals->queued_ns = MINIMUM(queued_ns, totals->wall_ns);
    if (launch && launch->has_ended)
        totals->ending = launch_ending(launch);
    for (size_t i = 0; i < census->shown_count; i++) {
        const struct named_event *event = &census->events[i];
        struct total *row = add_row(census, i, counts[i], totals);
        row->scale = event->scale;
        row->unit = *event->unit ? memory_copy_string(event->unit) : NULL;
        if (strcasecmp(event->spelling, event->name) != 0 && !strchr(event->spelling, '='))
            row->synonym = memory_copy_string(event->spelling);
    }
}

void census_close(struct census *census)
{
    if (!census)
        return;
    meter_close(census->meter);
    watch_deinit(&census->watch);
    named_events_free(&census->events);
    free(census);
}

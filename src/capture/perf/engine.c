#include "capture/perf/engine.h"

#include <sched.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "capture/machine.h"
#include "capture/perf/events.h"
#include "capture/perf/pump.h"
#include "model/engines.h"

enum {
    LARGEST_STACK_COPY = 65528, // a record's size is 16 bits
    SAMPLES_IN_SMALLEST_RING = 8,
    // Other records need as much room as this many samples a second.
    STACKLESS_HZ = 300,
    FAULTS_HZ = 2500,
    CLOCK_RING_BYTES = 512 << 10, // for 9,000 threads that end at once
    RING_MS = 100,                // how late the pump may be before samples are lost
};

struct perf_engine {
    struct engine engine;
    struct ring *rings;
    struct task_filter *filter;
    struct event_programs programs;
    struct event_plan plan;
    struct event_set events;
    struct pump *pump;
};

static struct perf_engine *state_of(struct engine *engine)
{
    return CONTAINER_OF(engine, struct perf_engine, engine);
}

static uint64_t most_ring_memory(void)
{
    uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    return MINIMUM(memory / 32, UINT64_C(1) << 30);
}

static size_t wanted_ring_bytes(uint32_t frequency_hz, size_t cpu_count)
{
    uint64_t allowed = most_ring_memory() / MAXIMUM(cpu_count, 1U);
    uint64_t needed = (uint64_t)LARGEST_STACK_COPY * frequency_hz * RING_MS / 1000;
    size_t size = (size_t)SAMPLES_IN_SMALLEST_RING << 16;
    while (size < needed && size * 2 <= allowed)
        size *= 2;
    return size;
}

// Takes over `error`, which may be NULL.
static void note_no_filter(struct error *error, struct run *run)
{
    if (error)
        run->no_cpu_timers = memory_format("Short threads need a BPF filter, but %s. %s",
                                           error->cause, error->remedy);
    error_free(error);
}

static struct error *choose_timers(struct perf_engine *perf, struct event_plan *plan,
                                   struct run *run)
{
    const struct target *target = plan->request->target;
    bool samples_time = engine_samples_time(plan->request);
    // Each rank's timer would interrupt all the others.
    bool shares_cpus = plan->request->local_ranks && !plan->request->preset->traces_system;
    if (shares_cpus && plan->abilities.has_cpu_wide_events && target->kind != RUN_MACHINE)
        memory_replace_string(
            &run->no_cpu_timers,
            memory_copy_string("Ranks that share a host have a timer for each "
                               "thread. `dogfish -- mpirun ...` has no such limit."));
    if (plan->programs) {
        if (!plan->abilities.has_cpu_wide_events)
            return perf_explain_machine_refusal();
    } else if (target->kind != RUN_MACHINE) {
        if ((plan->abilities.has_cpu_wide_events || !DOGFISH_BPF) && samples_time && !shares_cpus)
            note_no_filter(task_filter_open(target, plan->request->spares, &perf->filter), run);
    } else if (!plan->abilities.has_cpu_wide_events) {
        return perf_explain_machine_refusal();
    } else if (target->has_uid) {
        TRY(task_filter_open(target, plan->request->spares, &perf->filter));
    }
    plan->filter = plan->programs ? plan->programs->filter : perf->filter;
    plan->has_cpu_timers =
        (plan->filter && samples_time && !shares_cpus) || target->kind == RUN_MACHINE;
    // A timer that runs on while the target sleeps would keep step with anything that wakes each
    // millisecond, and always or never hit it. Slightly off, it sweeps across every phase.
    plan->period_ns = samples_time ? NS_PER_SECOND / plan->request->frequency_hz : 0;
    if (plan->has_cpu_timers)
        plan->period_ns -= plan->period_ns * 3 / 1000;
    return NULL;
}

// How many a second the rings must have room for.
static uint32_t expected_stack_copies(const struct engine_request *request, bool has_programs)
{
    uint32_t count = has_programs || !engine_samples_time(request) ? 0 : request->frequency_hz;
    array_each (event, request->events) {
        if (!has_programs ||
            (event->named->source == SOURCE_TRACEPOINT && !sampled_event_is_hookable(event)))
            count += event->counting.is_time ? request->frequency_hz : ENGINE_MAX_HZ;
    }
    if (!has_programs && request->preset->traces_system)
        return MAXIMUM(count, (uint32_t)FAULTS_HZ);
    return has_programs ? MAXIMUM(count, (uint32_t)STACKLESS_HZ) : count;
}

// Ranks that share a host each take a part of its memory, and spend it where they are bound.
static struct error *open_rings(const struct engine_request *request, uint32_t records_a_second,
                                bool has_stack_rings, struct run *run, struct ring **rings)
{
    AUTO_ARRAY uint32_t *cpus = machine_cpus();
    uint32_t ranks = request->local_ranks;
    cpu_set_t bound;
    bool is_bound = ranks && request->launch && sched_getaffinity(0, sizeof bound, &bound) == 0;
    AUTO_ARRAY uint32_t *home = NULL;
    AUTO_ARRAY uint32_t *away = NULL;
    array_each (cpu, cpus) {
        uint32_t **list = !is_bound || CPU_ISSET(*cpu, &bound) ? &home : &away;
        arrput(*list, *cpu);
    }
    struct ring_sizes sizes = {wanted_ring_bytes(records_a_second, arrlenu(home))};
    struct ring_sizes clock_sizes = {CLOCK_RING_BYTES};
    if (ranks) {
        uint64_t budget = MINIMUM(ring_plan_share_here(ranks), most_ring_memory() / ranks);
        sizes = ring_plan_fit(sizes.home_bytes, arrlenu(home), arrlenu(away),
                              budget / (1 + has_stack_rings));
        clock_sizes = ring_plan_clocks(sizes);
    }
    TRY(rings_open(&(struct ring_request){home, away, sizes, clock_sizes, has_stack_rings}, rings));
    run->unwatched_cpus = sizes.away_bytes ? 0 : arrlenu(away);
    return NULL;
}

static struct error *start(struct perf_engine *perf, const struct engine_request *request,
                           const struct event_programs *programs, struct run *run)
{
    bool has_stack_rings =
        !programs && (request->preset->traces_system || samplers_need_stack_rings(request));
    uint32_t records_a_second = expected_stack_copies(request, programs);
    TRY(open_rings(request, records_a_second, has_stack_rings, run, &perf->rings));
    size_t ring_bytes = perf->rings[0].size;
    struct event_plan plan = {
        .request = request,
        .rings = perf->rings,
        .programs = programs ? &perf->programs : NULL,
        .abilities = perf_probe(perf->rings[0].cpu),
        .stack_copy_bytes =
            (uint32_t)MINIMUM(ring_bytes / SAMPLES_IN_SMALLEST_RING, (size_t)LARGEST_STACK_COPY),
    };
    perf->programs = programs ? *programs : perf->programs;
    TRY(choose_timers(perf, &plan, run));
    perf->plan = plan;
    TRY(event_set_open(&plan, &perf->events));

    perf->engine.period_ns = plan.period_ns;
    size_t watched_cpus = rings_count_cpus(perf->rings);
    run->cpu_count = watched_cpus + run->unwatched_cpus;
    run->sees_kernel = plan.abilities.sees_kernel;
    run->per_cpu_timers = plan.has_cpu_timers;
    run->stack_copy_bytes = plan.stack_copy_bytes;
    run->ring_bytes = ring_bytes;
    struct record_layout layout = {
        .sources = &perf->events.sources,
        .cpu_count = (uint32_t)watched_cpus,
        .max_kernel_frames = (uint32_t)file_read_number("/proc/sys/kernel/perf_event_max_stack",
                                                        PERF_MAX_STACK_DEPTH),
    };
    return pump_start(perf->rings, layout, request->target->has_uid ? plan.filter : NULL,
                      &perf->pump);
}

static void close_engine(struct engine *engine)
{
    struct perf_engine *perf = state_of(engine);
    pump_stop(perf->pump);
    event_set_close(&perf->events);
    task_filter_close(perf->filter);
    rings_close(&perf->rings);
    free(perf);
}

struct error *perf_engine_open_under(const struct engine_request *request,
                                     const struct event_programs *programs, struct run *run,
                                     struct engine **engine)
{
    struct perf_engine *perf = ALLOCATE(struct perf_engine, 1);
    perf->engine.type = &perf_engine_type;
    struct error *error = start(perf, request, programs, run);
    if (error)
        close_engine(&perf->engine);
    else
        *engine = &perf->engine;
    return error;
}

static struct error *open_engine(const struct engine_request *request, struct run *run,
                                 struct engine **engine)
{
    return perf_engine_open_under(request, NULL, run, engine);
}

static void set_sampling(struct engine *engine, bool is_on)
{
    event_set_enable(&state_of(engine)->plan, &state_of(engine)->events, is_on);
}

static void drain(struct engine *engine, bool is_thorough, event_handler *handler, void *context)
{
    pump_drain(state_of(engine)->pump, is_thorough, handler, context);
}

static struct engine_totals read_totals(struct engine *engine)
{
    struct perf_engine *perf = state_of(engine);
    return pump_totals(perf->pump, event_set_read(&perf->plan, &perf->events));
}

static struct error *aim_watchpoints(struct engine *engine)
{
    struct perf_engine *perf = state_of(engine);
    pump_hold(perf->pump, true);
    struct error *error =
        samplers_open_variables(&perf->plan, &perf->events.sources, &perf->events.samplers);
    pump_hold(perf->pump, false);
    return error;
}

const struct engine_type perf_engine_type = {
    ENGINE_PERF,
    open_engine,
    set_sampling,
    drain,
    read_totals,
    close_engine,
    .aim_watchpoints = aim_watchpoints,
};

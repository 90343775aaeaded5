#include "capture/ptrace/fill_in.h"

#include "base/clock.h"
#include "capture/event_queue.h"
#include "capture/ptrace/escort.h"
#include "capture/ptrace/own_stops.h"
#include "model/engines.h"

// By then the tracer has surely told whether a switch was its own.
#define HOLD_BACK_NS (250 * NS_PER_MS)
#define RELEASE_INTERVAL_NS (50 * NS_PER_MS)

// The events of one engine that are newer than what the other is known to have told.
struct backlog {
    struct event_queue now;
    struct event_queue later;
};

struct fill_in {
    struct engine engine;
    struct engine *perf;
    struct ptracer *tracer;
    struct escort escort;
    const struct run *run;
    bool is_sampling;

    struct backlog perfs;
    struct backlog tracers;
    struct event_cursor cursor; // in the tracer's
    uint64_t horizon_ns;
    uint64_t released_ns;
    struct own_stops own_stops;
};

static struct fill_in *state_of(struct engine *engine)
{
    return CONTAINER_OF(engine, struct fill_in, engine);
}

static void set_sampling(struct engine *engine, bool is_on)
{
    struct fill_in *state = state_of(engine);
    state->is_sampling = is_on;
    // The tracer's events make sense only among perf's.
    if (!is_on)
        ptracer_set_sampling(state->tracer, false);
    state->perf->type->set_sampling(state->perf, is_on);
    if (is_on)
        ptracer_set_sampling(state->tracer, true);
}

static void take_tracers(void *context, const struct event *event)
{
    struct fill_in *state = context;
    struct backlog *backlog = &state->tracers;
    event_queue_push(event->time_ns < state->horizon_ns ? &backlog->now : &backlog->later, event);
}

static void pass_tracers(struct fill_in *state, uint64_t time_ns)
{
    const struct event *event;
    while ((event = event_queue_next(&state->tracers.now, &state->cursor, time_ns)))
        own_stops_add(&state->own_stops, event, true);
}

static void take_perfs(void *context, const struct event *event)
{
    struct fill_in *state = context;
    if (event->time_ns >= state->horizon_ns) {
        event_queue_push(&state->perfs.later, event);
        return;
    }
    pass_tracers(state, event->time_ns);
    own_stops_add(&state->own_stops, event, false);
}

static void swap(struct backlog *backlog)
{
    *backlog = (struct backlog){backlog->later, backlog->now};
}

// A stopped thread does nothing until the tracer has queued what it has to tell. So once both are
// drained, whatever led to an event from before the horizon is there too.
static void drain(struct engine *engine, bool is_thorough, event_handler *handler, void *context)
{
    struct fill_in *state = state_of(engine);
    uint64_t now_ns = clock_now_ns();
    uint64_t too_deep = state->run->too_deep;
    state->horizon_ns = now_ns;
    state->own_stops.handler = handler;
    state->own_stops.context = context;
    swap(&state->tracers);
    swap(&state->perfs);
    ptracer_drain(state->tracer, take_tracers, state);
    event_queue_drain(&state->perfs.now, take_perfs, state);
    state->perf->type->drain(state->perf, true, take_perfs, state);
    pass_tracers(state, UINT64_MAX);
    event_queue_clear(&state->tracers.now);
    state->cursor = (struct event_cursor){0};
    if (is_thorough || now_ns - state->released_ns >= RELEASE_INTERVAL_NS) {
        own_stops_release(&state->own_stops,
                          state->is_sampling ? now_ns - HOLD_BACK_NS : UINT64_MAX);
        state->released_ns = now_ns;
    }
    if (state->run->too_deep > too_deep)
        ptracer_widen_copies(state->tracer);
}

static struct engine_totals read_totals(struct engine *engine)
{
    return state_of(engine)->perf->type->totals(state_of(engine)->perf);
}

static void close_engine(struct engine *engine)
{
    struct fill_in *state = state_of(engine);
    ptracer_stop(state->tracer);
    state->perf->type->close(state->perf);
    event_queue_deinit(&state->perfs.now);
    event_queue_deinit(&state->perfs.later);
    event_queue_deinit(&state->tracers.now);
    event_queue_deinit(&state->tracers.later);
    own_stops_deinit(&state->own_stops);
    free(state);
}

static void want_registers(struct engine *engine)
{
    escort_want_registers(&state_of(engine)->escort, state_of(engine)->tracer);
}

static const struct engine_type fill_in_type = {
    ENGINE_FILLED_IN,      .set_sampling = set_sampling, .drain = drain,
    .totals = read_totals, .close = close_engine,        .want_registers = want_registers,
};

// Call counts and watchpoints hold the command with ptrace themselves.
static bool is_wanted(const struct engine_request *request, const struct run *run)
{
    array_each (event, request->events)
        if (event->named->source == SOURCE_WATCHPOINT)
            return false;
    return request->preset->traces_scheduler && !request->preset->counts_calls &&
           request->target->kind != RUN_MACHINE && !run_traces_kernel(run);
}

void fill_in_open(const struct engine_request *request, struct run *run, struct engine **engine)
{
    if (!is_wanted(request, run))
        return;
    struct fill_in *state = ALLOCATE(struct fill_in, 1);
    struct ptracer_plan plan = {request, .is_silent = true};
    escort_init(&state->escort, &plan);
    struct error *error = ptracer_start(&plan, &state->tracer);
    if (error) {
        run->no_fill_in = memory_copy_string(error->cause);
        error_free(error);
        free(state);
        return;
    }
    state->engine = (struct engine){&fill_in_type, (*engine)->period_ns, .sees_calls = true,
                                    .samples_waits = true};
    state->perf = *engine;
    state->run = run;
    state->is_sampling = request->starts_at_exec;
    memory_replace_string(&run->engine, memory_copy_string(fill_in_type.name));
    *engine = &state->engine;
}

#include "capture/ptrace/engine.h"

#include "base/array.h"
#include "base/clock.h"
#include "capture/machine.h"
#include "capture/ptrace/escort.h"
#include "model/engines.h"

struct ptrace_engine {
    struct engine engine;
    struct ptracer *tracer;
    struct escort escort;
    const struct run *run;
};

static struct ptrace_engine *state_of(struct engine *engine)
{
    return CONTAINER_OF(engine, struct ptrace_engine, engine);
}

static void close_engine(struct engine *engine)
{
    ptracer_stop(state_of(engine)->tracer);
    free(state_of(engine));
}

static struct error *open_engine(const struct engine_request *request, struct run *run,
                                 struct engine **engine)
{
    struct ptrace_engine *state = ALLOCATE(struct ptrace_engine, 1);
    state->engine = (struct engine){&ptrace_engine_type, NS_PER_SECOND / request->frequency_hz,
                                    .sees_calls = true, .samples_waits = true};
    state->run = run;
    struct ptracer_plan plan = {request};
    escort_init(&state->escort, &plan);
    struct error *error = ptracer_start(&plan, &state->tracer);
    if (error) {
        free(state);
        return error;
    }
    AUTO_ARRAY uint32_t *cpus = machine_cpus();
    run->cpu_count = arrlenu(cpus);
    *engine = &state->engine;
    return NULL;
}

static void set_sampling(struct engine *engine, bool is_on)
{
    ptracer_set_sampling(state_of(engine)->tracer, is_on);
}

static void drain(struct engine *engine, bool is_thorough, event_handler *handler, void *context)
{
    (void)is_thorough; // an event is queued as it happens
    struct ptrace_engine *state = state_of(engine);
    uint64_t too_deep = state->run->too_deep;
    ptracer_drain(state->tracer, handler, context);
    if (state->run->too_deep > too_deep)
        ptracer_widen_copies(state->tracer);
}

static struct engine_totals read_totals(struct engine *engine)
{
    return ptracer_totals(state_of(engine)->tracer);
}

static void want_registers(struct engine *engine)
{
    escort_want_registers(&state_of(engine)->escort, state_of(engine)->tracer);
}

const struct engine_type ptrace_engine_type = {
    ENGINE_PTRACE,
    open_engine,
    set_sampling,
    drain,
    read_totals,
    close_engine,
    .want_registers = want_registers,
    .needs_no_perf_events = true,
};

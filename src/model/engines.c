#include "model/engines.h"

#include <string.h>

static const struct engine_traits engines[] = {
    {ENGINE_BPF, 3, .traces_kernel = true},
    {ENGINE_FILLED_IN, 2, .samples_waits = true, .needs_privilege_for_kernel = true,
     .has_better = true},
    {ENGINE_PERF, 1, .needs_privilege_for_kernel = true, .has_better = true},
    {ENGINE_PRELOAD, 1},
    {ENGINE_PTRACE, 0, .stops_threads = true, .samples_waits = true, .has_better = true},
    {NULL, 1},
};

const struct engine_traits *engine_traits_of(const struct run *run)
{
    const struct engine_traits *engine = engines;
    while (engine->name && !(run->engine && strcmp(run->engine, engine->name) == 0))
        engine++;
    return engine;
}

bool run_traces_kernel(const struct run *run)
{
    return engine_traits_of(run)->traces_kernel;
}

bool run_stops_threads(const struct run *run)
{
    return engine_traits_of(run)->stops_threads;
}

bool run_samples_waits(const struct run *run)
{
    return engine_traits_of(run)->samples_waits;
}

bool run_misses_kernel(const struct run *run)
{
    return !run->sees_kernel && !run_stops_threads(run);
}

// The part of the recorder that holds a command at its start, to find the variables to watch.
#include "capture/calls/tracee.h"
#include "capture/recorder_state.h"

bool recorder_watches_variables(const struct recorder *recorder)
{
    array_each (event, recorder->options.events)
        if (event->variable && recorder->options.launch)
            return true;
    return false;
}

struct error *recorder_aim_watchpoints(struct recorder *recorder)
{
    struct error *error = recorder->engine->type->aim_watchpoints(recorder->engine);
    // None of its own code has run, and it would not be recorded.
    if (error)
        launch_kill(recorder->options.launch);
    return error;
}

struct error *recorder_release_watched(struct recorder *recorder)
{
    struct launch *launch = recorder->options.launch;
    struct engine *engine = recorder->engine;
    CLEANUP(tracee_release) struct tracee tracee;
    TRY(tracee_seize_command(launch, "to find a variable", &tracee));
    bool is_loaded = tracee_await_exec(&tracee);
    TRY(launch_await_exec(launch));
    struct error *missing = is_loaded ? engine->type->aim_watchpoints(engine) : NULL;
    if (!missing)
        return NULL;
    // It may be a library's.
    if (procfs_has_loader((uint32_t)launch->pid) && tracee_await_libraries(&tracee)) {
        error_free(missing);
        return recorder_aim_watchpoints(recorder);
    }
    launch_kill(launch);
    return missing;
}

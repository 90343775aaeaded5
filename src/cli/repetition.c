#include "cli/repetition.h"

#include <malloc.h>

#include "base/file.h"
#include "capture/knobs.h"
#include "capture/repeater.h"
#include "cli/follow.h"
#include "cli/outcome.h"
#include "cli/run_input.h"
#include "cli/signals.h"

struct repetition {
    struct repetition_request request;
    // The request's, with the engine of the first run, and what is left of the limit of events.
    struct record_options options;
    struct repeater repeater;
    struct launch_setup setup;
    struct run_input input;
};

// Each command starts as it would have before the first was recorded.
static struct launch_setup take_over(void)
{
    static struct launch_setup original;
    static bool is_taken;
    if (!is_taken) {
        original = launch_note_setup();
        signals_take_over();
    }
    is_taken = true;
    return original;
}

struct error *repetition_open(const struct repetition_request *request,
                              struct repetition **repetition)
{
    *repetition = NULL;
    TRY(knob_check_repeatable(request->options));
    struct repetition *created = ALLOCATE(struct repetition, 1);
    *created = (struct repetition){*request, *request->options, .setup = take_over()};
    struct error *error = repeater_open(&created->repeater, request->options->output_path,
                                        file_base_name(request->command[0]));
    if (error) {
        repetition_close(created);
        return error;
    }
    created->repeater.pairing = request->pairing;
    created->options.repeater = &created->repeater;
    created->options.warmup_count = 0;
    created->input = request->is_quiet ? (struct run_input){INPUT_NONE} : run_input_find();
    created->setup.has_no_input = run_input_is_withheld(&created->input);
    created->setup.has_no_output = request->is_quiet;
    *repetition = created;
    return NULL;
}

// Ctrl-C may have come between two runs, or have ended the command before we heard of it.
static bool was_told_to_end(const struct launch *launch)
{
    enum signal_event event = signals_wait(launch, 0);
    if (event == SIGNAL_SUSPEND)
        signals_suspend();
    return event == SIGNAL_END;
}

static bool is_failure(const struct repetition *repetition, struct ending ending)
{
    return ending.signal || (ending.status && !repetition->options.ignores_failure);
}

static struct error *prepare(struct repetition *repetition, struct launch *launch)
{
    run_input_renew(&repetition->input);
    // The command's exec takes down its copy of our memory, and is timed for that.
    malloc_trim(0);
    return launch_prepare_with(repetition->request.command, repetition->options.user_name,
                               &repetition->setup, launch);
}

// Waits for the command, and says how the run went.
static void conclude(const struct repetition *repetition, struct launch *launch,
                     bool is_interrupted, struct run_result *result)
{
    is_interrupted |= was_told_to_end(launch);
    outcome_conclude(NULL, launch, "The recording");
    result->row.ending = launch_ending(launch);
    result->fate = is_interrupted                               ? RUN_INTERRUPTED
                   : is_failure(repetition, result->row.ending) ? RUN_FAILED
                                                                : RUN_SUCCEEDED;
}

struct error *repetition_warm_up(struct repetition *repetition, struct run_result *result)
{
    *result = (struct run_result){RUN_INTERRUPTED};
    if (was_told_to_end(NULL))
        return NULL;
    struct launch launch;
    TRY(prepare(repetition, &launch));
    struct error *error = launch_release(&launch);
    bool is_interrupted = false;
    while (!launch_poll(&launch)) {
        enum signal_event event = signals_wait(&launch, 1000);
        is_interrupted |= event == SIGNAL_END;
        if (event == SIGNAL_SUSPEND)
            signals_suspend();
    }
    result->row.is_timed = launch.started_ns != 0;
    result->row.elapsed_ns = result->row.is_timed ? launch.ended_ns - launch.started_ns : 0;
    repetition->options.warmup_count++;
    conclude(repetition, &launch, is_interrupted, result);
    return error;
}

// Later runs must be recorded as the first was, and all share one limit of events.
static void carry_over(struct repetition *repetition, const struct recorder *recorder)
{
    struct record_options *options = &repetition->options;
    if (!options->preset->traces_malloc)
        error_free(engine_choose(recorder_run(recorder)->engine, &options->engine));
    struct recorder_status status = recorder_status(recorder);
    if (options->max_events)
        options->max_events -=
            MINIMUM(status.samples + status.other_events - status.marks, options->max_events - 1);
}

static struct error *record(struct repetition *repetition, struct launch *launch,
                            struct run_result *result)
{
    struct record_options options = repetition->options;
    AUTO_ARRAY uint32_t *pids = NULL;
    arrput(pids, (uint32_t)launch->pid);
    options.target = (struct target){RUN_LAUNCHED, .pids = pids};
    options.launch = launch;
    struct recorder *recorder;
    TRY(recorder_start(&options, &recorder));
    size_t number = repetition->repeater.run_count + 1;
    AUTO_FREE char *label =
        options.repeat_count ? memory_format("run %zu of %zu", number, (size_t)options.repeat_count)
                             : memory_format("run %zu", number);
    bool is_interrupted = follow_recorder(recorder, launch, label);
    struct error *error = recorder_finish(recorder, NULL);
    const struct run *run = recorder_run(recorder);
    result->row = repeat_of_run(run);
    result->fate = is_interrupted || !run->is_whole_run ? RUN_INTERRUPTED : RUN_SUCCEEDED;
    carry_over(repetition, recorder);
    recorder_destroy(recorder);
    return error;
}

struct error *repetition_add_run(struct repetition *repetition, struct run_result *result)
{
    *result = (struct run_result){RUN_INTERRUPTED};
    if (was_told_to_end(NULL))
        return NULL;
    struct launch launch;
    TRY(prepare(repetition, &launch));
    result->fate = RUN_FAILED;
    struct error *error = record(repetition, &launch, result);
    conclude(repetition, &launch, result->fate == RUN_INTERRUPTED, result);
    if (error && !launch.has_failed)
        result->row.ending = (struct ending){.status = EXIT_OWN_FAILURE};
    if (error || result->fate != RUN_SUCCEEDED)
        return error;
    return repeater_count_run(&repetition->repeater);
}

struct error *repetition_finish(struct repetition *repetition)
{
    if (!repetition->repeater.has_run)
        return NULL;
    struct finishing finishing = {0};
    struct symbolize_options naming = repetition->options.naming;
    naming.cancel = &finishing.is_impatient;
    struct error *error =
        repeater_finish(&repetition->repeater, naming, follow_start_finishing(&finishing));
    follow_end_finishing(&finishing);
    return error;
}

const char *repetition_path(const struct repetition *repetition)
{
    return repetition->repeater.has_run ? repetition->repeater.output.path : NULL;
}

void repetition_close(struct repetition *repetition)
{
    if (repetition)
        repeater_close(&repetition->repeater);
    free(repetition);
}

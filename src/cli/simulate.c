#include "cli/simulate.h"

#include <errno.h>

#include "base/file.h"
#include "base/text.h"
#include "base/version.h"
#include "capture/clocks.h"
#include "capture/job/placement.h"
#include "capture/machine.h"
#include "capture/output.h"
#include "cli/console.h"
#include "cli/outcome.h"
#include "cli/signals.h"
#include "cli/status_line.h"
#include "formats/callgrind/import.h"
#include "store/writer.h"

struct error *simulate_prepare(const struct target *target, char *const *command,
                               const char *user_name, uint32_t cache_bytes,
                               struct simulated_run *simulated)
{
    if (target->kind != RUN_LAUNCHED)
        return error_advise(
            error_usage("--simulate has to start the program, so it does not go with -p or -a"),
            "Give `-- COMMAND`, or leave --simulate out.");
    TRY(simulation_prepare(command, user_name, cache_bytes, &simulated->simulation));
    signals_take_over();
    struct run *run = &simulated->run;
    target_describe(target, command, run);
    machine_describe(run);
    run->engine = memory_copy_string("callgrind");
    run->version = memory_copy_string(dogfish_version);
    clocks_note_start(run);
    return NULL;
}

static struct error *read_counts(const struct simulation *simulation, const char *path,
                                 struct call_graph *graph)
{
    struct stat status;
    AUTO_CLOSE int descriptor = simulation_open_file(simulation, path, &status);
    if (descriptor < 0)
        return error_from_errno(errno, "cannot read %s", path);
    CLEANUP(input_deinit) struct input_stream input;
    input_init(&input, descriptor, "Valgrind's output", NULL);
    TRY(graph_parse(graph, &input));
    return input_take_error(&input);
}

struct error *simulate_finish(struct simulated_run *simulated)
{
    struct simulation *simulation = &simulated->simulation;
    struct launch *launch = &simulation->launch;
    TRY(launch_release(launch));
    for (bool has_ended = false; !has_ended; simulation_gather(simulation)) {
        if (signals_wait(launch, SIMULATION_STEP_MS) == SIGNAL_SUSPEND)
            signals_suspend();
        has_ended = launch_poll(launch);
    }
    status_line_leave_partial_line();
    TRY(simulation_check(simulation));
    struct call_graph *graph = &simulated->graph;
    array_each (path, simulation->files)
        TRY(read_counts(simulation, *path, graph));
    if (!graph->rows)
        return simulation_explain_silence(simulation);
    struct run *run = &simulated->run;
    simulation_count_missing(simulation, graph->ended_pids, run);
    if (graph->damage && !run->left_running && !run->unfinished)
        return error_advise(
            error_new("Valgrind's output is damaged: %s", graph_text(graph, graph->damage)),
            "Check that %s has room, or set TMPDIR.", simulation->folder);
    run->ending = launch_ending(launch);
    run->is_whole_run = run->complete = true;
    return NULL;
}

// Only user space is simulated, so `:u` changes nothing.
static bool is_modelled_as(const struct named_event *event, const char *name)
{
    const char *rest = text_starts_with(event->name, name) ? event->name + strlen(name) : NULL;
    return rest && (!*rest || strcmp(rest, ":u") == 0);
}

static const struct graph_metric *find_metric(const struct graph_metric *metrics,
                                              const struct named_event *event)
{
    array_each (metric, metrics)
        if (is_modelled_as(event, metric->name))
            return metric;
    return NULL;
}

void simulate_total(struct simulated_run *simulated, const struct named_event *events,
                    struct totals *totals)
{
    *totals = (struct totals){simulated->run, simulated->run.ending, .is_simulated = true};
    simulated->run = (struct run){0};
    totals->run.simulated_caches = graph_describe_caches(&simulated->graph);
    AUTO_ARRAY struct graph_metric *metrics = graph_metrics(&simulated->graph, METRICS_AS_HARDWARE);
    array_each (event, events) {
        const struct graph_metric *metric = find_metric(metrics, event);
        struct total *row = metric ? totals_add(totals, event->name, metric->total)
                                   : totals_add_unknown(totals, event->name, "not simulated");
        if (strcmp(event->spelling, event->name) != 0)
            row->synonym = memory_copy_string(event->spelling);
    }
}

int simulate_conclude(const struct simulated_run *simulated, struct error *error)
{
    const struct launch *launch = &simulated->simulation.launch;
    if (!error)
        return launch_exit_status(launch);
    console_report(error);
    bool is_of_command = launch->has_failed || launch_ending(launch).signal == SIGKILL;
    return is_of_command ? launch_exit_status(launch) : EXIT_OWN_FAILURE;
}

void simulate_deinit(struct simulated_run *simulated)
{
    simulation_deinit(&simulated->simulation);
    graph_deinit(&simulated->graph);
    run_deinit(&simulated->run);
}

static struct error *check_event(const struct named_event *event)
{
    AUTO_BUFFER struct buffer names = {0};
    for (size_t i = 0; graph_hardware_name(i); i++) {
        if (is_modelled_as(event, graph_hardware_name(i)))
            return NULL;
        buffer_format(&names, "%s%s", i ? ", " : "", graph_hardware_name(i));
    }
    return error_advise(error_usage("the simulator has no model of %s", event->name),
                        "It counts %s.", buffer_text(&names));
}

// An array of those that -e names, or else of all but the last level's loads, which nearly repeat
// cache-references and cache-misses.
static struct graph_metric *choose_metrics(const struct call_graph *graph,
                                           const struct named_event *events)
{
    AUTO_ARRAY struct graph_metric *all = graph_metrics(graph, METRICS_AS_HARDWARE);
    struct graph_metric *chosen = NULL;
    array_each (event, events) {
        const struct graph_metric *metric = find_metric(all, event);
        if (metric && !find_metric(chosen, event))
            arrput(chosen, *metric);
    }
    array_each (metric, all)
        if (!events && !text_starts_with(metric->name, "LLC-"))
            arrput(chosen, *metric);
    return chosen;
}

static struct error *save(struct simulated_run *simulated, const struct record_options *options,
                          struct output *output)
{
    CLEANUP(profile_deinit) struct profile profile;
    profile_init(&profile);
    profile.run = simulated->run;
    simulated->run = (struct run){0};
    placement_describe_rank(options->placement, &profile.run);
    profile.run.formulas = recorder_join_formulas(options);
    AUTO_ARRAY struct graph_metric *metrics = choose_metrics(&simulated->graph, options->events);
    graph_import(&simulated->graph, metrics, &options->naming, console_start_progress(), &profile);
    console_end_progress();
    graph_deinit(&simulated->graph);

    struct store_writer *writer;
    TRY(store_writer_create(output->descriptor, output->path, &writer));
    struct error *error = store_write_profile(writer, &profile);
    error = error ? error : store_write_names(writer, &profile.names);
    store_writer_destroy(writer);
    return error ? error : output_keep(output);
}

static struct error *make_recording(const struct record_options *options, char *const *command,
                                    bool wants_summary, struct simulated_run *simulated)
{
    array_each (event, options->events)
        TRY(check_event(event));
    TRY(simulate_prepare(&options->target, command, options->user_name, options->cache_bytes,
                         simulated));
    struct output output;
    TRY(output_open(options->output_path, simulated->run.title, &output));
    struct error *error = simulate_finish(simulated);
    error = error ? error : save(simulated, options, &output);
    AUTO_FREE char *path = memory_copy_string(output.path);
    output_close(&output);
    return error || options->placement ? error : outcome_write(path, wants_summary);
}

int simulate_record(const struct record_options *options, char *const *command, bool wants_summary)
{
    CLEANUP(simulate_deinit) struct simulated_run simulated = {0};
    return simulate_conclude(&simulated,
                             make_recording(options, command, wants_summary, &simulated));
}

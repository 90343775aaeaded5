#include <errno.h>
#include <unistd.h>

#include "base/array.h"
#include "base/quantity.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/follow.h"
#include "cli/outcome.h"
#include "cli/record_options.h"
#include "cli/record_rank.h"
#include "cli/record_remote.h"
#include "cli/repeat.h"
#include "cli/serve_desk.h"
#include "cli/signals.h"
#include "cli/simulate.h"
#include "cli/target_options.h"

static void tell_of_no_spike(uint64_t spike_ns)
{
    AUTO_FREE char *text =
        memory_format("No frame took over %s.", quantity_duration(spike_ns).text);
    render_paragraph(text, 0, 0, console_terminal(stderr), stderr);
}

static struct error *make_recording(struct record_options options, bool wants_summary)
{
    struct finishing finishing = {.launch = options.launch};
    options.naming.cancel = &finishing.is_impatient;
    struct recorder *recorder;
    TRY(recorder_start(&options, &recorder));
    follow_recorder(recorder, options.launch, NULL);
    struct error *error = recorder_finish(recorder, follow_start_finishing(&finishing));
    follow_end_finishing(&finishing);
    if (options.spike_ns && !recorder_status(recorder).has_seen_spike)
        tell_of_no_spike(options.spike_ns);
    bool is_told = options.placement ||
                   (!error && !wants_summary && !options.last_ns && outcome_write_unread(recorder));
    AUTO_FREE char *path = memory_copy_string(recorder_status(recorder).path);
    recorder_destroy(recorder);
    if (error)
        return error_advise(error, "What was written before still opens. %s", error->remedy);
    return is_told ? NULL : outcome_write(path, wants_summary);
}

// A relative path was most likely meant from the desk's folder.
static struct error *advise_on_host(struct error *error, const char *program)
{
    if (error->number != ENOENT || *program == '/' || access(program, F_OK) == 0)
        return error;
    return error_advise(error, "The command starts in the host's home folder, and is not copied "
                               "there. Give its path on the host.");
}

static int record_target(struct record_settings *settings, bool wants_summary)
{
    struct launch launch;
    struct record_options *options = &settings->options;
    struct error *error = NULL;
    if (options->target.kind == RUN_LAUNCHED &&
        !(error = launch_prepare(settings->command, options->user_name, &launch))) {
        options->launch = &launch;
        arrput(options->target.pids, (uint32_t)launch.pid);
    }
    signals_take_over();
    error = error ? error : make_recording(*options, wants_summary);
    if (error && served_desk && options->launch && options->launch->has_failed)
        error = advise_on_host(error, settings->command[0]);
    int status = outcome_conclude(error, options->launch, "The recording");
    options->launch = NULL;
    return status;
}

static int record_by_settings(struct record_settings *settings, bool wants_summary)
{
    if (!settings->options.placement && !served_desk)
        target_options_warn_of_root(settings->command, settings->options.user_name);
    if (settings->options.repeat_count)
        return repeat_record(&settings->options, settings->command, wants_summary);
    if (settings->options.simulates)
        return simulate_record(&settings->options, settings->command, wants_summary);
    return record_target(settings, wants_summary);
}

static int record(char **arguments, bool wants_summary)
{
    if (record_remote_is_wanted(arguments))
        return record_remote(arguments, wants_summary);
    CLEANUP(record_settings_deinit) struct record_settings settings = {0};
    struct record_rank rank = {0};
    struct error *error = record_settings_parse(arguments, &settings);
    error = error ? error : record_rank_join(&settings, &rank);
    int status = error ? EXIT_OWN_FAILURE : record_by_settings(&settings, wants_summary);
    if (error)
        console_report(error);
    record_rank_leave(&rank, status);
    return status;
}

int record_and_summarize(char **arguments)
{
    return record(arguments, true);
}

static int run(char **arguments)
{
    return record(arguments, false);
}

const struct command record_command = {
    .name = "record",
    .summary = "Record a command, running processes or the whole machine",
    .usage = "[OPTION...] (-- COMMAND... | -p PID | -a)",
    .groups = {{"Targets other than a command", target_options,
                offsetof(struct record_settings, options.target)},
               {"Options", record_other_options},
               {"Options that a preset can give too, and that override it", &knobs->option,
                offsetof(struct record_settings, options), sizeof *knobs, record_note_knob}},
    .takes_command = true,
    .choices = {{"preset", presets_list_built_in, "Built-in presets", presets_write_list}},
    .examples = "  dogfish record -- ./solver input.dat\n"
                "  dogfish record -F 10000 --delay 2 --duration 5 -o run.dogfish -- ./game\n"
                "  sudo dogfish record --preset system -- make\n"
                "  dogfish record --preset malloc --sample-bytes 512k -- ./server\n"
                "  dogfish record --preset calls --calls-in libm -- ./solver\n"
                "  dogfish record --repeat 10 -o before.dogfish -- ./solver input.dat\n"
                "  dogfish record --simulate -- ./solver small.dat\n"
                "  mpirun -n 8 dogfish record -o run -- ./solver\n"
                "  dogfish record --paused -- ./game\n"
                "  dogfish record -p \"$(pgrep nginx)\" --duration 10\n"
                "  dogfish record --host me@server -p 1234 --duration 10\n"
                "  sudo dogfish record -a --cgroup system.slice/postgresql.service\n",
    .run = run,
};

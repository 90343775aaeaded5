#include "base/array.h"
#include "base/clock.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/outcome.h"
#include "cli/record_options.h"
#include "cli/signals.h"
#include "cli/simulate.h"
#include "cli/status_line.h"
#include "cli/target_options.h"

// After Ctrl-C, a command gets this long to end while it is still being recorded.
#define LAST_WORDS_NS NS_PER_SECOND

struct session {
    struct progress progress;
    struct progress *bar;
    struct launch *launch; // or NULL
    atomic_bool is_impatient;
};

static void follow(struct recorder *recorder, struct launch *launch)
{
    struct status_line line = {.is_shared = launch != NULL};
    uint64_t deadline_ns = UINT64_MAX;
    unsigned told_saves = 0;
    while (clock_now_ns() < deadline_ns && recorder_step(recorder)) {
        struct recorder_status status = recorder_status(recorder);
        if (status.save_count != told_saves) {
            told_saves = status.save_count;
            status_line_hide(&line);
            render_paragraph(status.save_news, 0, 0, console_terminal(stderr), stderr);
        }
        status_line_update(&line, status);
        enum signal_event event = signals_wait(launch, recorder_step_ms(recorder));
        if (event == SIGNAL_END)
            deadline_ns = launch && deadline_ns == UINT64_MAX ? clock_now_ns() + LAST_WORDS_NS : 0;
        if (event == SIGNAL_SUSPEND) {
            status_line_hide(&line);
            signals_suspend();
        }
    }
    status_line_hide(&line);
}

// While names are looked up, another Ctrl-C gives up on downloads.
static void show_finishing(struct progress *progress, const char *step, uint64_t done,
                           uint64_t total)
{
    struct session *session = CONTAINER_OF(progress, struct session, progress);
    if (signals_wait(session->launch, 0) == SIGNAL_END)
        session->is_impatient = true;
    progress_update(session->bar, step, done, total);
}

static struct error *make_recording(struct record_options options, bool wants_summary)
{
    struct session session = {{show_finishing}, .launch = options.launch};
    options.naming.cancel = &session.is_impatient;
    struct recorder *recorder;
    TRY(recorder_start(&options, &recorder));
    follow(recorder, options.launch);
    status_line_leave_partial_line();
    session.bar = console_start_progress();
    struct error *error = recorder_finish(recorder, &session.progress);
    console_end_progress();
    if (session.is_impatient)
        status_line_leave_partial_line();
    bool is_told = !error && !wants_summary && !options.last_ns && outcome_write_unread(recorder);
    AUTO_FREE char *path = memory_copy_string(recorder_status(recorder).path);
    recorder_destroy(recorder);
    if (error)
        return error_advise(error, "What was written before still opens. %s", error->remedy);
    return is_told ? NULL : outcome_write(path, wants_summary);
}

static int record_target(struct record_settings *settings, bool wants_summary)
{
    struct launch launch;
    struct record_options *options = &settings->options;
    struct error *error = NULL;
    if (options->target.kind == RUN_LAUNCHED &&
        !(error = launch_prepare(settings->command, &launch))) {
        options->launch = &launch;
        arrput(options->target.pids, (uint32_t)launch.pid);
    }
    signals_take_over();
    error = error ? error : make_recording(*options, wants_summary);
    int status = outcome_conclude(error, options->launch, "The recording");
    options->launch = NULL;
    return status;
}

static int record(char **arguments, bool wants_summary)
{
    CLEANUP(record_settings_deinit) struct record_settings settings = {0};
    struct error *error = record_settings_parse(arguments, &settings);
    if (!error && settings.options.simulates)
        return simulate_record(&settings.options, settings.command, wants_summary);
    if (!error)
        return record_target(&settings, wants_summary);
    console_report(error);
    return EXIT_OWN_FAILURE;
}

int record_and_summarize(char **arguments)
{
    return record(arguments, true);
}

static int run(char **arguments)
{
    return record(arguments, false);
}

static void write_presets(void)
{
    puts("");
    presets_write_list();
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
    .write_choices = write_presets,
    .examples = "  dogfish record -- ./solver input.dat\n"
                "  dogfish record -F 10000 --delay 2 --duration 5 -o run.dogfish -- ./game\n"
                "  sudo dogfish record --preset system -- make\n"
                "  dogfish record --preset malloc --sample-bytes 512k -- ./server\n"
                "  dogfish record --preset calls --calls-in libm -- ./solver\n"
                "  dogfish record --simulate -- ./solver small.dat\n"
                "  dogfish record --paused -- ./game\n"
                "  dogfish record -p \"$(pgrep nginx)\" --duration 10\n"
                "  sudo dogfish record -a --cgroup system.slice/postgresql.service\n",
    .run = run,
};

#include "base/array.h"
#include "base/clock.h"
#include "capture/events/census.h"
#include "capture/output.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/outcome.h"
#include "cli/signals.h"
#include "cli/simulate.h"
#include "cli/status_line.h"
#include "cli/target_options.h"
#include "views/totals.h"

// After Ctrl-C, a command gets this long to end while it is still being counted.
#define LAST_WORDS_NS NS_PER_SECOND

struct settings {
    struct target target;
    char **command; // an array that ends with NULL
    struct event_catalog *catalog;
    struct named_event *events;
    const char *user_name;
    const char *output_path;
    uint64_t duration_ns;
    bool simulates;
    uint32_t cache_bytes;
    bool wants_json;
    struct output file;
    FILE *out;
};

static struct error *add_events(void *context, const char *value)
{
    struct settings *settings = context;
    TRY(event_catalog_resolve_list(settings->catalog, value, &settings->events));
    array_each (event, settings->events)
        if (event->variable)
            return error_advise(error_usage("stat cannot look up '%s'", event->variable),
                                "Give its address, or use `dogfish record -e`, which can.");
    return NULL;
}

static struct error *set_output(void *settings, const char *value)
{
    ((struct settings *)settings)->output_path = value;
    return *value ? NULL : error_usage("the file name is empty");
}

static struct error *set_duration(void *context, const char *value)
{
    struct settings *settings = context;
    TRY(option_seconds(value, &settings->duration_ns));
    return settings->duration_ns ? NULL : error_usage("it must be more than 0");
}

static struct error *set_user(void *settings, const char *value)
{
    ((struct settings *)settings)->user_name = value;
    return NULL;
}

static struct error *want_simulation(void *settings, UNUSED const char *value)
{
    ((struct settings *)settings)->simulates = true;
    return NULL;
}

static struct error *set_cache_size(void *settings, const char *value)
{
    return simulation_read_cache_size(value, &((struct settings *)settings)->cache_bytes);
}

static const struct option_row options[] = {
    {"events", 'e', "EVENTS",
     "count these (as A,B), and not the usual ones; {A,B} counts two at the same moments; "
     "repeatable",
     add_events},
    {"duration", 0, "SECONDS", "end after this long; a command runs on", set_duration},
    {"user", 0, "USER", LAUNCH_USER_HELP, set_user},
    {"simulate", 0, NULL, SIMULATION_HELP, want_simulation},
    {"cache-size", 0, "SIZE", SIMULATION_CACHE_HELP, set_cache_size},
    {"output", 'o', "FILE",
     "write here; - is standard output (default: standard error for a command, else -)",
     set_output},
    {0},
};

static struct error *parse(char **arguments, struct settings *settings)
{
    TRY(command_parse(&stat_command, arguments, settings, &settings->command));
    TRY(target_options_settle(settings->command, "count", &settings->target));
    TRY(target_options_check_user(&settings->target, settings->user_name));
    if (settings->cache_bytes && !settings->simulates)
        return error_advise(error_usage("--cache-size is that of a simulated cache"),
                            "Add --simulate.");
    if (settings->duration_ns && settings->simulates)
        return error_advise(
            error_usage("--duration does not go with --simulate, which has no clock"),
            "Give the program less to do, or end it with Ctrl-C.");
    return settings->events ? NULL : add_events(settings, census_default_events);
}

static struct error *open_file(struct settings *settings)
{
    TRY(output_open_any(settings->output_path, &settings->file));
    return output_open_stream(&settings->file, &settings->out);
}

// Before the run, so that a bad path does not waste it.
static struct error *open_output(struct settings *settings)
{
    const char *path = settings->output_path;
    if (!path)
        settings->out = settings->target.kind == RUN_LAUNCHED ? stderr : stdout;
    else if (output_is_standard(path))
        settings->out = stdout;
    else
        return open_file(settings);
    return NULL;
}

static struct error *write_totals(struct settings *settings, const struct totals *totals,
                                  const struct notice *notices)
{
    status_line_leave_partial_line();
    if (settings->wants_json)
        totals_write_json(totals, notices, settings->out);
    else
        totals_write_text(totals, notices, console_terminal(settings->out), settings->out);
    TRY(console_check_written(settings->out,
                              settings->output_path ? settings->output_path : "the counts"));
    return output_keep(&settings->file);
}

static void follow(struct census *census, const struct launch *launch, uint64_t duration_ns)
{
    uint64_t deadline_ns = duration_ns ? clock_now_ns() + duration_ns : UINT64_MAX;
    bool was_interrupted = false;
    for (uint64_t now_ns; census_step(census) && (now_ns = clock_now_ns()) < deadline_ns;) {
        uint64_t due_ns = MINIMUM(deadline_ns, census_due_ns(census));
        uint64_t wait_ns = due_ns > now_ns ? due_ns - now_ns : 1;
        enum signal_event event =
            signals_wait(launch, (unsigned)((wait_ns + NS_PER_MS - 1) / NS_PER_MS));
        if (event == SIGNAL_SUSPEND)
            signals_suspend();
        if (event == SIGNAL_END) {
            deadline_ns = launch && !was_interrupted ? clock_now_ns() + LAST_WORDS_NS : 0;
            was_interrupted = true;
        }
    }
}

static struct error *count(struct settings *settings, struct launch *launch)
{
    struct census *census;
    struct named_event *events = settings->events;
    settings->events = NULL;
    TRY(census_open(events, &settings->target, launch, &census));
    struct error *error = open_output(settings);
    if (!error && !(error = census_start(census))) {
        if (!launch && !settings->duration_ns && console_is_interactive())
            fputs("Counting until Ctrl-C.\n", stderr);
        follow(census, launch, settings->duration_ns);
        CLEANUP(totals_deinit) struct totals totals;
        census_finish(census, &totals);
        CLEANUP(notices_free) struct notice *notices = totals_notices(&totals);
        error = write_totals(settings, &totals, notices);
    }
    census_close(census);
    return error;
}

static struct error *simulate(struct settings *settings, struct simulated_run *simulated)
{
    TRY(simulate_prepare(&settings->target, settings->command, settings->user_name,
                         settings->cache_bytes, simulated));
    TRY(open_output(settings));
    TRY(simulate_finish(simulated));
    CLEANUP(totals_deinit) struct totals totals;
    simulate_total(simulated, settings->events, &totals);
    CLEANUP(notices_free) struct notice *notices = totals_notices(&totals);
    return write_totals(settings, &totals, notices);
}

static int count_target(struct settings *settings)
{
    // Without -o, the JSON has standard error to itself.
    if (!settings->wants_json || settings->output_path)
        target_options_warn_of_root(settings->command, settings->user_name);
    if (settings->simulates) {
        CLEANUP(simulate_deinit) struct simulated_run simulated = {0};
        return simulate_conclude(&simulated, simulate(settings, &simulated));
    }
    struct launch prepared, *launch = NULL;
    struct error *error = NULL;
    if (settings->target.kind == RUN_LAUNCHED &&
        !(error = launch_prepare(settings->command, settings->user_name, &prepared))) {
        launch = &prepared;
        arrput(settings->target.pids, (uint32_t)launch->pid);
    }
    signals_take_over();
    return outcome_conclude(error ? error : count(settings, launch), launch, "Counting");
}

static int run(char **arguments)
{
    struct settings settings = {.catalog = event_catalog_open(NULL), .file.descriptor = -1};
    struct error *error = parse(arguments, &settings);
    event_catalog_release(&settings.catalog);
    int status = error ? outcome_conclude(error, NULL, NULL) : count_target(&settings);
    if (settings.out && settings.out != stdout && settings.out != stderr)
        fclose(settings.out);
    output_close(&settings.file);
    named_events_free(&settings.events);
    arrfree(settings.target.pids);
    arrfree(settings.command);
    return status;
}

const struct command stat_command = {
    .name = "stat",
    .summary = "Count events, and say whether the core is working or waiting, and on what",
    .usage = "[OPTION...] (-- COMMAND... | -p PID | -a)",
    .groups = {{"Targets other than a command", target_options, offsetof(struct settings, target)},
               {"Options", options},
               {"Output", text_or_json_options, offsetof(struct settings, wants_json)}},
    .takes_command = true,
    .examples =
        "  dogfish stat -- ./solver input.dat\n"
        "  dogfish stat --simulate -- ./solver small.dat\n"
        "  dogfish stat -e cycles,instructions,dTLB-load-misses -p 1234 --duration 5\n"
        "  sudo dogfish stat -e syscalls:sys_enter_write --format json -o counts.json -- make\n"
        "  sudo dogfish stat -a --cgroup system.slice/postgresql.service\n",
    .run = run,
};

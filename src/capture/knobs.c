#include "capture/knobs.h"

#include <sys/stat.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/formula.h"
#include "base/parse.h"
#include "base/suggest.h"
#include "capture/events/catalog.h"
#include "capture/simulation.h"

enum { DEEPEST_STACK = 16384 }; // no engine follows more frames

static struct record_options *options_of(void *settings)
{
    return settings;
}

static struct error *read_time_above_0(const char *value, uint64_t *duration_ns)
{
    TRY(option_seconds(value, duration_ns));
    return *duration_ns ? NULL : error_usage("it must be more than 0");
}

static struct error *set_frequency(void *settings, const char *value)
{
    uint64_t hz;
    TRY(option_number(value, 1, ENGINE_MAX_HZ, &hz));
    options_of(settings)->frequency_hz = (uint32_t)hz;
    return NULL;
}

static struct error *add_events(void *settings, const char *value)
{
    struct event_catalog *catalog = event_catalog_open(NULL);
    struct error *error = event_catalog_resolve_list(catalog, value, &options_of(settings)->events);
    event_catalog_close(catalog);
    return error;
}

static struct error *set_period(void *settings, const char *value)
{
    return option_number(value, 1, UINT64_C(1) << 40, &options_of(settings)->period);
}

static struct error *set_stack_depth(void *settings, const char *value)
{
    return option_number(value, 1, DEEPEST_STACK, &options_of(settings)->stack_depth);
}

static struct error *set_engine(void *settings, const char *value)
{
    return engine_choose(value, &options_of(settings)->engine);
}

static struct error *set_duration(void *settings, const char *value)
{
    return read_time_above_0(value, &options_of(settings)->duration_ns);
}

static struct error *set_delay(void *settings, const char *value)
{
    return option_seconds(value, &options_of(settings)->delay_ns);
}

static struct error *start_paused(void *settings, UNUSED const char *value)
{
    options_of(settings)->is_paused = true;
    return NULL;
}

static struct error *set_last(void *settings, const char *value)
{
    return read_time_above_0(value, &options_of(settings)->last_ns);
}

static struct error *set_spike(void *settings, const char *value)
{
    return read_time_above_0(value, &options_of(settings)->spike_ns);
}

static struct error *set_max_events(void *settings, const char *value)
{
    return option_number(value, 0, PRESET_MOST_EVENTS, &options_of(settings)->max_events);
}

// It is looked up at the launch, which may be on another host.
static struct error *set_user(void *settings, const char *value)
{
    options_of(settings)->user_name = value;
    return *value ? NULL : error_usage("the user's name is empty");
}

static struct error *set_repeat(void *settings, const char *value)
{
    return option_number(value, 1, REPEATS_MAX_COUNT, &options_of(settings)->repeat_count);
}

static struct error *set_warmup(void *settings, const char *value)
{
    return option_number(value, 0, REPEATS_MAX_COUNT, &options_of(settings)->warmup_count);
}

static struct error *ignore_failure(void *settings, UNUSED const char *value)
{
    options_of(settings)->ignores_failure = true;
    return NULL;
}

static struct error *set_sample_bytes(void *settings, const char *value)
{
    uint64_t bytes;
    if (!parse_bytes(value, &bytes) || !bytes || bytes > UINT64_C(1) << 30)
        return error_advise(error_usage("'%s' is not a size from 1 to 1g", value),
                            "Give bytes, or add k, m or g: 512k suits a service.");
    options_of(settings)->sample_bytes = (uint32_t)bytes;
    return NULL;
}

static struct error *add_counted_library(void *settings, const char *value)
{
    arrput(options_of(settings)->counting.libraries, memory_copy_string(value));
    return *value ? NULL : error_usage("the library's name is empty");
}

static struct error *count_exactly(void *settings, UNUSED const char *value)
{
    options_of(settings)->counting.is_exact = true;
    return NULL;
}

static struct error *count_callers(void *settings, UNUSED const char *value)
{
    options_of(settings)->counting.by_caller = true;
    return NULL;
}

static struct error *set_interval(void *settings, const char *value)
{
    uint64_t *interval_ns = &options_of(settings)->reading.interval_ns;
    TRY(option_seconds(value, interval_ns));
    if (*interval_ns < NS_PER_MS || *interval_ns > 3600 * NS_PER_SECOND)
        return error_usage("it must be from 1ms to 1h");
    return NULL;
}

static struct error *set_lanes(void *settings, const char *value)
{
    static const char *const names[] = {
        [LANES_USUAL] = "auto", [LANES_PER_THREAD] = "thread", [LANES_PER_CPU] = "cpu"};
    size_t choice;
    TRY(suggest_choose("choice", value, names, COUNT_OF(names), sizeof *names, &choice));
    options_of(settings)->reading.lanes = (enum interval_lanes)choice;
    return NULL;
}

static struct error *add_formula(void *settings, const char *value)
{
    return formula_append(&options_of(settings)->formulas, value);
}

static struct error *simulate(void *settings, UNUSED const char *value)
{
    options_of(settings)->simulates = true;
    return NULL;
}

static struct error *set_cache_size(void *settings, const char *value)
{
    return simulation_read_cache_size(value, &options_of(settings)->cache_bytes);
}

static struct error *leave_source_out(void *settings, UNUSED const char *value)
{
    options_of(settings)->naming.keeps_source = false;
    return NULL;
}

static struct error *leave_runtimes(void *settings, UNUSED const char *value)
{
    options_of(settings)->leaves_runtimes = true;
    return NULL;
}

static struct error *add_debug_folder(void *settings, const char *value)
{
    struct record_options *options = settings;
    struct stat status;
    if (stat(value, &status) != 0 || !S_ISDIR(status.st_mode))
        return error_usage("%s is not a folder", value);
    arrput(options->debug_folders, memory_copy_string(value));
    options->naming.debug_folders = options->debug_folders;
    return NULL;
}

// Rows of one section stand together.
const struct knob knobs[] = {
    {{"frequency", 'F', "HZ", "samples a second of CPU time: 1 to 20000 (default 1000)",
      set_frequency},
     "sampling",
     "Rate",
     .fallback = "1000",
     .replaces = "period",
     .idle_in = "malloc",
     .is_simple = true},
    {{"events", 'e', "EVENTS",
      "sample on these (as A,B), and not on time; with counters: count these. `dogfish events` "
      "lists them",
      add_events},
     "sampling",
     "Events",
     KNOB_EVENTS,
     .fallback = "CPU time",
     .kinds = "time wall system calls counters",
     .is_simple = true},
    {{"period", 0, "N", "with -e: a sample in every N events, and not at a frequency; 1 for all",
      set_period},
     "sampling",
     "Period",
     .fallback = "by the rate",
     .replaces = "frequency",
     .kinds = "time wall system calls"},
    {{"engine", 0, "NAME", "how to take samples: auto (the default), bpf, perf or ptrace",
      set_engine},
     "sampling",
     "Engine",
     KNOB_CHOICE,
     "auto bpf perf ptrace",
     .fallback = "auto",
     .idle_in = "malloc"},
    {{"stack-depth", 0, "N", "keep only the N innermost user frames of each stack: 1 to 16384",
      set_stack_depth},
     "sampling",
     "Stack depth",
     .fallback = "all frames",
     .is_simple = true},

    {{"duration", 0, "SECONDS", "end after sampling for this long; a command runs on",
      set_duration},
     "limits",
     "Duration",
     .fallback = "no limit",
     .is_simple = true},
    {{"delay", 0, "SECONDS", "start sampling only after this long", set_delay},
     "limits",
     "Delay",
     .fallback = "none",
     .replaces = "paused"},
    {{"paused", 0, NULL, "start sampling only at `dogfish ctl start`", start_paused},
     "limits",
     "Start paused",
     .replaces = "delay"},
    {{"last", 0, "SECONDS",
      "keep only the last stretch; save it at the end, and at `dogfish ctl save`", set_last},
     "limits",
     "Keep the last",
     .fallback = "all",
     .replaces = "max-events"},
    {{"spike", 0, "SECONDS",
      "with --last: also save it after a frame that takes longer, such as 33ms", set_spike},
     "limits",
     "Save at a spike",
     .fallback = "never"},
    {{"max-events", 0, "N",
      "stop after this many; 0 for no limit (default: 10000000 for system and wall, 400000000 for "
      "malloc)",
      set_max_events},
     "limits",
     "Most events",
     .fallback = "the default"},

    {{"user", 0, "USER", LAUNCH_USER_HELP, set_user},
     "command",
     "Run as",
     .fallback = "dogfish's user"},

    {{"repeat", 0, "N", "run the command N times, and tell the mean and the spread", set_repeat},
     "repeat",
     "Runs",
     .fallback = "one"},
    {{"warmup", 0, "N", "with --repeat: run it N times unrecorded first (default 1)", set_warmup},
     "repeat",
     "Warm-up runs",
     .fallback = "1"},
    {{"ignore-failure", 0, NULL, "with --repeat: count a run whatever its exit status",
      ignore_failure},
     "repeat",
     "Ignore failure"},

    {{"sample-bytes", 0, "SIZE",
      "with malloc: estimate from one allocation in about this many bytes, such as 512k",
      set_sample_bytes},
     "malloc",
     "Sample every",
     .fallback = "all allocations",
     .kinds = "malloc",
     .is_simple = true},

    {{"calls-in", 0, "LIB",
      "with calls: count in this library or program too, such as libm; repeatable",
      add_counted_library},
     "calls",
     "Also count in",
     KNOB_LIST,
     .kinds = "calls",
     .is_simple = true},
    {{"exact", 0, NULL, "with calls: estimate nothing, at a higher cost", count_exactly},
     "calls",
     "Exact",
     .kinds = "calls"},
    {{"callers", 0, NULL, "with calls: count exactly for each caller, at the highest cost",
      count_callers},
     "calls",
     "By caller",
     .kinds = "calls"},

    {{"simulate", 0, NULL, SIMULATION_HELP, simulate},
     "simulation",
     "Simulate",
     .kinds = "time calls",
     .is_simple = true},
    {{"cache-size", 0, "SIZE", SIMULATION_CACHE_HELP, set_cache_size},
     "simulation",
     "Last-level cache",
     .fallback = "8m",
     .kinds = "time calls"},

    {{"interval", 0, "SECONDS", "with counters: read them this often, from 1ms (default 100ms)",
      set_interval},
     "counters",
     "Interval",
     .fallback = "100ms",
     .kinds = "counters",
     .is_simple = true},
    {{"per", 0, "WHAT", "with counters: for each thread or cpu (default: cpu with -a, else thread)",
      set_lanes},
     "counters",
     "Count per",
     KNOB_CHOICE,
     "auto thread cpu",
     .fallback = "auto",
     .kinds = "counters",
     .is_simple = true},

    {{"formula", 0, "NAME=EXPR",
      "a column to keep with the events, as in 'cpi = cycles / instructions'; repeatable",
      add_formula},
     "formulas",
     "Formulas",
     KNOB_FORMULAS},

    {{"no-source", 0, NULL, "keep source files out of the recording", leave_source_out},
     "names",
     "Leave source out"},
    {{"debug-dir", 0, "DIR", "look for debug files here first; repeatable", add_debug_folder},
     "names",
     "Debug folders",
     KNOB_LIST},
    {{"no-runtime-options", 0, NULL,
      "do not give Java, Node.js and Python the options that name their functions", leave_runtimes},
     "names",
     "Leave runtimes alone",
     .idle_in = "malloc"},
    {{0}},
};

_Static_assert(COUNT_OF(knobs) <= 8 * sizeof(knob_set), "a knob_set has a bit for each knob");

const struct knob *knob_find(const char *name)
{
    for (const struct knob *knob = knobs; knob->option.name; knob++)
        if (strcmp(knob->option.name, name) == 0)
            return knob;
    return NULL;
}

struct record_options knob_defaults(void)
{
    return (struct record_options){
        .preset = preset_kinds,
        .frequency_hz = ENGINE_DEFAULT_HZ,
        .warmup_count = 1,
        .reading.interval_ns = 100 * NS_PER_MS,
        .naming = {.keeps_code = true, .keeps_source = true},
    };
}

void knob_release(struct record_options *options)
{
    array_free_strings(&options->counting.libraries);
    array_free_strings(&options->debug_folders);
    named_events_free(&options->events);
    array_free_strings(&options->formulas);
}

#include "cli/record_options.h"

#include <pwd.h>
#include <unistd.h>

#include "base/array.h"
#include "base/parse.h"
#include "base/suggest.h"
#include "capture/output.h"
#include "capture/preset.h"
#include "cli/command.h"
#include "cli/input.h"

static struct record_options *options_of(void *settings)
{
    return &((struct record_settings *)settings)->options;
}

// Also takes what `pidof` and `pgrep` print.
static struct error *add_pids(void *settings, const char *value)
{
    struct target *target = &options_of(settings)->target;
    AUTO_FREE char *list = memory_copy_string(value);
    for (char *rest = list, *word; (word = strtok_r(rest, ", \n", &rest));) {
        uint64_t pid;
        if (!parse_unsigned(word, INT32_MAX, &pid) || pid == 0)
            return error_advise(error_usage("'%s' is not a pid", word),
                                "To go by name: `-p \"$(pgrep NAME)\"`.");
        bool is_new = true;
        array_each (known, target->pids)
            is_new &= *known != pid;
        if (is_new)
            arrput(target->pids, (uint32_t)pid);
    }
    return target->pids ? NULL : error_usage("no pid was given");
}

static struct error *want_machine(void *settings, UNUSED const char *value)
{
    ((struct record_settings *)settings)->wants_machine = true;
    return NULL;
}

static struct error *set_uid(void *settings, const char *value)
{
    struct target *target = &options_of(settings)->target;
    uint64_t uid;
    if (!parse_unsigned(value, UINT32_MAX - 1, &uid)) {
        const struct passwd *user = getpwnam(value);
        if (!user)
            return error_advise(error_usage("there is no user '%s'", value),
                                "Give a login name or a number.");
        uid = user->pw_uid;
    }
    target->has_uid = true;
    target->uid = (uid_t)uid;
    return NULL;
}

static struct error *set_cgroup(void *settings, const char *value)
{
    options_of(settings)->target.cgroup = value;
    return NULL;
}

static struct error *set_output(void *settings, const char *value)
{
    options_of(settings)->output_path = strcmp(value, "-") == 0 ? "/dev/stdout" : value;
    return *value ? NULL : error_usage("the file name is empty");
}

static struct error *set_frequency(void *settings, const char *value)
{
    uint64_t hz;
    TRY(option_number(value, 1, ENGINE_MAX_HZ, &hz));
    options_of(settings)->frequency_hz = (uint32_t)hz;
    return NULL;
}

static struct error *set_duration(void *settings, const char *value)
{
    TRY(option_seconds(value, &options_of(settings)->duration_ns));
    return options_of(settings)->duration_ns ? NULL : error_usage("it must be more than 0");
}

static struct error *set_delay(void *settings, const char *value)
{
    return option_seconds(value, &options_of(settings)->delay_ns);
}

static struct error *set_last(void *settings, const char *value)
{
    TRY(option_seconds(value, &options_of(settings)->last_ns));
    return options_of(settings)->last_ns ? NULL : error_usage("it must be more than 0");
}

static struct error *set_spike(void *settings, const char *value)
{
    TRY(option_seconds(value, &options_of(settings)->spike_ns));
    return options_of(settings)->spike_ns ? NULL : error_usage("it must be more than 0");
}

static struct error *start_paused(void *settings, UNUSED const char *value)
{
    options_of(settings)->is_paused = true;
    return NULL;
}

static struct error *set_preset(void *settings, const char *value)
{
    size_t choice;
    TRY(suggest_choose("preset", value, presets, preset_count, sizeof *presets, &choice));
    options_of(settings)->preset = &presets[choice];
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

static struct error *set_max_events(void *settings, const char *value)
{
    ((struct record_settings *)settings)->limits_events = true;
    return option_number(value, 0, PRESET_MOST_EVENTS, &options_of(settings)->max_events);
}

static struct error *add_counted_library(void *settings, const char *value)
{
    arrput(options_of(settings)->counting.libraries, memory_copy_string(value));
    return *value ? NULL : error_usage("the library's name is empty");
}

static struct error *count_callers(void *settings, UNUSED const char *value)
{
    options_of(settings)->counting.by_caller = true;
    return NULL;
}

static struct error *count_exactly(void *settings, UNUSED const char *value)
{
    options_of(settings)->counting.is_exact = true;
    return NULL;
}

static struct error *set_engine(void *settings, const char *value)
{
    return engine_choose(value, &options_of(settings)->engine);
}

static struct error *leave_source_out(void *settings, UNUSED const char *value)
{
    options_of(settings)->naming.keeps_source = false;
    return NULL;
}

static struct error *add_debug_folder(void *settings, const char *value)
{
    return input_add_folder(&((struct record_settings *)settings)->debug_folders, value);
}

const struct option_row record_target_options[] = {
    {"pid", 'p', "PID[,PID]", "attach to running processes, and all that they start", add_pids},
    {"all", 'a', NULL, "the whole machine, kernel included; needs privilege", want_machine},
    {"uid", 0, "USER", "with -a: only this user's processes", set_uid},
    {"cgroup", 0, "PATH", "with -a: only this cgroup and those under it", set_cgroup},
    {0},
};

const struct option_row record_other_options[] = {
    {"output", 'o', "FILE", "the recording (default: a new NAME.dogfish)", set_output},
    {"frequency", 'F', "HZ", "samples a second of CPU time: 1 to 20000 (default 1000)",
     set_frequency},
    {"duration", 0, "SECONDS", "end after sampling for this long; a command runs on", set_duration},
    {"delay", 0, "SECONDS", "start sampling only after this long", set_delay},
    {"paused", 0, NULL, "start sampling only at `dogfish ctl start`", start_paused},
    {"last", 0, "SECONDS",
     "keep only the last stretch; save it at the end, and at `dogfish ctl save`", set_last},
    {"spike", 0, "SECONDS",
     "with --last: also save it after a frame that takes longer, such as 33ms", set_spike},
    {"preset", 0, "NAME", "what to record: one of the presets below", set_preset},
    {"sample-bytes", 0, "SIZE",
     "with malloc: estimate from one allocation in about this many bytes, such as 512k",
     set_sample_bytes},
    {"calls-in", 0, "LIB",
     "with calls: count in this library or program too, such as libm; repeatable",
     add_counted_library},
    {"exact", 0, NULL, "with calls: estimate nothing, at a higher cost", count_exactly},
    {"callers", 0, NULL, "with calls: count exactly for each caller, at the highest cost",
     count_callers},
    {"max-events", 0, "N",
     "stop after this many; 0 for no limit (default: 10000000 for system and wall, 400000000 for "
     "malloc)",
     set_max_events},
    {"engine", 0, "NAME", "how to take samples: auto (the default), bpf or perf", set_engine},
    {"no-source", 0, NULL, "keep source files out of the recording", leave_source_out},
    {"debug-dir", 0, "DIR", "look for debug files here first; repeatable", add_debug_folder},
    {0},
};

static struct error *check_output(const struct record_options *options)
{
    const char *path = options->output_path;
    const char *taken = NULL;
    if (path && options->target.kind == RUN_LAUNCHED && output_would_mix_with(path, STDOUT_FILENO))
        taken = "standard output, which belongs to the command";
    else if (path && output_would_mix_with(path, STDERR_FILENO))
        taken = "standard error, where messages go";
    return taken ? error_advise(error_usage("-o would mix the recording into %s", taken),
                                "Give a file, or a pipe of its own: "
                                "`-o >(ssh HOST 'cat > run.dogfish')`.")
                 : NULL;
}

static struct error *check_counting(const struct record_options *options)
{
    if (!options->preset->counts_calls &&
        (options->counting.libraries || options->counting.by_caller || options->counting.is_exact))
        return error_advise(error_usage("--calls-in, --exact and --callers are for counting calls"),
                            "Add `--preset calls`.");
    if (options->preset->counts_calls && options->target.kind == RUN_MACHINE)
        return error_advise(error_usage("calls cannot be counted in the whole machine"),
                            "Give `-- COMMAND` or `-p PID`.");
    return NULL;
}

struct error *record_settings_parse(char **arguments, struct record_settings *settings)
{
    *settings = (struct record_settings){.options = {
                                             .preset = presets,
                                             .frequency_hz = ENGINE_DEFAULT_HZ,
                                             .naming = {.keeps_code = true, .keeps_source = true},
                                         }};
    TRY(command_parse(&record_command, arguments, settings, &settings->command));
    struct target *target = &settings->options.target;
    settings->options.naming.debug_folders = settings->debug_folders;
    if (settings->options.spike_ns && !settings->options.last_ns)
        return error_advise(error_usage("--spike saves the stretch that --last keeps"),
                            "Give both: `--last 5 --spike 33ms`.");
    if (!settings->limits_events && !settings->options.last_ns)
        settings->options.max_events = settings->options.preset->max_events;
    if (settings->options.sample_bytes && !settings->options.preset->traces_malloc)
        return error_advise(error_usage("--sample-bytes thins out a malloc trace"),
                            "Add `--preset malloc`.");
    if ((target->has_uid || target->cgroup) && !settings->wants_machine)
        return error_advise(error_usage("--uid and --cgroup narrow the whole machine"), "Add -a.");
    if (settings->options.is_paused && settings->options.delay_ns)
        return error_advise(error_usage("--paused and --delay both say when to start"),
                            "Give one of them.");
    int count = (settings->command[0] != NULL) + (target->pids != NULL) + settings->wants_machine;
    if (count != 1)
        return error_advise(
            error_usage(count ? "there is more than one target" : "nothing to record"),
            "Give one of `-- COMMAND`, `-p PID` and `-a`; --duration sets a time.");
    target->kind = settings->wants_machine ? RUN_MACHINE
                   : target->pids          ? RUN_ATTACHED
                                           : RUN_LAUNCHED;
    TRY(check_counting(&settings->options));
    return check_output(&settings->options);
}

void record_settings_deinit(struct record_settings *settings)
{
    arrfree(settings->options.target.pids);
    arrfree(settings->command);
    array_free_strings(&settings->options.counting.libraries);
    array_free_strings(&settings->debug_folders);
}

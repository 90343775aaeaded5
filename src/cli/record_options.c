#include "cli/record_options.h"

#include <pwd.h>
#include <unistd.h>

#include "base/array.h"
#include "base/parse.h"
#include "base/suggest.h"
#include "capture/output.h"
#include "cli/command.h"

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

static struct error *set_preset(void *settings, const char *value)
{
    ((struct record_settings *)settings)->preset_name = value;
    return NULL;
}

static struct error *drop_knob(void *settings, const char *value)
{
    size_t count = 0, choice;
    while (knobs[count].option.name)
        count++;
    TRY(suggest_choose("key", value, knobs, count, sizeof *knobs, &choice));
    knob_set_add(&((struct record_settings *)settings)->dropped, &knobs[choice]);
    return NULL;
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
    {"preset", 0, "NAME|FILE", "what to record: one of the presets below, or an INI file",
     set_preset},
    {"without", 0, "KEY", "ignore what the preset says for this option; repeatable", drop_knob},
    {0},
};

void record_note_knob(void *settings, const struct option_row *row)
{
    knob_set_add(&((struct record_settings *)settings)->flags, (const struct knob *)row);
}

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

struct error *record_settings_parse(char **arguments, struct record_settings *settings)
{
    *settings =
        (struct record_settings){.options = knob_defaults(), .preset_name = preset_kinds[0].kind};
    TRY(command_parse(&record_command, arguments, settings, &settings->command));
    struct target *target = &settings->options.target;
    TRY(preset_open(settings->preset_name, &settings->preset));
    TRY(preset_file_apply(&settings->preset, settings->flags, settings->dropped,
                          &settings->options));
    if ((target->has_uid || target->cgroup) && !settings->wants_machine)
        return error_advise(error_usage("--uid and --cgroup narrow the whole machine"), "Add -a.");
    int count = (settings->command[0] != NULL) + (target->pids != NULL) + settings->wants_machine;
    if (count != 1)
        return error_advise(
            error_usage(count ? "there is more than one target" : "nothing to record"),
            "Give one of `-- COMMAND`, `-p PID` and `-a`; --duration sets a time.");
    target->kind = settings->wants_machine ? RUN_MACHINE
                   : target->pids          ? RUN_ATTACHED
                                           : RUN_LAUNCHED;
    if (settings->options.preset->counts_calls && target->kind == RUN_MACHINE)
        return error_advise(error_usage("calls cannot be counted in the whole machine"),
                            "Give `-- COMMAND` or `-p PID`.");
    return check_output(&settings->options);
}

void record_settings_deinit(struct record_settings *settings)
{
    arrfree(settings->options.target.pids);
    arrfree(settings->command);
    knob_release(&settings->options);
    preset_file_deinit(&settings->preset);
}

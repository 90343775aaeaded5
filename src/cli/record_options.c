#include "cli/record_options.h"

#include <unistd.h>

#include "base/array.h"
#include "base/suggest.h"
#include "capture/output.h"
#include "cli/command.h"
#include "cli/serve_desk.h"
#include "cli/target_options.h"
#include "remote/ssh.h"

enum { MOST_HOSTS = 256 };

static struct record_options *options_of(void *settings)
{
    return &((struct record_settings *)settings)->options;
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

static struct error *add_host(void *settings, const char *value)
{
    char ***hosts = &((struct record_settings *)settings)->hosts;
    TRY(ssh_check_host(value));
    array_each (host, *hosts)
        if (strcmp(*host, value) == 0)
            return error_usage("%s is given twice", value);
    if (arrlenu(*hosts) == MOST_HOSTS)
        return error_advise(error_usage("there are more than %d hosts", MOST_HOSTS),
                            "Start `dogfish record` under mpirun or srun instead.");
    arrput(*hosts, (char *)value);
    return NULL;
}

const struct option_row record_other_options[] = {
    {"output", 'o', "FILE", "the recording (default: a new NAME.dogfish)", set_output},
    {"preset", 0, "NAME|FILE", "what to record: one of the presets below, or an INI file",
     set_preset},
    {"without", 0, "KEY", "ignore what the preset says for this option; repeatable", drop_knob},
    {"host", 0, "[USER@]HOST", "record there, through ssh; repeatable, and then -o is a folder",
     add_host},
    {0},
};

void record_note_knob(void *settings, const struct option_row *row)
{
    knob_set_add(&((struct record_settings *)settings)->flags, (const struct knob *)row);
}

struct error *record_check_output(const struct record_options *options)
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

struct record_settings record_settings_defaults(void)
{
    return (struct record_settings){.options = knob_defaults(),
                                    .preset_name = preset_kinds[0].kind};
}

struct error *record_settings_parse(char **arguments, struct record_settings *settings)
{
    *settings = record_settings_defaults();
    TRY(command_parse(&record_command, arguments, settings, &settings->command));
    return record_settings_settle(settings);
}

struct error *record_settings_give(struct record_settings *settings, const char *name,
                                   const char *value)
{
    const struct knob *knob = knob_find(name);
    if (knob) {
        knob_set_add(&settings->flags, knob);
        return knob->option.apply(&settings->options, value);
    }
    const struct option_row *row = record_other_options;
    while (row->name && strcmp(row->name, name) != 0)
        row++;
    return row->name ? row->apply(settings, value) : error_usage("record has no option --%s", name);
}

struct error *record_settings_settle(struct record_settings *settings)
{
    struct target *target = &settings->options.target;
    if (served_desk)
        serve_desk_complete(settings);
    else
        TRY(preset_open(settings->preset_name, &settings->preset));
    TRY(preset_file_apply(&settings->preset, settings->flags, settings->dropped,
                          &settings->options));
    TRY(target_options_settle(settings->command, "record", target));
    // A preset may name a user, and still serve to attach.
    bool is_user_given = knob_set_has(settings->flags, knob_find("user"));
    if (is_user_given || target->kind == RUN_LAUNCHED)
        TRY(target_options_check_user(target, settings->options.user_name));
    if (settings->options.preset->counts_calls && target->kind == RUN_MACHINE)
        return error_advise(error_usage("calls cannot be counted in the whole machine"),
                            "Give `-- COMMAND` or `-p PID`.");
    return record_check_output(&settings->options);
}

void record_settings_deinit(struct record_settings *settings)
{
    arrfree(settings->options.target.pids);
    arrfree(settings->command);
    arrfree(settings->hosts);
    knob_release(&settings->options);
    preset_file_deinit(&settings->preset);
}

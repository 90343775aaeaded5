#include <inttypes.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "cli/command.h"
#include "cli/record_remote.h"
#include "cli/target_options.h"
#include "symbolize/kernel.h"

static const struct route {
    const char *option;
    bool is_applied_here;
    bool is_sent;
} routes[] = {
    {"host", true, false},
    {"output", true, false},
    {"preset", true, false},
    // These name what only the host has.
    {"events", false, true},
    {"uid", false, true},
    {"debug-dir", false, true},
    {NULL, true, true},
};

static struct error *look_for_host(void *is_found, UNUSED const struct option_group *group,
                                   const struct option_row *row, UNUSED const char *value)
{
    *(bool *)is_found |= strcmp(row->name, "host") == 0;
    return NULL;
}

bool record_remote_is_wanted(char **arguments)
{
    bool is_found = false;
    AUTO_ARRAY char **words = NULL;
    error_free(command_scan(&record_command, arguments, look_for_host, &is_found, &words));
    return is_found;
}

struct sorting {
    struct record_settings *settings;
    struct order *order;
};

static struct error *sort_option(void *context, const struct option_group *group,
                                 const struct option_row *row, const char *value)
{
    struct sorting *sorting = context;
    const struct route *route = routes;
    while (route->option && strcmp(route->option, row->name) != 0)
        route++;
    if (route->is_sent)
        arrput(sorting->order->arguments,
               memory_format("--%s%s%s", row->name, value ? "=" : "", value ? value : ""));
    return route->is_applied_here ? command_apply(sorting->settings, group, row, value) : NULL;
}

// The desk must know these of the preset's options too.
static struct error *apply_shaping_keys(struct record_settings *settings)
{
    static const char *const keys[] = {"last", "paused", "simulate", "repeat"};
    knob_set passed_over = settings->flags | settings->dropped;
    for (const struct knob *knob = knobs; knob->option.name; knob++)
        if (knob_set_has(settings->flags, knob) && knob->replaces)
            knob_set_add(&passed_over, knob_find(knob->replaces));
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const struct knob *knob = knob_find(keys[i]);
        const char *value = preset_file_value(&settings->preset, keys[i]);
        if (!value || knob_set_has(passed_over, knob) || strcmp(value, "no") == 0)
            continue;
        struct error *error = knob->option.apply(&settings->options, value);
        if (error) {
            error_free(error);
            return preset_file_error(&settings->preset);
        }
    }
    return NULL;
}

static struct error *check_several(const struct record_options *options)
{
    if (!options->simulates && !options->repeat_count)
        return NULL;
    return error_advise(error_usage("--%s has no one line of time to join several hosts by",
                                    options->simulates ? "simulate" : "repeat"),
                        "Record one host at a time, and compare them with `dogfish diff`.");
}

static void describe_job(char *const *hosts, struct order *order)
{
    order->desk_id = kernel_boot_id();
    if (arrlenu(hosts) == 1)
        return;
    order->job_id = memory_format("ssh-%" PRIu64 "-%d", clock_read_ns(CLOCK_REALTIME), getpid());
    struct buffer lines = {0};
    array_each (host, hosts)
        buffer_format(&lines, "%s\n", *host);
    order->job_hosts = buffer_take_text(&lines);
}

struct error *record_remote_parse(char **arguments, struct record_settings *settings,
                                  struct order *order)
{
    *settings = record_settings_defaults();
    *order = (struct order){0};
    TRY(command_scan(&record_command, arguments, sort_option, &(struct sorting){settings, order},
                     &settings->command));
    TRY(target_options_settle(settings->command, "record", &settings->options.target));
    TRY(record_check_output(&settings->options));
    const struct preset_file *preset = &settings->preset;
    TRY(preset_open(settings->preset_name, &settings->preset));
    TRY(preset->text ? apply_shaping_keys(settings) : preset_file_error(preset));
    TRY(arrlenu(settings->hosts) > 1 ? check_several(&settings->options) : NULL);

    arrput(order->arguments, memory_copy_string("--"));
    for (char **word = settings->command; *word; word++)
        arrput(order->arguments, memory_copy_string(*word));
    order->preset_name = memory_copy_string(preset->name);
    order->preset_path = memory_copy_string(preset->path ? preset->path : "");
    order->preset_text = memory_copy_string(preset->text ? preset->text : "");
    order->is_flight = settings->options.last_ns;
    describe_job(settings->hosts, order);
    return NULL;
}

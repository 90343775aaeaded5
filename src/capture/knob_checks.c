// Which knobs go with which preset, and with each other.
#include "capture/knobs.h"

static bool has_word(const char *list, const char *word)
{
    AUTO_FREE char *spaced_list = memory_format(" %s ", list);
    AUTO_FREE char *spaced_word = memory_format(" %s ", word);
    return strstr(spaced_list, spaced_word) != NULL;
}

bool knob_applies_to(const struct knob *knob, const char *kind)
{
    return !knob->kinds || has_word(knob->kinds, kind);
}

bool knob_is_idle_in(const struct knob *knob, const char *kind)
{
    return knob->idle_in && has_word(knob->idle_in, kind);
}

static struct error *check_simulation(const struct record_options *options, knob_set given)
{
    if (options->cache_bytes && !options->simulates)
        return error_advise(error_usage("--cache-size is that of a simulated cache"),
                            "Add --simulate.");
    for (const struct knob *knob = knobs; options->simulates && knob->option.name; knob++)
        if (knob_set_has(given, knob) &&
            has_word("frequency period stack-depth duration delay paused last spike max-events",
                     knob->option.name))
            return error_advise(error_usage("--%s does not go with --simulate, which counts all "
                                            "of a run and has neither samples nor a clock",
                                            knob->option.name),
                                "Leave one of them out.");
    if (options->simulates && options->engine)
        return error_advise(error_usage("--simulate uses no engine"), "Leave --engine out.");
    return NULL;
}

struct error *knob_check_repeatable(const struct record_options *options)
{
    const struct {
        bool is_set;
        const char *option;
    } partial[] = {{options->duration_ns != 0, "--duration"},
                   {options->delay_ns != 0, "--delay"},
                   {options->is_paused, "--paused"},
                   {options->last_ns != 0, "--last"}};
    for (size_t i = 0; i < COUNT_OF(partial); i++)
        if (partial[i].is_set)
            return error_advise(error_usage("%s records a part of a run, and only whole runs can "
                                            "be repeated",
                                            partial[i].option),
                                "Leave it out, and give the command less to do.");
    if (options->simulates)
        return error_advise(error_usage("a simulation has no noise, so it is not repeated"),
                            "Run it once.");
    if (options->target.kind != RUN_LAUNCHED)
        return error_advise(error_usage("only a command can be repeated"),
                            "Give `-- COMMAND` in place of -p or -a.");
    return NULL;
}

static struct error *check_repetition(const struct record_options *options, knob_set given)
{
    if (options->repeat_count)
        return knob_check_repeatable(options);
    for (const struct knob *knob = knobs; knob->option.name; knob++)
        if (knob_set_has(given, knob) && strcmp(knob->section, "repeat") == 0)
            return error_advise(error_usage("--%s is for repeated runs", knob->option.name),
                                "Add `--repeat 10`.");
    return NULL;
}

struct error *knob_check(const struct record_options *options, knob_set given)
{
    for (const struct knob *knob = knobs; knob->option.name; knob++)
        if (knob_set_has(given, knob) && !knob_applies_to(knob, options->preset->kind))
            return error_advise(error_usage("--%s does not go with the preset %s",
                                            knob->option.name, options->preset->name),
                                "Add `--preset %.*s`.", (int)strcspn(knob->kinds, " "),
                                knob->kinds);
    TRY(check_simulation(options, given));
    TRY(check_repetition(options, given));
    if (options->period && !options->events)
        return error_advise(error_usage("--period is a number of events"),
                            "Name them with -e. For time samples, -F sets the rate.");
    if (options->preset->reads_counters && options->last_ns &&
        options->last_ns < options->reading.interval_ns)
        return error_advise(error_usage("--last is shorter than one interval"),
                            "Keep more, or give a shorter --interval.");
    if (options->spike_ns && !options->last_ns)
        return error_advise(error_usage("--spike saves the stretch that --last keeps"),
                            "Give both: `--last 5 --spike 33ms`.");
    if (options->is_paused && options->delay_ns)
        return error_advise(error_usage("--paused and --delay both say when to start"),
                            "Give one of them.");
    return NULL;
}

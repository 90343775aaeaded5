#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/quantity.h"
#include "base/text.h"
#include "base/words.h"
#include "capture/output.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/record_options.h"
#include "cli/target_options.h"
#include "cli/turns.h"
#include "query/stopping.h"

enum { USUAL_MOST_PAIRS = 200, USUAL_MOST_SECONDS = 60, LONGEST_LABEL = 40 };

struct side {
    char *output_path;
    struct record_settings record;
};

struct settings {
    struct diff_settings diff;
    const char *output_stem;
    uint64_t most_pairs;
    uint64_t most_ns;
    bool shows_output;
    char **commands[2]; // arrays of words
    struct side sides[2];
    struct turns turns;
};

static struct error *set_most_pairs(void *settings, const char *value)
{
    return option_number(value, STOPPING_FIRST_PAIRS, REPEATS_MAX_COUNT,
                         &((struct settings *)settings)->most_pairs);
}

static struct error *set_most_time(void *settings, const char *value)
{
    return option_seconds(value, &((struct settings *)settings)->most_ns);
}

static struct error *set_output(void *settings, const char *value)
{
    ((struct settings *)settings)->output_stem = value;
    if (output_is_standard(value))
        return error_usage("two recordings cannot both go to standard output");
    return *value ? NULL : error_usage("the name is empty");
}

static struct error *show_output(void *settings, UNUSED const char *value)
{
    ((struct settings *)settings)->shows_output = true;
    return NULL;
}

static const struct option_row turn_options[] = {
    {"max-runs", 0, "N", "give up after N runs of each, from 4 (default 200)", set_most_pairs},
    {"max-time", 0, "SECONDS", "or after this long, with 4 runs of each at least (default 60)",
     set_most_time},
    {"output", 'o', "NAME", "save NAME-a.dogfish and NAME-b.dogfish (default: new names)",
     set_output},
    {"show-output", 0, NULL, "let the commands use standard input, output and error", show_output},
    {0},
};

// These are given to `record`, which applies them.
static const struct option_row record_options[] = {
    {"preset", 0, "NAME|FILE", "what to record (default: time)"},
    {"frequency", 'F', "HZ", "samples a second"},
    {"events", 'e', "EVENTS", "sample on these (as A,B), and not on time"},
    {"sample-bytes", 0, "SIZE", "in a malloc trace, take one allocation in about every SIZE bytes"},
    {"engine", 0, "NAME", "how to record"},
    {"warmup", 0, "N", "run each N times unrecorded first (default 1)"},
    {"ignore-failure", 0, NULL, "count a run whatever its exit status"},
    {"user", 0, "USER", LAUNCH_USER_HELP},
    {"no-source", 0, NULL, "keep source files out of the recordings"},
    {"no-runtime-options", 0, NULL,
     "do not give Java, Node.js and Python the options that name their functions"},
    {0},
};

static struct error *apply_option(void *context, const struct option_group *group,
                                  const struct option_row *row, const char *value)
{
    struct settings *settings = context;
    if (group->rows != record_options)
        return command_apply(settings, group, row, value);
    for (size_t side = 0; side < 2; side++)
        TRY(record_settings_give(&settings->sides[side].record, row->name, value));
    return NULL;
}

// A shell's own start is measured too, so both commands have one, or neither.
static struct error *split_commands(char *const *texts, char **commands[2])
{
    bool is_plain = true;
    for (size_t side = 0; side < 2; side++) {
        if (text_ends_with(texts[side], ".dogfish") && access(texts[side], F_OK) == 0)
            return error_advise(
                error_usage("%s is a recording, and compare runs commands", texts[side]),
                "Recordings are compared by `dogfish diff`.");
        if (!texts[side][strspn(texts[side], " \t\r\n")])
            return error_advise(error_usage("a command is empty"), "Put each between quotes.");
        is_plain &= words_split(texts[side], &commands[side]);
    }
    for (size_t side = 0; !is_plain && side < 2; side++) {
        array_free_strings(&commands[side]);
        arrput(commands[side], memory_copy_string("sh"));
        arrput(commands[side], memory_copy_string("-c"));
        arrput(commands[side], memory_copy_string(texts[side]));
    }
    return NULL;
}

static struct error *prepare_side(struct settings *settings, size_t number)
{
    struct side *side = &settings->sides[number];
    if (settings->output_stem) {
        const char *stem = settings->output_stem;
        int size =
            (int)(strlen(stem) - (text_ends_with(stem, ".dogfish") ? strlen(".dogfish") : 0));
        side->output_path = memory_format("%.*s-%c.dogfish", size, stem, "ab"[number]);
        TRY(record_settings_give(&side->record, "output", side->output_path));
    }
    AUTO_FREE char *most_runs = memory_format("%zu", (size_t)settings->most_pairs);
    TRY(record_settings_give(&side->record, "repeat", most_runs));
    array_each (word, settings->commands[number])
        arrput(side->record.command, *word);
    arrput(side->record.command, NULL);
    TRY(record_settings_settle(&side->record));
    // How many runs there will be is not known.
    side->record.options.repeat_count = 0;
    settings->turns.requests[number] = (struct repetition_request){
        &side->record.options, side->record.command, !settings->shows_output};
    return NULL;
}

static struct error *prepare(struct settings *settings, char **arguments)
{
    AUTO_ARRAY char **words = NULL;
    TRY(command_scan(&compare_command, arguments, apply_option, settings, &words));
    if (arrlenu(words) != 3)
        return error_advise(
            error_usage("compare needs two commands, and got %zu", arrlenu(words) - 1),
            "Put each between quotes: `dogfish compare './old input' './new input'`.");
    const struct query *query = &settings->diff.input.query;
    if (query->run || query->from_ns || query->has_end || query->frame)
        return error_advise(error_usage("--run, --from, --to and --frame pick from one run, and "
                                        "compare needs them all"),
                            "Narrow each run with --zone or --focus.");
    const struct diff_view *view = &diff_views[settings->diff.view];
    if (view->needs_sizes)
        return error_advise(
            error_usage("the view '%s' is of one program at several sizes", view->name),
            "Record each size, and give them to `dogfish diff --sizes`.");
    bool are_labels = strcmp(words[0], words[1]) != 0 && strlen(words[0]) <= LONGEST_LABEL &&
                      strlen(words[1]) <= LONGEST_LABEL;
    settings->turns = (struct turns){
        .labels = {are_labels ? words[0] : "command A", are_labels ? words[1] : "command B"},
        settings->most_pairs,
        settings->most_ns};
    TRY(split_commands(words, settings->commands));
    for (size_t side = 0; side < 2; side++)
        TRY(prepare_side(settings, side));
    return NULL;
}

static char *describe_end(const struct turns *turns, bool has_gate)
{
    static const struct {
        const char *verb;
        const char *remedy;
    } ends[] = {
        [TURNS_DECIDED] = {"Decided", ""},
        [TURNS_FUTILE] = {"Stopped", ""},
        [TURNS_OUT_OF_RUNS] = {"Stopped", " Raise --max-runs, or use a quieter machine."},
        [TURNS_OUT_OF_TIME] = {"Stopped", " Raise --max-time, or use a quieter machine."},
        [TURNS_INTERRUPTED] = {"Interrupted", ""},
    };
    bool is_in_doubt = !has_gate && turns->end != TURNS_DECIDED && turns->end != TURNS_INTERRUPTED;
    AUTO_FREE char *doubt =
        memory_format("Inconclusive: the runs neither show a change, nor rule out one of %g%%. ",
                      100 * STOPPING_TOLERANCE);
    return memory_format("%s%s after %s of each, in turn (%s).%s", is_in_doubt ? doubt : "",
                         ends[turns->end].verb, quantity_of(turns->pairs, "run").text,
                         quantity_duration(turns->elapsed_ns).text, ends[turns->end].remedy);
}

static void write_saved(const struct turns *turns)
{
    AUTO_BUFFER struct buffer text = {0};
    buffer_append_string(&text, "Saved the runs. Explore them: `dogfish view");
    for (size_t side = 0; side < 2; side++) {
        if (!turns->paths[side])
            continue;
        buffer_append_string(&text, " ");
        text_append_shell_word(&text, turns->paths[side]);
    }
    buffer_append_string(&text, "`");
    if (turns->paths[0] || turns->paths[1])
        render_paragraph(buffer_text(&text), 0, 0, console_terminal(stderr), stderr);
}

static struct error *compare(struct settings *settings, char **arguments, bool *has_regressed)
{
    struct turns *turns = &settings->turns;
    TRY(prepare(settings, arguments));
    target_options_warn_of_root(settings->sides[0].record.command,
                                settings->sides[0].record.options.user_name);
    TRY(turns_run(turns, &settings->diff));
    if (turns->pairs < 2)
        return error_new("the comparison was interrupted before each command had run twice");
    AUTO_FREE char *remark = describe_end(turns, settings->diff.has_gate);
    struct diff_decision decision = {turns->labels, {turns->end == TURNS_DECIDED, remark}};
    return diff_report_print(&settings->diff, (const char *const *)turns->paths, 2, &decision,
                             has_regressed);
}

static int run(char **arguments)
{
    struct settings settings = {
        .most_pairs = USUAL_MOST_PAIRS,
        .most_ns = USUAL_MOST_SECONDS * NS_PER_SECOND,
        .sides = {{.record = record_settings_defaults()}, {.record = record_settings_defaults()}}};
    bool has_regressed = false;
    int status = console_finish(compare(&settings, arguments, &has_regressed));
    write_saved(&settings.turns);
    if (!status && settings.turns.end == TURNS_INTERRUPTED)
        status = ending_exit_status((struct ending){.signal = SIGINT});
    for (size_t side = 0; side < 2; side++) {
        array_free_strings(&settings.commands[side]);
        record_settings_deinit(&settings.sides[side].record);
        free(settings.sides[side].output_path);
    }
    turns_deinit(&settings.turns);
    diff_settings_deinit(&settings.diff);
    return !status && has_regressed ? EXIT_REGRESSION : status;
}

const struct command compare_command = {
    .name = "compare",
    .summary = "Run two commands in turn until it is clear which is faster, and why",
    .usage = "'BEFORE COMMAND' 'AFTER COMMAND' [OPTION...]",
    .groups = {{"Report", diff_report_options},
               {"Runs", turn_options},
               {"Recording (as for `dogfish record`; a preset can give the rest)", record_options},
               {"Query (data mining applies in the order given)", query_options,
                offsetof(struct settings, diff.input.query)}},
    .choices = {{"view", diff_report_list_views, "Views"}, {"format", diff_report_list_formats}},
    .note = "It needs every run whole, so it takes no --run, --from, --to or --frame, and has no "
            "view of growth. `dogfish diff` does, on the recordings that it saves.",
    .examples = "  dogfish compare 'old/solver input.dat' 'new/solver input.dat'\n"
                "  dogfish compare base/bench head/bench --fail-above 5 --format markdown\n"
                "  dogfish compare './app lists' './app pools' --preset malloc\n",
    .run = run,
};

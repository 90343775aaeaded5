#include <unistd.h>

#include "base/array.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/input.h"
#include "query/python_calls.h"
#include "views/listing.h"

struct settings {
    struct input input;
    struct listing_options options;
    struct listing_layout layout;
    bool wants_json;
};

static struct error *show_source(void *settings, UNUSED const char *value)
{
    ((struct settings *)settings)->layout.shows_source = true;
    return NULL;
}

static struct error *show_assembly(void *settings, UNUSED const char *value)
{
    ((struct settings *)settings)->layout.shows_assembly = true;
    return NULL;
}

static struct error *show_all(void *settings, UNUSED const char *value)
{
    ((struct settings *)settings)->layout.shows_cold_code = true;
    return NULL;
}

static struct error *set_syntax(void *settings, const char *value)
{
    return listing_choose_syntax(value, &((struct settings *)settings)->options.syntax);
}

static struct error *add_source_rule(void *settings, const char *value)
{
    return source_map_add(&((struct settings *)settings)->options.source_map, value);
}

static const struct option_row options[] = {
    {"source", 0, NULL, "show the source (without this or --asm: both)", show_source},
    {"asm", 0, NULL, "show the assembly", show_assembly},
    {"syntax", 0, "SYNTAX", "intel (the default) or att", set_syntax},
    {"all", 0, NULL, "in a long function, also show what is far from any sample", show_all},
    {"source-map", 0, "OLD=NEW", "source that was in folder OLD is now in NEW; repeatable",
     add_source_rule},
    INPUT_FULL_NAMES_OPTION,
    {0},
};

// One name may be that of several functions, such as static ones. An array, heaviest first.
static struct error *find_functions(const struct analysis *analysis, const char *name,
                                    struct ranked **functions)
{
    AUTO_FREE bool *chosen = NULL;
    TRY(index_match_functions(analysis->index, name, &chosen));
    AUTO_FREE struct cost *costs = analysis_costs(analysis, &analysis->index->by_function);
    bool is_marker = false;
    for (function_id id = 0; id < analysis->index->by_function.count; id++) {
        if (chosen[id] && index_is_marker(analysis->index, id))
            is_marker = true;
        else if (chosen[id] && costs[id].total)
            arrput(*functions, ((struct ranked){id, costs[id].total}));
    }
    table_rank(&(struct table){0}, *functions, 0);
    if (*functions)
        return NULL;
    if (is_marker)
        return error_advise(error_new("%s is no code: it says what a thread was doing", name),
                            "`dogfish report --view waits` names the lines that waited.");
    if (analysis->filter.series->type != SERIES_SAMPLES)
        return error_advise(error_new("%s has no %s in this query", name, analysis->metric.name),
                            "Choose another --metric, or leave out filters and data mining.");
    if (!query_has_filters(analysis->query) && !analysis->query->mining)
        return error_advise(error_new("no sample fell in %s, so its code was not kept", name),
                            "Run it for longer, or sample faster with -F.");
    return error_advise(error_new("no sample in %s is left by the filters and data mining", name),
                        "Leave some of them out.");
}

static void write_listings(const struct settings *settings, const struct ranked *functions,
                           struct json *json)
{
    CLEANUP(advice_free) struct advice *advice = advice_make(&settings->input.analysis);
    struct listing_options listing_options = settings->options;
    listing_options.advice = advice;
    array_each (function, functions) {
        CLEANUP(listing_deinit) struct listing listing;
        listing_init(&listing, &settings->input.analysis, function->key, &listing_options);
        if (json) {
            json_open(json, NULL, '{');
            listing_write_json(&listing, json);
            json_close(json, '}');
        } else {
            fputs(function == functions ? "" : "\n", stdout);
            listing_write_text(&listing, settings->layout, input_terminal(&settings->input),
                               stdout);
        }
    }
}

static void write_json(const struct settings *settings, const struct ranked *functions)
{
    const struct analysis *analysis = &settings->input.analysis;
    AUTO_BUFFER struct buffer text = {0};
    struct json json = {&text};
    json_open(&json, NULL, '{');
    json_text(&json, "metric", analysis->metric.name);
    json_text(&json, "unit", metric_unit_name(analysis->metric.unit));
    json_number(&json, "ns_per_unit", analysis->metric.ns_per_unit);
    json_number(&json, "total", analysis->total);
    render_notices_json(settings->input.notices, &json);
    json_open(&json, "functions", '[');
    write_listings(settings, functions, &json);
    printf("%s]}\n", buffer_text(&text));
}

// A listing says itself what its function lacks, and other code's names do not bear on it.
static void drop_notices_of_names(struct notice **notices)
{
    CLEANUP(notices_free) struct notice *dropped = NULL;
    for (size_t i = arrlenu(*notices); i-- > 0;) {
        struct notice notice = (*notices)[i];
        if (strcmp(notice.id, "no-names") == 0 || strcmp(notice.id, "no-lines") == 0) {
            arrput(dropped, notice);
            arrdel(*notices, i);
        }
    }
}

// As in the summary: all that a Python function does itself, it does in the interpreter.
static struct error *charge_python(struct input *input, const struct ranked *functions)
{
    if (input->query.mining)
        return NULL;
    AUTO_FREE uint32_t *trampolines = python_count_trampolines(input->analysis.index);
    array_each (function, functions)
        if (!trampolines[function->key])
            return NULL;
    notices_free(&input->notices);
    analysis_deinit(&input->analysis);
    input->analysis = (struct analysis){0};
    arrput(input->query.mining, (struct mining_step){MINING_CHARGE_INTERPRETER});
    TRY(analysis_init(&input->analysis, &input->recording.index, &input->query));
    input->notices = notices_make(&input->analysis);
    return NULL;
}

static struct error *annotate(struct settings *settings, char **arguments)
{
    AUTO_ARRAY char **words = NULL;
    TRY(command_parse(&annotate_command, arguments, settings, &words));
    size_t count = arrlenu(words) - 1;
    if (count < 1 || count > 2)
        return error_advise(error_usage("annotate takes %s function", count ? "only one" : "a"),
                            "Write `dogfish annotate [FILE] FUNCTION`, and quote a name with "
                            "spaces. `dogfish report` lists the hottest.");
    if (count == 2 && text_ends_with(words[1], ".dogfish") && access(words[0], F_OK) != 0)
        return error_advise(error_usage("the file comes before the function"),
                            "Write `dogfish annotate FILE FUNCTION`.");
    struct listing_layout *layout = &settings->layout;
    if (!layout->shows_source && !layout->shows_assembly)
        layout->shows_source = layout->shows_assembly = true;
    TRY(input_open(&settings->input, count == 2 ? words[0] : NULL));
    AUTO_ARRAY struct ranked *functions = NULL;
    TRY(find_functions(&settings->input.analysis, words[count - 1], &functions));
    TRY(charge_python(&settings->input, functions));
    drop_notices_of_names(&settings->input.notices);
    notices_add_symbols(&settings->input.analysis, words[count - 1], &settings->input.notices);
    if (settings->wants_json) {
        write_json(settings, functions);
    } else {
        write_listings(settings, functions, NULL);
        render_notices_text(settings->input.notices, console_terminal(stdout), stdout);
    }
    return NULL;
}

static int run(char **arguments)
{
    struct settings settings = {0};
    int status = console_finish(annotate(&settings, arguments));
    input_close(&settings.input);
    source_map_free(&settings.options.source_map);
    return status;
}

static void list_syntaxes(struct choice **choices)
{
    for (size_t i = 0; i < COUNT_OF(listing_syntaxes); i++)
        choices_add(choices, listing_syntaxes[i], NULL);
}

const struct command annotate_command = {
    .name = "annotate",
    .summary = "Show a function's source and assembly with their cost",
    .usage = "[FILE] FUNCTION [OPTION...]",
    .groups = {{"Options", options},
               {"Output", text_or_json_options, offsetof(struct settings, wants_json)},
               {"Query (data mining applies in the order given)", query_options,
                offsetof(struct settings, input.query)},
               {"Names", input_options, offsetof(struct settings, input)}},
    .choices = {{"syntax", list_syntaxes}},
    .examples = "  dogfish annotate relax\n"
                "  dogfish annotate run.dogfish relax --asm --syntax att --thread worker\n"
                "  dogfish annotate relax --source --source-map /build/solver=.\n",
    .run = run,
};

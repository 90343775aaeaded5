#include "base/array.h"
#include "base/suggest.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/input.h"
#include "views/advice_rows.h"

struct settings {
    struct input input;
    size_t view;
    size_t renderer;
    bool has_limit;
    uint64_t limit;
    uint64_t depth;
    const char *function;
    struct event_choice events;
    unsigned by;
};

static struct error *set_view(void *settings, const char *value)
{
    return suggest_choose("view", value, views, view_count, sizeof *views,
                          &((struct settings *)settings)->view);
}

static struct error *set_format(void *settings, const char *value)
{
    return suggest_choose("format", value, renderers, renderer_count, sizeof *renderers,
                          &((struct settings *)settings)->renderer);
}

static struct error *set_limit(void *context, const char *value)
{
    struct settings *settings = context;
    settings->has_limit = true;
    return option_number(value, 0, UINT32_MAX, &settings->limit);
}

static struct error *set_depth(void *settings, const char *value)
{
    return option_number(value, 1, UINT32_MAX, &((struct settings *)settings)->depth);
}

static struct error *set_function(void *settings, const char *value)
{
    ((struct settings *)settings)->function = value;
    return NULL;
}

static struct error *add_types(void *settings, const char *value)
{
    return events_parse_types(value, &((struct settings *)settings)->events.types);
}

static struct error *set_search(void *settings, const char *value)
{
    ((struct settings *)settings)->events.search = value;
    return NULL;
}

static struct error *set_sort(void *settings, const char *value)
{
    ((struct settings *)settings)->events.sort = value;
    return NULL;
}

static struct error *set_rows(void *settings, const char *value)
{
    return sheet_parse_by(value, &((struct settings *)settings)->by);
}

static const struct option_row options[] = {
    {"view", 0, "VIEW", "one of the views below (default: summary)", set_view},
    {"function", 0, "SYMBOL", "the subject of callers, callees, branches and lines", set_function},
    {"format", 0, "FORMAT", "text, json or csv", set_format},
    {"limit", 0, "N", "the N heaviest rows; 0 for all, as JSON and CSV have it", set_limit},
    {"depth", 0, "N", "levels of nested rows", set_depth},
    INPUT_FULL_NAMES_OPTION,
    {"type", 0, "LIST", "trace: of syscall, fault, page-out, run, wait, interrupt, sample, gap",
     add_types},
    {"search", 0, "TEXT", "trace: in the name, details, error, thread or function", set_search},
    {"sort", 0, "KEYS",
     "trace: of time, duration, type, name, thread, process, cpu, result; -KEY descends", set_sort},
    {"by", 0, "ROW",
     "timeline: a row for each thread (the default) or cpu; counters: for each interval (the "
     "default), thread, process or cpu, or as in interval,cpu",
     set_rows},
    {0},
};

static struct error *report(struct settings *settings, char **arguments)
{
    const char *path;
    TRY(command_parse_one(&report_command, arguments, settings, &path));
    const struct view *view = &views[settings->view];
    // Under a filter or a focus, any function may be the hot one.
    const struct query *query = &settings->input.query;
    bool is_narrowed = query_has_filters(query) || query->mining || query->zones || query->frame;
    settings->input.options.code = view->shows_code || (view->advises && is_narrowed) ? CODE_OF_ALL
                                   : view->advises ? CODE_FOR_ADVICE
                                                   : CODE_OF_NONE;
    TRY(input_open(&settings->input, path));
    const struct renderer *renderer = &renderers[settings->renderer];
    size_t usual_limit = renderer->is_for_people ? view->text_limit : 0;
    struct view_request request = {&settings->input.analysis,
                                   settings->has_limit ? settings->limit : usual_limit,
                                   settings->depth,
                                   settings->function,
                                   .is_brief = renderer->is_for_people && !settings->has_limit,
                                   renderer->is_for_people,
                                   console_terminal(stdout).width,
                                   settings->events,
                                   settings->by};
    CLEANUP(table_deinit) struct table table = {0};
    TRY(view_build(view, &request, &table));
    advice_rows_name_recording(&table, path);
    // Text and JSON say this themselves.
    if (table.is_cut && !renderer->shows_notices)
        notices_add(&table.notices, "cut", render_describe_cut(&table), NULL);
    struct report report = {view, request.analysis, &table, settings->input.notices};
    renderer->write(&report, input_terminal(&settings->input), stdout);
    if (!renderer->shows_notices) {
        AUTO_ARRAY struct notice *notices = render_list_notices(&report);
        render_notices_text(notices, console_terminal(stderr), stderr);
    }
    return NULL;
}

static int run(char **arguments)
{
    struct settings settings = {0};
    int status = console_finish(report(&settings, arguments));
    input_close(&settings.input);
    return status;
}

static void list_views(struct choice **choices)
{
    for (size_t i = 0; i < view_count; i++)
        choices_add(choices, views[i].name, views[i].help);
}

static void list_formats(struct choice **choices)
{
    for (size_t i = 0; i < renderer_count; i++)
        choices_add(choices, renderers[i].name, NULL);
}

const struct command report_command = {
    .name = "report",
    .summary = "Show where the time went in a recording (by default the newest here)",
    .usage = "[FILE] [OPTION...]",
    .groups = {{"Options", options},
               {"Query (data mining applies in the order given)", query_options,
                offsetof(struct settings, input.query)},
               {"Names", input_options, offsetof(struct settings, input)}},
    .choices = {{"view", list_views, "Views"}, {"format", list_formats}},
    .examples = "  dogfish report --view heavy --depth 3 --limit 5\n"
                "  dogfish report --view tree --focus main --charge-library libc\n"
                "  dogfish report --view callers --function malloc\n"
                "  dogfish report run.dogfish --view lines --from 2 --to 3.5 --format csv\n"
                "  dogfish report --view trace --type syscall --search ENOENT --sort=-duration\n",
    .run = run,
};

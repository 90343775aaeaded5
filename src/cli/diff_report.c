#include "cli/diff_report.h"

#include <errno.h>
#include <math.h>

#include "base/suggest.h"
#include "cli/command.h"
#include "cli/console.h"
#include "query/lineup.h"

static struct error *set_gate(void *context, const char *value)
{
    struct diff_settings *settings = context;
    char *end;
    double percent = strtod(value, &end);
    if (end == value || end[*end == '%'] || !isfinite(percent) || percent < 0)
        return error_usage("'%s' is not a percentage of 0 or more, such as 5 or 2.5%%", value);
    settings->has_gate = true;
    settings->gate_limit = percent / 100;
    return NULL;
}

static struct error *set_format(void *settings, const char *value)
{
    return suggest_choose("format", strcmp(value, "md") == 0 ? "markdown" : value, diff_formats,
                          diff_format_count, sizeof *diff_formats,
                          &((struct diff_settings *)settings)->format);
}

static struct error *set_view(void *settings, const char *value)
{
    return suggest_choose("view", value, diff_views, diff_view_count, sizeof *diff_views,
                          &((struct diff_settings *)settings)->view);
}

static struct error *set_limit(void *context, const char *value)
{
    struct diff_settings *settings = context;
    settings->has_limit = true;
    return option_number(value, 0, UINT32_MAX, &settings->limit);
}

const struct option_row diff_report_options[] = {
    {"fail-above", 0, "PERCENT", "exit with 3 on a rise that is larger than this, and significant",
     set_gate},
    {"format", 0, "FORMAT", "text, markdown, json or csv", set_format},
    {"view", 0, "VIEW", "one of the views below (default: summary)", set_view},
    {"limit", 0, "N", "the N rows that changed most; 0 for all, as JSON and CSV have it",
     set_limit},
    INPUT_FULL_NAMES_OPTION,
    {0},
};

void diff_report_list_views(struct choice **choices)
{
    for (size_t i = 0; i < diff_view_count; i++)
        choices_add(choices, diff_views[i].name, diff_views[i].help);
}

void diff_report_list_formats(struct choice **choices)
{
    for (size_t i = 0; i < diff_format_count; i++)
        choices_add(choices, diff_formats[i].name, NULL);
}

struct opened {
    struct recording *recordings;
    size_t count;
    double *sizes;
    uint64_t element_bytes;
    struct lineup lineup;
    enum gate_subject subject;
};

static void opened_deinit(struct opened *opened)
{
    lineup_deinit(&opened->lineup);
    for (size_t i = 0; i < opened->count; i++)
        recording_close(&opened->recordings[i]);
    free(opened->recordings);
    arrfree(opened->sizes);
}

// `request` lacks its indexes and its query.
static struct error *open_all(struct opened *opened, struct diff_settings *settings,
                              const char *const *paths, struct lineup_request request)
{
    TRY(lineup_check_count(request.count));
    if (settings->sizes && settings->has_gate)
        return error_usage("--fail-above cannot judge runs of different --sizes");
    TRY(lineup_parse_sizes(settings->sizes, settings->element_bytes, request.count, &opened->sizes,
                           &opened->element_bytes));
    struct input *input = &settings->input;
    const struct profile_index *indexes[COMPARISON_MAX_SIDES];
    opened->recordings = ALLOCATE(struct recording, request.count);
    input->options.code = CODE_OF_NONE;
    input->options.progress = console_start_progress();
    while (opened->count < request.count) {
        size_t i = opened->count++;
        struct error *error = recording_open(paths[i], &input->options, &opened->recordings[i]);
        if (error)
            return error->number == ENOENT ? error_advise(error, "Check the path.") : error;
        indexes[i] = &opened->recordings[i].index;
    }
    request.indexes = indexes;
    request.query = &input->query;
    TRY(lineup_init(&opened->lineup, request));
    opened->lineup.comparison.has_same_work = settings->has_same_work;
    opened->subject =
        gate_choose_subject(&opened->lineup.comparison, input->query.metric, opened->sizes);
    console_end_progress();
    return NULL;
}

static struct error *write_report(const struct diff_settings *settings,
                                  const struct diff_request *request)
{
    const struct diff_format *format = &diff_formats[settings->format];
    const struct diff_view *view = &diff_views[settings->view];
    CLEANUP(table_deinit) struct table table = {0};
    TRY(view->build(request, &table));
    CLEANUP(notices_free) struct notice *notices = diff_notices(request);
    struct diff_report report = {request, view, &table, notices};
    format->write(&report, input_terminal(&settings->input), stdout);
    if (format->shows_notices)
        return NULL;
    if (table.omitted)
        notices_add(&notices, "cut", diff_describe_cut(&table), NULL);
    notices_add(&notices, "headline", diff_report_headline(&report, buffer_append_string), NULL);
    if (request->gate || request->stop)
        notices_add(&notices, "gate", diff_verdict(request), NULL);
    render_notices_text(notices, console_terminal(stderr), stderr);
    return NULL;
}

struct error *diff_report_look(struct diff_settings *settings, const char *const *paths,
                               const char *const *labels, enum stopping *stopping)
{
    CLEANUP(opened_deinit) struct opened opened = {0};
    TRY(open_all(&opened, settings, paths,
                 (struct lineup_request){.labels = labels, 2, .risk = STOPPING_RISK}));
    *stopping = stopping_judge(&opened.lineup.comparison, opened.subject,
                               settings->has_gate ? &settings->gate_limit : NULL);
    return NULL;
}

struct error *diff_report_print(struct diff_settings *settings, const char *const *paths,
                                size_t count, const struct diff_decision *decision,
                                bool *has_regressed)
{
    *has_regressed = false;
    const char *const *labels = decision ? decision->labels : paths;
    CLEANUP(opened_deinit) struct opened opened = {0};
    TRY(open_all(
        &opened, settings, paths,
        (struct lineup_request){.labels = labels, count, .risk = decision ? STOPPING_RISK : 0}));
    const struct comparison *comparison = &opened.lineup.comparison;
    struct gate gate = {0};
    if (settings->has_gate)
        TRY(gate_judge_ends(comparison, settings->input.query.metric, settings->gate_limit, &gate));
    bool is_for_people = diff_formats[settings->format].is_for_people;
    size_t usual_limit = is_for_people ? diff_views[settings->view].text_limit : 0;
    struct diff_request request = {comparison,
                                   labels,
                                   opened.subject,
                                   opened.sizes,
                                   opened.element_bytes,
                                   settings->has_gate ? &gate : NULL,
                                   decision ? &decision->stop : NULL,
                                   settings->has_limit ? settings->limit : usual_limit,
                                   is_for_people,
                                   is_for_people && !settings->has_limit,
                                   diff_views[settings->view].is_scaling};
    *has_regressed = request.gate && gate.outcome == GATE_FAILED;
    TRY(write_report(settings, &request));
    if (request.gate && gate.flaw == GATE_BROKEN_RUN)
        return error_advise(error_new("--fail-above cannot judge a run that failed or was cut off"),
                            "Mend the run, and record it again.");
    if (request.gate && gate.flaw == GATE_STRETCH)
        return error_advise(
            error_new("--fail-above cannot tell whether stretches of runs hold the same work"),
            "Record whole runs, and leave out --from and --to. If you know that they do, as for a "
            "service under a fixed load, add --same-work.");
    return NULL;
}

void diff_settings_deinit(struct diff_settings *settings)
{
    input_close(&settings->input);
}

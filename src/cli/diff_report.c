#include "cli/diff_report.h"

#include <errno.h>
#include <math.h>

#include "base/suggest.h"
#include "cli/command.h"
#include "cli/console.h"
#include "query/stopping.h"
#include "query/trend.h"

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
    {0},
};

void diff_report_write_choices(void)
{
    puts("\nViews:");
    for (size_t i = 0; i < diff_view_count; i++)
        command_write_entry(diff_views[i].name, diff_views[i].help);
}

struct opened_side {
    struct recording recording;
    struct query query; // owns only its cover, and its lists of processes and threads
    struct analysis analysis;
};

struct opened {
    struct opened_side *sides;
    size_t count;
    char *metric;
    double *sizes;
    struct comparison comparison;
};

static void opened_deinit(struct opened *opened)
{
    comparison_deinit(&opened->comparison);
    for (size_t i = 0; i < opened->count; i++) {
        analysis_deinit(&opened->sides[i].analysis);
        zone_cover_destroy(opened->sides[i].query.cover);
        arrfree(opened->sides[i].query.processes);
        arrfree(opened->sides[i].query.threads);
        recording_close(&opened->sides[i].recording);
    }
    free(opened->sides);
    free(opened->metric);
    arrfree(opened->sizes);
}

static struct error *read_sizes(struct diff_settings *settings, size_t count, double **sizes)
{
    if (!settings->sizes)
        return settings->element_bytes ? error_usage("--element-bytes needs --sizes") : NULL;
    if (settings->has_gate)
        return error_usage("--fail-above cannot judge runs of different --sizes");
    TRY(growth_parse_sizes(settings->sizes, &settings->element_bytes, sizes));
    if (arrlenu(*sizes) != count)
        return error_advise(
            error_usage("--sizes has %zu for %zu recordings", arrlenu(*sizes), count),
            "Give one size for each, in the same order.");
    return NULL;
}

static bool has_task(const struct profile *profile, char *name, bool is_process)
{
    AUTO_ARRAY char **names = NULL;
    arrput(names, name);
    struct query query = {.processes = is_process ? names : NULL, is_process ? NULL : names};
    CLEANUP(filter_deinit) struct sample_filter filter;
    struct error *error = filter_init(&filter, profile, &(struct series){0}, &query);
    error_free(error);
    return !error;
}

// Ids differ between recordings, and a program may have another name. So a side leaves out the
// names that only others have, unless that leaves it none. Returns an array.
static char **choose_tasks(const struct opened *opened, size_t side, char **names, bool is_process)
{
    char **chosen = NULL;
    array_each (name, names) {
        bool is_elsewhere = false;
        for (size_t i = 0; i < opened->count && !is_elsewhere; i++)
            is_elsewhere = has_task(&opened->sides[i].recording.profile, *name, is_process);
        if (!is_elsewhere || has_task(&opened->sides[side].recording.profile, *name, is_process))
            arrput(chosen, *name);
    }
    if (names && !chosen)
        arrput(chosen, names[0]);
    return chosen;
}

static struct error *analyse(struct opened_side *side, const char *label)
{
    struct error *error = zone_bind_query(&side->recording.profile, &side->query);
    if (!error)
        error = analysis_init(&side->analysis, &side->recording.index, &side->query);
    if (error)
        memory_replace_string(&error->cause, memory_format("%s: %s", label, error->cause));
    return error;
}

static struct error *open_all(struct opened *opened, struct input *input, const char *const *paths,
                              const char *const *labels, size_t count, double risk)
{
    const struct profile *profiles[COMPARISON_MAX_SIDES];
    const struct analysis *analyses[COMPARISON_MAX_SIDES];
    opened->sides = ALLOCATE(struct opened_side, count);
    input->options.code = CODE_OF_NONE;
    input->options.progress = console_start_progress();
    while (opened->count < count) {
        size_t i = opened->count++;
        struct error *error =
            recording_open(paths[i], &input->options, &opened->sides[i].recording);
        if (error)
            return error->number == ENOENT ? error_advise(error, "Check the path.") : error;
        profiles[i] = &opened->sides[i].recording.profile;
    }
    const char *metric = input->query.metric
                             ? input->query.metric
                             : comparison_choose_metric(profiles, count, &input->query);
    opened->metric = metric ? memory_copy_string(metric) : NULL;
    for (size_t i = 0; i < count; i++) {
        opened->sides[i].query = input->query;
        opened->sides[i].query.metric = opened->metric;
        opened->sides[i].query.processes = choose_tasks(opened, i, input->query.processes, true);
        opened->sides[i].query.threads = choose_tasks(opened, i, input->query.threads, false);
        TRY(analyse(&opened->sides[i], labels[i]));
        analyses[i] = &opened->sides[i].analysis;
    }
    TRY(comparison_init(&opened->comparison, analyses, count, risk));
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
    format->write(&(struct diff_report){request, view, &table, notices}, console_terminal(stdout),
                  stdout);
    if (format->shows_notices)
        return NULL;
    if (table.omitted)
        notices_add(&notices, "cut", diff_describe_cut(&table), NULL);
    if (request->gate || request->stop)
        notices_add(&notices, "gate", diff_verdict(request), NULL);
    render_notices_text(notices, console_terminal(stderr), stderr);
    return NULL;
}

struct error *diff_report_look(struct diff_settings *settings, const char *const *paths,
                               const char *const *labels, bool *is_enough)
{
    CLEANUP(opened_deinit) struct opened opened = {0};
    TRY(open_all(&opened, &settings->input, paths, labels, 2, STOPPING_RISK));
    *is_enough = stopping_is_due(
        &opened.comparison, gate_choose_subject(&opened.comparison, settings->input.query.metric),
        settings->has_gate ? &settings->gate_limit : NULL);
    return NULL;
}

struct error *diff_report_print(struct diff_settings *settings, const char *const *paths,
                                size_t count, const struct diff_decision *decision,
                                bool *has_regressed)
{
    *has_regressed = false;
    if (count > COMPARISON_MAX_SIDES)
        return error_usage("at most %d recordings can be compared", COMPARISON_MAX_SIDES);
    const char *const *labels = decision ? decision->labels : paths;
    CLEANUP(opened_deinit) struct opened opened = {0};
    TRY(read_sizes(settings, count, &opened.sizes));
    TRY(open_all(&opened, &settings->input, paths, labels, count, decision ? STOPPING_RISK : 0));
    enum gate_subject subject =
        gate_choose_subject(&opened.comparison, settings->input.query.metric);
    // The functions' costs are to add up to the whole that grows.
    if (opened.sizes && subject == GATE_ON_ELAPSED && !opened.comparison.total.measure.is_wall)
        subject = opened.comparison.cpu.measure.values ? GATE_ON_CPU : GATE_ON_TOTAL;
    struct gate gate = gate_judge(&opened.comparison, subject, settings->gate_limit);
    bool is_for_people = diff_formats[settings->format].is_for_people;
    size_t usual_limit = is_for_people ? diff_views[settings->view].text_limit : 0;
    struct diff_request request = {&opened.comparison,
                                   labels,
                                   subject,
                                   opened.sizes,
                                   settings->element_bytes,
                                   settings->has_gate ? &gate : NULL,
                                   decision ? &decision->stop : NULL,
                                   settings->has_limit ? settings->limit : usual_limit,
                                   is_for_people,
                                   is_for_people && !settings->has_limit};
    *has_regressed = request.gate && gate.outcome == GATE_FAILED;
    return write_report(settings, &request);
}

void diff_settings_deinit(struct diff_settings *settings)
{
    input_close(&settings->input);
}

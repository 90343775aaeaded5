#include "query/comparison.h"

#include <math.h>

#include "query/compared_side.h"
#include "query/compared_weights.h"
#include "query/culprit.h"

static struct error *refuse_metrics(const struct metric *one, const struct metric *other)
{
    bool lacks_periods = metric_counts_samples(one) != metric_counts_samples(other) &&
                         strcmp(one->name, other->name) == 0;
    return error_advise(
        error_new("the recordings have no metric in common: one has %s (%s), and another %s (%s)",
                  one->name, metric_unit_name(one->unit), other->name,
                  metric_unit_name(other->unit)),
        lacks_periods ? "One has no periods: print both with `perf script -F +period`."
                      : "Record them with the same preset or events.");
}

// Weights that a file does not explain take the unit of the others.
static struct error *choose_unit(struct comparison *comparison,
                                 const struct analysis *const *analyses, size_t count)
{
    struct gauge model = {0};
    bool is_time = true, has_untold = false;
    for (size_t i = 0; i < count; i++) {
        struct gauge gauge = compared_side_gauge(analyses[i]);
        has_untold |= gauge_is_untold(&gauge);
        if (gauge_is_untold(&gauge))
            continue;
        model = model.profile ? model : gauge;
        if (!gauges_agree(&model, &gauge))
            return refuse_metrics(&model.metric, &gauge.metric);
        is_time &= gauge.metric.ns_per_unit != 0;
        comparison->counts_samples |= metric_counts_samples(&gauge.metric);
    }
    is_time &= model.profile && !(has_untold && comparison->counts_samples);
    comparison->counts_samples &= !is_time;
    comparison->unit = is_time                      ? METRIC_NS
                       : comparison->counts_samples ? METRIC_COUNT
                                                    : model.metric.unit;
    return NULL;
}

void compared_run_init(struct compared_run *one, const struct comparison *comparison, size_t side,
                       size_t run)
{
    const struct analysis *whole = comparison->sides[side].analysis;
    *one = (struct compared_run){whole, *whole->query};
    if (comparison->sides[side].run_count == 1)
        return;
    one->query.run = run + 1;
    one->own = (struct analysis){whole->index, .calls = whole->calls};
    // What held for the whole recording cannot fail for one of its runs.
    error_free(analysis_reweigh(&one->own, &one->query));
    one->analysis = &one->own;
}

void compared_run_deinit(struct compared_run *one)
{
    analysis_deinit(&one->own);
}

static struct compared_function *find_row(struct comparison *comparison, uint32_t key)
{
    if (comparison->row_of_key[key] == MATCH_ABSENT) {
        struct compared_function row = {key, &comparison->match.functions[key]};
        measure_init(&row.self.measure, comparison, false);
        measure_init(&row.total.measure, comparison, false);
        comparison->row_of_key[key] = (uint32_t)arrlenu(comparison->functions);
        arrput(comparison->functions, row);
    }
    return &comparison->functions[comparison->row_of_key[key]];
}

static void add_run(struct comparison *comparison, size_t side, size_t run)
{
    CLEANUP(compared_run_deinit) struct compared_run one;
    compared_run_init(&one, comparison, side, run);
    const struct grouping *grouping = &comparison->match.sides[side].grouping;
    AUTO_FREE struct cost *costs = analysis_costs(one.analysis, grouping);
    double scale = comparison->sides[side].unit_per_weight;
    size_t at = comparison->sides[side].first_run + run;
    comparison->total.measure.values[at] = (double)one.analysis->total * scale;
    for (uint32_t key = 0; key < grouping->count; key++) {
        if (!costs[key].total)
            continue;
        struct compared_function *row = find_row(comparison, key);
        row->self.measure.values[at] = (double)costs[key].self * scale;
        row->total.measure.values[at] = (double)costs[key].total * scale;
    }
}

static int compare_rows(const void *left, const void *right)
{
    const struct compared_function *a = left, *b = right;
    int order = COMPARE(fabs(compared_difference(&b->self)), fabs(compared_difference(&a->self)));
    if (!order)
        order = COMPARE(fabs(compared_difference(&b->total)), fabs(compared_difference(&a->total)));
    return order ? order : COMPARE(a->key, b->key);
}

// In wall time, waits are measured: what is no code is sure to within a sample.
static void finish_weights(struct compared *compared, const struct comparison *comparison,
                           const struct matched_function *function)
{
    measure_finish_weights(&compared->measure, comparison);
    if (!function->is_marker || !comparison->total.measure.is_wall)
        return;
    for (size_t side = 0; side < arrlenu(comparison->sides); side++) {
        double *variance = &compared->measure.sampling_variances[side];
        *variance = fmin(*variance, pow(comparison->sides[side].sample_size, 2));
    }
}

static void judge_total(struct comparison *comparison)
{
    struct measure *measure = &comparison->total.measure;
    measure_finish_weights(measure, comparison);
    measure->is_wall = comparison->sides->analysis->filter.series->type == SERIES_WALL;
    // Without a single sample, it is known only to be less than a few.
    for (size_t side = 0; side < arrlenu(comparison->sides); side++)
        if (comparison_mean(comparison, measure, side) == 0)
            measure->sampling_variances[side] = pow(comparison->sides[side].sample_size, 2) /
                                                (double)comparison->sides[side].run_count;
    comparison_judge_one(comparison, &comparison->total);
}

static void judge_functions(struct comparison *comparison)
{
    AUTO_ARRAY struct compared **selves = NULL;
    AUTO_ARRAY struct compared **totals = NULL;
    array_each (row, comparison->functions) {
        finish_weights(&row->self, comparison, row->function);
        finish_weights(&row->total, comparison, row->function);
        row->total.measure.is_wall = comparison->total.measure.is_wall;
        row->self.measure.is_wall = row->total.measure.is_wall && row->function->is_marker;
        arrput(selves, &row->self);
        arrput(totals, &row->total);
    }
    comparison_judge(comparison, selves, arrlenu(selves));
    comparison_judge(comparison, totals, arrlenu(totals));
    array_sort(comparison->functions, compare_rows);
    array_each (row, comparison->functions) {
        row->presence = compared_presence(&row->total);
        comparison->row_of_key[row->key] = (uint32_t)(row - comparison->functions);
    }
}

static void add_times(struct comparison *comparison)
{
    bool has_elapsed = true, has_cpu = true;
    measure_init(&comparison->elapsed.measure, comparison, true);
    measure_init(&comparison->cpu.measure, comparison, true);
    comparison->elapsed.measure.is_wall = true;
    array_each (side, comparison->sides) {
        const struct profile *profile = side->analysis->index->profile;
        struct query query = *side->analysis->query;
        size_t first = query.run ? query.run - 1 : 0;
        query.run = 0;
        // The times of a malloc trace are much the tracer's own.
        has_elapsed &= !side->analysis->heap && !query_has_filters(&query) &&
                       !side->analysis->drops_stacks && !profile_has_sums(profile);
        for (size_t run = 0; run < side->run_count; run++) {
            struct repeat repeat = repeats_get(profile, first + run);
            has_elapsed &= repeat.elapsed_ns && (repeat.is_timed || profile->run.is_whole_run);
            has_cpu &= repeat.cpu_ns != 0;
            comparison->elapsed.measure.values[side->first_run + run] = (double)repeat.elapsed_ns;
            comparison->cpu.measure.values[side->first_run + run] = (double)repeat.cpu_ns;
        }
    }
    if (!has_elapsed)
        measure_deinit(&comparison->elapsed.measure);
    if (!has_elapsed || !has_cpu)
        measure_deinit(&comparison->cpu.measure);
    comparison_judge_one(comparison, &comparison->elapsed);
    comparison_judge_one(comparison, &comparison->cpu);
}

struct error *comparison_init(struct comparison *comparison, const struct analysis *const *analyses,
                              size_t count, double risk)
{
    *comparison = (struct comparison){.risk = risk > 0 ? risk : CHANGE_USUAL_RISK};
    if (count < 2 || count > COMPARISON_MAX_SIDES)
        return error_usage("a comparison takes 2 to %d recordings", COMPARISON_MAX_SIDES);
    TRY(choose_unit(comparison, analyses, count));
    const struct profile_index *indexes[COMPARISON_MAX_SIDES];
    for (size_t side = 0; side < count; side++) {
        indexes[side] = analyses[side]->index;
        compared_side_add(comparison, analyses[side]);
    }
    comparison->is_paired = comparison_pairs(comparison, 0, count - 1);
    function_match_init(&comparison->match, indexes, count);
    function_match_level_inlined(&comparison->match, analyses);
    size_t key_count = arrlenu(comparison->match.functions);
    comparison->row_of_key = ALLOCATE(uint32_t, key_count);
    memset(comparison->row_of_key, 0xff, key_count * sizeof *comparison->row_of_key);
    measure_init(&comparison->total.measure, comparison, false);
    for (size_t side = 0; side < count; side++)
        for (size_t run = 0; run < comparison->sides[side].run_count; run++)
            add_run(comparison, side, run);
    compared_weights_size_samples(comparison);
    judge_total(comparison);
    judge_functions(comparison);
    add_times(comparison);
    culprit_find(comparison);
    return NULL;
}

void comparison_deinit(struct comparison *comparison)
{
    array_each (row, comparison->functions) {
        measure_deinit(&row->self.measure);
        measure_deinit(&row->total.measure);
    }
    arrfree(comparison->functions);
    free(comparison->row_of_key);
    measure_deinit(&comparison->total.measure);
    measure_deinit(&comparison->elapsed.measure);
    measure_deinit(&comparison->cpu.measure);
    function_match_deinit(&comparison->match);
    arrfree(comparison->sides);
}

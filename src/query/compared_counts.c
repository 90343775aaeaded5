#include "query/compared_counts.h"

#include <math.h>

#include "base/text.h"
#include "query/call_counts.h"
#include "query/sheet.h"

// Drops the rows that are unknown, and judges the rest.
static struct compared_count *finish(const struct comparison *comparison,
                                     struct compared_count *rows, const bool *is_unknown,
                                     size_t count)
{
    struct compared_count *known = NULL;
    for (size_t i = 0; i < count; i++) {
        if (is_unknown[i] || !rows[i].compared.measure.values)
            measure_deinit(&rows[i].compared.measure);
        else
            arrput(known, rows[i]);
    }
    AUTO_ARRAY struct compared **judged = NULL;
    array_each (row, known)
        arrput(judged, &row->compared);
    comparison_judge(comparison, judged, arrlenu(judged));
    return known;
}

// `rows` and `is_unknown` are by key.
static void add_calls(const struct comparison *comparison, size_t side, size_t run,
                      struct compared_count *rows, bool *is_unknown)
{
    CLEANUP(compared_run_deinit) struct compared_run one;
    compared_run_init(&one, comparison, side, run);
    CLEANUP(call_counts_deinit) struct call_counts counts;
    call_counts_init(&counts, one.analysis);
    const struct compared_side *of = &comparison->sides[side];
    for (function_id id = 0; id < one.analysis->index->by_function.count; id++) {
        const struct function_calls *calls = &counts.functions[id];
        uint32_t key = comparison->match.sides[side].key_of[id];
        if (calls->kind == CALLS_NO_CODE)
            continue;
        is_unknown[key] |= calls->kind > CALLS_ALSO_INLINED;
        if (is_unknown[key] || !calls->count)
            continue;
        struct measure *measure = &rows[key].compared.measure;
        if (!measure->values)
            measure_init(measure, comparison, false);
        rows[key].name = comparison->match.functions[key].label;
        measure->values[of->first_run + run] += (double)calls->count;
        measure->is_estimate |= calls->margin != 0;
        measure->sampling_variances[side] +=
            pow((double)calls->margin / 2, 2) / (double)of->run_count;
    }
}

static int compare_counts(const void *left, const void *right)
{
    const struct compared_count *a = left, *b = right;
    int order =
        COMPARE(fabs(compared_difference(&b->compared)), fabs(compared_difference(&a->compared)));
    order = order ? order : COMPARE(b->compared.change.after, a->compared.change.after);
    return order ? order : strcmp(a->name, b->name);
}

struct compared_count *compared_counts_of_calls(const struct comparison *comparison)
{
    array_each (side, comparison->sides)
        if (!side->analysis->index->profile->run.counts_calls ||
            call_counts_are_wider(side->analysis))
            return NULL;
    size_t count = arrlenu(comparison->match.functions);
    AUTO_FREE struct compared_count *rows = ALLOCATE(struct compared_count, count);
    AUTO_FREE bool *is_unknown = ALLOCATE(bool, count);
    for (size_t side = 0; side < arrlenu(comparison->sides); side++)
        for (size_t run = 0; run < comparison->sides[side].run_count; run++)
            add_calls(comparison, side, run, rows, is_unknown);
    struct compared_count *known = finish(comparison, rows, is_unknown, count);
    array_sort(known, compare_counts);
    return known;
}

// No number if the sheet lacks it. `values` may be NULL.
static struct formula_value read_event(const struct sheet *sheet,
                                       const struct formula_value *values, const char *name)
{
    array_each (column, sheet->columns)
        if (values && column->event && strcmp(column->name, name) == 0)
            return values[column->slot];
    return (struct formula_value){.number = NAN};
}

// `rows` and `is_unknown` are by event of the first recording.
static void add_events(const struct comparison *comparison, size_t side, size_t run,
                       struct compared_count *rows, bool *is_unknown)
{
    const struct read_event *events = comparison->sides->analysis->index->profile->readings.events;
    CLEANUP(compared_run_deinit) struct compared_run one;
    compared_run_init(&one, comparison, side, run);
    CLEANUP(sheet_deinit) struct sheet sheet;
    struct error *error = sheet_init(&sheet, one.analysis->index->profile, one.analysis->query,
                                     (struct sheet_layout){0});
    AUTO_FREE struct formula_value *values = error ? NULL : sheet_values(&sheet, &sheet.total);
    for (size_t i = 0; i < arrlenu(events); i++) {
        struct formula_value read = read_event(&sheet, values, events[i].name);
        double value = read.number;
        struct measure *measure = &rows[i].compared.measure;
        is_unknown[i] |= !(value >= 0);
        measure->is_estimate |= (read.marks & (FORMULA_SCALED | FORMULA_ESTIMATED)) != 0;
        measure->values[comparison->sides[side].first_run + run] = value;
        // Rare events, such as migrations, come by chance.
        measure->sampling_variances[side] += value / (double)comparison->sides[side].run_count;
    }
    error_free(error);
}

struct compared_count *compared_counts_of_events(const struct comparison *comparison)
{
    array_each (side, comparison->sides)
        if (!side->analysis->index->profile->readings.events || side->analysis->drops_stacks)
            return NULL;
    const struct read_event *events = comparison->sides->analysis->index->profile->readings.events;
    size_t count = arrlenu(events);
    AUTO_FREE struct compared_count *rows = ALLOCATE(struct compared_count, count);
    AUTO_FREE bool *is_unknown = ALLOCATE(bool, count);
    for (size_t i = 0; i < count; i++) {
        rows[i] = (struct compared_count){events[i].name,
                                          strcmp(events[i].unit, "ns") == 0      ? METRIC_NS
                                          : strcmp(events[i].unit, "bytes") == 0 ? METRIC_BYTES
                                                                                 : METRIC_COUNT};
        measure_init(&rows[i].compared.measure, comparison,
                     !text_starts_with(events[i].name, "instructions"));
    }
    for (size_t side = 0; side < arrlenu(comparison->sides); side++)
        for (size_t run = 0; run < comparison->sides[side].run_count; run++)
            add_events(comparison, side, run, rows, is_unknown);
    return finish(comparison, rows, is_unknown, count);
}

void compared_counts_free(struct compared_count **counts)
{
    array_each (count, *counts)
        measure_deinit(&count->compared.measure);
    arrfree(*counts);
}

#include "views/diff/cells.h"

#include <ctype.h>
#include <math.h>

// Of the whole, in a brief table: a change that is noise, and one that is not.
#define SLIGHT_NOISE 0.02
#define SLIGHT_CHANGE 0.0005

struct quantity diff_amount(enum metric_unit unit, double value)
{
    static const char *const smallest[] = {
        [METRIC_COUNT] = "", [METRIC_NS] = " ns", [METRIC_BYTES] = " B"};
    if (value == 0)
        return quantity_print("0");
    if (value < 100)
        return quantity_print("%.3g%s", value, smallest[unit]);
    uint64_t whole = (uint64_t)round(fmin(value, 1.8e19));
    return unit == METRIC_NS      ? quantity_duration(whole)
           : unit == METRIC_BYTES ? quantity_bytes(whole)
                                  : quantity_count(whole);
}

// No more digits than an estimate can back.
static double round_measured(enum metric_unit unit, const struct measure *measure, double value)
{
    if (!measure->is_estimate || unit != METRIC_COUNT || fabs(value) < 1000)
        return value;
    return copysign((double)quantity_round((uint64_t)round(fmin(fabs(value), 0x1p62))), value);
}

struct quantity diff_measured(enum metric_unit unit, const struct measure *measure, double value)
{
    return quantity_print("%s%s", measure->is_estimate ? "~" : "",
                          diff_amount(unit, round_measured(unit, measure, value)).text);
}

struct quantity diff_signed_amount(enum metric_unit unit, double value)
{
    return quantity_print("%s%s",
                          value < 0   ? "-"
                          : value > 0 ? "+"
                                      : "",
                          diff_amount(unit, fabs(value)).text);
}

// From `coarse_from` percent on there are no decimals.
static struct quantity describe_ratio(double ratio, double coarse_from)
{
    double percent = 100 * (ratio - 1), size = fabs(percent);
    if (ratio >= 10)
        return quantity_print("%.*f×", ratio < 100, ratio);
    if (ratio == 1)
        return quantity_print("0%%");
    if (size < 0.005)
        return quantity_print("%+.1g%%", percent);
    return quantity_print(
        "%+.*f%%", size < 0.1 ? 2 : size < coarse_from || (ratio > 0 && ratio < 0.02), percent);
}

struct quantity diff_percent(double ratio)
{
    return describe_ratio(ratio, 99.95);
}

struct quantity diff_bounds(enum metric_unit unit, const struct change *change)
{
    if (change->difference.low == change->difference.high)
        return quantity_print("exact");
    if (!isfinite(change->ratio.high) || change->after == 0)
        return quantity_print("%s to %s", diff_signed_amount(unit, change->difference.low).text,
                              diff_signed_amount(unit, change->difference.high).text);
    return quantity_print("%s to %s", describe_ratio(change->ratio.low, 9.95).text,
                          describe_ratio(change->ratio.high, 9.95).text);
}

struct quantity diff_confidence(const struct comparison *comparison)
{
    return quantity_print("%.4g%%", 100 * (1 - comparison->risk));
}

static const char *bounds_title(const struct comparison *comparison, struct table *table)
{
    return table_keep(table, quantity_print("%s interval", diff_confidence(comparison).text).text);
}

char *diff_subject_name(const struct comparison *comparison, enum gate_subject subject)
{
    if (subject != GATE_ON_TOTAL)
        return memory_copy_string(subject == GATE_ON_CPU ? "CPU time" : "elapsed time");
    const struct analysis *analysis = comparison->sides->analysis;
    const struct metric *metric = &analysis->metric;
    if (comparison->unit == METRIC_NS && analysis->filter.series->type == SERIES_SAMPLES)
        return memory_copy_string("sampled CPU time");
    char *name = memory_copy_string(metric->counting || metric->title == metric->name ||
                                            strcmp(metric->name, "samples") == 0
                                        ? metric->name
                                        : metric->title);
    if (!metric->counting && name[0] && islower((unsigned char)name[1]))
        name[0] = (char)tolower((unsigned char)name[0]);
    return name;
}

enum metric_unit diff_subject_unit(const struct comparison *comparison, enum gate_subject subject)
{
    return subject == GATE_ON_TOTAL ? comparison->unit : METRIC_NS;
}

static double percent_of(double ratio)
{
    return isfinite(ratio) ? 100 * (ratio - 1) : NAN;
}

struct change_cells change_cells_make(struct table *table, enum metric_unit unit,
                                      const struct compared *compared)
{
    if (!compared->measure.values)
        return (struct change_cells){NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    const struct change *change = &compared->change;
    const struct measure *measure = &compared->measure;
    double ratio = change_ratio(change);
    double shown_difference = round_measured(unit, measure, compared_difference(compared));
    return (struct change_cells){
        change->before,
        change->after,
        compared_difference(compared),
        change->difference.low,
        change->difference.high,
        percent_of(ratio),
        percent_of(change->ratio.low),
        percent_of(change->ratio.high),
        compared->adjusted_p_value,
        finding_name(compared->finding),
        measure->is_estimate,
        table_keep(table, diff_measured(unit, measure, change->before).text),
        table_keep(table, diff_measured(unit, measure, change->after).text),
        table_keep(table, diff_signed_amount(unit, shown_difference).text),
        isfinite(ratio) ? table_keep(table, diff_percent(ratio).text) : "-",
        table_keep(table, diff_bounds(unit, change).text)};
}

void diff_set_columns(const struct diff_request *request, struct table *table,
                      const struct column *columns, size_t row_size)
{
    table->columns = columns;
    column_each (column, table) {
        arrput(table->own_columns, *column);
        if (column->title && strcmp(column->title, BOUNDS_TITLE) == 0)
            arrlast(table->own_columns).title = bounds_title(request->comparison, table);
    }
    arrput(table->own_columns, (struct column){0});
    table->columns = table->own_columns;
    table->row_size = row_size;
}

bool diff_is_slight(const struct diff_request *request, const struct compared *compared,
                    double whole)
{
    double share = finding_is_sure(compared->finding) ? SLIGHT_CHANGE : SLIGHT_NOISE;
    // What is large is worth a row even to say that it stayed as it was.
    bool is_large = fmax(compared->change.before, compared->change.after) > whole / 20;
    return request->is_brief && !is_large && fabs(compared_difference(compared)) <= share * whole;
}

bool diff_takes_row(const struct diff_request *request, struct table *table, bool is_slight)
{
    if (!is_slight && (!request->limit || table_row_count(table) < request->limit))
        return true;
    table->omitted++;
    table->is_cut = true;
    return false;
}

struct place diff_place(const struct matched_function *function)
{
    return (struct place){function->module, function->file, function->line};
}

const char *diff_presence(enum presence presence)
{
    static const char *const names[] = {[PRESENT_NEW] = "new", [PRESENT_GONE] = "gone"};
    return names[presence];
}

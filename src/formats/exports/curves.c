#include "formats/exports/curves.h"

#include <math.h>

#include "query/heap_chart.h"
#include "query/sheet.h"

enum { HEAP_BINS = 4000 };

// Takes the name and the points, and drops a curve that has none.
static void add_curve(struct curve **curves, struct curve curve)
{
    if (curve.points)
        arrput(*curves, curve);
    else
        free(curve.name);
}

static void add_counters(const struct excerpt *excerpt, struct curve **curves)
{
    const struct profile *profile = excerpt->profile;
    const struct sample_filter *filter = &excerpt->analysis->filter;
    CLEANUP(map_deinit) struct map numbers = {0};
    array_each (value, profile->zones.values) {
        if (!isfinite(value->value) || !filter->threads[value->thread] ||
            value->time_ns < filter->from_ns || value->time_ns >= filter->to_ns ||
            !zone_cover_has(filter->cover, value->thread, value->time_ns))
            continue;
        uint64_t *number =
            map_slot(&numbers, map_pair(profile->threads[value->thread].process, value->name));
        if (!*curves || !*number) {
            char *name = memory_copy_string(profile->zones.names[value->name].name);
            arrput(*curves, ((struct curve){CURVE_COUNTER, name, value->thread}));
            *number = arrlenu(*curves);
        }
        arrput((*curves)[*number - 1].points, ((struct curve_point){value->time_ns, value->value}));
    }
}

// Events become rates, as intervals differ in length.
static void add_readings(struct excerpt *excerpt, thread_id thread, struct curve **curves)
{
    CLEANUP(sheet_deinit) struct sheet sheet;
    struct error *error = sheet_init(&sheet, excerpt->profile, excerpt->analysis->query,
                                     (struct sheet_layout){BY_INTERVAL});
    if (error) {
        arrput(excerpt->remarks,
               memory_format("The readings of counters are left out: %s.", error->cause));
        error_free(error);
        return;
    }
    AUTO_FREE struct curve_point **points = ALLOCATE(struct curve_point *, arrlenu(sheet.columns));
    array_each (row, sheet.rows) {
        AUTO_FREE struct formula_value *values = sheet_values(&sheet, row);
        for (size_t i = 0; i < arrlenu(sheet.columns); i++) {
            double value = values[sheet.columns[i].slot].number;
            if (sheet.columns[i].event)
                value = row->duration_ns ? value * NS_PER_SECOND / (double)row->duration_ns : NAN;
            if (isfinite(value))
                arrput(points[i],
                       ((struct curve_point){MAXIMUM(row->start_ns, excerpt->from_ns), value}));
        }
    }
    for (size_t i = 0; i < arrlenu(sheet.columns); i++) {
        const struct sheet_column *column = &sheet.columns[i];
        char *name = column->event ? memory_format("%s%s%s per second", column->name,
                                                   *column->unit ? " " : "", column->unit)
                                   : memory_copy_string(column->name);
        add_curve(curves, (struct curve){CURVE_READING, name, thread, points[i]});
    }
}

static struct error *add_heap(const struct excerpt *excerpt, thread_id thread,
                              struct curve **curves)
{
    CLEANUP(heap_sites_deinit) struct heap_sites sites;
    TRY(heap_sites_init(&sites, excerpt->analysis));
    uint64_t length_ns = excerpt->to_ns - excerpt->from_ns;
    uint64_t bin_ns = length_ns / HEAP_BINS + 1;
    struct heap_chart_request request = {excerpt->from_ns, bin_ns, MAXIMUM(length_ns / bin_ns, 1U)};
    request.bins += request.bins * bin_ns < length_ns;
    CLEANUP(heap_chart_deinit) struct heap_chart chart = heap_chart_make(&sites, &request);
    struct curve curve = {CURVE_HEAP, memory_format("live bytes (%s)", sites.heap->name), thread};
    for (size_t bin = 0; bin < request.bins; bin++)
        if (!bin || bin + 1 == request.bins || chart.bytes[bin] != chart.bytes[bin - 1])
            arrput(curve.points,
                   ((struct curve_point){chart.moments_ns[bin], (double)chart.bytes[bin]}));
    add_curve(curves, curve);
    return NULL;
}

struct error *curves_find(struct excerpt *excerpt, struct curve **curves)
{
    *curves = NULL;
    add_counters(excerpt, curves);
    size_t count = arrlenu(excerpt->profile->threads);
    thread_id first = 1;
    while (first < count && excerpt_lacks(excerpt, first))
        first++;
    for (thread_id id = 1; first == count && id < count; id++)
        first = excerpt->analysis->filter.threads[id] ? id : first;
    if (first < count && excerpt->profile->readings.rows)
        add_readings(excerpt, first, curves);
    return first < count && excerpt->analysis->heap ? add_heap(excerpt, first, curves) : NULL;
}

void curves_free(struct curve **curves)
{
    array_each (curve, *curves) {
        free(curve->name);
        arrfree(curve->points);
    }
    arrfree(*curves);
}

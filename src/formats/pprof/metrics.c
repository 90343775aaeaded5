#include "formats/pprof/metrics.h"

#include "base/clock.h"
#include "base/quantity.h"
#include "formats/supplement.h"

static const struct unit {
    const char *names[3];
    enum counting_unit unit;
    uint64_t factor;
} units[] = {
    {{"nanoseconds", "nanosecond", "ns"}, COUNTING_OTHER_NS, 1},
    {{"microseconds", "microsecond", "us"}, COUNTING_OTHER_NS, 1000},
    {{"milliseconds", "millisecond", "ms"}, COUNTING_OTHER_NS, NS_PER_MS},
    {{"seconds", "second", "s"}, COUNTING_OTHER_NS, 1000 * NS_PER_MS},
    {{"bytes", "byte", "b"}, COUNTING_BYTES, 1},
    {{"kilobytes", "kilobyte", "kb"}, COUNTING_BYTES, 1 << 10},
    {{"megabytes", "megabyte", "mb"}, COUNTING_BYTES, 1 << 20},
    {{"gigabytes", "gigabyte", "gb"}, COUNTING_BYTES, 1 << 30},
};

static struct unit unit_of(struct pprof_tables *tables, struct bytes message)
{
    struct pprof_numbers type = pprof_numbers(message);
    AUTO_FREE char *name = pprof_copy_string(tables, type.of[PPROF_TYPE_NAME]);
    struct unit unit = {.unit = strcmp(name, "samples") == 0  ? COUNTING_SAMPLES
                                : strcmp(name, "weight") == 0 ? COUNTING_UNTOLD
                                                              : COUNTING_EVENTS,
                        .factor = 1};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        for (size_t j = 0; j < COUNT_OF(units[i].names); j++)
            if (pprof_string_is(tables, type.of[PPROF_TYPE_UNIT], units[i].names[j]))
                unit = units[i];
    if (unit.unit == COUNTING_OTHER_NS)
        unit.unit = counting_unit_of_time(name);
    return unit;
}

static struct pprof_metric add_metric(struct pprof_tables *tables, struct importer *importer,
                                      size_t row)
{
    struct bytes message = tables->sample_types[row];
    AUTO_FREE char *told = pprof_copy_string(tables, pprof_numbers(message).of[PPROF_TYPE_NAME]);
    AUTO_FREE char *name = memory_copy_string(*told ? told : "weight");
    // Two of one name must not add up.
    for (size_t number = 2; profile_find_counted(importer->profile, name); number++)
        memory_replace_string(&name, memory_format("%s-%zu", *told ? told : "weight", number));
    struct unit unit = unit_of(tables, message);
    return (struct pprof_metric){
        importer_metric(importer, bytes_of_string(name), unit.unit, COUNTING_SUMMED), unit.factor};
}

// The one that the file names, or else the last.
static size_t find_default(struct pprof_tables *tables)
{
    AUTO_FREE char *name = pprof_copy_string(tables, tables->numbers.of[PPROF_DEFAULT_TYPE]);
    size_t count = arrlenu(tables->sample_types);
    for (size_t row = 0; *name && row < count; row++)
        if (pprof_string_is(tables, pprof_numbers(tables->sample_types[row]).of[PPROF_TYPE_NAME],
                            name))
            return row;
    return count - 1;
}

struct pprof_metric *pprof_add_metrics(struct pprof_tables *tables, struct importer *importer)
{
    if (!tables->sample_types)
        return NULL;
    size_t first = find_default(tables);
    struct pprof_metric leading = add_metric(tables, importer, first);
    struct pprof_metric *metrics = NULL;
    for (size_t row = 0; row < arrlenu(tables->sample_types); row++)
        arrput(metrics, row == first ? leading : add_metric(tables, importer, row));
    return metrics;
}

void pprof_add_time(struct pprof_tables *tables, struct importer *importer)
{
    struct profile *profile = importer->profile;
    const struct series *samples = profile_find_counted(profile, "samples");
    struct unit unit = unit_of(tables, tables->period_type);
    uint64_t period_ns, total_ns;
    if (!samples || unit.unit != COUNTING_CPU_NS || profile_find_clock(profile) ||
        profile_find_counted(profile, "cpu-ns") ||
        __builtin_mul_overflow(tables->numbers.of[PPROF_PERIOD], unit.factor, &period_ns) ||
        __builtin_mul_overflow(samples->weight, period_ns, &total_ns) || !total_ns ||
        total_ns >= COUNTING_MOST_EVENTS)
        return;
    size_t counts = (size_t)(samples - profile->series);
    size_t time = importer_metric(importer, bytes_of_string("cpu-ns"), unit.unit, COUNTING_SUMMED);
    profile->series[time].counting.period = period_ns;
    samples = &profile->series[counts];
    for (size_t row = 0; row < series_count(samples); row++)
        importer_add_sum(importer, time, samples->stack[row], samples->thread[row],
                         samples->value[row] * period_ns);
}

void pprof_remark_on_period(struct pprof_tables *tables, struct importer *importer)
{
    uint64_t period = tables->numbers.of[PPROF_PERIOD];
    uint64_t name = pprof_numbers(tables->period_type).of[PPROF_TYPE_NAME];
    struct unit unit = unit_of(tables, tables->period_type);
    if (unit.unit == COUNTING_BYTES && period > 1 && period < UINT32_MAX)
        importer_remark(importer, "sampled-heap",
                        memory_format("One allocation was sampled in about every %s, so these are "
                                      "estimates, and small sites may be missing.",
                                      quantity_binary(period * unit.factor).text),
                        "In Go, runtime.MemProfileRate = 1 takes them all.");
    if (pprof_string_is(tables, name, "contentions") && period > 1)
        importer_remark(importer, "sampled-contention",
                        memory_format("One contention in %s was sampled, so these are estimates.",
                                      quantity_count(period).text),
                        NULL);
    // Those of dogfish say so among their comments.
    const struct series *samples = profile_find_counted(importer->profile, "samples");
    if (unit.unit == COUNTING_CPU_NS && samples && !tables->comments)
        supplement_few_samples(importer->profile, samples->weight);
}

#include "query/laps.h"

static void describe_set(const struct lap *laps, struct lap_set *set)
{
    size_t count = arrlenu(set->rows);
    AUTO_FREE uint64_t *durations_ns = ALLOCATE(uint64_t, count);
    for (size_t i = 0; i < count; i++)
        durations_ns[i] = laps[set->rows[i]].duration_ns;
    set->spread = spread_of(durations_ns, count);
    set->shortest_typical_ns = spread_percentile(durations_ns, count, 25);
    set->longest_typical_ns = spread_percentile(durations_ns, count, 75);
    array_each (row, set->rows)
        set->spike_count += laps_is_spike(set, &laps[*row]);
}

struct lap_set *laps_find_sets(const struct analysis *analysis)
{
    const struct profile *profile = analysis->index->profile;
    const struct sample_filter *filter = &analysis->filter;
    const struct lap *laps = profile->zones.laps;
    size_t process_count = arrlenu(profile->processes);
    AUTO_FREE bool *is_chosen = ALLOCATE(bool, process_count);
    for (thread_id id = 1; id < arrlenu(profile->threads); id++)
        is_chosen[profile->threads[id].process] |= filter->threads[id];
    AUTO_FREE uint32_t **rows = ALLOCATE(uint32_t *, process_count);
    for (uint32_t row = 0; row < arrlenu(laps); row++) {
        process_id process = profile->threads[laps[row].thread].process;
        bool is_in_range =
            laps[row].start_ns >= filter->from_ns && laps[row].start_ns < filter->to_ns;
        if (is_chosen[process] && (is_in_range || analysis->query->frame))
            arrput(rows[process], row);
    }
    struct lap_set *sets = NULL;
    for (process_id process = 0; process < process_count; process++)
        if (rows[process])
            arrput(sets, ((struct lap_set){process, rows[process]}));
    array_each (set, sets)
        describe_set(laps, set);
    return sets;
}

void laps_free_sets(struct lap_set **sets)
{
    array_each (set, *sets)
        arrfree(set->rows);
    arrfree(*sets);
}

// By thread, for free().
static bool *choose_threads(const struct analysis *analysis, const struct lap_set *set)
{
    const struct profile *profile = analysis->index->profile;
    bool *is_chosen = ALLOCATE(bool, arrlenu(profile->threads));
    for (thread_id id = 1; id < arrlenu(profile->threads); id++)
        is_chosen[id] =
            analysis->filter.threads[id] && profile->threads[id].process == set->process;
    return is_chosen;
}

// Every thread spends the whole of a slow frame somewhere, so an idle worker's zone would seem to
// grow as much as the cause. For free().
static bool *choose_marking_threads(const struct analysis *analysis, const struct lap_set *set)
{
    const struct profile *profile = analysis->index->profile;
    if (analysis->query->threads)
        return choose_threads(analysis, set);
    bool *is_chosen = ALLOCATE(bool, arrlenu(profile->threads));
    array_each (row, set->rows)
        is_chosen[profile->zones.laps[*row].thread] = true;
    return is_chosen;
}

static void add_samples(const struct analysis *analysis, const bool *is_chosen,
                        const struct lap *lap, struct lap_costs *costs)
{
    const struct series *samples = zone_samples(analysis->index->profile);
    if (!samples)
        return;
    size_t end = series_count_before(samples, lap->start_ns + lap->duration_ns);
    for (size_t row = series_count_before(samples, lap->start_ns); row < end; row++) {
        thread_id thread = samples->thread[row];
        costs->running_ns += thread == lap->thread ? samples->period_ns : 0;
        if (!is_chosen[thread] ||
            !zone_cover_has(analysis->filter.cover, thread, samples->time_ns[row]))
            continue;
        costs->sample_count++;
        costs->function_ns[zone_sampled_function(analysis->index, samples->stack[row])] +=
            samples->period_ns;
    }
}

// The time in `laps`, an array in order, that each one's thread was in a run or ready for one.
static uint64_t sum_spans(const struct series *series, const struct lap *laps)
{
    uint64_t sum_ns = 0;
    for (size_t row = 0, first = 0; row < series_count(series); row++) {
        uint64_t start_ns = series->time_ns[row], end_ns = start_ns + series->duration_ns[row];
        if (series->type == SERIES_WAITS && !wait_is_ready(series->kind[row]))
            continue;
        while (first < arrlenu(laps) && laps[first].start_ns + laps[first].duration_ns <= start_ns)
            first++;
        for (size_t i = first; i < arrlenu(laps) && laps[i].start_ns < end_ns; i++)
            if (laps[i].thread == series->thread[row])
                sum_ns += MINIMUM(end_ns, laps[i].start_ns + laps[i].duration_ns) -
                          MAXIMUM(start_ns, laps[i].start_ns);
    }
    return sum_ns;
}

static void divide(uint64_t *sums, size_t count, uint64_t divisor)
{
    for (size_t i = 0; divisor && i < count; i++)
        sums[i] = (sums[i] + divisor / 2) / divisor;
}

static struct lap_costs measure(const struct analysis *analysis, const bool *is_chosen,
                                const struct lap *laps)
{
    const struct profile *profile = analysis->index->profile;
    size_t name_count = arrlenu(profile->zones.names);
    size_t function_count = analysis->index->by_function.count;
    struct lap_costs costs = {arrlenu(laps), .zone_ns = ALLOCATE(uint64_t, name_count),
                              ALLOCATE(uint64_t, function_count)};
    CLEANUP(zone_sweep_deinit) struct zone_sweep sweep;
    zone_sweep_init(&sweep, profile, is_chosen, analysis->filter.cover);
    array_each (lap, laps) {
        costs.duration_ns += lap->duration_ns;
        zone_sweep_window(&sweep, lap->start_ns, lap->start_ns + lap->duration_ns, lap->thread);
        array_each (name, sweep.names)
            costs.zone_ns[*name] += sweep.self_ns[*name];
        add_samples(analysis, is_chosen, lap, &costs);
    }
    const struct series *runs = profile_find_series(profile, SERIES_RUNS);
    costs.running_ns = runs ? sum_spans(runs, laps) : costs.running_ns;
    costs.ready_ns = sum_spans(profile_find_series(profile, SERIES_WAITS), laps);
    divide(costs.zone_ns, name_count, costs.lap_count);
    divide(costs.function_ns, function_count, costs.lap_count);
    divide(&costs.duration_ns, 1, costs.lap_count);
    divide(&costs.running_ns, 1, costs.lap_count);
    divide(&costs.ready_ns, 1, costs.lap_count);
    return costs;
}

struct lap_costs laps_measure_one(const struct analysis *analysis, const struct lap_set *set,
                                  uint32_t row)
{
    AUTO_ARRAY struct lap *laps = NULL;
    arrput(laps, analysis->index->profile->zones.laps[row]);
    AUTO_FREE bool *is_chosen = choose_threads(analysis, set);
    return measure(analysis, is_chosen, laps);
}

static struct lap_costs measure_typical(const struct analysis *analysis, const struct lap_set *set,
                                        const bool *is_chosen, const struct lap *except)
{
    AUTO_ARRAY struct lap *laps = NULL;
    array_each (row, set->rows) {
        const struct lap *lap = &analysis->index->profile->zones.laps[*row];
        if (lap != except && !laps_is_spike(set, lap) &&
            lap->duration_ns >= set->shortest_typical_ns &&
            lap->duration_ns <= set->longest_typical_ns)
            arrput(laps, *lap);
    }
    return measure(analysis, is_chosen, laps);
}

struct lap_costs laps_measure_typical(const struct analysis *analysis, const struct lap_set *set,
                                      const struct lap *except)
{
    AUTO_FREE bool *is_chosen = choose_threads(analysis, set);
    return measure_typical(analysis, set, is_chosen, except);
}

void lap_costs_deinit(struct lap_costs *costs)
{
    free(costs->zone_ns);
    free(costs->function_ns);
}

void laps_find_growths(const struct analysis *analysis, const struct lap_set *set,
                       struct lap_growth *growths)
{
    const struct profile *profile = analysis->index->profile;
    AUTO_FREE bool *is_chosen = choose_marking_threads(analysis, set);
    CLEANUP(lap_costs_deinit)
    struct lap_costs typical = measure_typical(analysis, set, is_chosen, NULL);
    CLEANUP(zone_sweep_deinit) struct zone_sweep sweep;
    zone_sweep_init(&sweep, profile, is_chosen, analysis->filter.cover);
    array_each (row, set->rows) {
        const struct lap *lap = &profile->zones.laps[*row];
        zone_sweep_window(&sweep, lap->start_ns, lap->start_ns + lap->duration_ns, lap->thread);
        array_each (name, sweep.names)
            if (sweep.self_ns[*name] > typical.zone_ns[*name] + growths[*row].excess_ns)
                growths[*row] =
                    (struct lap_growth){*name, sweep.self_ns[*name] - typical.zone_ns[*name]};
    }
}

#include "query/compared_zones.h"

#include <math.h>

#include "query/laps.h"

// In a single run, the spread of a zone's calls stands in for their noise: at least one interrupt
// among them all, and at most a time slice each, as more is a difference in their work.
#define INTERRUPT_NS 20e3

// Fewer show no spread, so the longest stands in for it.
enum { FEWEST_CALLS = 5 };

const char *zone_figure_name(enum zone_figure figure)
{
    static const char *const names[] = {"total", "self", "calls", "mean", "median", "p99"};
    return names[figure];
}

static void begin_zone(struct compared_zone *zone, const struct comparison *comparison,
                       const char *name)
{
    *zone = (struct compared_zone){name};
    for (enum zone_figure figure = 0; figure < ZONE_FIGURE_COUNT; figure++) {
        measure_init(&zone->figures[figure].measure, comparison, figure != ZONE_CALLS);
        zone->figures[figure].measure.is_wall = figure != ZONE_CALLS;
    }
}

// The variance that the luck of the calls gives the 99th percentile, if the times beyond it thin
// out exponentially, at the slower of the rates that the times below and above it show.
static double p99_variance(const struct spread *spread)
{
    double beyond = (double)spread->count / 100;
    double scale = fmax((double)(spread->p99_ns - spread->median_ns) / log(50),
                        (double)(spread->max_ns - spread->p99_ns) / fmax(1, log(beyond)));
    return scale * scale / beyond;
}

static void add_run(struct compared_zone *zone, const struct comparison *comparison, size_t side,
                    size_t run, const struct zone_tally *tally)
{
    const struct spread *spread = &tally->spread;
    const struct compared_side *of = &comparison->sides[side];
    double count = (double)spread->count;
    // Calls differ for good reasons too, so with several runs their spread alone tells the noise.
    bool guesses = of->run_count == 1 && spread->count;
    double deviation_ns =
        fmin((double)(spread->count < FEWEST_CALLS ? spread->max_ns : spread->deviation_ns),
             COMPARISON_TIME_SLICE_NS);
    double of_mean = guesses ? pow(deviation_ns, 2) / count + pow(INTERRUPT_NS / count, 2) : 0;
    double self_share = (double)tally->self_ns / fmax(1, (double)tally->total_ns);
    const struct {
        uint64_t value;
        double variance;
    } figures[ZONE_FIGURE_COUNT] = {
        [ZONE_TOTAL] = {tally->total_ns, of_mean * count * count},
        [ZONE_SELF] = {tally->self_ns, of_mean * pow(count * fmin(1, self_share), 2)},
        [ZONE_CALLS] = {spread->count + tally->unfinished},
        [ZONE_MEAN] = {spread->mean_ns, of_mean},
        [ZONE_MEDIAN] = {spread->median_ns, of_mean * M_PI_2},
        [ZONE_P99] = {spread->p99_ns, guesses ? fmax(of_mean, p99_variance(spread)) : 0},
    };
    for (enum zone_figure figure = 0; figure < ZONE_FIGURE_COUNT; figure++) {
        struct measure *measure = &zone->figures[figure].measure;
        measure->values[of->first_run + run] =
            figure < ZONE_MEAN || spread->count ? (double)figures[figure].value : 0;
        measure->sampling_variances[side] = figures[figure].variance;
    }
}

// Returns whether it has any.
static bool add_frames(struct compared_zone *frames, const struct comparison *comparison,
                       size_t side, size_t run, const struct analysis *analysis)
{
    CLEANUP(laps_free_sets) struct lap_set *sets = laps_find_sets(analysis);
    const struct lap_set *most = sets;
    array_each (set, sets)
        most = set->spread.count > most->spread.count ? set : most;
    if (most)
        add_run(frames, comparison, side, run,
                &(struct zone_tally){most->spread, 0, most->spread.mean_ns * most->spread.count});
    return most;
}

struct collector {
    struct compared_zones *zones;
    const struct comparison *comparison;
    struct intern_table names; // an id is one more than its row
    size_t *ended_runs;        // an array, by row: those in which a call ended
};

static void add_zones(struct collector *collector, size_t side, size_t run,
                      const struct analysis *analysis)
{
    const struct mark_name *names = analysis->index->profile->zones.names;
    AUTO_FREE struct zone_tally *tallies = zone_tally_names(analysis);
    for (size_t name = 1; name < arrlenu(names); name++) {
        const struct zone_tally *tally = &tallies[name];
        if (names[name].kind != MARK_ZONE ||
            !(tally->spread.count + tally->unfinished + tally->total_ns))
            continue;
        // With its end, so that an empty name has an id too.
        size_t row =
            intern_bytes(&collector->names, names[name].name, strlen(names[name].name) + 1) - 1;
        if (row == arrlenu(collector->ended_runs)) {
            begin_zone(arraddnptr(collector->zones->zones, 1), collector->comparison,
                       names[name].name);
            arrput(collector->ended_runs, 0);
        }
        collector->ended_runs[row] += tally->spread.count > 0;
        add_run(&collector->zones->zones[row], collector->comparison, side, run, tally);
    }
}

static void collect(struct collector *collector, size_t side, size_t run)
{
    const struct comparison *comparison = collector->comparison;
    struct compared_zones *zones = collector->zones;
    if (!zones_exist(&comparison->sides[side].analysis->index->profile->zones)) {
        zones->has_frames = false;
        return;
    }
    CLEANUP(compared_run_deinit) struct compared_run one;
    compared_run_init(&one, comparison, side, run);
    add_zones(collector, side, run, one.analysis);
    zones->has_frames &= add_frames(&zones->frames, comparison, side, run, one.analysis);
}

static int compare_zones(const void *left, const void *right)
{
    const struct compared_zone *a = left, *b = right;
    int order = COMPARE(fabs(compared_difference(&b->figures[ZONE_SELF])),
                        fabs(compared_difference(&a->figures[ZONE_SELF])));
    return order ? order : strcmp(a->name, b->name);
}

static void judge(struct compared_zones *zones, const struct comparison *comparison)
{
    for (enum zone_figure figure = 0; figure < ZONE_FIGURE_COUNT; figure++) {
        AUTO_ARRAY struct compared **rows = NULL;
        array_each (zone, zones->zones)
            arrput(rows, &zone->figures[figure]);
        comparison_judge(comparison, rows, arrlenu(rows));
        if (zones->has_frames && figure != ZONE_SELF)
            comparison_judge_one(comparison, &zones->frames.figures[figure]);
        else
            measure_deinit(&zones->frames.figures[figure].measure);
    }
    array_each (zone, zones->zones)
        zone->presence = compared_presence(&zone->figures[ZONE_CALLS]);
    array_sort(zones->zones, compare_zones);
}

void compared_zones_init(struct compared_zones *zones, const struct comparison *comparison)
{
    *zones = (struct compared_zones){.has_frames = true};
    begin_zone(&zones->frames, comparison, "frame");
    // Another tool's file may have no way to hold them, which does not make them new.
    array_each (side, comparison->sides) {
        const struct profile *profile = side->analysis->index->profile;
        zones->has_frames = !profile->foreign_format || zones_exist(&profile->zones);
        if (!zones->has_frames)
            return;
    }
    struct collector collector = {zones, comparison};
    for (size_t side = 0; side < arrlenu(comparison->sides); side++)
        for (size_t run = 0; run < comparison->sides[side].run_count; run++)
            collect(&collector, side, run);
    for (size_t row = 0; row < arrlenu(collector.ended_runs); row++)
        for (enum zone_figure figure = ZONE_MEAN; figure < ZONE_FIGURE_COUNT; figure++)
            if (collector.ended_runs[row] < comparison->run_count)
                measure_deinit(&zones->zones[row].figures[figure].measure);
    intern_deinit(&collector.names);
    arrfree(collector.ended_runs);
    judge(zones, comparison);
}

void compared_zones_deinit(struct compared_zones *zones)
{
    for (enum zone_figure figure = 0; figure < ZONE_FIGURE_COUNT; figure++) {
        array_each (zone, zones->zones)
            measure_deinit(&zone->figures[figure].measure);
        measure_deinit(&zones->frames.figures[figure].measure);
    }
    arrfree(zones->zones);
}

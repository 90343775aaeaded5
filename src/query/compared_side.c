#include "query/compared_side.h"

#include <math.h>

#include "base/text.h"
#include "query/draws.h"
#include "query/split.h"

static const struct series *series_of(const struct analysis *analysis)
{
    return &analysis->index->profile->series[analysis->metric.series];
}

struct gauge compared_side_gauge(const struct analysis *analysis)
{
    return (struct gauge){analysis->index->profile, analysis->metric};
}

bool compared_side_is_cpu_time(const struct analysis *analysis)
{
    struct gauge gauge = compared_side_gauge(analysis);
    return gauge_is_cpu_time(&gauge);
}

bool compared_side_is_estimate(const struct compared_side *side)
{
    const struct metric *metric = &side->analysis->metric;
    return metric->is_estimate ||
           (metric->counting && metric->counting->basis == COUNTING_SAMPLED &&
            metric->unit != METRIC_NS && !metric_counts_samples(metric));
}

// A repetition keeps only whole runs.
bool compared_side_is_cut(const struct compared_side *side)
{
    const struct profile *profile = side->analysis->index->profile;
    return repeats_count(profile) == 1 &&
           (!profile->run.complete || profile->run.is_full || profile_never_started(profile));
}

// Other tools' files do not say whether they hold a whole run. A frame is a piece of work.
bool compared_side_is_stretch(const struct compared_side *side)
{
    const struct profile *profile = side->analysis->index->profile;
    const struct query *query = side->analysis->query;
    if (query->frame)
        return false;
    bool joins_runs = !query->run && side->run_count < repeats_count(profile);
    if (joins_runs || query->from_ns || (query->has_end && query->to_ns < profile->run.elapsed_ns))
        return true;
    return !profile->foreign_format && repeats_count(profile) == 1 && !profile->run.is_whole_run &&
           !compared_side_is_cut(side);
}

uint64_t compared_side_recorded_ns(const struct compared_side *side)
{
    return split_recorded_ns(side->analysis->index->profile, side->analysis->query) /
           side->run_count;
}

// The mean weight of the row that a random part of the total lies in, taking none above `most`.
static double find_usual_weight(const struct analysis *analysis, double most)
{
    double sum = 0, squares = 0;
    for (size_t row = analysis->filter.first; row < analysis->filter.end; row++) {
        double weight = (double)analysis_weight(analysis, row);
        sum += weight;
        squares += weight * fmin(weight, most);
    }
    return sum > 0 ? squares / sum : 0;
}

// A small block stands for far more than a large one, and any function's count may rest on those.
static double find_most_blocks_in_a_sample(const struct heap *heap)
{
    uint64_t smallest = UINT64_MAX;
    for (size_t row = 0, count = heap_block_count(heap); row < count; row++)
        smallest = MINIMUM(smallest, packed_get(&heap->size, row));
    return heap_sampled_weight(heap, smallest);
}

// In weights; 0 where every event was counted.
static double find_sample_size(const struct analysis *analysis)
{
    const struct counting *counting = analysis->metric.counting;
    if (analysis->heap && analysis->heap->sample_bytes)
        return analysis->metric.unit == METRIC_BYTES ? (double)analysis->heap->sample_bytes
                                                     : find_most_blocks_in_a_sample(analysis->heap);
    if (analysis->heap)
        return 0;
    if (counting && counting->basis == COUNTING_SUMMED)
        return metric_period_of_sums(series_of(analysis));
    const struct profile *profile = analysis->index->profile;
    if (series_of(analysis)->type == SERIES_WALL)
        return (double)profile->series[0].period_ns * draws_size(analysis);
    if (counting ? counting->basis != COUNTING_SAMPLED : series_has_spans(series_of(analysis)))
        return 0;
    double mean = (double)analysis_sample_weight(analysis) * draws_size(analysis);
    // Where the period varies, a few heavy samples outweigh many light ones.
    return counting ? fmax(mean, find_usual_weight(analysis, INFINITY)) : mean;
}

// What a processor counts varies as time does, except for the instructions that it is given.
static bool is_timed(const struct analysis *analysis, bool is_sampled)
{
    if (analysis->metric.ns_per_unit ||
        (analysis->heap && analysis->metric.blocks == BLOCKS_SHORT_LIVED))
        return true;
    return !analysis->heap && is_sampled &&
           !text_starts_with(analysis->metric.name, "instructions");
}

// Each thread's count is off by less than a sample, unless it comes and goes under the timer of
// a CPU, which then meets it by chance.
static double find_whole_variance(const struct compared_side *side)
{
    const struct profile *profile = side->analysis->index->profile;
    if (side->analysis->heap ||
        (profile->run.per_cpu_timers && compared_side_is_cpu_time(side->analysis) &&
         (double)profile->run.cpu_ns < 0.8 * (double)profile->run.recorded_ns))
        return -1;
    double threads = fmax(1, (double)(arrlenu(profile->threads) - 1) / (double)side->run_count);
    return side->sample_size * fmin(side->whole, threads * side->sample_size);
}

static double find_unit_per_weight(const struct comparison *comparison,
                                   const struct analysis *analysis)
{
    struct gauge gauge = compared_side_gauge(analysis);
    if (comparison->counts_samples)
        return 1 / fmax(1, gauge_sample_weight(&gauge));
    return comparison->unit == METRIC_NS ? fmax(1, (double)analysis->metric.ns_per_unit) : 1;
}

void compared_side_add(struct comparison *comparison, const struct analysis *analysis)
{
    const struct profile *profile = analysis->index->profile;
    const struct query *query = analysis->query;
    // A range of time is of the whole recording, and so not of each run.
    bool is_split = !query->run && !query->from_ns && !query->has_end;
    struct compared_side side = {analysis,
                                 is_split ? repeats_count(profile) : 1,
                                 comparison->run_count,
                                 find_unit_per_weight(comparison, analysis),
                                 .queued_share = repeats_queued_share(profile),
                                 profile->run.pairing};
    side.sample_size = find_sample_size(analysis) * side.unit_per_weight;
    comparison->is_timed |= is_timed(analysis, side.sample_size > 0);
    side.whole = (double)analysis_whole(analysis) * side.unit_per_weight / (double)side.run_count;
    side.whole_variance = find_whole_variance(&side);
    // A span may take much longer from one run to the next, up to a time slice or so. In a single
    // run, the length of the span that a random moment lies in therefore stands in for a sample's.
    if (analysis->filter.is_timed && side.sample_size == 0 && side.run_count == 1) {
        side.sample_size = find_usual_weight(analysis, COMPARISON_TIME_SLICE_NS);
        side.whole_variance = -1;
    }
    comparison->run_count += side.run_count;
    arrput(comparison->sides, side);
}

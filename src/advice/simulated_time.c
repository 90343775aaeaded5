#include "advice/simulated_time.h"

#include "base/array.h"

// An instruction is one cycle. These are low for memory, since misses overlap.
static const struct {
    const char *metric;
    uint64_t cycles;
} penalties[] = {
    {"L1-dcache-load-misses", 5},
    {"cache-misses", 50},
    {"branch-misses", SIMULATED_BRANCH_MISS_CYCLES},
};

// Both are of one query, and so have the same calls.
static void add_penalty(struct analysis *time, const struct analysis *misses, uint64_t cycles)
{
    if (time->total >= COUNTING_MOST_EVENTS ||
        misses->total > (COUNTING_MOST_EVENTS - time->total) / cycles)
        return;
    for (size_t call = 0; call <= time->calls->count; call++)
        time->weight_before[call] += misses->weight_before[call] * cycles;
    for (size_t site = 0; site < arrlenu(time->index->site_frames); site++)
        time->site_self[site] += misses->site_self[site] * cycles;
    time->total += misses->total * cycles;
}

const struct analysis *review_simulated_time(struct review *review)
{
    const struct analysis *instructions = review_by_metric(review, "instructions");
    if (!instructions || !instructions->metric.counting ||
        !counting_has_sums(instructions->metric.counting))
        return NULL;
    struct metric metric = instructions->metric;
    metric.name = metric.title = "simulated cycles";
    struct analysis *time = ALLOCATE(struct analysis, 1);
    arrput(review->analyses, time);
    struct error *error = analysis_init_beside(time, instructions, metric);
    if (error) {
        error_free(error);
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(penalties); i++) {
        const struct analysis *misses = review_by_metric(review, penalties[i].metric);
        if (misses)
            add_penalty(time, misses, penalties[i].cycles);
    }
    return time;
}

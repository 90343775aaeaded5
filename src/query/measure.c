// The measures of a comparison: their means, their changes, and which of those are sure.
#include <math.h>

#include "base/statistics.h"
#include "query/compared_side.h"

// With fewer samples in all, no change could be sure, and testing it would only weaken other tests.
enum { FEWEST_SAMPLES = 6 };

const char *finding_name(enum finding finding)
{
    static const char *const names[] = {"same", "noise", "maybe", "rose", "fell"};
    return names[finding];
}

void measure_init(struct measure *measure, const struct comparison *comparison, bool is_timed)
{
    *measure =
        (struct measure){ALLOCATE(double, comparison->run_count),
                         ALLOCATE(double, arrlenu(comparison->sides)), is_timed, .sample_scale = 1};
}

void measure_deinit(struct measure *measure)
{
    free(measure->values);
    free(measure->sampling_variances);
    *measure = (struct measure){0};
}

double comparison_mean(const struct comparison *comparison, const struct measure *measure,
                       size_t side)
{
    const struct compared_side *of = &comparison->sides[side];
    return statistics_moments(measure->values + of->first_run, of->run_count).mean;
}

// A timer counts the whole almost exactly, and only deals it out by chance.
static double sampling_variance(const struct compared_side *side, const struct measure *measure,
                                double mean)
{
    double size = side->sample_size * measure->sample_scale;
    if (side->whole_variance < 0 || side->whole <= 0)
        return mean * size;
    double share = fmin(1, mean / side->whole);
    return mean * size * (1 - share) + share * share * side->whole_variance;
}

void measure_finish_weights(struct measure *measure, const struct comparison *comparison)
{
    measure->is_timed = comparison->is_timed;
    for (size_t i = 0; i < arrlenu(comparison->sides); i++) {
        const struct compared_side *side = &comparison->sides[i];
        measure->is_sampled |= side->sample_size > 0;
        measure->is_estimate |= !comparison->counts_samples && compared_side_is_estimate(side);
        measure->sampling_variances[i] =
            sampling_variance(side, measure, comparison_mean(comparison, measure, i));
    }
}

// How long other work holds a program up is the machine's doing, and more runs do not even that out
// unless they are made in turn. The interval is to cover all that a side lost beyond the `least`
// share of the two, and some of the rest. CPU time suffers less, through the caches that are
// shared.
static struct change_side side_of(const struct comparison *comparison,
                                  const struct measure *measure, size_t side, double least)
{
    const struct compared_side *of = &comparison->sides[side];
    double share = measure->is_wall
                       ? 0.6 * (of->queued_share - least) / fmax(0.01, 1 - least) + 0.1 * least
                       : 0.1 * of->queued_share;
    double error = measure->is_timed ? share * comparison_mean(comparison, measure, side) : 0;
    return (struct change_side){measure->values + of->first_run, of->run_count,
                                measure->sampling_variances[side] +
                                    error * error * (double)of->run_count};
}

// A side with far fewer samples may well have none of what the other shows clearly. Its own count
// then understates its error, so the other's value is taken for it.
static struct change_side side_against(const struct comparison *comparison,
                                       const struct measure *measure, size_t side, size_t other)
{
    const struct compared_side *own = &comparison->sides[side], *rival = &comparison->sides[other];
    struct change_side result =
        side_of(comparison, measure, side, fmin(own->queued_share, rival->queued_share));
    if (comparison_pairs(comparison, side, other))
        result.sampling_variance = measure->sampling_variances[side];
    if (measure->is_sampled && own->sample_size * (double)rival->run_count >
                                   1.5 * rival->sample_size * (double)own->run_count)
        result.sampling_variance =
            fmax(result.sampling_variance,
                 sampling_variance(own, measure, comparison_mean(comparison, measure, other)));
    return result;
}

bool comparison_pairs(const struct comparison *comparison, size_t from, size_t to)
{
    const struct compared_side *a = &comparison->sides[from], *b = &comparison->sides[to];
    return a->pairing && a->pairing == b->pairing && a->run_count == b->run_count &&
           a->run_count > 1;
}

struct change comparison_change(const struct comparison *comparison, const struct measure *measure,
                                size_t from, size_t to)
{
    return change_measure(side_against(comparison, measure, from, to),
                          side_against(comparison, measure, to, from),
                          (struct change_rules){comparison_pairs(comparison, from, to),
                                                measure->is_timed, comparison->risk});
}

struct interval comparison_bounds(const struct comparison *comparison,
                                  const struct measure *measure, size_t side)
{
    // As a change from a 0 that is certain.
    static const double zeros[2];
    // The load that it shares with its neighbours counts as it does in a change between them.
    double least = comparison->sides[side].queued_share;
    for (size_t i = side ? side - 1 : 0; i < MINIMUM(side + 2, arrlenu(comparison->sides)); i++)
        least = fmin(least, comparison->sides[i].queued_share);
    struct interval bounds =
        change_measure((struct change_side){zeros, 2}, side_of(comparison, measure, side, least),
                       (struct change_rules){false, measure->is_timed, comparison->risk})
            .difference;
    return (struct interval){fmax(0, bounds.low), bounds.high};
}

double comparison_samples(const struct comparison *comparison, const struct measure *measure,
                          size_t side)
{
    const struct compared_side *of = &comparison->sides[side];
    double sum = comparison_mean(comparison, measure, side) * (double)of->run_count;
    double size = measure->is_sampled ? of->sample_size * measure->sample_scale : 0;
    return size > 0 ? sum / size : sum > 0 ? INFINITY : 0;
}

static bool is_same(const struct change *change)
{
    return change->difference.low == 0 && change->difference.high == 0;
}

enum finding compared_finding(const struct compared *row, double risk)
{
    if (!change_is_significant(&row->change))
        return is_same(&row->change) ? FINDING_SAME : FINDING_NOISE;
    if (row->adjusted_p_value > risk)
        return FINDING_MAYBE;
    return compared_difference(row) > 0 ? FINDING_ROSE : FINDING_FELL;
}

void comparison_judge(const struct comparison *comparison, struct compared *const *rows,
                      size_t count)
{
    size_t last = arrlenu(comparison->sides) - 1;
    AUTO_ARRAY struct compared **tested = NULL;
    AUTO_ARRAY double *p_values = NULL;
    for (size_t i = 0; i < count; i++) {
        struct compared *row = rows[i];
        row->adjusted_p_value = 1;
        if (!row->measure.values)
            continue;
        row->change = comparison_change(comparison, &row->measure, 0, last);
        double samples = comparison_samples(comparison, &row->measure, 0) +
                         comparison_samples(comparison, &row->measure, last);
        if (is_same(&row->change) || samples < FEWEST_SAMPLES)
            continue;
        arrput(tested, row);
        arrput(p_values, row->change.p_value);
    }
    statistics_adjust(p_values, arrlenu(p_values));
    for (size_t i = 0; i < arrlenu(tested); i++)
        tested[i]->adjusted_p_value = p_values[i];
    for (size_t i = 0; i < count; i++) {
        rows[i]->rival_count = arrlenu(tested);
        rows[i]->finding = compared_finding(rows[i], comparison->risk);
    }
}

void comparison_judge_one(const struct comparison *comparison, struct compared *row)
{
    comparison_judge(comparison, &row, 1);
}

enum presence compared_presence(const struct compared *compared)
{
    if (!change_is_significant(&compared->change) || compared->adjusted_p_value >= 1)
        return PRESENT_IN_BOTH;
    return compared->change.before == 0  ? PRESENT_NEW
           : compared->change.after == 0 ? PRESENT_GONE
                                         : PRESENT_IN_BOTH;
}

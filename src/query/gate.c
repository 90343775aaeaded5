#include "query/gate.h"

#include <math.h>

#include "query/compared_side.h"

enum gate_subject gate_choose_subject(const struct comparison *comparison, bool is_metric_named,
                                      bool is_growth)
{
    if (!comparison->elapsed.measure.values || comparison->unit != METRIC_NS || is_metric_named)
        return GATE_ON_TOTAL;
    if (!is_growth || comparison->total.measure.is_wall)
        return GATE_ON_ELAPSED;
    return comparison->cpu.measure.values ? GATE_ON_CPU : GATE_ON_TOTAL;
}

const struct compared *gate_compared(const struct comparison *comparison, enum gate_subject subject)
{
    return subject == GATE_ON_ELAPSED ? &comparison->elapsed
           : subject == GATE_ON_CPU   ? &comparison->cpu
                                      : &comparison->total;
}

// A repetition keeps of the failed runs only those that it was told to.
static int status_of(const struct compared_side *side)
{
    const struct profile *profile = side->analysis->index->profile;
    return repeats_count(profile) > 1 ? 0 : ending_exit_status(profile->run.ending);
}

// In each run, the programs that a malloc trace could not see, and those that outlived the command.
static double count_unseen(const struct compared_side *side)
{
    const struct profile *profile = side->analysis->index->profile;
    return (double)(profile->run.untraced_count + profile->run.left_running) /
               (double)repeats_count(profile) +
           !!profile->run.own_allocator;
}

// Of the time, that in which its event had a counter.
static double counted_share(const struct compared_side *side)
{
    const struct counting *counting = side->analysis->metric.counting;
    return counting && counting->enabled_ns
               ? (double)counting->running_ns / (double)counting->enabled_ns
               : 1;
}

// Whether its total may lack more than `limit` of what the other's has.
static bool sees_less(const struct compared_side *side, const struct compared_side *other,
                      double limit)
{
    const struct profile *profile = side->analysis->index->profile;
    return count_unseen(side) > count_unseen(other) ||
           counted_share(side) * (1 + fmax(0, limit)) < counted_share(other) ||
           (double)profile->run.lost > limit * (double)profile_event_count(profile);
}

static enum gate_flaw find_flaw(const struct comparison *comparison,
                                const struct compared *compared)
{
    const struct compared_side *first = comparison->sides, *last = &arrlast(comparison->sides);
    if (status_of(first) != status_of(last) || compared_side_is_cut(first) ||
        compared_side_is_cut(last))
        return GATE_BROKEN_RUN;
    if (!comparison->has_same_work &&
        (compared_side_is_stretch(first) || compared_side_is_stretch(last)))
        return GATE_STRETCH;
    if (compared->change.after > 0 ||
        !(compared->measure.is_sampled || analysis_misses(last->analysis)))
        return GATE_SOUND;
    return compared->change.before > 0 ? GATE_NOTHING_AFTER : GATE_NOTHING_AT_ALL;
}

static struct gate judge_figures(const struct comparison *comparison, enum gate_subject subject,
                                 double limit)
{
    const struct compared *compared = gate_compared(comparison, subject);
    enum gate_flaw flaw = find_flaw(comparison, compared);
    if (flaw)
        return (struct gate){limit, GATE_INCONCLUSIVE, subject, flaw};
    if (compared->finding == FINDING_ROSE && change_is_regression(&compared->change, limit))
        return (struct gate){limit, GATE_FAILED, subject};
    if (subject == GATE_ON_ELAPSED && comparison->cpu.measure.values &&
        compared->finding != FINDING_FELL && change_is_regression(&comparison->cpu.change, limit))
        return (struct gate){limit, GATE_FAILED, GATE_ON_CPU};
    // Without a single sample, nothing was ruled out.
    bool is_blind = compared->measure.is_sampled && compared->change.before == 0;
    bool is_ruled_out = !is_blind && compared->change.ratio.high <= 1 + limit;
    return (struct gate){limit, is_ruled_out ? GATE_PASSED : GATE_INCONCLUSIVE, subject};
}

struct gate gate_judge(const struct comparison *comparison, enum gate_subject subject, double limit)
{
    struct gate gate = judge_figures(comparison, subject, limit);
    const struct compared_side *first = comparison->sides, *last = &arrlast(comparison->sides);
    bool may_be_artefact =
        gate.outcome == GATE_PASSED
            ? sees_less(last, first, limit)
            : gate.outcome == GATE_FAILED &&
                  sees_less(first, last, change_ratio(&comparison->total.change) - 1 - limit);
    if (gate.subject == GATE_ON_TOTAL && may_be_artefact)
        gate = (struct gate){limit, GATE_INCONCLUSIVE, subject, GATE_UNSEEN};
    gate.change = gate_compared(comparison, gate.subject)->change;
    return gate;
}

struct error *gate_judge_ends(const struct comparison *comparison, bool is_metric_named,
                              double limit, struct gate *gate)
{
    CLEANUP(comparison_deinit) struct comparison ends = {0};
    // A recording in between may be all that lacks an elapsed time.
    if (arrlenu(comparison->sides) > 2 && !comparison->elapsed.measure.values) {
        const struct analysis *analyses[] = {comparison->sides->analysis,
                                             arrlast(comparison->sides).analysis};
        TRY(comparison_init(&ends, analyses, COUNT_OF(analyses), comparison->risk));
        ends.has_same_work = comparison->has_same_work;
    }
    const struct comparison *judged = ends.elapsed.measure.values ? &ends : comparison;
    *gate = gate_judge(judged, gate_choose_subject(judged, is_metric_named, false), limit);
    return NULL;
}

const char *gate_outcome_name(enum gate_outcome outcome)
{
    static const char *const names[] = {"passed", "failed", "inconclusive"};
    return names[outcome];
}

const char *gate_reason_name(const struct gate *gate)
{
    static const char *const names[] = {
        [GATE_SOUND] = "noise",   [GATE_BROKEN_RUN] = "broken-run", [GATE_STRETCH] = "stretch",
        [GATE_UNSEEN] = "unseen", [GATE_NOTHING_AT_ALL] = "empty",  [GATE_NOTHING_AFTER] = "empty"};
    return gate->outcome == GATE_INCONCLUSIVE ? names[gate->flaw] : NULL;
}

const char *gate_subject_name(enum gate_subject subject)
{
    static const char *const names[] = {"total", "elapsed", "cpu"};
    return names[subject];
}

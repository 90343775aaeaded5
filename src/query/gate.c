#include "query/gate.h"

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

struct gate gate_judge(const struct comparison *comparison, enum gate_subject subject, double limit)
{
    const struct compared *compared = gate_compared(comparison, subject);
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

const char *gate_outcome_name(enum gate_outcome outcome)
{
    static const char *const names[] = {"passed", "failed", "inconclusive"};
    return names[outcome];
}

const char *gate_subject_name(enum gate_subject subject)
{
    static const char *const names[] = {"total", "elapsed", "cpu"};
    return names[subject];
}

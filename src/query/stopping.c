#include "query/stopping.h"

#include <math.h>

// With so many on one side, it is no luck that the other has none.
enum { SAMPLES_TO_MISS = 100 };

size_t stopping_next_look(size_t pairs, size_t most_pairs)
{
    double span = (double)most_pairs / STOPPING_FIRST_PAIRS;
    for (int look = 0; look < STOPPING_MOST_LOOKS - 1; look++) {
        double place = STOPPING_FIRST_PAIRS * pow(span, look / (STOPPING_MOST_LOOKS - 1.0));
        size_t due = 2 * (size_t)lround(place / 2);
        if (due > pairs && due < most_pairs)
            return due;
    }
    return most_pairs;
}

bool stopping_knows_side(const struct change *change, double limit)
{
    return change->ratio.low > 1 + limit || change->ratio.high <= 1 + limit;
}

bool stopping_knows_size(const struct change *change)
{
    if (change->ratio.low >= 1 - STOPPING_TOLERANCE && change->ratio.high <= 1 + STOPPING_TOLERANCE)
        return true;
    return change->difference.high - change->difference.low <= fabs(change->after - change->before);
}

enum stopping stopping_judge(const struct comparison *comparison, enum gate_subject subject,
                             const double *limit)
{
    const struct compared *compared = gate_compared(comparison, subject);
    if (compared->measure.is_sampled && compared->change.before + compared->change.after == 0)
        return STOPPING_OPEN;
    if (!limit && stopping_knows_size(&compared->change))
        return STOPPING_DUE;
    if (!limit)
        return finding_is_sure(compared->finding) ? STOPPING_ANSWERED : STOPPING_OPEN;
    struct gate gate = gate_judge(comparison, subject, *limit);
    if (gate.flaw == GATE_NOTHING_AFTER &&
        comparison_samples(comparison, &compared->measure, 0) >= SAMPLES_TO_MISS)
        return STOPPING_FUTILE;
    if (gate.outcome == GATE_INCONCLUSIVE)
        return STOPPING_OPEN;
    bool may_fail_on_cpu = gate.outcome == GATE_PASSED && subject == GATE_ON_ELAPSED &&
                           comparison->cpu.measure.values && compared->finding != FINDING_FELL;
    compared = gate_compared(comparison, may_fail_on_cpu ? GATE_ON_CPU : gate.subject);
    return stopping_knows_side(&compared->change, *limit) ? STOPPING_DUE : STOPPING_ANSWERED;
}

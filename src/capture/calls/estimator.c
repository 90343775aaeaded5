#include "capture/calls/estimator.h"

#include <math.h>

#include "base/memory.h"

#define MEMORY_NS 100e6      // what "of late" means
#define MOST_CROWDING 0.17   // and so about the greatest bias
#define LEAST_COST 0.0001    // a share of a CPU that is not worth any doubt
#define MOST_DEVIATION 0.045 // of the whole count
#define BREAK_EVEN_TURNS 4   // as a switch costs several times what a patch does
// How far the pace in an overrun may be from the usual: in one, and in all alike.
#define OVERRUN_DEVIATION 0.5
#define ALL_OVERRUNS_DEVIATION 0.1
#define SURPRISES 4 // sudden starts or stops that must still fit into that

bool estimator_is_crowded(double calls_per_ns)
{
    return calls_per_ns * COUNTING_NS > MOST_CROWDING;
}

// Each call adds to the variance, and also to how much of it is allowed.
bool estimator_would_spare(double calls, double unsteadiness)
{
    return BREAK_EVEN_TURNS * unsteadiness <= 2 * MOST_DEVIATION * MOST_DEVIATION * calls;
}

// The recent rate gives a guess for the whole round, and the watched turn corrects that for all of
// them. So a wrong guess leaves no bias, and a right one makes up for turns of unequal length.
static struct estimate estimate_round(struct estimator *estimator, struct round round,
                                      double crowding)
{
    double turns = estimator->round_turns;
    double surprise = (double)round.calls - estimator->rate * (double)round.watched_ns;
    // One turn says nothing of its own spread, so that is taken from the round before.
    double step = surprise - estimator->last_surprise;
    estimator->last_surprise = surprise;
    if (estimator->round_turns == 1)
        return (struct estimate){(double)round.calls};
    double calls = estimator->rate * (double)round.duration_ns + surprise * turns;
    // In the other turns, the time that counting took went into more calls.
    double correction = (double)round.calls * (turns - 1) * crowding / (1 - crowding);
    // Overruns are too few for those that were watched to speak for the rest.
    double overrun = estimator->rate * (double)round.overrun_ns;
    double variance =
        turns * (turns - 1) * step * step / 2 + pow(OVERRUN_DEVIATION * overrun, 2) +
        pow(ALL_OVERRUNS_DEVIATION, 2) * overrun * (2 * estimator->overrun_calls + overrun);
    estimator->overrun_calls += overrun;
    return (struct estimate){calls + correction, variance,
                             correction * (MOST_COUNTING_NS / COUNTING_NS - 1)};
}

static void add_estimate(struct estimate *sum, struct estimate part)
{
    *sum = (struct estimate){sum->calls + part.calls, sum->variance + part.variance,
                             sum->bias + part.bias};
}

static unsigned choose_turns(const struct estimator *estimator)
{
    double room = pow(MOST_DEVIATION * estimator->whole.calls, 2) - estimator->whole.variance;
    if (room <= 0 || estimator->rate * COUNTING_NS < LEAST_COST ||
        estimator->crowding > MOST_CROWDING)
        return 1;
    double turns = sqrt(room / SURPRISES) / fmax(estimator->peak_calls, 1);
    return (unsigned)fmin(fmax(turns, 1), MOST_ROUND_TURNS);
}

void estimator_add(struct estimator *estimator, struct round round, struct estimate *sum)
{
    double watched_ns = (double)MAXIMUM(round.watched_ns, 1);
    double rate = (double)round.calls / watched_ns;
    double crowding = fmin((double)round.busiest_calls * COUNTING_NS / watched_ns, 0.5);
    struct estimate part = estimate_round(estimator, round, crowding);
    add_estimate(sum, part);
    add_estimate(&estimator->whole, part);

    double age = fmin((double)MAXIMUM(round.duration_ns, 1) / MEMORY_NS, 1);
    estimator->memory += (1 - estimator->memory) * age;
    double weight = age / estimator->memory;
    estimator->rate += (rate - estimator->rate) * weight;
    if (rate > 0)
        estimator->crowding += (crowding - estimator->crowding) * weight * rate / estimator->rate;
    estimator->peak_calls = fmax((double)round.calls, estimator->peak_calls * (1 - age));
    estimator->round_turns = choose_turns(estimator);
}

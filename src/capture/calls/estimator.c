#include "capture/calls/estimator.h"

#include <math.h>

#include "base/memory.h"

#define MEMORY_NS 100e6      // what "of late" means
#define MOST_CROWDING 0.12   // and so about the greatest bias
#define LEAST_COST 0.0001    // a share of a CPU that is not worth any doubt
#define MOST_DEVIATION 0.045 // of the whole count
#define BREAK_EVEN_TURNS 4   // as a switch costs several times what a patch does
#define SURPRISES 4          // sudden starts or stops that must still fit into that

bool estimator_is_crowded(double calls_per_ns)
{
    return calls_per_ns * COUNTING_NS > MOST_CROWDING;
}

// Each call adds to the variance, and also to how much of it is allowed.
bool estimator_would_spare(double calls, double unsteadiness)
{
    return BREAK_EVEN_TURNS * unsteadiness <= 2 * MOST_DEVIATION * MOST_DEVIATION * calls;
}

static struct estimate estimate_round(const struct estimator *estimator, double calls,
                                      double crowding)
{
    double turns = estimator->round_turns;
    // In the other turns, the time that counting took went into more calls.
    double correction = calls * (turns - 1) * crowding / (1 - crowding);
    // One turn says nothing of its own spread, so that is taken from the round before.
    double step = calls - estimator->last_calls;
    return (struct estimate){calls * turns + correction, turns * (turns - 1) * step * step / 2,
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

void estimator_add(struct estimator *estimator, struct watched_turn turn, struct estimate *sum)
{
    double calls = (double)turn.calls;
    double turn_ns = (double)MAXIMUM(turn.duration_ns, 1);
    double crowding = fmin((double)turn.busiest_calls * COUNTING_NS / turn_ns, 0.5);
    struct estimate part = estimate_round(estimator, calls, crowding);
    add_estimate(sum, part);
    add_estimate(&estimator->whole, part);

    double weight = fmin(turn_ns * estimator->round_turns / MEMORY_NS, 1);
    double added = weight * calls / turn_ns;
    estimator->rate += added - weight * estimator->rate;
    if (added > 0)
        estimator->crowding += (crowding - estimator->crowding) * added / estimator->rate;
    estimator->last_calls = calls;
    estimator->peak_calls = fmax(calls, estimator->peak_calls * (1 - weight));
    estimator->round_turns = choose_turns(estimator);
}

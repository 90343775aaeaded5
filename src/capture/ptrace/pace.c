#include "capture/ptrace/pace.h"

#include <math.h>

#include "base/clock.h"
#include "capture/engine.h"

// Of the 10% that the target may lose, the rest goes to wake-ups, caches and unwinding.
#define DEFAULT_SHARE 0.05
#define LARGEST_SHARE 0.5
#define LONGEST_INTERVAL_NS 1e8

enum { MEAN_LENGTH = 32, REPAYMENT_STOPS = 16, OVERDUE_TICKS = 8 };

// In [0, 1).
static double draw(struct pace *pace)
{
    pace->random = pace->random * 6364136223846793005U + 1442695040888963407U;
    return (double)(pace->random >> 11) * 0x1p-53;
}

static void add_to_mean(double *mean, double value)
{
    *mean += (value - *mean) / MEAN_LENGTH;
}

// Who asks for a higher rate accepts its cost.
void pace_init(struct pace *pace, uint32_t frequency_hz, uint64_t cpu_count)
{
    double share = DEFAULT_SHARE * fmax(1, (double)frequency_hz / ENGINE_DEFAULT_HZ);
    *pace = (struct pace){NS_PER_SECOND / frequency_hz, fmin(share, LARGEST_SHARE),
                          fmin(share * fmax((double)cpu_count, 1), LARGEST_SHARE), clock_now_ns()};
    pace->spacing_ns = (double)pace->period_ns;
}

static double interval_ns(const struct pace *pace)
{
    double needed_ns = fmax(pace->stall_ns / pace->stall_share, pace->work_ns / pace->tracer_share);
    return fmax((double)pace->period_ns, fmin(needed_ns, LONGEST_INTERVAL_NS));
}

void pace_start(struct pace *pace, uint64_t now_ns)
{
    pace->ticked_ns = now_ns;
    pace->due_ns = now_ns + (uint64_t)(interval_ns(pace) * draw(pace));
}

// Even ticks would keep step with a program that works by the clock.
uint64_t pace_tick(struct pace *pace, uint64_t now_ns)
{
    uint64_t passed_ns = now_ns - pace->ticked_ns;
    add_to_mean(&pace->work_ns, (double)pace->unbilled_ns);
    double mean_ns = interval_ns(pace);
    // The recorder may have been suspended.
    add_to_mean(&pace->spacing_ns, fmin((double)passed_ns, OVERDUE_TICKS * mean_ns));
    pace->unbilled_ns = 0;
    pace->ticked_ns = now_ns;
    uint64_t from_ns = (double)(now_ns - pace->due_ns) < mean_ns / 4 ? pace->due_ns : now_ns;
    pace->due_ns = from_ns + (uint64_t)(mean_ns * (0.5 + draw(pace)));
    return mean_ns > (double)pace->period_ns ? passed_ns : 0;
}

void pace_add_stall(struct pace *pace, uint64_t stall_ns)
{
    add_to_mean(&pace->stall_ns, (double)stall_ns);
}

// To give each stop the CPU time since the one before would favour what comes late in a burst of
// work. So all weigh about the same, and a debt is paid off slowly, unless it is too large for
// chance.
uint32_t pace_weigh(struct pace *pace, int64_t *owed_ns)
{
    double debt_ns = (double)*owed_ns - pace->spacing_ns;
    double chance_ns = copysign(fmin(fabs(debt_ns), OVERDUE_TICKS * pace->spacing_ns), debt_ns);
    double weight_ns = pace->spacing_ns + chance_ns / REPAYMENT_STOPS + (debt_ns - chance_ns) / 2;
    double periods = weight_ns / (double)pace->period_ns;
    // Near 1, rounding by chance would only add noise, and the debt keeps the sum right.
    uint32_t count = fabs(periods - 1) < 0.1 ? 1 : (uint32_t)fmax(0, periods + draw(pace));
    *owed_ns -= (int64_t)(count * pace->period_ns);
    return count;
}

bool pace_is_overdue(const struct pace *pace, int64_t owed_ns)
{
    return (double)owed_ns > OVERDUE_TICKS * pace->spacing_ns;
}

#include "capture/ptrace/pace.h"

#include <math.h>

#include "base/clock.h"
#include "capture/engine.h"

// Of the 10% that the target may lose, the rest goes to what cannot be measured: its own time in
// the kernel for a stop, and caches.
#define DEFAULT_SHARE 0.03
#define LARGEST_SHARE 0.5
#define LONGEST_INTERVAL_NS 1e8
#define LONGEST_MEMORY_NS 2e7 // so that a low rate recovers soon
#define LONGEST_LOAN_NS (100 * NS_PER_MS)
#define NOTABLE_IDLE_SHARE 0.2

enum {
    MEAN_LENGTH = 32,
    REPAYMENT_STOPS = 32,
    CATCH_UP_STOPS = 8,
    OVERDUE_TICKS = 8,
    MOST_TICKS = 32
};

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

static void add_to_cost(const struct pace *pace, double *mean_ns, uint64_t cost_ns)
{
    double novelty = fmin(fmax(1.0 / MEAN_LENGTH, pace->spacing_ns / LONGEST_MEMORY_NS), 0.5);
    *mean_ns += ((double)cost_ns - *mean_ns) * novelty;
}

// Who asks for a higher rate accepts its cost.
void pace_init(struct pace *pace, uint32_t frequency_hz, uint64_t cpu_count)
{
    double share = DEFAULT_SHARE * fmax(1, (double)frequency_hz / ENGINE_DEFAULT_HZ);
    *pace = (struct pace){NS_PER_SECOND / frequency_hz, fmin(share, LARGEST_SHARE),
                          fmin(share * fmax((double)cpu_count, 1), LARGEST_SHARE), clock_now_ns()};
    pace->spacing_ns = (double)pace->period_ns;
    pace->common.ticks = 1;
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

// In intervals. Even ticks would keep step with a program that works by the clock. And a thread
// that wakes may have to wait for the tracer, so that its work starts just after a tick: then only
// gaps without memory are fair to that start. They cost some precision.
static double draw_gap(struct pace *pace)
{
    return pace->idle_share > NOTABLE_IDLE_SHARE ? fmin(-log(1 - draw(pace)), OVERDUE_TICKS)
                                                 : 0.5 + draw(pace);
}

uint64_t pace_tick(struct pace *pace, uint64_t now_ns)
{
    uint64_t passed_ns = now_ns - pace->ticked_ns;
    add_to_cost(pace, &pace->work_ns, pace->unbilled_ns);
    add_to_mean(&pace->idle_share, !pace->has_caught);
    pace->has_caught = false;
    pace->spacing_ns = interval_ns(pace);
    pace->unbilled_ns = 0;
    pace->ticked_ns = now_ns;
    // The schedule does not slip, or whatever makes ticks late would get too few of them. But the
    // recorder may have been suspended.
    if ((double)(now_ns - pace->due_ns) > LONGEST_INTERVAL_NS)
        pace->due_ns = now_ns;
    uint64_t first = pace->tick_count + 1;
    for (; pace->due_ns <= now_ns; pace->tick_count++)
        pace->due_ns += (uint64_t)(pace->spacing_ns * draw_gap(pace));
    pace->missed = pace->tick_count - first;
    return pace->spacing_ns > (double)pace->period_ns ? passed_ns : 0;
}

void pace_add_stall(struct pace *pace, uint64_t stall_ns)
{
    add_to_cost(pace, &pace->stall_ns, stall_ns);
}

void pace_charge(struct pace *pace, struct credit *credit, uint64_t cpu_ns)
{
    credit->owed_ns += (int64_t)cpu_ns;
    credit->since_ns += cpu_ns;
    pace->common.since_ns += cpu_ns;
}

static void add_catch(const struct pace *pace, struct credit *credit)
{
    add_to_mean(&credit->ticks, fmin((double)credit->since_ns / pace->spacing_ns, MOST_TICKS));
    credit->since_ns = 0;
}

// To give each stop the CPU time since the one before would favour what comes late in a burst of
// work. So all weigh about the same, and a debt is paid off slowly, unless it is too large for
// chance.
uint32_t pace_weigh(struct pace *pace, struct credit *credit)
{
    if (credit->ticks == 0)
        credit->ticks = pace->common.ticks;
    double usual_ns = credit->ticks * pace->spacing_ns;
    pace->has_caught = true;
    add_catch(pace, credit);
    add_catch(pace, &pace->common);
    double debt_ns = (double)credit->owed_ns - usual_ns;
    double chance_ns = copysign(fmin(fabs(debt_ns), OVERDUE_TICKS * pace->spacing_ns), debt_ns);
    double weight_ns =
        usual_ns + chance_ns / REPAYMENT_STOPS + (debt_ns - chance_ns) / CATCH_UP_STOPS;
    double periods = weight_ns / (double)pace->period_ns;
    // Near 1, rounding by chance would only add noise, and the debt keeps the sum right.
    uint32_t count = fabs(periods - 1) < 0.1 ? 1 : (uint32_t)fmax(0, periods + draw(pace));
    credit->owed_ns -= (int64_t)(count * pace->period_ns);
    return count;
}

uint32_t pace_claim(struct pace *pace, struct credit *credit, double ticks)
{
    uint64_t claimed_ns = (uint64_t)fmin(ticks * pace->spacing_ns, (double)credit->since_ns);
    uint32_t count = (uint32_t)((double)claimed_ns / (double)pace->period_ns + draw(pace));
    credit->since_ns -= claimed_ns;
    pace->common.since_ns -= MINIMUM(claimed_ns, pace->common.since_ns);
    credit->owed_ns -= (int64_t)(count * pace->period_ns);
    return count;
}

// A stack that has come to rest at a new depth is worth a loan, as its copy may do for long.
bool pace_allows_copy(struct ration *ration, uint64_t cpu_ns, uint64_t sp)
{
    bool has_settled = sp == ration->seen_sp && sp != ration->copied_sp;
    ration->seen_sp = sp;
    if (cpu_ns + (has_settled ? LONGEST_LOAN_NS : 0) < ration->due_ns)
        return false;
    ration->copied_sp = sp;
    return true;
}

void pace_add_copy(const struct pace *pace, struct ration *ration, uint64_t cpu_ns,
                   uint64_t cost_ns)
{
    double rest_ns = fmin((double)cost_ns / pace->stall_share, LONGEST_INTERVAL_NS);
    ration->due_ns = MAXIMUM(ration->due_ns, cpu_ns) + (uint64_t)rest_ns;
}

bool pace_is_overdue(const struct pace *pace, int64_t owed_ns)
{
    return (double)owed_ns > OVERDUE_TICKS * pace->spacing_ns;
}

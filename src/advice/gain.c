// What a saving means for the run, in numbers and in words.
#include "advice/advice.h"

#include <math.h>

#include "base/array.h"

// Past this, what is left decides the speed, and a few samples of it would give any factor.
#define MOST_SAVING_AS_FACTOR 0.9
#define LEAST_FACTOR 1.1
// A run whose CPU time is this near to its elapsed time is as fast as its code.
#define SERIAL_TOLERANCE 0.1

static bool is_whole_recording(const struct query *query)
{
    array_each (step, query->mining)
        if (step->kind == MINING_FOCUS)
            return false;
    return !query_has_filters(query);
}

static double busy_cores(const struct run *run)
{
    return run->recorded_ns && run->cpu_ns ? (double)run->cpu_ns / (double)run->recorded_ns : 1;
}

double advice_rank(const struct advice *advice, const struct analysis *analysis)
{
    bool may_wait = advice->basis == ADVICE_OF_CPU_TIME && is_whole_recording(analysis->query);
    return advice->saving * (may_wait ? fmin(busy_cores(&analysis->index->profile->run), 1) : 1);
}

char *advice_describe_gain(const struct advice *advice, const struct analysis *analysis)
{
    static const char *const times[] = {[ADVICE_OF_CPU_TIME] = "CPU time",
                                        [ADVICE_OF_ELAPSED_TIME] = "elapsed time",
                                        [ADVICE_OF_SIMULATED_TIME] = "simulated time"};
    if (advice->basis == ADVICE_UNMEASURED)
        return memory_copy_string("What that could gain takes a time profile to say.");
    const struct run *run = &analysis->index->profile->run;
    bool is_whole = is_whole_recording(analysis->query);
    bool is_speed =
        advice->basis == ADVICE_OF_ELAPSED_TIME ||
        (advice->basis == ADVICE_OF_CPU_TIME && run->cpu_ns && run->is_whole_run &&
         !analysis->index->profile->cluster.ranks && fabs(busy_cores(run) - 1) <= SERIAL_TOLERANCE);
    double factor = 1 / (1 - fmin(advice->saving, MOST_SAVING_AS_FACTOR));
    if (is_whole && is_speed && advice->saving <= MOST_SAVING_AS_FACTOR && factor >= LEAST_FACTOR)
        return memory_format("At best the run gets %.1fx faster.", factor);
    double percent = fmin(round(100 * advice->saving), 99);
    return memory_format("At best that saves %.0f%% of the %s%s.", percent,
                         is_whole ? "" : "selected ", times[advice->basis]);
}

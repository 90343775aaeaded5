// Stage 4: a multiplication for the division, and four sums that do not wait for each other.
#include "search.h"

static inline float difference(const struct sample *window, float scale, struct pulse pulse,
                               size_t n)
{
    float i = (float)window[n].i * scale - pulse.i[n];
    float q = (float)window[n].q * scale - pulse.q[n];
    return i * i + q * q;
}

static float distance(const struct sample *window, float scale, struct pulse pulse, size_t length)
{
    float sum0 = 0, sum1 = 0, sum2 = 0, sum3 = 0;
    for (size_t n = 0; n < length; n += 4) {
        sum0 += difference(window, scale, pulse, n);
        sum1 += difference(window, scale, pulse, n + 1);
        sum2 += difference(window, scale, pulse, n + 2);
        sum3 += difference(window, scale, pulse, n + 3);
    }
    return (sum0 + sum1) + (sum2 + sum3);
}

static struct match search_range(const struct problem *problem, size_t first, size_t end)
{
    struct match best = NO_MATCH;
    for (size_t offset = first; offset < end; offset++) {
        const struct sample *window = problem->signal + offset;
        float scale = 1 / problem->levels[offset];
        for (int pulse = 0; pulse < PULSE_COUNT; pulse++) {
            float sum = distance(window, scale, problem->pulses[pulse], problem->length);
            best = match_better(best, (struct match){offset, pulse, sum});
        }
    }
    return best;
}

struct match search(const struct problem *problem)
{
    return search_in_threads(search_range, problem);
}

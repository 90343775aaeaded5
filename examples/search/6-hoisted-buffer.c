// Stage 6: each thread allocates its buffer once.
#include "search.h"

#include <stdlib.h>

// Laid out as a pulse is, with room for the longest.
struct window {
    float i[LONGEST_PULSE], q[LONGEST_PULSE];
};

static void unpack(const struct sample *samples, float scale, size_t length, struct window *window)
{
    for (size_t n = 0; n < length; n++) {
        window->i[n] = (float)samples[n].i * scale;
        window->q[n] = (float)samples[n].q * scale;
    }
}

static inline float difference(const struct window *window, struct pulse pulse, size_t n)
{
    float i = window->i[n] - pulse.i[n];
    float q = window->q[n] - pulse.q[n];
    return i * i + q * q;
}

static float distance(const struct window *window, struct pulse pulse, size_t length)
{
    float sum0 = 0, sum1 = 0, sum2 = 0, sum3 = 0;
    for (size_t n = 0; n < length; n += 4) {
        sum0 += difference(window, pulse, n);
        sum1 += difference(window, pulse, n + 1);
        sum2 += difference(window, pulse, n + 2);
        sum3 += difference(window, pulse, n + 3);
    }
    return (sum0 + sum1) + (sum2 + sum3);
}

static struct match search_range(const struct problem *problem, size_t first, size_t end)
{
    struct match best = NO_MATCH;
    struct window *window = allocate(sizeof *window);
    for (size_t offset = first; offset < end; offset++) {
        unpack(problem->signal + offset, 1 / problem->levels[offset], problem->length, window);
        for (int pulse = 0; pulse < PULSE_COUNT; pulse++) {
            float sum = distance(window, problem->pulses[pulse], problem->length);
            best = match_better(best, (struct match){offset, pulse, sum});
        }
    }
    free(window);
    return best;
}

struct match search(const struct problem *problem)
{
    return search_in_threads(search_range, problem);
}

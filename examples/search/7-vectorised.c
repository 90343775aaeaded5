// Stage 7: both loops use vectors. It is compiled with -fopenmp-simd -march=native.
#include "search.h"

#include <stdlib.h>

// Laid out as a pulse is, with room for the longest.
struct window {
    float i[LONGEST_PULSE], q[LONGEST_PULSE];
};

static void unpack(const struct sample *samples, float scale, size_t length, struct window *window)
{
#pragma omp simd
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
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t n = 0; n < length; n++)
        sum += difference(window, pulse, n);
    return sum;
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

// Stage 3: threads share the outermost loop, and so start only once.
#include "search.h"

static float distance(const struct sample *window, float level, struct pulse pulse, size_t length)
{
    float sum = 0;
    for (size_t n = 0; n < length; n++) {
        float i = (float)window[n].i / level - pulse.i[n];
        float q = (float)window[n].q / level - pulse.q[n];
        sum += i * i + q * q;
    }
    return sum;
}

static struct match search_range(const struct problem *problem, size_t first, size_t end)
{
    struct match best = NO_MATCH;
    for (size_t offset = first; offset < end; offset++) {
        const struct sample *window = problem->signal + offset;
        float level = problem->levels[offset];
        for (int pulse = 0; pulse < PULSE_COUNT; pulse++) {
            float sum = distance(window, level, problem->pulses[pulse], problem->length);
            best = match_better(best, (struct match){offset, pulse, sum});
        }
    }
    return best;
}

struct match search(const struct problem *problem)
{
    return search_in_threads(search_range, problem);
}

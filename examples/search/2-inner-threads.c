// Stage 2: threads share the hottest loop. This is a mistake: each lives for microseconds.
#include "search.h"

struct distance_job {
    const struct sample *window;
    float level;
    struct pulse pulse;
    float sums[MOST_THREADS];
};

static void distance_part(void *argument, size_t part, size_t first, size_t end)
{
    struct distance_job *job = argument;
    float sum = 0;
    for (size_t n = first; n < end; n++) {
        float i = (float)job->window[n].i / job->level - job->pulse.i[n];
        float q = (float)job->window[n].q / job->level - job->pulse.q[n];
        sum += i * i + q * q;
    }
    job->sums[part] = sum;
}

static float distance(const struct sample *window, float level, struct pulse pulse, size_t length)
{
    struct distance_job job = {window, level, pulse};
    size_t parts = run_in_threads(distance_part, &job, length);
    float sum = 0;
    for (size_t part = 0; part < parts; part++)
        sum += job.sums[part];
    return sum;
}

struct match search(const struct problem *problem)
{
    struct match best = NO_MATCH;
    for (size_t offset = 0; offset < problem->window_count; offset++) {
        const struct sample *window = problem->signal + offset;
        float level = problem->levels[offset];
        for (int pulse = 0; pulse < PULSE_COUNT; pulse++) {
            float sum = distance(window, level, problem->pulses[pulse], problem->length);
            best = match_better(best, (struct match){offset, pulse, sum});
        }
    }
    return best;
}

// Sharing work among threads, for the stages from 2 on.
#include "search.h"

#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>

struct part {
    pthread_t thread;
    part_function *function;
    void *job;
    size_t index, first, end;
};

static size_t count_threads(void)
{
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof cores, &cores) ? MOST_THREADS : CPU_COUNT(&cores);
    return count < MOST_THREADS ? (size_t)count : MOST_THREADS;
}

static void *run_part(void *argument)
{
    struct part *part = argument;
    part->function(part->job, part->index, part->first, part->end);
    return NULL;
}

size_t run_in_threads(part_function *function, void *job, size_t count)
{
    struct part parts[MOST_THREADS];
    size_t threads = count_threads();
    for (size_t n = 0; n < threads; n++) {
        parts[n] = (struct part){
            .function = function,
            .job = job,
            .index = n,
            .first = count * n / threads,
            .end = count * (n + 1) / threads,
        };
        errno = pthread_create(&parts[n].thread, NULL, run_part, &parts[n]);
        if (errno)
            err(1, "cannot start a thread");
    }
    for (size_t n = 0; n < threads; n++)
        pthread_join(parts[n].thread, NULL);
    return threads;
}

struct search_job {
    range_function *search_range;
    const struct problem *problem;
    struct match matches[MOST_THREADS];
};

static void search_part(void *argument, size_t part, size_t first, size_t end)
{
    struct search_job *job = argument;
    job->matches[part] = job->search_range(job->problem, first, end);
}

struct match search_in_threads(range_function *search_range, const struct problem *problem)
{
    struct search_job job = {search_range, problem};
    size_t parts = run_in_threads(search_part, &job, problem->window_count);
    struct match best = NO_MATCH;
    for (size_t part = 0; part < parts; part++)
        best = match_better(best, job.matches[part]);
    return best;
}

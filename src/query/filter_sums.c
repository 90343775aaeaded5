#include "query/filter_sums.h"

#include <string.h>

#include "base/parse.h"

enum { BATCH_ROWS = 1024 };

// Each row weighs 1, and passes by its thread and CPU.
static bool only_counts(const struct sample_filter *filter)
{
    return !filter->is_timed && !filter->is_weighted && !filter->derived && !filter->kinds &&
           !filter->cover;
}

bool filter_counts_by_thread_alone(const struct sample_filter *filter)
{
    return only_counts(filter) && !memchr(filter->cpus, false, PARSE_MAX_CPU + 1);
}

// Threads take turns at random, and `sums` may outgrow the caches. So rows are picked without a
// branch, and only those touch it.
static void count_rows(const struct sample_filter *filter, const uint32_t *keys, uint64_t *sums)
{
    const thread_id *threads = filter->series->thread;
    const uint16_t *cpus = filter->series->cpu;
    const bool *takes_thread = filter->threads, *takes_cpu = filter->cpus;
    uint32_t picked[BATCH_ROWS] = {0};
    for (size_t first = filter->first; first < filter->end; first += BATCH_ROWS) {
        size_t count = 0;
        for (size_t row = first, end = MINIMUM(first + BATCH_ROWS, filter->end); row < end; row++) {
            picked[count] = keys[row];
            count += takes_thread[threads[row]] & takes_cpu[cpus[row]];
        }
        for (size_t i = 0; i < count; i++)
            sums[picked[i]]++;
    }
}

void filter_sum_by(const struct sample_filter *filter, const uint32_t *keys, uint64_t *sums)
{
    if (only_counts(filter)) {
        count_rows(filter, keys, sums);
        return;
    }
    for (size_t row = filter->first, end = filter->end; row < end; row++)
        sums[keys[row]] += filter_weight(filter, row);
}

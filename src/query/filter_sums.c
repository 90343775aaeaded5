#include "query/filter_sums.h"

#include <string.h>

#include "base/parse.h"

enum { BATCH_ROWS = 1024 };

bool filter_counts_by_thread_alone(const struct sample_filter *filter)
{
    return !filter->is_timed && !filter->is_weighted && !filter->derived && !filter->kinds &&
           !filter->cover && !memchr(filter->cpus, false, PARSE_MAX_CPU + 1);
}

// Threads take turns at random, and `sums` may outgrow the caches. So rows are picked without a
// branch, and only those touch it.
static void count_rows(const struct sample_filter *filter, const uint32_t *keys, uint64_t *sums)
{
    const thread_id *threads = filter->series->thread;
    const bool *passes = filter->threads;
    uint32_t picked[BATCH_ROWS] = {0};
    for (size_t first = filter->first; first < filter->end; first += BATCH_ROWS) {
        size_t count = 0;
        for (size_t row = first, end = MINIMUM(first + BATCH_ROWS, filter->end); row < end; row++) {
            picked[count] = keys[row];
            count += passes[threads[row]];
        }
        for (size_t i = 0; i < count; i++)
            sums[picked[i]]++;
    }
}

void filter_sum_by(const struct sample_filter *filter, const uint32_t *keys, uint64_t *sums)
{
    if (filter_counts_by_thread_alone(filter)) {
        count_rows(filter, keys, sums);
        return;
    }
    for (size_t row = filter->first, end = filter->end; row < end; row++)
        sums[keys[row]] += filter_weight(filter, row);
}

#include "query/spread.h"

#include <math.h>

#include "base/memory.h"

// Hoare's selection. Pivots are taken at scattered places, since programs repeat themselves.
uint64_t spread_percentile(uint64_t *durations_ns, size_t count, unsigned percent)
{
    ptrdiff_t rank = (ptrdiff_t)((count * percent + 99) / 100) - 1;
    uint64_t scatter = 0;
    for (ptrdiff_t low = 0, high = (ptrdiff_t)count - 1; low < high;) {
        scatter = scatter * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
        uint64_t pivot_ns = durations_ns[(size_t)low + (scatter >> 24) % (size_t)(high - low + 1)];
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (durations_ns[left] < pivot_ns)
                left++;
            while (durations_ns[right] > pivot_ns)
                right--;
            if (left > right)
                break;
            uint64_t held_ns = durations_ns[left];
            durations_ns[left++] = durations_ns[right];
            durations_ns[right--] = held_ns;
        }
        low = right < rank ? left : low;
        high = rank < left ? right : high;
    }
    return durations_ns[rank];
}

struct spread spread_of(uint64_t *durations_ns, size_t count)
{
    if (!count)
        return (struct spread){0,
                               SPREAD_UNKNOWN,
                               SPREAD_UNKNOWN,
                               SPREAD_UNKNOWN,
                               SPREAD_UNKNOWN,
                               SPREAD_UNKNOWN,
                               SPREAD_UNKNOWN};
    struct spread spread = {count, .min_ns = UINT64_MAX};
    unsigned __int128 sum_ns = 0;
    for (size_t i = 0; i < count; i++) {
        sum_ns += durations_ns[i];
        spread.min_ns = MINIMUM(spread.min_ns, durations_ns[i]);
        spread.max_ns = MAXIMUM(spread.max_ns, durations_ns[i]);
    }
    spread.mean_ns = (uint64_t)((sum_ns + count / 2) / count);
    double mean = (double)sum_ns / (double)count, squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += ((double)durations_ns[i] - mean) * ((double)durations_ns[i] - mean);
    spread.deviation_ns = (uint64_t)round(sqrt(squares / (double)count));
    spread.median_ns = spread_percentile(durations_ns, count, 50);
    spread.p99_ns = spread_percentile(durations_ns, count, 99);
    return spread;
}

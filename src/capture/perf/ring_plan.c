#include "capture/perf/ring_plan.h"

#include <linux/capability.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"
#include "capture/procfs.h"

// It holds a few of the largest samples.
enum { LARGEST_AWAY_BYTES = 256 << 10, USUAL_KIB_FOR_EACH_CPU = 516 };

uint64_t ring_plan_share(uint64_t shared_bytes, uint64_t own_bytes, uint32_t ranks)
{
    return MAXIMUM(own_bytes, shared_bytes / ranks);
}

uint64_t ring_plan_share_here(uint32_t ranks)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    if (procfs_status_number((uint32_t)getpid(), "CapEff:", 16) >> CAP_IPC_LOCK & 1 ||
        file_read_number("/proc/sys/kernel/perf_event_paranoid", 0) < 0)
        return UINT64_MAX;
    long kib = file_read_number("/proc/sys/kernel/perf_event_mlock_kb", USUAL_KIB_FOR_EACH_CPU);
    return ring_plan_share(((uint64_t)kib << 10) * (uint64_t)sysconf(_SC_NPROCESSORS_ONLN),
                           limit.rlim_cur, ranks);
}

static size_t clock_bytes(size_t bytes)
{
    return bytes ? MAXIMUM(bytes / 16, (size_t)RING_PAGE_BYTES) : 0;
}

struct ring_sizes ring_plan_clocks(struct ring_sizes sizes)
{
    return (struct ring_sizes){clock_bytes(sizes.home_bytes), clock_bytes(sizes.away_bytes)};
}

static uint64_t cost(size_t bytes, size_t count)
{
    return bytes ? (uint64_t)(bytes + clock_bytes(bytes) + (size_t)2 * RING_PAGE_BYTES) * count : 0;
}

struct ring_sizes ring_plan_fit(size_t wanted_bytes, size_t home_count, size_t away_count,
                                uint64_t budget_bytes)
{
    bool fits_away = cost(SMALLEST_RING_BYTES, home_count + away_count) <= budget_bytes;
    struct ring_sizes sizes = {wanted_bytes, fits_away ? SMALLEST_RING_BYTES : 0};
    while (sizes.home_bytes > SMALLEST_RING_BYTES &&
           cost(sizes.home_bytes, home_count) + cost(sizes.away_bytes, away_count) > budget_bytes)
        sizes.home_bytes /= 2;
    while (fits_away && sizes.away_bytes < MINIMUM(sizes.home_bytes, (size_t)LARGEST_AWAY_BYTES) &&
           cost(sizes.home_bytes, home_count) + cost(2 * sizes.away_bytes, away_count) <=
               budget_bytes)
        sizes.away_bytes *= 2;
    return sizes;
}

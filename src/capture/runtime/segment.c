#include "capture/runtime/segment.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

// It is sparse, but limits count all of it.
static uint32_t choose_ring_count(void)
{
    struct rlimit file = {RLIM_INFINITY}, memory = {RLIM_INFINITY};
    getrlimit(RLIMIT_FSIZE, &file);
    getrlimit(RLIMIT_AS, &memory);
    return runtime_rings_within(MINIMUM(file.rlim_cur, memory.rlim_cur / 4));
}

// The kernel uses the counter only after finding that all CPUs agree on it.
static bool can_stamp_with_cycles(void)
{
    AUTO_FREE char *source =
        file_read_text("/sys/devices/system/clocksource/clocksource0/current_clocksource");
    return source && strcmp(source, CYCLES_CLOCK_SOURCE "\n") == 0;
}

struct error *segment_open(uint32_t sample_bytes, struct segment *segment)
{
    *segment =
        (struct segment){NULL, memfd_create("dogfish-rings", MFD_CLOEXEC | MFD_ALLOW_SEALING),
                         choose_ring_count(), can_stamp_with_cycles()};
    size_t size = runtime_ring_offset(segment->ring_count);
    void *start = MAP_FAILED;
    errno = segment->ring_count ? errno : EFBIG;
    if (segment->ring_count && segment->descriptor >= 0 &&
        ftruncate(segment->descriptor, (off_t)size) == 0 &&
        fcntl(segment->descriptor, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)
        start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE,
                     segment->descriptor, 0);
    if (start == MAP_FAILED)
        return error_advise(error_from_errno(errno, "cannot make memory to share with the command"),
                            "It takes 10 MB at least: check `ulimit -f` and `ulimit -v`.");
    madvise(start, size, MADV_DONTDUMP);
    struct runtime_shared *shared = segment->shared = start;
    shared->recorder.ring_count = segment->ring_count;
    shared->recorder.sample_bytes = sample_bytes;
    shared->recorder.has_cycle_stamps = segment->has_cycle_stamps;
    if (!runtime_life_begin(&shared->recorder.life))
        return error_advise(error_new("this system has no robust mutexes"),
                            "A malloc trace needs them; some emulators and sandboxes lack them.");
    return NULL;
}

void segment_close(struct segment *segment)
{
    struct runtime_shared *shared = segment->shared;
    if (shared) {
        shared->recorder.state = RUNTIME_ENDED;
        if (!runtime_life_has_ended(&shared->recorder.life))
            pthread_mutex_unlock(&shared->recorder.life.mutex);
        munmap(shared, runtime_ring_offset(segment->ring_count));
    }
    segment->shared = NULL;
    file_close(&segment->descriptor);
}

struct anchor segment_read_clocks(const struct segment *segment)
{
    enum { TRIES = 4, UNDISTURBED_NS = 2000 };
    struct anchor anchor;
    for (int i = 0; i < TRIES; i++) {
        uint64_t before_ns = clock_now_ns();
        anchor.stamp = segment->has_cycle_stamps ? cycles_read_in_order() : before_ns;
        anchor.time_ns = clock_now_ns();
        if (anchor.time_ns - before_ns < UNDISTURBED_NS)
            break;
    }
    return anchor;
}

void segment_wait(const struct segment *segment, uint32_t rung, uint64_t until_ns)
{
    struct runtime_shared *shared = segment->shared;
    struct timespec until = {(time_t)(until_ns / NS_PER_SECOND), (long)(until_ns % NS_PER_SECOND)};
    shared->is_asleep = true;
    syscall(SYS_futex, &shared->doorbell, FUTEX_WAIT_BITSET, rung, &until, NULL,
            FUTEX_BITSET_MATCH_ANY);
    shared->is_asleep = false;
}

void segment_wake(_Atomic uint32_t *futex)
{
    syscall(SYS_futex, futex, FUTEX_WAKE, 1);
}

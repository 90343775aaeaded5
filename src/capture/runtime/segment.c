#include "capture/runtime/segment.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

struct error *segment_open(uint32_t sample_bytes, struct segment *segment)
{
    *segment = (struct segment){NULL, -1, runtime_rings_within(file_most_shared_memory()),
                                stamps_can_be_cycles()};
    errno = EFBIG;
    if (segment->ring_count)
        segment->shared = file_map_shared_memory(
            "dogfish-rings", runtime_ring_offset(segment->ring_count), &segment->descriptor);
    struct runtime_shared *shared = segment->shared;
    if (!shared)
        return error_advise(error_from_errno(errno, "cannot make memory to share with the command"),
                            "It takes 10 MB at least: check `ulimit -f` and `ulimit -v`.");
    struct stat status = {0};
    fstat(segment->descriptor, &status);
    segment->inode = status.st_ino;
    shared->recorder.ring_count = segment->ring_count;
    shared->recorder.sample_bytes = sample_bytes;
    shared->recorder.has_cycle_stamps = segment->has_cycle_stamps;
    if (!shared_life_begin(&shared->recorder.life, &segment->life))
        return error_advise(error_new("this system has no robust mutexes"),
                            "A malloc trace needs them; some emulators and sandboxes lack them.");
    return NULL;
}

void segment_close(struct segment *segment)
{
    struct runtime_shared *shared = segment->shared;
    if (shared) {
        shared->recorder.state = RUNTIME_ENDED;
        shared_life_end(&segment->life);
        munmap(shared, runtime_ring_offset(segment->ring_count));
    }
    segment->shared = NULL;
    file_close(&segment->descriptor);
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

#include "capture/shared_memory.h"

#include <sys/mman.h>

#include "base/clock.h"

bool shared_life_begin(union runtime_life *place, struct shared_life *life)
{
    if (!runtime_life_begin(place))
        return false;
    *life = (struct shared_life){place, *place};
    return true;
}

// A robust mutex holds the links of a list, and unlocking it writes through them. So it is unlocked
// as it was when it was locked, where no program can reach it.
void shared_life_end(struct shared_life *life)
{
    union runtime_life *place = life->place;
    if (!place)
        return;
    place->owner = 0;
    if (mmap(place, RUNTIME_PAGE_BYTES, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED) {
        *place = life->copy;
        pthread_mutex_unlock(&place->mutex);
    }
    life->place = NULL;
}

void shared_counts_update(struct shared_counts *counts, struct shared_counts read,
                          uint64_t origin_ns)
{
    uint64_t elapsed_ns = clock_now_ns() - origin_ns;
    if (read.lost < counts->lost || read.lost > elapsed_ns || read.held_ns < counts->held_ns ||
        read.held_ns / RUNTIME_MAX_RINGS > elapsed_ns) {
        counts->is_overwritten = true;
        return;
    }
    counts->lost = read.lost;
    counts->held_ns = read.held_ns;
}

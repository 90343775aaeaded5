// The rings of each CPU, which all events on that CPU write to. A ring belongs to an idle event on
// our own thread, so it outlives every target. One thread at a time.
#pragma once

#include <linux/perf_event.h>

#include "base/buffer.h"
#include "base/error.h"
#include "capture/perf/records.h"
#include "capture/perf/ring_plan.h"

enum ring_use {
    RING_MAIN,
    RING_STACKS, // so that a burst of stack copies can cost nothing else
    // An ending thread writes its CPU time to the rings of all CPUs, but the kernel guards a ring
    // only against its own CPU. In a shared ring, it would now and then overwrite another record.
    RING_CLOCKS,
};

struct ring {
    uint32_t cpu;
    int descriptor;
    enum ring_use use;
    struct perf_event_mmap_page *control;
    size_t size; // of the data; a power of two
    uint64_t head;
    uint64_t tail;
    uint64_t refreshed_tail;
    bool may_have_filled; // at any time so far
    uint64_t throttled_since_ns;
    uint64_t last_event_ns;
    uint64_t last_stamp_ns; // on the kernel's clock
};

struct ring_request {
    uint32_t *home_cpus; // these two are arrays
    uint32_t *away_cpus;
    struct ring_sizes sizes;
    struct ring_sizes clock_sizes;
    bool has_stack_rings;
};

// Opens the largest rings of at most those sizes that locked memory allows, as an array. The first
// is of a home CPU.
struct error *rings_open(const struct ring_request *request, struct ring **rings);
// Whether that failed as not even the smallest fit.
bool rings_lacked_memory(const struct error *error);
// NULL if there is none.
const struct ring *rings_find(const struct ring *rings, uint32_t cpu, enum ring_use use);
size_t rings_count_cpus(const struct ring *rings);
void rings_close(struct ring **rings);
// Opens an event on the ring's CPU that writes to it, adds it to the array `descriptors`, and gives
// its id to the last of the sources. Returns 0 or an errno.
int ring_add_event(const struct ring *ring, const struct perf_event_attr *attributes, int pid,
                   unsigned long flags, struct record_sources *sources, int **descriptors);

// Takes note of what the kernel has written so far.
void ring_refresh(struct ring *ring);
// The time of the next record; false if there is none. No record that ring_refresh() took note of
// can be stamped after `latest_ns`. It skips what is no record: in RING_CLOCKS, the children of two
// threads that we attached to can still write at once.
bool ring_peek_time(struct ring *ring, uint64_t latest_ns, uint64_t *time_ns);
// The next record: in place, or in `scratch` if it wraps around.
struct bytes ring_peek(const struct ring *ring, struct buffer *scratch);
// Gives the next `size` bytes back to the kernel.
void ring_consume(struct ring *ring, size_t size);

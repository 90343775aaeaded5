#include "capture/bpf/ring.h"

#include <errno.h>
#include <linux/bpf.h>
#include <sys/mman.h>

// The positions are shared with every CPU, so they are touched only now and then.
enum { PAGE_BYTES = 4096, RELEASE_BYTES = 64 << 10 };

static void release(struct record_ring *ring)
{
    __atomic_store_n(ring->read_position, ring->position, __ATOMIC_RELEASE);
}

struct error *record_ring_open(struct record_ring *ring, int descriptor, size_t size)
{
    void *read = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    void *written =
        mmap(NULL, PAGE_BYTES + 2 * size, PROT_READ, MAP_SHARED, descriptor, PAGE_BYTES);
    *ring = (struct record_ring){read == MAP_FAILED ? NULL : read,
                                 written == MAP_FAILED ? NULL : written, size};
    if (!ring->read_position || !ring->written_position)
        return error_advise(error_from_errno(errno, "cannot map the buffer of the bpf engine"),
                            "Raise `ulimit -v`, or try `--engine perf`.");
    // Another engine may have used it before.
    ring->position = ring->known_end = __atomic_load_n(ring->written_position, __ATOMIC_ACQUIRE);
    release(ring);
    return NULL;
}

void record_ring_close(struct record_ring *ring)
{
    if (ring->read_position)
        munmap(ring->read_position, PAGE_BYTES);
    if (ring->written_position)
        munmap((void *)ring->written_position, PAGE_BYTES + 2 * ring->size);
    *ring = (struct record_ring){0};
}

void record_ring_consume(struct record_ring *ring, struct bytes record)
{
    uint64_t before = ring->position;
    ring->position += BPF_RINGBUF_HDR_SZ + record.size + -record.size % sizeof(uint64_t);
    if (before / RELEASE_BYTES != ring->position / RELEASE_BYTES)
        release(ring);
}

struct bytes record_ring_peek(struct record_ring *ring)
{
    for (;;) {
        if (ring->position == ring->known_end)
            ring->known_end = __atomic_load_n(ring->written_position, __ATOMIC_ACQUIRE);
        if (ring->position == ring->known_end)
            return (struct bytes){0};
        const uint8_t *start = (const uint8_t *)ring->written_position + PAGE_BYTES +
                               (ring->position & (ring->size - 1));
        uint32_t header = __atomic_load_n((const uint32_t *)start, __ATOMIC_ACQUIRE);
        if (header & BPF_RINGBUF_BUSY_BIT)
            return (struct bytes){0};
        struct bytes record = {start + BPF_RINGBUF_HDR_SZ,
                               header & ~(uint32_t)BPF_RINGBUF_DISCARD_BIT};
        if (!(header & BPF_RINGBUF_DISCARD_BIT))
            return record;
        record_ring_consume(ring, record);
    }
}

#include "capture/perf/ring.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "capture/perf/access.h"

enum { SMALLEST_RECORD_BYTES = 32, LARGEST_RECORD_BYTES = 65536 + 64, MOST_RECORD_TYPES = 64 };

#define LONGEST_DISORDER_NS (10 * NS_PER_SECOND)

static const char no_memory[] = "cannot lock memory for the sample buffers";

// Returns 0 or an errno; `is_memory` tells whether mapping was what failed.
static int open_all(const uint32_t *cpus, size_t size, bool is_for_stacks, struct ring **rings,
                    bool *is_memory)
{
    struct perf_event_attr attributes = perf_base_attributes(PERF_COUNT_SW_DUMMY);
    attributes.watermark = true;
    attributes.wakeup_watermark = (uint32_t)(size / 4);
    array_each (cpu, cpus) {
        struct ring ring = {*cpu, perf_open(&attributes, 0, (int)*cpu, 0), is_for_stacks,
                            .size = size};
        // A listed CPU may be offline, or not there at all.
        if (ring.descriptor < 0 && (errno == ENODEV || errno == EINVAL))
            continue;
        if (ring.descriptor < 0)
            return errno;
        ring.control = mmap(NULL, RING_PAGE_BYTES + size, PROT_READ | PROT_WRITE, MAP_SHARED,
                            ring.descriptor, 0);
        *is_memory = ring.control == MAP_FAILED;
        if (*is_memory) {
            file_close(&ring.descriptor);
            return errno;
        }
        arrput(*rings, ring);
    }
    return *rings ? 0 : ENODEV;
}

static int open_both(const struct ring_request *request, struct ring_sizes sizes,
                     bool is_for_stacks, struct ring **rings, bool *is_memory)
{
    int number = open_all(request->home_cpus, sizes.home_bytes, is_for_stacks, rings, is_memory);
    return number || !sizes.away_bytes
               ? number
               : open_all(request->away_cpus, sizes.away_bytes, is_for_stacks, rings, is_memory);
}

struct error *rings_open(const struct ring_request *request, struct ring **rings)
{
    for (size_t size = request->sizes.home_bytes;; size /= 2) {
        struct ring_sizes sizes = {size, MINIMUM(size, request->sizes.away_bytes)};
        bool is_memory = false;
        int number = open_both(request, sizes, false, rings, &is_memory);
        if (!number && request->has_stack_rings)
            number = open_both(request, sizes, true, rings, &is_memory);
        if (!number)
            return NULL;
        rings_close(rings);
        if (!is_memory)
            return perf_explain_refusal(number);
        if (size <= SMALLEST_RING_BYTES)
            return error_advise(error_from_errno(number, "%s", no_memory),
                                "End your other recorders, which share the allowance, or raise "
                                "`ulimit -l`.");
    }
}

bool rings_lacked_memory(const struct error *error)
{
    return text_starts_with(error->cause, no_memory);
}

void rings_close(struct ring **rings)
{
    array_each (ring, *rings) {
        munmap(ring->control, RING_PAGE_BYTES + ring->size);
        file_close(&ring->descriptor);
    }
    arrfree(*rings);
}

int ring_add_event(const struct ring *ring, const struct perf_event_attr *attributes, int pid,
                   unsigned long flags, struct record_sources *sources, int **descriptors)
{
    int descriptor = perf_open(attributes, pid, (int)ring->cpu, flags);
    if (descriptor < 0)
        return errno;
    arrput(*descriptors, descriptor);
    uint64_t id;
    if (ioctl(descriptor, PERF_EVENT_IOC_ID, &id) != 0 ||
        ioctl(descriptor, PERF_EVENT_IOC_SET_OUTPUT, ring->descriptor) != 0)
        return errno;
    record_sources_add_id(sources, id);
    return 0;
}

void ring_refresh(struct ring *ring)
{
    uint64_t head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
    ring->head = MAXIMUM(ring->head, head);
    // Since the last look, the ring can have held all that was unread then and all that came since.
    ring->may_have_filled |= ring->head - ring->refreshed_tail + LARGEST_RECORD_BYTES >= ring->size;
    ring->refreshed_tail = ring->tail;
}

// Records are multiples of 8 bytes, so no header or time stamp wraps around.
static const uint8_t *data_at(const struct ring *ring, uint64_t position)
{
    return (const uint8_t *)ring->control + RING_PAGE_BYTES + (position & (ring->size - 1));
}

static bool is_at_record(const struct ring *ring, uint64_t latest_ns, uint64_t *time_ns)
{
    const struct perf_event_header *header = (const void *)data_at(ring, ring->tail);
    if (!header->type || header->type >= MOST_RECORD_TYPES || header->size % sizeof(uint64_t) ||
        header->size < SMALLEST_RECORD_BYTES || header->size > ring->head - ring->tail)
        return false;
    memcpy(time_ns, data_at(ring, ring->tail + record_time_offset(header)), sizeof *time_ns);
    return *time_ns <= latest_ns && *time_ns + LONGEST_DISORDER_NS >= ring->last_stamp_ns;
}

bool ring_peek_time(struct ring *ring, uint64_t latest_ns, uint64_t *time_ns)
{
    for (; ring->tail < ring->head; ring_consume(ring, sizeof(uint64_t))) {
        bool was_astray = ring->is_astray;
        ring->is_astray = !is_at_record(ring, latest_ns, time_ns);
        if (!ring->is_astray) {
            ring->last_stamp_ns = *time_ns;
            return true;
        }
        ring->garbled += !was_astray;
    }
    return false;
}

struct bytes ring_peek(const struct ring *ring, struct buffer *scratch)
{
    const uint8_t *start = data_at(ring, ring->tail);
    size_t size = ((const struct perf_event_header *)start)->size;
    size_t contiguous = ring->size - (ring->tail & (ring->size - 1));
    if (size <= contiguous)
        return (struct bytes){start, size};
    scratch->size = 0;
    buffer_append(scratch, start, contiguous);
    buffer_append(scratch, data_at(ring, 0), size - contiguous);
    return buffer_bytes(scratch);
}

void ring_consume(struct ring *ring, size_t size)
{
    ring->tail += size;
    __atomic_store_n(&ring->control->data_tail, ring->tail, __ATOMIC_RELEASE);
}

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
static int open_all(const uint32_t *cpus, size_t size, enum ring_use use, struct ring **rings,
                    bool *is_memory)
{
    struct perf_event_attr attributes = perf_base_attributes(PERF_COUNT_SW_DUMMY);
    attributes.watermark = true;
    attributes.wakeup_watermark = (uint32_t)(size / 4);
    array_each (cpu, cpus) {
        struct ring ring = {*cpu, perf_open(&attributes, 0, (int)*cpu, 0), use, .size = size};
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

static void close_from(size_t first, struct ring **rings)
{
    while (arrlenu(*rings) > first) {
        struct ring ring = arrpop(*rings);
        munmap(ring.control, RING_PAGE_BYTES + ring.size);
        file_close(&ring.descriptor);
    }
}

// Adds all or none, each of at most `most_bytes`.
static int open_use(const struct ring_request *request, enum ring_use use, size_t most_bytes,
                    struct ring **rings, bool *is_memory)
{
    size_t first = arrlenu(*rings);
    struct ring_sizes sizes = use == RING_CLOCKS ? request->clock_sizes : request->sizes;
    int number =
        open_all(request->home_cpus, MINIMUM(most_bytes, sizes.home_bytes), use, rings, is_memory);
    if (!number && sizes.away_bytes)
        number = open_all(request->away_cpus, MINIMUM(most_bytes, sizes.away_bytes), use, rings,
                          is_memory);
    if (number)
        close_from(first, rings);
    return number;
}

// They get what the others have left.
static int open_clocks(const struct ring_request *request, size_t main_bytes, struct ring **rings,
                       bool *is_memory)
{
    for (size_t size = main_bytes;; size /= 2) {
        int number = open_use(request, RING_CLOCKS, size, rings, is_memory);
        if (!number || !*is_memory || size <= RING_PAGE_BYTES)
            return number;
    }
}

struct error *rings_open(const struct ring_request *request, struct ring **rings)
{
    for (size_t size = request->sizes.home_bytes;; size /= 2) {
        bool is_memory = false;
        int number = open_use(request, RING_MAIN, size, rings, &is_memory);
        if (!number && request->has_stack_rings)
            number = open_use(request, RING_STACKS, size, rings, &is_memory);
        if (!number)
            number = open_clocks(request, size, rings, &is_memory);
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

const struct ring *rings_find(const struct ring *rings, uint32_t cpu, enum ring_use use)
{
    array_each (ring, rings)
        if (ring->cpu == cpu && ring->use == use)
            return ring;
    return NULL;
}

size_t rings_count_cpus(const struct ring *rings)
{
    size_t count = 0;
    array_each (ring, rings)
        count += ring->use == RING_MAIN;
    return count;
}

void rings_close(struct ring **rings)
{
    close_from(0, rings);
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
        if (is_at_record(ring, latest_ns, time_ns)) {
            ring->last_stamp_ns = *time_ns;
            return true;
        }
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

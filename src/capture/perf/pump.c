#include "capture/perf/pump.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/priority_queue.h"
#include "capture/clocks.h"
#include "capture/event_queue.h"
#include "capture/latency.h"

enum { ROUND_MS = 10, MAX_QUEUE_BYTES = 256 << 20 };

struct pump {
    pthread_t thread;
    struct pollfd *waits; // `stop`, then the rings
    int stop;
    uint64_t clock_offset_ns; // from the kernel's stamps to our clock, modulo 2^64
    struct record_layout layout;
    const struct task_filter *filter;
    struct event_queue taken;

    pthread_mutex_t lock; // guards what follows
    struct ring *rings;
    struct priority_item *order;
    struct buffer scratch;
    struct event_queue queue;
    struct engine_totals totals;
    uint64_t dropped[1 + MOST_SAMPLED_EVENTS]; // by series: by us, as the queue was full
};

static uint32_t type_of(struct bytes record)
{
    return ((const struct perf_event_header *)record.data)->type;
}

static uint32_t series_of(const struct pump *pump, struct bytes record)
{
    const struct record_source *source = record_source_of(record, &pump->layout);
    return source ? source->series : 0;
}

static void count(struct pump *pump, struct ring *ring, struct bytes record, uint64_t time_ns)
{
    uint32_t type = type_of(record);
    if (type == PERF_RECORD_LOST) {
        pump->totals.lost += record_lost_count(record, false);
    } else if (type == PERF_RECORD_THROTTLE) {
        uint32_t series = series_of(pump, record);
        pump->totals.throttles++;
        if (series)
            pump->totals.counted[series - 1].throttles++;
        ring->throttled_since_ns = time_ns;
    } else if (type == PERF_RECORD_UNTHROTTLE && ring->throttled_since_ns) {
        pump->totals.throttled_ns += time_ns - ring->throttled_since_ns;
        ring->throttled_since_ns = 0;
    }
}

static void queue_event(struct pump *pump, struct ring *ring, struct event *event)
{
    event->time_ns += pump->clock_offset_ns;
    if (event->kind == EVENT_GAP)
        event->gap.since_ns = ring->last_event_ns ? ring->last_event_ns : event->time_ns;
    ring->last_event_ns = event->time_ns;
    event_queue_push(&pump->queue, event);
}

static void take(struct pump *pump, struct ring *ring, struct bytes record)
{
    uint32_t type = type_of(record);
    // The kernel has filtered the samples; it cannot do so for the other records.
    if (pump->filter && type != PERF_RECORD_SAMPLE && type != PERF_RECORD_LOST &&
        !task_filter_admits(pump->filter, record_pid(record)))
        return;
    struct event event;
    if (type == PERF_RECORD_SAMPLE && event_queue_bytes(&pump->queue) >= MAX_QUEUE_BYTES)
        pump->dropped[series_of(pump, record)]++;
    else if (record_decode(record, &pump->layout, &event))
        queue_event(pump, ring, &event);
}

// A loss in the other rings is no gap. It leaves a count without its stack, or a thread with the
// time that its samples give.
static bool is_wanted(const struct pump *pump, const struct ring *ring, uint32_t type)
{
    if (ring->use == RING_STACKS)
        return type == PERF_RECORD_SAMPLE && event_queue_bytes(&pump->queue) < MAX_QUEUE_BYTES / 2;
    return ring->use == RING_MAIN || type == PERF_RECORD_READ;
}

// Takes only records stamped before the round began. Whatever caused such a record (the mapping
// that a sample lies in, say) was complete by then, so it is in this round too, whichever CPU it
// was on.
static void run_round(struct pump *pump)
{
    uint64_t horizon_ns = clock_now_ns() - pump->clock_offset_ns;
    array_each (ring, pump->rings)
        ring_refresh(ring);
    // The kernel's quick clock may be a little ahead.
    uint64_t latest_ns = clock_now_ns() - pump->clock_offset_ns + NS_PER_SECOND;
    uint64_t time_ns;
    for (size_t i = 0; i < arrlenu(pump->rings); i++)
        if (ring_peek_time(&pump->rings[i], latest_ns, &time_ns) && time_ns < horizon_ns)
            priority_push(&pump->order, time_ns, i);
    while (arrlenu(pump->order)) {
        struct priority_item next = priority_pop(pump->order);
        struct ring *ring = &pump->rings[next.value];
        struct bytes record = ring_peek(ring, &pump->scratch);
        if (ring->use == RING_MAIN)
            count(pump, ring, record, next.key);
        if (is_wanted(pump, ring, type_of(record)))
            take(pump, ring, record);
        ring_consume(ring, record.size);
        if (ring_peek_time(ring, latest_ns, &time_ns) && time_ns < horizon_ns)
            priority_push(&pump->order, time_ns, next.value);
    }
}

static void *run(void *context)
{
    struct pump *pump = context;
    latency_ask_for_low();
    while (poll(pump->waits, arrlenu(pump->waits), ROUND_MS) <= 0 || !pump->waits[0].revents) {
        pthread_mutex_lock(&pump->lock);
        run_round(pump);
        pthread_mutex_unlock(&pump->lock);
    }
    return NULL;
}

static void destroy(struct pump *pump)
{
    file_close(&pump->stop);
    arrfree(pump->waits);
    arrfree(pump->order);
    buffer_deinit(&pump->scratch);
    event_queue_deinit(&pump->queue);
    event_queue_deinit(&pump->taken);
    pthread_mutex_destroy(&pump->lock);
    free(pump);
}

struct error *pump_start(struct ring *rings, struct record_layout layout,
                         const struct task_filter *filter, struct pump **pump)
{
    struct pump *created = ALLOCATE(struct pump, 1);
    *created = (struct pump){.layout = layout, .filter = filter, .rings = rings};
    pthread_mutex_init(&created->lock, NULL);
    created->stop = eventfd(0, EFD_CLOEXEC);
    created->clock_offset_ns = (uint64_t)clocks_namespace_offset_ns();
    int number = created->stop < 0 ? errno : 0;
    arrput(created->waits, ((struct pollfd){created->stop, POLLIN}));
    array_each (ring, rings)
        arrput(created->waits, ((struct pollfd){ring->descriptor, POLLIN}));
    if (number || (number = pthread_create(&created->thread, NULL, run, created))) {
        destroy(created);
        return error_advise(error_from_errno(number, "cannot start a thread"),
                            "Check `ulimit -u` and `ulimit -n`.");
    }
    pthread_setname_np(created->thread, "dogfish-pump");
    *pump = created;
    return NULL;
}

void pump_stop(struct pump *pump)
{
    if (!pump)
        return;
    eventfd_write(pump->stop, 1);
    pthread_join(pump->thread, NULL);
    destroy(pump);
}

void pump_drain(struct pump *pump, bool is_thorough, event_handler *handler, void *context)
{
    pthread_mutex_lock(&pump->lock);
    if (is_thorough)
        run_round(pump);
    struct event_queue full = pump->queue;
    pump->queue = pump->taken;
    pthread_mutex_unlock(&pump->lock);
    event_queue_drain(&full, handler, context);
    pump->taken = full;
}

void pump_hold(struct pump *pump, bool is_held)
{
    (is_held ? pthread_mutex_lock : pthread_mutex_unlock)(&pump->lock);
}

struct engine_totals pump_totals(struct pump *pump, struct engine_totals read)
{
    pthread_mutex_lock(&pump->lock);
    struct engine_totals totals = pump->totals;
    totals.cpu_ns = read.cpu_ns;
    // A loss gets its record only with the ring's next write, so the last ones are known from the
    // events' counters alone. But those can also count other processes' ticks that the kernel
    // dropped before our filter ran, so they are believed only if a ring may have been full.
    bool may_have_filled = false;
    uint64_t dropped = pump->dropped[0];
    array_each (ring, pump->rings)
        may_have_filled |= ring->may_have_filled && ring->use == RING_MAIN;
    for (size_t i = 0; i < MOST_SAMPLED_EVENTS; i++) {
        read.lost += read.counted[i].lost;
        dropped += pump->dropped[i + 1];
        totals.counted[i] = read.counted[i];
        totals.counted[i].lost = read.counted[i].lost * may_have_filled + pump->dropped[i + 1];
        totals.counted[i].throttles = pump->totals.counted[i].throttles;
    }
    totals.lost = MAXIMUM(totals.lost, read.lost * may_have_filled) + dropped;
    pthread_mutex_unlock(&pump->lock);
    return totals;
}

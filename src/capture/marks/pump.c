#include "capture/marks/pump.h"

#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "capture/marks/porch.h"

#define RECLAIM_INTERVAL_NS (20 * NS_PER_MS)

enum {
    BUSY_ROUND_NS = 300000,
    USUAL_ROUND_NS = 2000000,
    PAUSED_ROUND_NS = 100000000,
    MOST_WAITING_PARCELS = 8192, // past that, programs wait for the recorder
};

struct mark_pump {
    pthread_t thread;
    struct pollfd *waits; // `wake`, then the porch's listeners
    int wake;

    pthread_mutex_t lock; // guards what follows
    struct porch porch;
    struct mark_rings rings;
    bool is_on;
    bool is_stopped;
    uint64_t refused;
    uint64_t reclaimed_ns;
};

static void let_in(struct mark_pump *pump, int listener)
{
    uint32_t pid;
    AUTO_CLOSE int visitor = porch_admit(&pump->porch, listener, &pid);
    if (visitor < 0)
        return;
    if (!pump->rings.shared && mark_rings_open(&pump->rings))
        mark_rings_set_gate(&pump->rings, pump->is_on);
    if (pump->rings.shared &&
        !porch_has_had_enough(&pump->porch, pid, dogfish_ring_offset_(pump->rings.ring_count)))
        file_send_descriptor(visitor, pump->rings.descriptor, &pid, sizeof pid);
    else
        pump->refused++;
}

// Returns how long to wait for the next, or 0 for ever.
static long run_round(struct mark_pump *pump)
{
    struct mark_rings *rings = &pump->rings;
    for (size_t i = 1; i < arrlenu(pump->waits); i++)
        if (pump->waits[i].revents)
            let_in(pump, pump->waits[i].fd);
    for (size_t i = arrlenu(pump->waits) - 1; i < arrlenu(pump->porch.listeners); i++)
        arrput(pump->waits, ((struct pollfd){pump->porch.listeners[i], POLLIN}));
    if (!rings->shared)
        return 0;
    if (arrlenu(rings->yield.parcels) >= MOST_WAITING_PARCELS)
        return USUAL_ROUND_NS;
    bool is_busy = mark_rings_read(rings);
    if (clock_now_ns() - pump->reclaimed_ns > RECLAIM_INTERVAL_NS) {
        mark_rings_reclaim(rings);
        pump->reclaimed_ns = clock_now_ns();
    }
    return is_busy ? BUSY_ROUND_NS : pump->is_on ? USUAL_ROUND_NS : PAUSED_ROUND_NS;
}

static void *run(void *context)
{
    struct mark_pump *pump = context;
    pthread_mutex_lock(&pump->lock);
    while (!pump->is_stopped) {
        struct timespec timeout = {.tv_nsec = run_round(pump)};
        pthread_mutex_unlock(&pump->lock);
        ppoll(pump->waits, arrlenu(pump->waits), timeout.tv_nsec ? &timeout : NULL, NULL);
        if (pump->waits[0].revents)
            eventfd_read(pump->wake, &(eventfd_t){0});
        pthread_mutex_lock(&pump->lock);
    }
    mark_rings_close(&pump->rings);
    pthread_mutex_unlock(&pump->lock);
    return NULL;
}

static void destroy(struct mark_pump *pump)
{
    porch_close(&pump->porch);
    file_close(&pump->wake);
    arrfree(pump->waits);
    pthread_mutex_destroy(&pump->lock);
    free(pump);
}

struct mark_pump *mark_pump_start(const struct target *target, uint64_t origin_ns, bool is_on)
{
    struct mark_pump *pump = ALLOCATE(struct mark_pump, 1);
    pump->rings.origin_ns = origin_ns;
    pump->is_on = is_on;
    pump->wake = eventfd(0, EFD_CLOEXEC);
    pthread_mutex_init(&pump->lock, NULL);
    porch_open(&pump->porch, target);
    arrput(pump->waits, ((struct pollfd){pump->wake, POLLIN}));
    if (pump->wake < 0 || !pump->porch.listeners ||
        pthread_create(&pump->thread, NULL, run, pump)) {
        destroy(pump);
        return NULL;
    }
    pthread_setname_np(pump->thread, "dogfish-marks");
    return pump;
}

void mark_pump_stop(struct mark_pump *pump)
{
    if (!pump)
        return;
    pthread_mutex_lock(&pump->lock);
    pump->is_stopped = true;
    pthread_mutex_unlock(&pump->lock);
    eventfd_write(pump->wake, 1);
    pthread_join(pump->thread, NULL);
    destroy(pump);
}

bool mark_pump_hears_all(const struct mark_pump *pump)
{
    return pump && pump->porch.hears_all;
}

void mark_pump_reach(struct mark_pump *pump, uint32_t pid)
{
    if (!pump)
        return;
    pthread_mutex_lock(&pump->lock);
    porch_reach(&pump->porch, pid);
    pthread_mutex_unlock(&pump->lock);
    eventfd_write(pump->wake, 1);
}

void mark_pump_set_on(struct mark_pump *pump, bool is_on)
{
    if (!pump)
        return;
    pthread_mutex_lock(&pump->lock);
    pump->is_on = is_on;
    if (pump->rings.shared)
        mark_rings_set_gate(&pump->rings, is_on);
    pthread_mutex_unlock(&pump->lock);
    eventfd_write(pump->wake, 1);
}

struct mark_news mark_pump_take(struct mark_pump *pump, bool is_thorough)
{
    if (!pump)
        return (struct mark_news){0};
    pthread_mutex_lock(&pump->lock);
    struct mark_rings *rings = &pump->rings;
    if (rings->shared && is_thorough) {
        mark_rings_read(rings);
        mark_rings_yield_all(rings);
    }
    struct shared_counts counts =
        rings->shared ? mark_rings_count(rings) : (struct shared_counts){0};
    struct mark_news news = {rings->yield, rings->mark_count, pump->refused + counts.lost,
                             counts.held_ns, pump->porch.has_missed};
    rings->yield = (struct mark_yield){0};
    pthread_mutex_unlock(&pump->lock);
    return news;
}

uint32_t mark_pump_take_request(struct mark_pump *pump)
{
    if (!pump)
        return 0;
    pthread_mutex_lock(&pump->lock);
    uint32_t request = pump->rings.shared ? mark_rings_take_request(&pump->rings) : 0;
    pthread_mutex_unlock(&pump->lock);
    return request;
}

void mark_pump_confirm_request(struct mark_pump *pump)
{
    pthread_mutex_lock(&pump->lock);
    mark_rings_confirm_request(&pump->rings);
    pthread_mutex_unlock(&pump->lock);
}

#include "capture/ptrace/own_stops.h"

#include "base/array.h"

// Longer than a thread takes from a wait to its stop and back, if it gets a CPU at once.
enum { BRIEF_NS = 200000 };

struct switches {
    struct event kept[2];
    size_t kept_count;
    uint32_t cpu;
    bool is_blocked;  // by the switches that were handed over
    bool is_resuming; // the tracer woke it, and it is on its way back into its wait
    uint64_t held_ns; // when the tracer last had it, if it is taken to be running meanwhile; or 0
};

static bool is_sleep(const struct event *event)
{
    return event->kind == EVENT_SWITCH_OUT && event->body.change.departure == DEPART_ASLEEP;
}

static void pass_oldest(const struct own_stops *stops, struct switches *thread)
{
    thread->is_blocked = is_sleep(thread->kept);
    stops->handler(stops->context, thread->kept);
    thread->kept[0] = thread->kept[1];
    thread->kept_count--;
}

// Whether a blocked thread was woken, and went to sleep again at once.
static bool has_only_stirred(const struct switches *thread)
{
    const struct event *kept = thread->kept;
    return thread->is_blocked && thread->kept_count == 2 && kept[0].kind == EVENT_SWITCH_IN &&
           is_sleep(&kept[1]) && kept[1].time_ns - kept[0].time_ns < BRIEF_NS;
}

static void pass_all(const struct own_stops *stops, struct switches *thread)
{
    if (thread->is_resuming && has_only_stirred(thread))
        thread->kept_count = thread->is_resuming = 0;
    thread->is_resuming &= !thread->kept_count;
    while (thread->kept_count)
        pass_oldest(stops, thread);
}

static void add_switch(const struct own_stops *stops, struct switches *thread,
                       const struct event *event)
{
    uint64_t held_ns = thread->held_ns;
    thread->held_ns = 0;
    if (held_ns && event->kind == EVENT_SWITCH_IN) {
        if (event->time_ns < held_ns + BRIEF_NS)
            return;
        struct event *lost = &thread->kept[thread->kept_count++];
        *lost = *event;
        lost->kind = EVENT_SWITCH_OUT;
        lost->time_ns = held_ns;
        lost->body.change.departure = DEPART_PREEMPTED;
    }
    if (thread->kept_count == COUNT_OF(thread->kept))
        (thread->is_resuming ? pass_all : pass_oldest)(stops, thread);
    thread->kept[thread->kept_count++] = *event;
}

static void add_hold(const struct own_stops *stops, struct switches *thread,
                     const struct event *event)
{
    thread->is_resuming = event->body.change.departure == DEPART_ASLEEP && has_only_stirred(thread);
    if (thread->is_resuming) {
        thread->kept_count = 0;
    } else if (thread->kept_count && is_sleep(&thread->kept[thread->kept_count - 1])) {
        thread->kept_count--;
        thread->held_ns = event->time_ns;
    }
    pass_all(stops, thread);
}

static struct switches *find_thread(struct own_stops *stops, const struct event *event)
{
    struct switches *thread = map_get_pointer(&stops->threads, event->tid);
    if (!thread && event->kind >= EVENT_SAMPLE) {
        // One that was blocked before the first switch is known by that.
        map_put_pointer(&stops->threads, event->tid, thread = ALLOCATE(struct switches, 1));
        thread->is_blocked = event->kind == EVENT_SWITCH_IN || event->kind == EVENT_WAIT_STACK;
    }
    return thread;
}

// The thread that calls exec may have had another id until then.
static void pass_process(const struct own_stops *stops, uint32_t pid)
{
    size_t cursor = 0;
    for (struct switches *thread; (thread = map_next_pointer(&stops->threads, &cursor));)
        if (thread->kept[0].pid == pid)
            pass_all(stops, thread);
}

void own_stops_add(struct own_stops *stops, const struct event *event, bool is_tracers)
{
    if (event->kind == EVENT_EXEC)
        pass_process(stops, event->pid);
    struct switches *thread = find_thread(stops, event);
    if (!thread) {
        stops->handler(stops->context, event);
        return;
    }
    thread->cpu = is_tracers ? thread->cpu : event->cpu;
    if (event->kind == EVENT_SWITCH_IN || event->kind == EVENT_SWITCH_OUT) {
        add_switch(stops, thread, event);
    } else if (event->kind == EVENT_HELD) {
        add_hold(stops, thread, event);
    } else {
        pass_all(stops, thread);
        thread->held_ns = thread->held_ns && is_tracers ? event->time_ns : 0;
        struct event placed = *event;
        placed.cpu = thread->cpu;
        stops->handler(stops->context, &placed);
        if (event->kind == EVENT_EXIT)
            free((void *)(uintptr_t)map_take(&stops->threads, event->tid));
    }
}

void own_stops_release(struct own_stops *stops, uint64_t time_ns)
{
    size_t cursor = 0;
    for (struct switches *thread; (thread = map_next_pointer(&stops->threads, &cursor));)
        if (thread->kept_count && thread->kept[thread->kept_count - 1].time_ns < time_ns)
            pass_all(stops, thread);
}

void own_stops_deinit(struct own_stops *stops)
{
    size_t cursor = 0;
    for (struct switches *thread; (thread = map_next_pointer(&stops->threads, &cursor));)
        free(thread);
    map_deinit(&stops->threads);
}

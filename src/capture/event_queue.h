// Holds copies of events, with all that they point at, in the order they came. A zeroed queue
// is empty. It has no lock: hand a whole queue to another thread by swapping it with an empty one.
#pragma once

#include "capture/event.h"

struct event_queue {
    struct buffer *blocks;
    size_t used_blocks;
};

// Zeroed, it is at the first event.
struct event_cursor {
    size_t block;
    size_t offset;
};

void event_queue_push(struct event_queue *queue, const struct event *event);
size_t event_queue_bytes(const struct event_queue *queue);
// Hands over every event, and leaves the queue empty.
void event_queue_drain(struct event_queue *queue, event_handler *handler, void *context);
// Steps over the next event and returns it, unless there is none, or it is later than `time_ns`.
const struct event *event_queue_next(const struct event_queue *queue, struct event_cursor *cursor,
                                     uint64_t time_ns);
void event_queue_clear(struct event_queue *queue);
void event_queue_deinit(struct event_queue *queue);

// What passes between the desk and a host through one ssh session: frames, each a type, a 32-bit
// size and a payload. Numbers in a payload are varints. No call blocks. One thread at a time.
#pragma once

#include <poll.h>
#include <sys/types.h>

#include "base/buffer.h"

// Both ends must print the same, with their version. Raise the number with any change to the
// frames.
#define WIRE_VERSION_FORMAT "dogfish %s link 1"
#define WIRE_BEAT_NS UINT64_C(250000000)

enum {
    WIRE_MOST_BYTES = 16 << 20,
    WIRE_PIECE_BYTES = 64 << 10,
    // Of each standard stream, this much may be under way. So a slow reader holds up only that.
    WIRE_WINDOW_BYTES = 1 << 20,
};

enum wire_type {
    // Both ways. Where they name a stream, that is its descriptor.
    WIRE_BEAT,   // from the host, with its recorder's status
    WIRE_CLOCK,  // from the desk empty, and from the host with its time
    WIRE_TAKEN,  // stream, count: so many more bytes have been passed on
    WIRE_CLOSED, // stream: it has no reader any more
    // From the desk.
    WIRE_ORDER,   // order.h
    WIRE_INPUT,   // empty at its end
    WIRE_SIGNAL,  // number
    WIRE_CONTROL, // request
    // From the host.
    WIRE_OUTPUT,
    WIRE_ERRORS,
    WIRE_WORDS,     // the recorder's own messages
    WIRE_RECORDING, // its next bytes
    WIRE_FILE,      // those up to WIRE_FILE_END are a copy of this name; without one, all anew
    WIRE_FILE_END,
    WIRE_ANSWER,   // to a request: is sampling, has sampled, is complete, has saved
    WIRE_RECORDED, // the recorder has finished; the command may run on
    WIRE_EXIT,     // its status or signal, and whether it is the latter
    WIRE_TYPE_COUNT
};

// The flags of the host's beat.
enum { WIRE_HAS_BEGUN = 1, WIRE_IS_SAMPLING = 2, WIRE_IS_PAUSED = 4, WIRE_TAKES_SAMPLES = 8 };

// Bytes that wait for their turn. A zeroed one is empty.
struct queue {
    struct buffer buffer;
    size_t start;
};

struct bytes queue_bytes(const struct queue *queue);
void queue_add(struct queue *queue, struct bytes bytes);
// What queue_bytes() gave stays valid until something is added.
void queue_drop(struct queue *queue, size_t size);
// Each returns how many bytes it moved, or -1 if the other end is closed.
ssize_t queue_read(struct queue *queue, int descriptor);
ssize_t queue_write(struct queue *queue, int descriptor, size_t most);
void queue_deinit(struct queue *queue);

void wire_put(struct queue *queue, enum wire_type type, struct bytes payload);
void wire_put_numbers(struct queue *queue, enum wire_type type, const uint64_t *numbers,
                      size_t count);
#define WIRE_PUT(queue, type, ...)                                 \
    wire_put_numbers(queue, type, (const uint64_t[]){__VA_ARGS__}, \
                     sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

enum wire_outcome { WIRE_GOT_FRAME, WIRE_WANTS_MORE, WIRE_IS_GARBLED };

enum wire_outcome wire_take(struct queue *queue, enum wire_type *type, struct bytes *payload);

// For poll(): it waits for nothing unless `is_wanted`.
static inline struct pollfd wire_wait_for(int descriptor, short events, bool is_wanted)
{
    return (struct pollfd){is_wanted ? descriptor : -1, events};
}

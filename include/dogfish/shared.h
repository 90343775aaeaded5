/* Part of dogfish.h: the memory that a program shares with the recorder for its marks.
 *
 * A recorder listens on an abstract socket named after a key, which is the pid of its target. At
 * its first mark a program tries its own pid and its ancestors', and is answered with a descriptor
 * of the memory. It tries DOGFISH_LAST_KEY_ last, which is for a recorder of the whole machine. For
 * a recorder that comes later it leaves a doorbell: a System V segment, which needs no descriptor
 * and goes with the process. That recorder writes its key there.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define DOGFISH_SOCKET_PREFIX_ "dogfish-marks-1/"

enum {
    DOGFISH_DOORBELL_BYTES_ = 4093, /* the odd size tells it from the program's own segments */
    DOGFISH_MAX_NAMES_ = 16384,
    DOGFISH_MAX_RINGS_ = 4096,
    DOGFISH_LARGE_RINGS_ = 32,
    DOGFISH_LARGE_RING_WORDS_ = 1 << 18,
    DOGFISH_SMALL_RING_WORDS_ = 1 << 13,
    /* A mark is one word: a stamp above these bits, and in them twice its name's slot, plus 1 for
     * an end. A counter's value follows as another word. */
    DOGFISH_CODE_BITS_ = 16,
    DOGFISH_GATE_ENDED_ = 1,
    DOGFISH_LAST_KEY_ = 1 /* the ancestor of nearly all */
};

/* The last is a zone that is named by a C++ function's signature. */
enum { DOGFISH_KIND_ZONE_, DOGFISH_KIND_FRAME_, DOGFISH_KIND_COUNTER_, DOGFISH_KIND_SIGNATURE_ };
enum { DOGFISH_SLOT_FREE_, DOGFISH_SLOT_BUSY_, DOGFISH_SLOT_READY_ };
enum { DOGFISH_REQUEST_START_ = 1, DOGFISH_REQUEST_STOP_ };

struct dogfish_name_ {
    uint32_t state;
    uint32_t kind;
    uint32_t line;
    char name[128];
    char file[116]; /* its end, if it is longer */
};

struct dogfish_ring_ {
    uint64_t head; /* words written */
    uint64_t apart_[7];
    uint64_t tail; /* words read */
    uint32_t is_started;
    uint32_t pid;
    uint32_t tid;
    uint32_t is_foreign; /* in another pid namespace: the tid is not the recorder's */
    uint64_t rest_[5];
};

struct dogfish_shared_ {
    /* The first page is the recorder's alone. */
    union {
        uint32_t owner; /* a robust mutex: these bits are cleared when the recorder dies */
        uint64_t mutex[8];
    } life;
    uint32_t gate;    /* the session while recording, 0 in a pause, or DOGFISH_GATE_ENDED_ */
    uint32_t session; /* its highest bit is set, so that it is no key */
    uint32_t ring_count;
    uint32_t has_cycle_stamps; /* else they are of CLOCK_MONOTONIC */
    uint32_t requests_done;
    char first_page_[4096 - 84];

    uint32_t request;
    uint32_t requests_made;
    uint64_t lost;
    uint64_t held_ns;
    uint64_t claimed[DOGFISH_MAX_RINGS_ / 64];
    char second_page_[4096 - 24 - DOGFISH_MAX_RINGS_ / 8];

    struct dogfish_name_ names[DOGFISH_MAX_NAMES_];
    struct dogfish_ring_ rings[DOGFISH_MAX_RINGS_];
};

/* Where the words of a ring start, in bytes from the start of the shared memory. */
static __inline__ size_t dogfish_ring_offset_(size_t ring)
{
    size_t large = ring < DOGFISH_LARGE_RINGS_ ? ring : (size_t)DOGFISH_LARGE_RINGS_;
    return sizeof(struct dogfish_shared_) +
           sizeof(uint64_t) *
               (large * DOGFISH_LARGE_RING_WORDS_ + (ring - large) * DOGFISH_SMALL_RING_WORDS_);
}

static __inline__ size_t dogfish_ring_words_(size_t ring)
{
    return ring < DOGFISH_LARGE_RINGS_ ? DOGFISH_LARGE_RING_WORDS_ : DOGFISH_SMALL_RING_WORDS_;
}

// The memory that the recorder shares with the runtime in each process of a malloc trace: a part
// that only the recorder writes, a part that all write, and then a ring for each thread.
// The target can scribble on it, so the recorder checks all that it reads there.
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

#include "abi/program_kind.h"
#include "abi/rule_table.h"

// Its value is "SOCKET:SECRET:UID:LIBRARY". The socket is an abstract one of that user, which
// answers the secret with a descriptor of the memory. The first two have RUNTIME_TOKEN_BYTES each.
#define RUNTIME_VARIABLE "DOGFISH_RUNTIME"

enum {
    RUNTIME_TOKEN_BYTES = 32,
    RUNTIME_PAGE_BYTES = 4096,
    RUNTIME_MAX_RINGS = 16384,
    RUNTIME_LARGE_RINGS = 32, // the first ones: few programs keep more threads busy
    RUNTIME_LARGE_RING_BYTES = 2 << 20,
    RUNTIME_SMALL_RING_BYTES = 64 << 10,
    RUNTIME_MAX_FRAMES = 16384,
    // Of a deeper stack only this much is kept, which leaves room to grow and so makes the next
    // walks short.
    RUNTIME_FRAMES_OF_CUT = 1024,
    RUNTIME_MAX_PAYLOAD_WORDS = 512,
    RUNTIME_NAME_BYTES = 64,
    RUNTIME_LAUNCHES = 256,
};

// Set in the pc of a frame that a signal interrupted. Any other pc is a return address.
#define RUNTIME_INTERRUPTED (UINT64_C(1) << 63)

enum runtime_op {
    // These have frames as their payload. A block's end is written before the allocator gets it
    // back, and a new one before the program gets it, so stamps order them across threads.
    RUNTIME_MALLOC,
    RUNTIME_CALLOC,
    RUNTIME_REALLOC,
    RUNTIME_ALIGNED,
    RUNTIME_NEW,
    RUNTIME_FREE,
    RUNTIME_RESIZE,        // a realloc begins. It ends with RUNTIME_REALLOC, or else with:
    RUNTIME_RESIZE_FAILED, // the old block stays
    RUNTIME_POOL_ALLOCATE,
    RUNTIME_POOL_FREE,
    RUNTIME_POOL_RESET,
    RUNTIME_MAP,
    RUNTIME_BREAK,
    RUNTIME_UNMAP,
    RUNTIME_MOVE,        // an mremap begins, of any mapping. It ends with one of the next two
    RUNTIME_MOVED,       // to this range
    RUNTIME_MOVE_FAILED, // and the range stays
    RUNTIME_FRAMES,      // only a part of a deep stack

    // These have text.
    RUNTIME_POOL,   // the pool that later records of this ring mean
    RUNTIME_RENAME, // of the thread whose tid is `address`
    RUNTIME_OP_COUNT
};

// A ring holds 64-bit words: these four, and then the payload.
struct runtime_record {
    uint64_t stamp;
    union runtime_label {
        struct {
            uint16_t op;
            uint16_t cpu;
            // The stack is this many frames of the ring's last one, from the root, and then those
            // of the payload, towards the leaf.
            uint16_t kept_frames;
            uint16_t payload_words;
        };
        uint64_t word;
    } label;
    uint64_t address;
    uint64_t size;
};

enum { RUNTIME_RECORD_WORDS = sizeof(struct runtime_record) / sizeof(uint64_t) };

// A robust mutex of glibc's. The kernel marks its first word when its owner exits or execs.
union runtime_life {
    _Atomic uint32_t owner;
    pthread_mutex_t mutex;
};

static inline bool runtime_life_begin(union runtime_life *life)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    return pthread_mutex_init(&life->mutex, &attributes) == 0 &&
           pthread_mutex_trylock(&life->mutex) == 0;
}

static inline bool runtime_life_has_ended(const union runtime_life *life)
{
    enum { OWNER_TID_MASK = 0x3fffffff };
    return !(atomic_load_explicit(&life->owner, memory_order_acquire) & OWNER_TID_MASK);
}

struct runtime_identity {
    uint64_t pid_namespace; // its inode, or 0
    uint64_t runtime_base;  // where the runtime is loaded
    uint64_t generation;    // as in a question
    uint32_t program;       // new after each exec and fork
    uint32_t parent;        // the program that it was forked from, or 0
    uint32_t pid;           // in that namespace, as is the tid
    uint32_t tid;
    char name[16];
    uint8_t has_own_malloc;
};

// Asks for the rule at a frame. Its `pc` is 0 if the recorder is only to look at the process.
struct runtime_question {
    struct unwind_state frame;
    uint64_t generation; // changes when code is unloaded
};

// Code whose rules are in the table under `space`, by their pc less `bias`.
struct runtime_range {
    uint64_t start;
    uint64_t size;
    uint64_t bias;
    uint64_t space;
};

struct runtime_ring {
    _Alignas(64) _Atomic uint64_t head; // words written
    _Alignas(64) _Atomic uint64_t tail; // words read
    _Atomic uint32_t is_blocked;        // a futex: its thread waits for room
    _Atomic uint32_t is_started;        // the next two are set
    union runtime_life life;
    struct runtime_identity identity;

    _Atomic uint32_t asked;
    _Atomic uint32_t answered; // a futex: it catches up with `asked`
    struct runtime_question question;
    uint64_t rule;
    struct runtime_range range;
};

// A program that is being started. Its runtime takes the note away, so one that stays tells of a
// program that is not traced.
struct runtime_launch {
    _Atomic uint32_t state;
    uint32_t pid;  // 0 for a spawn
    uint32_t kind; // enum program_kind
    uint64_t noted_ns;
    char name[RUNTIME_NAME_BYTES];
};

enum { LAUNCH_FREE, LAUNCH_BUSY, LAUNCH_NOTED };

enum runtime_state {
    RUNTIME_NOT_YET,
    RUNTIME_RECORDING,
    RUNTIME_PAUSED, // only the ends of blocks are wanted
    RUNTIME_ENDED,
};

struct runtime_shared {
    struct {
        union runtime_life life;
        _Atomic uint32_t state;
        uint32_t ring_count;
        uint32_t sample_bytes;
        uint32_t has_cycle_stamps; // else they are of CLOCK_MONOTONIC
        struct rule_table rules;
    } recorder;

    _Alignas(
        RUNTIME_PAGE_BYTES) _Atomic uint32_t doorbell; // a futex: counts calls for the recorder
    _Atomic uint32_t is_asleep;
    _Atomic uint32_t has_backlog; // it is called to empty the rings, and not just to answer
    _Atomic uint32_t last_program;
    _Atomic uint64_t lost;
    _Atomic uint64_t held_ns;
    _Atomic uint64_t claimed[RUNTIME_MAX_RINGS / 64]; // a bit for each ring
    _Atomic uint64_t asking[RUNTIME_MAX_RINGS / 64];
    struct runtime_launch launches[RUNTIME_LAUNCHES];
    struct runtime_ring rings[RUNTIME_MAX_RINGS];
};

// Where the words of a ring start, in bytes from the start of the shared memory.
static inline size_t runtime_ring_offset(size_t ring)
{
    size_t large = ring < RUNTIME_LARGE_RINGS ? ring : RUNTIME_LARGE_RINGS;
    return sizeof(struct runtime_shared) + large * RUNTIME_LARGE_RING_BYTES +
           (ring - large) * RUNTIME_SMALL_RING_BYTES;
}

static inline size_t runtime_ring_words(size_t ring)
{
    return (runtime_ring_offset(ring + 1) - runtime_ring_offset(ring)) / sizeof(uint64_t);
}

static inline uint32_t runtime_rings_within(uint64_t bytes)
{
    uint32_t count = 0;
    for (uint32_t step = RUNTIME_MAX_RINGS; step; step /= 2)
        if (count + step <= RUNTIME_MAX_RINGS && runtime_ring_offset(count + step) <= bytes)
            count += step;
    return count;
}

#include "abi/x86_64/cycles.h"

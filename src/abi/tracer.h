// The records that bpf/tracer.bpf.c writes to its ring.
#pragma once

#include "abi/rule_table.h"
#include "abi/x86_64/task_registers.h"

enum {
    TRACER_MAX_FRAMES = 16384,
    TRACER_MAX_KERNEL_FRAMES = 127,
    TRACER_PATH_BYTES = 1024,
    TRACER_NAME_BYTES = 16,
    TRACER_SERIES_LIMIT = 32,
    TRACER_PIECE_BYTES = 256,
    TRACER_KEPT_PIECES = 256,
    TRACER_MAX_COPY_BYTES = 1 << 20,
    TRACER_CALL_LIMIT = 1024, // from here on, the numbers of 32-bit calls
};

// Programs that take stacks can interrupt each other, so on each CPU each has a slot to work in.
enum tracer_slot {
    SLOT_TIMER,        // and counted events: the kernel runs one program of perf events at a time
    SLOT_COUNTED_CALL, // but not so for the tracepoints of system calls
    SLOT_CALL,
    SLOT_RETURN,
    SLOT_FAULT,
    SLOT_KERNEL_FAULT,
    SLOT_SWITCH,
    SLOT_PAGE_OUT,
    SLOT_COUNT
};

enum tracer_kind {
    // A `struct tracer_piece`.
    TRACER_PIECE,
    // A `struct tracer_short`.
    TRACER_FAULT_END,
    TRACER_SWITCH_IN,
    TRACER_WAKE,
    TRACER_INTERRUPT,
    TRACER_RETURN,
    // A `struct tracer_long`.
    TRACER_RETURN_WITH_PATHS,
    TRACER_SAMPLE,
    TRACER_CALL,
    TRACER_FAULT,
    TRACER_PAGE_OUT,
    TRACER_SWITCH_OUT,
};

struct tracer_head {
    uint8_t kind;
    bool follows_loss; // of a record of this thread
    uint16_t cpu;
    uint32_t lost; // records so far, of all threads
    uint32_t pid;
    uint32_t tid; // 0 in the last steps of an exit
    uint64_t time_ns;
};

// Of a thread that is no target, no more than its kind is told, and for some its name.
enum tracer_peer_kind {
    PEER_NONE,
    PEER_TARGET,
    PEER_INTERRUPT,
    PEER_KERNEL_THREAD,
    PEER_SAME_SESSION, // as the target, and of its user
    PEER_STRANGER,
};

struct tracer_peer {
    uint32_t kind;
    uint32_t pid;
    uint32_t tid;
    char name[TRACER_NAME_BYTES];
};

enum tracer_departure {
    DEPART_PREEMPTED,
    DEPART_SLICE,
    DEPART_THROTTLED,
    DEPART_ASLEEP,
    DEPART_UNINTERRUPTIBLE,
    DEPART_FOR_IO,
    DEPART_STOPPED,
    DEPART_DEAD,
};

enum tracer_interrupt { TRACER_DEVICE, TRACER_TIMER, TRACER_BETWEEN_CPUS, TRACER_SOFT };

// What a program is told of the counted event that it runs for: its series, and these flags.
enum { TRACER_IS_PRECISE = 1 << 8, TRACER_IS_OF_CALL = 1 << 9 };

RULE_INLINE uint64_t tracer_event_tag(uint32_t series, bool is_precise, bool is_of_call)
{
    return series | (is_precise ? TRACER_IS_PRECISE : 0U) | (is_of_call ? TRACER_IS_OF_CALL : 0U);
}

// Whether a sample in user space is to show what addresses its code was using. Events that are each
// sampled come too fast for that.
RULE_INLINE bool tracer_wants_registers(uint64_t series, uint64_t period)
{
    return !series || period > 1;
}

union tracer_body {
    struct {
        uint64_t series;
        uint64_t period;
        uint64_t event_pc; // 0 unless it is precise
    } sample;
    struct {
        uint64_t number;
        uint64_t arguments[6];
    } call;
    uint64_t result;
    struct {
        uint64_t address;
        uint32_t code;
        bool is_major;
    } fault;
    struct {
        uint32_t departure;
        int32_t priority;
        int32_t call_number; // negative outside a call
        struct tracer_peer peer;
    } change; // a switch or a wake-up
    struct {
        uint64_t start_ns;
        uint32_t kind;
        uint32_t number;
        char name[TRACER_NAME_BYTES];
    } interrupt;
};

struct tracer_short {
    struct tracer_head head;
    union tracer_body body;
};

// It is followed by the walked frames, the kernel's frames, the registers if `has_registers`, and
// the paths, each with its NUL.
struct tracer_long {
    struct tracer_short base;
    uint64_t space;
    struct unwind_state rest; // where the walk stopped
    uint64_t result_register;
    uint32_t serial;      // of the pieces that came before
    uint32_t copy_limit;  // how much memory was wanted, from `rest.sp` on
    uint16_t piece_count; // that the copy has, sent or not, from the one that holds `rest.sp`
    uint16_t slot;
    uint16_t walked_count;
    uint16_t kernel_count;
    uint16_t path_sizes[2]; // 0 for one that could not be read
    bool has_user_stack;
    bool has_registers;
    bool is_copy_dropped; // in whole or in part, for want of room in the ring
};

// Both sides keep the pieces that were last sent from each CPU and slot, by address, and one that
// has not changed is not sent again. So a loop in code that the recorder has yet to teach takes
// little more of the ring than it will later.
struct tracer_kept {
    uint64_t pieces[TRACER_KEPT_PIECES][TRACER_PIECE_BYTES / sizeof(uint64_t)];
};

// Of the piece that is `index` places after the one that holds `sp`.
RULE_INLINE uint64_t *tracer_kept_piece(struct tracer_kept *kept, uint64_t sp, uint32_t index)
{
    return kept->pieces[(sp / TRACER_PIECE_BYTES + index) % TRACER_KEPT_PIECES];
}

struct tracer_piece {
    uint8_t kind;
    uint8_t slot;
    uint16_t cpu;
    uint32_t serial;
    uint64_t sp;
    uint32_t index;
    uint64_t words[TRACER_PIECE_BYTES / sizeof(uint64_t)];
};

// What the iterator gives for each target.
struct tracer_listed {
    uint64_t tid;
    struct task_registers registers;
};

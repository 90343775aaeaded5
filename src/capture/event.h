// What an engine reports, in order of time. Pointers last only for the call that receives them.
#pragma once

#include "abi/tracer.h"
#include "model/syscalls.h"
#include "unwind/unwinder.h"

enum event_kind {
    EVENT_MAP,
    EVENT_FORK, // a new thread; also a new process if `pid` differs from the parent's
    EVENT_EXEC,
    EVENT_RENAME,
    EVENT_EXIT,
    EVENT_CPU_TIME, // of a thread that is exiting
    EVENT_GAP,      // events were lost here

    // Those of a thread at work. Each of the first six has a stack.
    EVENT_SAMPLE,
    EVENT_CALL,
    EVENT_FAULT,
    EVENT_PAGE_OUT,
    EVENT_WAIT_STACK, // where a blocked thread is; sketchy if only its sp and pc are known
    EVENT_SWITCH_OUT,
    EVENT_RETURN,
    EVENT_FAULT_END,
    EVENT_SWITCH_IN,
    EVENT_WAKE,      // `tid` is the thread that is woken
    EVENT_INTERRUPT, // at its end
    EVENT_HELD,      // in a stop of our own (ptrace/own_stops.h); it never leaves the engine
};

// The tid of a thread in the very last steps of its exit.
#define EVENT_NO_TID UINT32_MAX

struct sample_event {
    struct bytes kernel_stack; // 64-bit addresses, leaf first; empty for a sample in user space
    struct stack_capture user; // its `word_size` is 0 where there is none, as in a kernel thread
    uint32_t user_stack_limit; // what the copy would hold, had it met no unmapped page
    uint32_t series;           // its row in the profile; 0 for a time sample
    uint32_t repeats;          // how many more time samples it stands for
    uint64_t period;           // how many of its event it stands for
    uint64_t event_pc;         // where a precise event happened, if the stack may be from later
    bool is_after_event;       // the event was in the instruction before the leaf
    // A counted event may come as a pair: its stack, which may be lost, and then a sample with the
    // same registers and no copy.
    bool is_only_stack;
    bool is_copy_dropped; // in whole or in part, as the recorder had fallen behind
    bool is_kernel_stack_cut;
    bool is_in_tracer; // the kernel's frames end where they call the engine's own code
    bool is_in_system_call;
    // Of a stack that is too deep to copy each time. The thread's last copy stands for the others.
    enum { DEEP_NOT, DEEP_COPIED, DEEP_AS_BEFORE } deep;
};

struct map_event {
    uint64_t start;
    uint64_t size;
    uint64_t file_offset;
    struct build_id build_id; // identifies the file where it is known; else the inode does
    uint64_t device;
    uint64_t inode;
    uint64_t generation; // of the inode; 0 where unknown
    bool is_data;        // reported only where faults are traced
    bool is_writable;
    bool is_shared;
};

struct event {
    enum event_kind kind;
    uint32_t pid;
    uint32_t tid;
    uint32_t cpu;
    uint64_t time_ns;
    const char *text; // the path that was mapped, or the new name
    struct sample_event sample;
    bool follows_loss; // of an event of this very thread
    bool is_sketchy;   // the body lacks a fault's code, or a switch's priority, call and peer
    struct bytes paths[SYSCALL_MAX_PATHS]; // of a call or its return; NULL data if not read
    union {
        union tracer_body body;
        struct {
            uint64_t since_ns;
            uint64_t count;
            bool may_hide_mappings;
        } gap;
        struct map_event map;
        struct {
            uint32_t pid;
            uint32_t tid;
        } parent;
        struct {
            uint64_t part_ns; // the whole is the sum of `part_count` such events
            uint32_t part_count;
        } cpu_time;
    };
};

typedef void event_handler(void *context, const struct event *event);

// All that call counting knows about the processor. One folder for each architecture implements it.
#pragma once

#include <sys/types.h>

#include "capture/calls/board.h"
#include "model/calls.h"
#include "unwind/rule_source.h"

// How much of a function's start the jump to its trampoline takes, and how far it reaches.
enum { PATCH_BYTES = 5, PATCH_REACH_BYTES = 0x7f000000 };
// Upper bounds.
enum { TRAMPOLINE_MOST_BYTES = 160, TRAMPOLINE_SHARED_BYTES = 512 };

// Where an instruction may lead, found with less work than binary/instruction.h takes.
struct reference {
    uint8_t size;
    bool is_call;
    bool is_computed_jump; // through a register or a table
    uint64_t target;       // of a direct call or jump; else 0
    uint64_t memory;       // the address that an operand names, relative to the code; else 0
};

bool reference_decode(struct bytes code, uint64_t address, struct reference *reference);

// The code that is added to one module of the target.
struct trampolines {
    uint64_t address; // runtime addresses, as are the two that follow
    uint64_t board_address;
    uint64_t owners_address; // of BOARD_OWNERS_BYTES that a fork wipes; 0 if there are none
    struct board_shape shape;
    struct buffer code;
    struct detour *detours; // an array
};

// Whether a thread can tell cheaply which one it is. If not, leave `owners_address` 0.
bool trampolines_can_tell_threads(void);
// Adds what all trampolines share. Set the first four members before.
void trampolines_begin(struct trampolines *trampolines);

// The start of a function.
struct prologue {
    struct bytes code; // from there on, beyond its end too
    uint64_t size;     // of the function
    uint64_t address;  // in the ELF file
    uint64_t bias;     // a runtime address minus that
};

// Adds a trampoline that counts in `counter` and goes on with the function, and fills in the jump
// to it. The caller knows that nothing leads into the bytes which that replaces.
enum entry_state trampolines_add(struct trampolines *trampolines, const struct prologue *prologue,
                                 uint32_t counter, uint8_t patch[PATCH_BYTES]);

// These are for a thread that ptrace has stopped at the end of a system call.

enum { SYSTEM_CALL_ARGUMENTS = 6 };

// Code that makes a system call, and then goes back to where the thread was by itself.
struct bytes system_call_stub(void);
// Points the thread at a copy of that. `memory` is its /proc/PID/mem.
bool system_call_prepare(pid_t pid, int memory, uint64_t stub_address, long number,
                         const uint64_t arguments[SYSTEM_CALL_ARGUMENTS]);
// Once that call has ended: takes its result, and does the rest of the stub's work.
bool system_call_conclude(pid_t pid, int memory, uint64_t *result);
// Whether the call that has ended gave the thread its thread-local storage.
bool system_call_set_thread_pointer(pid_t pid);

// All that call counting knows about the processor. One folder for each architecture implements it.
#pragma once

#include <sys/types.h>
#include <sys/user.h>

#include "capture/calls/board.h"
#include "model/calls.h"
#include "unwind/rule_source.h"

// How much of a function's start the jump to its trampoline takes, and how far it reaches.
enum { PATCH_BYTES = 5, PATCH_REACH_BYTES = 0x7f000000 };
// Upper bounds.
enum {
    TRAMPOLINE_MOST_BYTES = 160,
    SHORTCUT_MOST_BYTES = 96,
    SWITCH_MOST_BYTES = 256,
    TRAMPOLINE_SHARED_BYTES = 512
};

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

// Turns such a patch to a smaller and faster trampoline for the main thread, which sends the others
// on, if the board and the owners are within its reach. Not for counting by caller.
void trampolines_add_shortcut(struct trampolines *trampolines, const struct prologue *prologue,
                              uint32_t counter, uint8_t patch[PATCH_BYTES]);
// What belongs at BOARD_MAIN_OFFSET, if no other thread's stack reaches up to `floor`.
uint64_t trampolines_main_word(uint64_t floor);

// A switch is one byte of a function that leads to a trampoline while it is SWITCH_ON. Each call
// passes it once, and it can be written at any moment.
enum { SWITCH_ON = 0xe9, SWITCH_PREFACE_BYTES = 8 };

struct switch_place {
    uint64_t offset;  // in the function
    uint64_t landing; // the runtime address that it leads to, which cannot be chosen
};

// An array. Nothing but a call leads into the first `straight_bytes`, and none of `prologue->code`
// will be patched.
struct switch_place *switch_places_list(const struct prologue *prologue, uint64_t straight_bytes);
// Instead of trampolines_begin(), for an `address` that is SWITCH_PREFACE_BYTES before the landing.
bool trampolines_add_switch(struct trampolines *trampolines, const struct prologue *prologue,
                            uint64_t offset, uint32_t counter);
// Where a word that covers a patch can be stored with no thread fetching half of it, or 0.
static inline uint64_t patch_word_address(uint64_t address)
{
    uint64_t last = address - address % 16 + sizeof(uint64_t);
    return address + PATCH_BYTES <= last + sizeof(uint64_t) ? MINIMUM(address, last) : 0;
}

// The rest are for a thread that ptrace has stopped.

enum { SYSTEM_CALL_ARGUMENTS = 6, STUB_STORE_BYTES = 3 };

struct thread_state {
    struct user_regs_struct registers;
};

// Code that stores its second argument at its first, and from STUB_STORE_BYTES on makes a system
// call and goes back to where the thread was by itself.
struct bytes system_call_stub(void);
// Points the thread at a copy of that. `memory` is from code_memory.h.
bool system_call_prepare(pid_t tid, int memory, uint64_t stub_address, long number,
                         const uint64_t arguments[SYSTEM_CALL_ARGUMENTS],
                         struct thread_state *state);
// Takes the result, if the call has been made, and puts the thread back as it was.
bool system_call_conclude(pid_t tid, const struct thread_state *state, uint64_t *result);
// Whether the call that has ended gave the thread its thread-local storage.
bool system_call_set_thread_pointer(pid_t tid);

struct thread_place {
    uint64_t pc;
    uint64_t sp;
};

// Has a wait that only the stop has ended begin again, instead of failing.
void thread_undo_interruption(pid_t tid);
bool thread_get_place(pid_t tid, struct thread_place *place);
bool thread_set_pc(pid_t tid, uint64_t pc);

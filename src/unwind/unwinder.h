// Turns registers and a copy of the stack into frames. A stack is never guessed: where a step is
// not certain, it ends there and says why. One thread at a time for the rule sources involved.
#pragma once

#include "abi/rule_table.h"
#include "unwind/address_space.h"
#include "unwind/architecture.h"

enum unwind_end {
    UNWIND_REACHED_ROOT,
    UNWIND_LEFT_COPY,   // the next frame lies beyond the end of the copy
    UNWIND_OTHER_STACK, // it lies on another stack, as under a handler on an alternate one
    UNWIND_MID_JUMP,    // an exception or a longjmp is replacing the callers
    UNWIND_UNMAPPED,    // an address lies in no known code
    UNWIND_STUCK,
};

struct unwound_frame {
    struct rule_source *source;
    uint64_t address; // the module's own; for a caller, the last byte of the call
};

// What is known of a thread's stack.
struct stack_capture {
    struct registers registers;
    // Frames that were unwound already (abi/rule_table.h), leaf first, and where that stopped.
    struct bytes walked;
    struct unwind_state rest;
    struct bytes memory; // upwards from the stack pointer: that of `rest`, if any were walked
    // Under a handler on an alternate stack: the stack that the signal interrupted, if it is known.
    struct bytes outer;
    uint64_t outer_address;
    // If there is a table, it is taught each rule that is used.
    struct rule_table *table;
    uint64_t space;
};

// Zero it once; it can then be reused.
struct unwound_stack {
    struct unwound_frame *frames; // an array, leaf first
    enum unwind_end end;
    uint64_t missing_address; // for UNWIND_LEFT_COPY: the word that was needed next
    bool is_unverified;       // it follows frame pointers through code that cannot be read
};

void unwind_stack(const struct address_space *space, const struct stack_capture *capture,
                  struct unwound_stack *result);
// The address of the first byte of its memory.
uint64_t stack_capture_start(const struct stack_capture *capture);
// Generated code that keeps no frame pointer leaves its caller's in place, and following that would
// skip the caller. The sign of it is a return address in the words between the two pointers.
bool unwind_holds_return_address(const struct address_space *space, struct bytes words);

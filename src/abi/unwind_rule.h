// The unwind rule: how to get from one frame to its caller, in 8 bytes and with three registers.
// Freestanding, so that every engine can share it. "CFA" is DWARF's canonical frame address: the
// stack pointer as it was before the call.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum unwind_kind {
    UNWIND_UNKNOWN = 1,   // nothing describes this address
    UNWIND_ROOT,          // the outermost frame
    UNWIND_PLANTED_ROOT,  // the same, but never called: a coroutine returns to its first byte
    UNWIND_FROM_SP,       // CFA = sp + cfa_offset
    UNWIND_FROM_FP,       // CFA = fp + cfa_offset
    UNWIND_THROUGH_FP,    // a realigned stack: CFA = *(fp + cfa_offset), the caller's fp = *fp
    UNWIND_PLT,           // a lazy binding stub, which has pushed a word from byte cfa_offset on
    UNWIND_ACROSS_FP,     // fp points at a frame on another stack: CFA = fp + 16
    UNWIND_INJECTED,      // as UNWIND_FROM_SP, but the caller was interrupted and made no call
    UNWIND_SIGNAL,        // the kernel's signal frame
    UNWIND_JUMPING,       // an exception or a longjmp has put its goal in place of the caller
    UNWIND_SWITCHED,      // the caller is on another stack, and nothing leads there
    UNWIND_ALL_REGISTERS, // described, but not with three registers
};

struct unwind_rule {
    uint8_t kind;
    bool is_inferred;  // from the machine code, not from unwind data
    int16_t fp_offset; // the caller's fp is saved at CFA + fp_offset; 0 if it is still in place
    int32_t cfa_offset;
};

static inline bool unwind_rule_has_step(struct unwind_rule rule)
{
    return rule.kind >= UNWIND_FROM_SP && rule.kind <= UNWIND_SIGNAL;
}

// Whether the step leads to a return address, and not to an instruction that was interrupted.
static inline bool unwind_rule_returns(struct unwind_rule rule)
{
    return rule.kind != UNWIND_SIGNAL && rule.kind != UNWIND_INJECTED;
}

// Signal handlers and coroutines return to places that nothing called them from.
static inline bool unwind_rule_is_planted(struct unwind_rule rule)
{
    return rule.kind == UNWIND_SIGNAL || rule.kind == UNWIND_PLANTED_ROOT;
}

struct unwind_state {
    uint64_t pc;
    uint64_t sp;
    uint64_t fp;
};

// Reads one word of the stack; false if it is out of reach.
typedef bool unwind_read_word(const void *stack, uint64_t address, uint64_t *word);

#if defined(__x86_64__) || defined(__TARGET_ARCH_x86)
#include "abi/x86_64/unwind_step.h"
#else
#error "dogfish supports x86-64 only"
#endif

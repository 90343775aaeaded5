// One step of unwinding on x86-64. Include abi/unwind_rule.h instead of this file.
#pragma once

// Offsets in the kernel's ucontext, which the stack pointer of a signal frame points at.
enum { UNWIND_SIGNAL_FP = 120, UNWIND_SIGNAL_SP = 160, UNWIND_SIGNAL_PC = 168 };

// The rule of a function that has set up a frame pointer.
#define UNWIND_FRAME_POINTER_RULE \
    ((struct unwind_rule){.kind = UNWIND_FROM_FP, .fp_offset = -16, .cfa_offset = 16})

// Moves `state` to the caller. Returns false, with `state` undefined, if the rule describes no
// step or the stack cannot be read.
static inline __attribute__((always_inline)) bool unwind_step(struct unwind_rule rule,
                                                              unwind_read_word *read,
                                                              const void *stack,
                                                              struct unwind_state *state)
{
    uint64_t sp = state->sp;
    uint64_t offset = (uint64_t)(int64_t)rule.cfa_offset;
    uint64_t cfa;
    switch (rule.kind) {
    case UNWIND_FROM_SP:
    case UNWIND_INJECTED:
        cfa = sp + offset;
        break;
    case UNWIND_FROM_FP:
        cfa = state->fp + offset;
        break;
    case UNWIND_THROUGH_FP:
        if (!read(stack, state->fp + offset, &cfa) || !read(stack, state->fp, &state->fp))
            return false;
        break;
    case UNWIND_PLT:
        cfa = sp + ((state->pc & 15) >= offset ? 16 : 8);
        break;
    case UNWIND_ACROSS_FP:
        state->sp = state->fp + 16;
        return read(stack, state->fp + 8, &state->pc) && read(stack, state->fp, &state->fp);
    case UNWIND_SIGNAL:
        return read(stack, sp + UNWIND_SIGNAL_FP, &state->fp) &&
               read(stack, sp + UNWIND_SIGNAL_SP, &state->sp) &&
               read(stack, sp + UNWIND_SIGNAL_PC, &state->pc);
    default:
        return false;
    }
    // In an epilogue the unwind data still names the slot of a frame pointer that was popped.
    uint64_t fp_slot = cfa + (uint64_t)(int64_t)rule.fp_offset;
    if (rule.fp_offset && fp_slot >= sp && !read(stack, fp_slot, &state->fp))
        return false;
    state->sp = cfa;
    return cfa > sp && read(stack, cfa - 8, &state->pc);
}

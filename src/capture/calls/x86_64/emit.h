// Writes machine code at the end of a module's trampolines.
#pragma once

#include "base/array.h"
#include "capture/calls/architecture.h"

// `text` is a string literal of bytes.
#define EMIT(trampolines, text) buffer_append(&(trampolines)->code, text, sizeof(text) - 1)

static inline uint64_t emit_address(const struct trampolines *trampolines)
{
    return trampolines->address + trampolines->code.size;
}

static inline void emit_u32(struct trampolines *trampolines, uint32_t value)
{
    buffer_append(&trampolines->code, &value, sizeof value);
}

// Stores at `field` the way to `target` from `origin`. Returns false if that is too far.
static inline bool emit_store_distance(uint8_t *field, uint64_t origin, uint64_t target)
{
    int32_t distance = (int32_t)(target - origin);
    memcpy(field, &distance, sizeof distance);
    return origin + (uint64_t)distance == target;
}

// Ends an instruction with the way to `target`.
static inline bool emit_distance(struct trampolines *trampolines, uint64_t target)
{
    emit_u32(trampolines, 0);
    return emit_store_distance(trampolines->code.data + trampolines->code.size - sizeof(int32_t),
                               emit_address(trampolines), target);
}

// What follows stands for the instruction at ELF address `original`.
static inline void emit_detour(struct trampolines *trampolines, uint64_t original)
{
    arrput(trampolines->detours, ((struct detour){trampolines->code.size, original}));
}

// What follows is our own, with the stack as it is at `original`, or as a call leaves it for 0.
static inline void emit_counting_detour(struct trampolines *trampolines, uint64_t original)
{
    arrput(trampolines->detours, ((struct detour){trampolines->code.size, original, true}));
}

// The instructions that begin from `offset` to before `end`, in a form that works here, and the way
// back.
enum entry_state emit_moved(struct trampolines *trampolines, const struct prologue *prologue,
                            uint64_t offset, uint64_t end);

// The unwind rules of CPython's perf trampolines, which have no unwind data. CPython fills arenas
// with copies of one small function, and gives a copy to each code object. Any thread may call.
#pragma once

#include "abi/unwind_rule.h"
#include "binary/image.h"

enum { TRAMPOLINE_ARENA_BYTES = 64 << 10, TRAMPOLINE_PROBE_BYTES = 128 };

struct trampoline_layout {
    const struct trampoline_form *form; // NULL if the code is no arena
    uint32_t lead_bytes;                // before the form, which do not touch the stack
    uint32_t stride;                    // 0 where it is not known
};

// From the first bytes of an arena.
struct trampoline_layout trampolines_read_arena(struct bytes code);
// What the interpreter's own file tells, for arenas that cannot be read.
struct trampoline_layout trampolines_read_image(const struct image *image);
// `offset` counts from the start of the arena. The layout must have a form.
struct unwind_rule trampolines_rule(struct trampoline_layout layout, uint32_t offset,
                                    bool is_return_address);

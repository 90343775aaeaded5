// All that the runtime knows about the processor.
#pragma once

#include "abi/unwind_rule.h"

static inline long system_call(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

// A function's own frame, which tells where it was called from. It lasts as long as that function.
struct call_frame {
    uint64_t caller_fp;
    uint64_t return_address;
};

#define THIS_FRAME ((const struct call_frame *)__builtin_frame_address(0))
// Ends a function whose frame is still needed by its last call, so that this is no tail call.
#define KEEP_FRAME() __asm__ volatile("")

static inline struct unwind_state call_frame_caller(const struct call_frame *frame)
{
    return (struct unwind_state){frame->return_address, (uint64_t)(frame + 1), frame->caller_fp};
}

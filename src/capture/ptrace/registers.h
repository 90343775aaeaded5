// All that the tracer's core knows about the processor. One folder for each architecture has it.
#pragma once

#include <sys/user.h>

#include "capture/event.h"

struct thread_registers {
    struct registers user;
    uint64_t thread_pointer;
    bool is_in_call;
    bool is_in_wait; // in a call where threads lose their CPU, far more than they use it
};

struct registers registers_convert(const struct user_regs_struct *all);
// Of a stopped thread. False if it is gone.
bool registers_read(uint32_t tid, struct thread_registers *registers);
// If `stack`, which was copied from `address` on, is an alternate one for signals, the stack
// pointer of the code that the signal interrupted. Else 0.
uint64_t registers_find_interrupted_stack(struct bytes stack, uint64_t address);

#include "capture/ptrace/registers.h"

#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <ucontext.h>

enum { NARROW_CODE_SEGMENT = 0x23, WIDE_CODE_SEGMENT = 0x33, FRAME_ALIGNMENT = 16 };

// Reading its CPU time makes the scheduler notice that a thread has had its turn.
static bool is_wait(uint64_t number)
{
    static const uint16_t waits[] = {
        SYS_clock_gettime,   SYS_getrusage,
        SYS_times,           SYS_sched_yield,
        SYS_nanosleep,       SYS_clock_nanosleep,
        SYS_restart_syscall, SYS_pause,
        SYS_futex,           SYS_poll,
        SYS_ppoll,           SYS_select,
        SYS_pselect6,        SYS_epoll_wait,
        SYS_epoll_pwait,     SYS_epoll_pwait2,
        SYS_rt_sigsuspend,   SYS_rt_sigtimedwait,
    };
    for (size_t i = 0; i < COUNT_OF(waits); i++)
        if (number == waits[i])
            return true;
    return false;
}

struct registers registers_convert(const struct user_regs_struct *all)
{
    if (all->cs != NARROW_CODE_SEGMENT)
        return (struct registers){{all->rax, all->rdx, all->rcx, all->rbx, all->rsi, all->rdi,
                                   all->rbp, all->rsp, all->r8, all->r9, all->r10, all->r11,
                                   all->r12, all->r13, all->r14, all->r15, all->rip},
                                  8};
    struct registers narrow = {
        {all->rax, all->rcx, all->rdx, all->rbx, all->rsp, all->rbp, all->rsi, all->rdi, all->rip},
        4};
    for (size_t i = 0; i < CFI_REGISTER_COUNT; i++)
        narrow.values[i] &= UINT32_MAX;
    return narrow;
}

bool registers_read(uint32_t tid, struct thread_registers *registers)
{
    struct user_regs_struct all;
    if (ptrace(PTRACE_GETREGS, tid, NULL, &all) != 0)
        return false;
    *registers = (struct thread_registers){.is_in_call = (int32_t)all.orig_rax >= 0};
    registers->user = registers_convert(&all);
    if (all.cs == NARROW_CODE_SEGMENT)
        return true;
    registers->thread_pointer = all.fs_base;
    registers->is_in_wait = is_wait(all.orig_rax);
    return true;
}

// The start of the kernel's ucontext.
struct signal_context {
    uint64_t flags;
    uint64_t link;
    uint64_t stack_start;
    uint64_t stack_flags;
    uint64_t stack_bytes;
    uint64_t saved[NGREG];
};

// A find that is no signal frame does no harm: only the unwinder's own steps lead into that copy.
uint64_t registers_find_interrupted_stack(struct bytes stack, uint64_t address)
{
    struct signal_context context;
    for (size_t offset = -address % FRAME_ALIGNMENT; offset + sizeof context <= stack.size;
         offset += FRAME_ALIGNMENT) {
        uint16_t segment;
        memcpy(&segment, stack.data + offset + offsetof(struct signal_context, saved[REG_CSGSFS]),
               sizeof segment);
        if (segment != WIDE_CODE_SEGMENT)
            continue;
        memcpy(&context, stack.data + offset, sizeof context);
        if (!context.link && address - context.stack_start < context.stack_bytes &&
            context.saved[REG_RSP] - context.stack_start >= context.stack_bytes)
            return context.saved[REG_RSP];
    }
    return 0;
}

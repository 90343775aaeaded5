// Has a stopped thread make a system call. What it needs to go on as before lies on its own stack,
// so it does not depend on the recorder's living to see the call end.
#include <asm/prctl.h>
#include <errno.h>
#include <linux/rseq.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

#include "capture/calls/architecture.h"
#include "capture/calls/code_memory.h"
#include "capture/ptrace/blocking_calls.h"

enum { RED_ZONE_BYTES = 128, SAVED_WORDS = 10, SYSCALL_BYTES = 2 };

struct saved_registers {
    unsigned long long *places[SAVED_WORDS];
};

// In the order in which the stub pops them, the arguments first.
static struct saved_registers saved_of(struct user_regs_struct *all)
{
    return (struct saved_registers){{&all->rdi, &all->rsi, &all->rdx, &all->r10, &all->r8, &all->r9,
                                     &all->rax, &all->rcx, &all->r11, &all->rip}};
}

struct bytes system_call_stub(void)
{
    static const char code[] = "\x48\x89\x37"                         // mov [rdi], rsi
                               "\x0f\x05"                             // syscall
                               "\x5f\x5e\x5a\x41\x5a\x41\x58\x41\x59" // pop the arguments
                               "\x58\x59\x41\x5b"                     // pop rax, rcx, r11
                               "\xc2\x80\x00";                        // ret, over the red zone
    return (struct bytes){(const uint8_t *)code, sizeof code - 1};
}

// The kernel would start such a sequence again, but only if it finds the thread still in it.
static void leave_restartable_sequence(pid_t tid, int memory, struct user_regs_struct *registers)
{
    struct __ptrace_rseq_configuration place;
    uint64_t address;
    struct rseq_cs sequence;
    if (ptrace(PTRACE_GET_RSEQ_CONFIGURATION, tid, sizeof place, &place) > 0 &&
        code_memory_read(memory, place.rseq_abi_pointer + offsetof(struct rseq, rseq_cs),
                         sizeof address, &address) &&
        address && code_memory_read(memory, address, sizeof sequence, &sequence) &&
        registers->rip - sequence.start_ip < sequence.post_commit_offset)
        registers->rip = sequence.abort_ip;
}

// Does what the kernel would, on the way back to the program.
static void restart_call(struct user_regs_struct *registers)
{
    uint64_t reason = -registers->rax;
    if ((int64_t)registers->orig_rax < 0 || !call_will_restart((int64_t)registers->rax))
        return;
    registers->rax = reason == RESTART_BLOCK ? SYS_restart_syscall : registers->orig_rax;
    registers->rip -= SYSCALL_BYTES;
}

bool system_call_prepare(pid_t tid, int memory, uint64_t stub_address, long number,
                         const uint64_t arguments[SYSTEM_CALL_ARGUMENTS],
                         struct thread_state *state)
{
    if (ptrace(PTRACE_GETREGS, tid, NULL, &state->registers) != 0)
        return false;
    leave_restartable_sequence(tid, memory, &state->registers);
    struct user_regs_struct registers = state->registers;
    restart_call(&registers);
    struct saved_registers saved = saved_of(&registers);
    uint64_t words[SAVED_WORDS];
    for (size_t i = 0; i < SAVED_WORDS; i++)
        words[i] = *saved.places[i];
    for (size_t i = 0; i < SYSTEM_CALL_ARGUMENTS; i++)
        *saved.places[i] = arguments[i];
    registers.rax = (uint64_t)number;
    registers.orig_rax = UINT64_MAX; // or the kernel might restart the call that has ended
    registers.rip = stub_address;
    registers.rsp -= RED_ZONE_BYTES + sizeof words;
    return code_memory_write(memory, registers.rsp,
                             (struct bytes){(const uint8_t *)words, sizeof words}) &&
           ptrace(PTRACE_SETREGS, tid, NULL, &registers) == 0;
}

// Letting go of a thread has the kernel look for signals, and so for a call to restart.
bool system_call_conclude(pid_t tid, const struct thread_state *state, uint64_t *result)
{
    struct user_regs_struct registers;
    if (ptrace(PTRACE_GETREGS, tid, NULL, &registers) != 0)
        return false;
    *result = registers.rax;
    return ptrace(PTRACE_SETREGS, tid, NULL, &state->registers) == 0;
}

bool system_call_set_thread_pointer(pid_t tid)
{
    struct user_regs_struct registers;
    return ptrace(PTRACE_GETREGS, tid, NULL, &registers) == 0 &&
           registers.orig_rax == SYS_arch_prctl && registers.rdi == ARCH_SET_FS;
}

void thread_undo_interruption(pid_t tid)
{
    struct call_site site;
    if (!call_site_read(tid, &site) || site.result != -EINTR || !blocking_call_find(site.number))
        return;
    site.result = -RESTART_UNLESS_HANDLED;
    call_site_write(tid, &site, false);
}

bool thread_get_place(pid_t tid, struct thread_place *place)
{
    struct user_regs_struct registers;
    if (ptrace(PTRACE_GETREGS, tid, NULL, &registers) != 0)
        return false;
    *place = (struct thread_place){registers.rip, registers.rsp};
    return true;
}

bool thread_set_pc(pid_t tid, uint64_t pc)
{
    return ptrace(PTRACE_POKEUSER, tid, offsetof(struct user_regs_struct, rip), pc) == 0;
}

// Has a stopped thread make a system call. What it needs to go on as before lies on its own stack,
// so it does not depend on the recorder's living to see the call end.
#include <asm/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <unistd.h>

#include "capture/calls/architecture.h"

enum { RED_ZONE_BYTES = 128, SAVED_WORDS = 10 };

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
    static const char code[] = "\x0f\x05"                             // syscall
                               "\x5f\x5e\x5a\x41\x5a\x41\x58\x41\x59" // pop the arguments
                               "\x58\x59\x41\x5b"                     // pop rax, rcx, r11
                               "\xc2\x80\x00";                        // ret, over the red zone
    return (struct bytes){(const uint8_t *)code, sizeof code - 1};
}

bool system_call_prepare(pid_t pid, int memory, uint64_t stub_address, long number,
                         const uint64_t arguments[SYSTEM_CALL_ARGUMENTS])
{
    struct user_regs_struct registers;
    if (ptrace(PTRACE_GETREGS, pid, NULL, &registers) != 0)
        return false;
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
    return pwrite(memory, words, sizeof words, (off_t)registers.rsp) == sizeof words &&
           ptrace(PTRACE_SETREGS, pid, NULL, &registers) == 0;
}

bool system_call_conclude(pid_t pid, int memory, uint64_t *result)
{
    struct user_regs_struct registers;
    uint64_t words[SAVED_WORDS];
    if (ptrace(PTRACE_GETREGS, pid, NULL, &registers) != 0 ||
        pread(memory, words, sizeof words, (off_t)registers.rsp) != sizeof words)
        return false;
    *result = registers.rax;
    struct saved_registers saved = saved_of(&registers);
    for (size_t i = 0; i < SAVED_WORDS; i++)
        *saved.places[i] = words[i];
    registers.orig_rax = UINT64_MAX;
    registers.rsp += RED_ZONE_BYTES + sizeof words;
    return ptrace(PTRACE_SETREGS, pid, NULL, &registers) == 0;
}

bool system_call_set_thread_pointer(pid_t pid)
{
    struct user_regs_struct registers;
    return ptrace(PTRACE_GETREGS, pid, NULL, &registers) == 0 &&
           registers.orig_rax == SYS_arch_prctl && registers.rdi == ARCH_SET_FS;
}

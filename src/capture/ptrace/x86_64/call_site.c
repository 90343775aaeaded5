#include "capture/ptrace/call_site.h"

#include <linux/audit.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

#include "abi/x86_64/task_registers.h"
#include "capture/calls/code_memory.h"
#include "capture/ptrace/registers.h"

enum { RED_ZONE_BYTES = 128, SAVED_WORDS = 8 };

static void read_arguments(bool is_narrow, struct call_site *site)
{
    const struct user_regs_struct *all = &site->registers;
    const uint64_t wide[] = {all->rdi, all->rsi, all->rdx, all->r10, all->r8, all->r9};
    const uint64_t narrow[] = {all->rbx, all->rcx, all->rdx, all->rsi, all->rdi, all->rbp};
    for (size_t i = 0; i < SYSCALL_MAX_ARGUMENTS; i++)
        site->arguments[i] = is_narrow ? (uint32_t)narrow[i] : wide[i];
}

bool call_site_read(pid_t tid, struct call_site *site)
{
    *site = (struct call_site){.number = -1};
    const struct user_regs_struct *all = &site->registers;
    if (ptrace(PTRACE_GETREGS, tid, NULL, &site->registers) != 0)
        return false;
    site->pc = all->rip;
    site->sp = all->rsp;
    site->thread_pointer = all->fs_base;
    if ((int)all->orig_rax < 0)
        return true;
    // Before Linux 5.3, only the registers tell.
    struct __ptrace_syscall_info info = {
        .op = (int)all->rax == TASK_NO_RESULT ? PTRACE_SYSCALL_INFO_ENTRY : 0,
        .arch = all->cs == TASK_32_BIT_CODE_SEGMENT ? AUDIT_ARCH_I386 : AUDIT_ARCH_X86_64,
    };
    ptrace(PTRACE_GET_SYSCALL_INFO, tid, sizeof info, &info);
    bool is_narrow = info.arch == AUDIT_ARCH_I386;
    // The instruction leaves its end in rcx. A thread that has been set back to repeat its call, or
    // sent to a handler, still has the call's number, but no result.
    if (!info.op && !is_narrow && all->rcx != all->rip)
        return true;
    site->number =
        (int)MINIMUM((uint32_t)all->orig_rax, SYSCALL_LIMIT - 1U) + (is_narrow ? SYSCALL_LIMIT : 0);
    site->is_entry = info.op == PTRACE_SYSCALL_INFO_ENTRY;
    site->result = is_narrow && syscall_has_failed((uint64_t)(int32_t)all->rax) ? (int32_t)all->rax
                                                                                : (int64_t)all->rax;
    read_arguments(is_narrow, site);
    return true;
}

void call_site_write(pid_t tid, const struct call_site *site, bool is_final)
{
    struct user_regs_struct all = site->registers;
    all.rax = (uint64_t)site->result;
    all.orig_rax = is_final ? UINT64_MAX : all.orig_rax;
    ptrace(PTRACE_SETREGS, tid, NULL, &all);
}

bool call_site_is_rewound(const struct call_site *site, const struct call_site *earlier)
{
    return site->sp == earlier->sp && site->pc == earlier->pc - TASK_CALL_BYTES;
}

struct registers call_site_registers(const struct call_site *site)
{
    struct user_regs_struct all = site->registers;
    all.rip -= site->number >= 0 ? TASK_CALL_BYTES : 0;
    return registers_convert(&all);
}

int call_number_widen(int number)
{
    // Those whose time-out is in milliseconds, or has 64-bit fields, or that have none.
    static const uint16_t pairs[][2] = {
        {256, SYS_epoll_wait}, {319, SYS_epoll_pwait},     {441, SYS_epoll_pwait2},
        {420, SYS_semtimedop}, {421, SYS_rt_sigtimedwait},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (number == SYSCALL_LIMIT + pairs[i][0])
            return pairs[i][1];
    return number < SYSCALL_LIMIT ? number : -1;
}

struct bytes detour_stub(void)
{
    // It ends in a jump, as a shadow stack would refuse a return.
    static const char code[] = "\x0f\x05"                         // syscall
                               "\x48\x85\xc0\x79\x02\x31\xc0"     // rax = max(rax, 0)
                               "\x59\x48\x01\xc8"                 // pop rcx; add rax, rcx
                               "\x5f\x5e\x5a\x41\x5a\x41\x58"     // pop the arguments
                               "\x59\x9d"                         // pop rcx and the flags
                               "\x48\x8d\xa4\x24\xc8\x00\x00\x00" // lea rsp, [rsp + 200]
                               "\xff\xe1";                        // jmp rcx
    _Static_assert(DETOUR_SCRATCH_BYTES + RED_ZONE_BYTES == 200 && (sizeof code - 1) % 8 == 0, "");
    return (struct bytes){(const uint8_t *)code, sizeof code - 1};
}

uint64_t detour_scratch_address(const struct call_site *site)
{
    return site->sp - RED_ZONE_BYTES - DETOUR_SCRATCH_BYTES;
}

bool detour_begin(pid_t tid, int memory, uint64_t stub_address, const struct call_site *site,
                  const struct detour_call *call)
{
    struct user_regs_struct all = site->registers;
    uint64_t words[SAVED_WORDS + COUNT_OF(call->scratch)] = {
        (uint64_t)call->done, all.rdi, all.rsi, all.rdx, all.r10, all.r8, all.rip, all.eflags,
    };
    memcpy(words + SAVED_WORDS, call->scratch, sizeof call->scratch);
    unsigned long long *places[] = {&all.rdi, &all.rsi, &all.rdx, &all.r10, &all.r8};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        *places[i] = call->arguments[i];
    all.rax = (uint64_t)call->number;
    all.orig_rax = UINT64_MAX;
    all.rip = stub_address;
    all.rsp -= RED_ZONE_BYTES + sizeof words;
    return code_memory_write(memory, all.rsp,
                             (struct bytes){(const uint8_t *)words, sizeof words}) &&
           ptrace(PTRACE_SETREGS, tid, NULL, &all) == 0;
}

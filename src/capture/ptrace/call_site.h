// A stopped thread's registers, as those of a system call. One folder for each architecture
// implements it. Only the thread's tracer may call.
#pragma once

#include <sys/types.h>
#include <sys/user.h>

#include "model/syscalls.h"
#include "unwind/architecture.h"

// What an interrupted call returns to the kernel, which then makes it again or gives EINTR.
enum {
    RESTART_SYS = 512,
    RESTART_ALWAYS = 513,
    RESTART_UNLESS_HANDLED = 514,
    RESTART_BLOCK = 516,
};

enum { DETOUR_SCRATCH_BYTES = 72 };

struct call_site {
    int number;     // as in model/syscalls.h; negative unless it is entering or leaving a call
    bool is_entry;  // then `result` means nothing
    int64_t result; // or a negated error
    uint64_t arguments[SYSCALL_MAX_ARGUMENTS];
    uint64_t pc;
    uint64_t sp;
    uint64_t thread_pointer;
    struct user_regs_struct registers;
};

static inline bool call_will_restart(int64_t result)
{
    return result == -RESTART_SYS || result == -RESTART_ALWAYS ||
           result == -RESTART_UNLESS_HANDLED || result == -RESTART_BLOCK;
}

// False if the thread is gone.
bool call_site_read(pid_t tid, struct call_site *site);
// Gives the thread the site's registers and result. With `is_final` it is past the call, also for
// the kernel and for later stops.
void call_site_write(pid_t tid, const struct call_site *site, bool is_final);
// Whether the kernel has set the thread back, to make the call of `earlier` again.
bool call_site_is_rewound(const struct call_site *site, const struct call_site *earlier);
// For unwinding: within a call, the pc is that of its instruction.
struct registers call_site_registers(const struct call_site *site);
// The number that a 64-bit program has for the same call, or -1 if that is not known.
int call_number_widen(int number);

// A detour is one more call that a thread makes before it returns from its own. The tracer puts
// the registers back at the next stop. If there is no tracer by then, a stub does that, and has the
// program's call return `done`, plus the detour's result unless that is an error.
struct detour_call {
    int number;
    uint64_t arguments[SYSCALL_MAX_ARGUMENTS]; // the last stays as it is
    int64_t done;
    uint64_t scratch[DETOUR_SCRATCH_BYTES / sizeof(uint64_t)];
};

// Its size is a multiple of 8.
struct bytes detour_stub(void);
// Where `scratch` will lie: on the thread's stack, in the part that is not in use.
uint64_t detour_scratch_address(const struct call_site *site);
// For a 64-bit thread. `memory` is from calls/code_memory.h.
bool detour_begin(pid_t tid, int memory, uint64_t stub_address, const struct call_site *site,
                  const struct detour_call *call);

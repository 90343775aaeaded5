#include "capture/calls/tracee.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

enum {
    STOP_IN_CALL = SIGTRAP | 0x80,
    STOP_AT_EXEC = SIGTRAP | PTRACE_EVENT_EXEC << 8,
    STOP_CONTINUED = SIGTRAP | PTRACE_EVENT_STOP << 8,
    MOST_ERRNO = 4095,
    MOST_LOADER_CALLS = 1000000,
};

struct error *tracee_seize(pid_t pid, struct tracee *tracee)
{
    *tracee = (struct tracee){pid, .memory = -1};
    if (ptrace(PTRACE_SEIZE, pid, NULL, (long)(PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD)) != 0)
        return error_advise(error_from_errno(errno, "cannot hold the command to count its calls"),
                            "That takes ptrace, which a debugger, a container or "
                            "kernel.yama.ptrace_scope may be keeping from dogfish.");
    tracee->is_held = true;
    return NULL;
}

// Passes signals on. One that stops the process ends the hold, or the recorder would hang with it.
static bool await(struct tracee *tracee, enum __ptrace_request request, int wanted)
{
    while (tracee->is_held) {
        // Only look: the status of a command that has ended is for launch.h to collect.
        siginfo_t info;
        if (waitid(P_PID, (id_t)tracee->pid, &info, WEXITED | WSTOPPED | WNOWAIT) != 0) {
            tracee->is_held = errno == EINTR;
            continue;
        }
        if (info.si_code != CLD_TRAPPED)
            tracee->is_held = false;
        else if (info.si_status == wanted)
            return true;
        else if (info.si_status < NSIG || info.si_status == STOP_CONTINUED)
            ptrace(request, tracee->pid, NULL, info.si_status < NSIG ? (long)info.si_status : 0L);
        else
            tracee_release(tracee);
    }
    errno = EINTR;
    return false;
}

// To the start or the end of a system call, whichever comes next.
static bool step(struct tracee *tracee)
{
    return tracee->is_held && ptrace(PTRACE_SYSCALL, tracee->pid, NULL, NULL) == 0 &&
           await(tracee, PTRACE_SYSCALL, STOP_IN_CALL);
}

static bool step_over_call(struct tracee *tracee)
{
    bool has_started = step(tracee);
    return has_started && step(tracee);
}

bool tracee_await_exec(struct tracee *tracee)
{
    if (!await(tracee, PTRACE_CONT, STOP_AT_EXEC) || !step(tracee))
        return false;
    AUTO_FREE char *path = memory_format("/proc/%d/mem", tracee->pid);
    tracee->memory = open(path, O_RDWR | O_CLOEXEC);
    return tracee->memory >= 0;
}

// glibc's loader can size thread-local storage only when it has seen every library.
bool tracee_await_libraries(struct tracee *tracee)
{
    for (int i = 0; i < MOST_LOADER_CALLS && step_over_call(tracee); i++)
        if (system_call_set_thread_pointer(tracee->pid))
            return true;
    return false;
}

void tracee_place_stub(struct tracee *tracee, uint64_t address)
{
    struct bytes stub = system_call_stub();
    if (!tracee->stub_address && -address % (uint64_t)getpagesize() >= stub.size &&
        tracee_write(tracee, address, stub))
        tracee->stub_address = address;
}

bool tracee_call(struct tracee *tracee, long number,
                 const uint64_t arguments[SYSTEM_CALL_ARGUMENTS], uint64_t *result)
{
    errno = EPERM;
    if (!tracee->is_held || !tracee->stub_address ||
        !system_call_prepare(tracee->pid, tracee->memory, tracee->stub_address, number,
                             arguments) ||
        !step_over_call(tracee) || !system_call_conclude(tracee->pid, tracee->memory, result))
        return false;
    bool has_failed = *result >= (uint64_t)-MOST_ERRNO;
    errno = has_failed ? (int)-*result : 0;
    return !has_failed;
}

bool tracee_write(const struct tracee *tracee, uint64_t address, struct bytes bytes)
{
    return tracee->is_held &&
           pwrite(tracee->memory, bytes.data, bytes.size, (off_t)address) == (ssize_t)bytes.size;
}

void tracee_release(struct tracee *tracee)
{
    if (tracee->is_held)
        ptrace(PTRACE_DETACH, tracee->pid, NULL, NULL);
    tracee->is_held = false;
    file_close(&tracee->memory);
}

#include "capture/calls/tracee.h"

#include <errno.h>
#include <sched.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "capture/calls/code_memory.h"
#include "capture/ptrace/access.h"
#include "capture/ptrace/ptracer.h"

enum {
    STOP_NEVER = 0,
    STOP_IN_CALL = SIGTRAP | 0x80,
    STOP_AT_EXEC = SIGTRAP | PTRACE_EVENT_EXEC << 8,
    STOP_INTERRUPTED = SIGTRAP | PTRACE_EVENT_STOP << 8,
    MOST_ERRNO = 4095,
    MOST_LOADER_CALLS = 1000000,
    MOST_SIGNALS = 100, // that may come in the way of one system call
    BUSY_LOOKS = 1000,
};

bool tracee_seize(pid_t tid, struct tracee *tracee)
{
    *tracee = (struct tracee){tid, .memory = -1};
    if (ptracer_current() &&
        procfs_status_number((uint32_t)tid, "TracerPid:", 10) == (uint64_t)gettid()) {
        tracee->lender = ptracer_current();
        return tracee->is_held = true;
    }
    long options = PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD;
    return tracee->is_held = ptrace(PTRACE_SEIZE, tid, NULL, options) == 0;
}

static struct error *explain_refusal(const struct launch *launch, const char *purpose, int number)
{
    struct error *error = ptrace_explain_refusal((uint32_t)launch->pid, number);
    memory_replace_string(&error->cause,
                          memory_format("cannot hold the command %s: %s", purpose, error->cause));
    return error;
}

struct error *tracee_seize_command(struct launch *launch, const char *purpose,
                                   struct tracee *tracee)
{
    const char *name = launch->command[0];
    *tracee = (struct tracee){.memory = -1};
    if (geteuid() != 0 && launch_gains_privileges(name, NULL))
        return error_advise(
            error_new("%s would lose its privileges while it is held %s", name, purpose),
            "Record it as root.");
    if (!tracee_seize(launch->pid, tracee))
        return explain_refusal(launch, purpose, errno);
    launch_let_go(launch);
    return NULL;
}

void tracee_interrupt(const struct tracee *tracee)
{
    ptrace(PTRACE_INTERRUPT, tracee->tid, NULL, NULL);
    struct traced_thread *thread =
        tracee->lender ? ptracer_find(tracee->lender, (uint32_t)tracee->tid) : NULL;
    if (thread)
        ptracer_interrupt(tracee->lender, thread);
}

// Has the lender deal with a stop or an end, as if it had found it by itself.
static void hand_back(struct tracee *tracee)
{
    ptracer_attend(tracee->lender, (uint32_t)tracee->tid);
    tracee->is_in_call = false;
    tracee->is_held &= ptracer_find(tracee->lender, (uint32_t)tracee->tid) != NULL;
}

// Why it has stopped: a signal on its way in, or more than that can be.
static int next_stop(struct tracee *tracee)
{
    // Only look: the status of a command that has ended is for launch.h to collect.
    int flags = WEXITED | WSTOPPED | WNOWAIT | __WALL | (tracee->deadline_ns ? WNOHANG : 0);
    for (unsigned looks = 0; tracee->is_held; looks++) {
        siginfo_t info = {0};
        int result = waitid(P_PID, (id_t)tracee->tid, &info, flags);
        tracee->is_in_call = info.si_code == CLD_TRAPPED && info.si_status == STOP_IN_CALL;
        if (result != 0)
            tracee->is_held = errno == EINTR;
        else if (info.si_code == CLD_TRAPPED)
            return info.si_status;
        else if (info.si_pid || clock_now_ns() > tracee->deadline_ns)
            tracee->is_held = false;
        else if (looks < BUSY_LOOKS)
            sched_yield();
        else
            nanosleep(&(struct timespec){.tv_nsec = NS_PER_MS / 10}, NULL);
    }
    if (tracee->lender)
        hand_back(tracee);
    return STOP_NEVER;
}

// Passes signals on. One that stops the process ends the hold, or the recorder would hang with it.
static bool await(struct tracee *tracee, enum __ptrace_request request, int wanted)
{
    for (int stop; (stop = next_stop(tracee)) != STOP_NEVER;) {
        if (stop == wanted)
            return true;
        bool is_lenders =
            tracee->lender && request == PTRACE_CONT && stop >> 8 != PTRACE_EVENT_STOP;
        if (stop >= NSIG && stop != STOP_INTERRUPTED && !is_lenders) {
            tracee_release(tracee);
            break;
        }
        if (wanted == STOP_INTERRUPTED) // any other stop uses up the request for that one
            tracee_interrupt(tracee);
        if (is_lenders)
            hand_back(tracee);
        else
            ptrace(request, tracee->tid, NULL, stop < NSIG ? (long)stop : 0L);
    }
    errno = EINTR;
    return false;
}

bool tracee_await_stop(struct tracee *tracee)
{
    if (!await(tracee, PTRACE_CONT, STOP_INTERRUPTED))
        return false;
    thread_undo_interruption(tracee->tid);
    return true;
}

bool tracee_open_memory(struct tracee *tracee)
{
    tracee->memory = code_memory_open((uint32_t)tracee->tid);
    return tracee->memory >= 0;
}

static bool resume_to_call(const struct tracee *tracee)
{
    return tracee->is_held && ptrace(PTRACE_SYSCALL, tracee->tid, NULL, NULL) == 0;
}

// To the start or the end of a system call, whichever comes next.
static bool step(struct tracee *tracee)
{
    return resume_to_call(tracee) && await(tracee, PTRACE_SYSCALL, STOP_IN_CALL);
}

bool tracee_await_exec(struct tracee *tracee)
{
    if (!await(tracee, PTRACE_CONT, STOP_AT_EXEC))
        return false;
    if (!tracee->lender)
        return step(tracee) && tracee_open_memory(tracee);
    tracee_interrupt(tracee);
    hand_back(tracee);
    return await(tracee, PTRACE_CONT, STOP_INTERRUPTED) && tracee_open_memory(tracee);
}

// glibc's loader can size thread-local storage only when it has seen every library.
bool tracee_await_libraries(struct tracee *tracee)
{
    for (int i = 0; i < 2 * MOST_LOADER_CALLS && step(tracee); i++)
        if (i % 2 && system_call_set_thread_pointer(tracee->tid))
            return true;
    return false;
}

bool tracee_place_stub(struct tracee *tracee, uint64_t address)
{
    struct bytes stub = system_call_stub();
    if (!tracee->stub_address && -address % (uint64_t)getpagesize() >= stub.size &&
        tracee_write(tracee, address, stub))
        tracee->stub_address = address;
    return tracee->stub_address == address;
}

// A signal that comes before the call is delivered where the thread really was, and the call is
// then made from the start of its handler.
static bool run_stub(struct tracee *tracee, uint64_t address, long number,
                     const uint64_t arguments[SYSTEM_CALL_ARGUMENTS], uint64_t *result)
{
    errno = EPERM;
    for (int i = 0; i < MOST_SIGNALS && tracee->is_held && tracee->stub_address; i++) {
        struct thread_state state;
        if (!system_call_prepare(tracee->tid, tracee->memory, address, number, arguments, &state) ||
            !resume_to_call(tracee))
            return false;
        int stop = next_stop(tracee);
        if (stop == STOP_IN_CALL)
            return step(tracee) && system_call_conclude(tracee->tid, &state, result);
        if (!system_call_conclude(tracee->tid, &state, result) ||
            !await(tracee, PTRACE_CONT, STOP_INTERRUPTED))
            return false;
    }
    return false;
}

bool tracee_call(struct tracee *tracee, long number,
                 const uint64_t arguments[SYSTEM_CALL_ARGUMENTS], uint64_t *result)
{
    if (!run_stub(tracee, tracee->stub_address + STUB_STORE_BYTES, number, arguments, result))
        return false;
    bool has_failed = *result >= (uint64_t)-MOST_ERRNO;
    errno = has_failed ? (int)-*result : 0;
    return !has_failed;
}

bool tracee_store(struct tracee *tracee, uint64_t address, uint64_t word)
{
    uint64_t ignored;
    return run_stub(tracee, tracee->stub_address, SYS_getpid,
                    (uint64_t[]){address, word, 0, 0, 0, 0}, &ignored);
}

bool tracee_write(const struct tracee *tracee, uint64_t address, struct bytes bytes)
{
    return tracee->is_held && code_memory_write(tracee->memory, address, bytes);
}

void tracee_release(struct tracee *tracee)
{
    if (tracee->is_held && !tracee->lender) {
        ptrace(PTRACE_DETACH, tracee->tid, NULL, NULL);
    } else if (tracee->is_held && tracee->is_in_call) {
        // The kernel restarts the thread's own call only on its way from a stop of this kind.
        tracee_interrupt(tracee);
        ptrace(PTRACE_CONT, tracee->tid, NULL, NULL);
    }
    tracee->is_held = false;
    file_close(&tracee->memory);
}

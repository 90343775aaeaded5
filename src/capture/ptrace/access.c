#include "capture/ptrace/access.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/lockdown.h"
#include "capture/procfs.h"

static uint32_t tracer_of(uint32_t tid)
{
    return procfs_process_of((uint32_t)procfs_status_number(tid, "TracerPid:", 10));
}

// The files of a process that is not dumpable belong to root, whoever runs it.
static bool is_foreign(uint32_t tid)
{
    AUTO_FREE char *path = memory_format("/proc/%u/exe", tid);
    char first;
    return readlink(path, &first, sizeof first) < 0 && errno == EACCES;
}

struct error *ptrace_explain_refusal(uint32_t tid, int number)
{
    uint32_t self = (uint32_t)getpid(), tracer = tracer_of(tid);
    bool is_launched = procfs_status_number(tid, "PPid:", 10) == self;
    AUTO_FREE char *name = is_launched ? memory_copy_string("the command")
                                       : memory_format("process %u", procfs_process_of(tid));
    AUTO_FREE char *tracer_name = tracer ? procfs_name(tracer) : NULL;
    AUTO_FREE char *holder = tracer_name ? memory_format("%s (pid %u)", tracer_name, tracer) : NULL;
    struct lockdown lockdown = lockdown_read();
    return lockdown_explain_ptrace(&lockdown,
                                   &(struct lockdown_subject){name, is_launched, is_foreign(tid),
                                                              holder, tracer == tracer_of(self)},
                                   number);
}

struct error *ptrace_probe(bool launches)
{
    struct lockdown lockdown = lockdown_read();
    TRY(lockdown_check_yama(&lockdown, &(struct lockdown_subject){.is_launched = launches}));
    pid_t parent = getpid(), child = fork();
    if (child < 0)
        return error_from_errno(errno, "cannot start a process to try ptrace on");
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        while (getppid() == parent)
            pause();
        _exit(EXIT_SUCCESS);
    }
    struct error *error = ptrace(PTRACE_SEIZE, child, NULL, NULL) == 0
                              ? NULL
                              : ptrace_explain_refusal((uint32_t)child, errno);
    kill(child, SIGKILL);
    for (int status; waitpid(child, &status, 0) > 0 && WIFSTOPPED(status);)
        continue;
    return error;
}

// Seizes the threads that the target has. None is stopped for that.
#include <errno.h>
#include <sys/ptrace.h>
#include <unistd.h>

#include "base/array.h"
#include "capture/ptrace/access.h"
#include "capture/ptrace/state.h"

static struct error *seize_thread(struct ptracer *tracer, uint32_t pid, uint32_t tid)
{
    long options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK |
                   PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC;
    if (ptrace(PTRACE_SEIZE, tid, NULL, options) != 0) {
        int number = errno;
        if (number == ESRCH || procfs_is_dead(tid))
            return NULL;
        // One that was born to a seized thread is ours already.
        if (procfs_status_number(tid, "TracerPid:", 10) != (uint64_t)tracer->own_tid)
            return ptrace_explain_refusal(tid, number);
    }
    threads_add(tracer, pid, tid, NULL);
    return NULL;
}

static struct error *seize_process(struct ptracer *tracer, uint32_t pid)
{
    // Those that are not seized yet can start others.
    for (size_t count = SIZE_MAX; count != tracer->threads.count;) {
        count = tracer->threads.count;
        AUTO_ARRAY uint32_t *tids = procfs_threads(pid);
        array_each (tid, tids)
            TRY(ptracer_find(tracer, *tid) ? NULL : seize_thread(tracer, pid, *tid));
    }
    return NULL;
}

struct error *attach_to_target(struct ptracer *tracer)
{
    const struct engine_request *request = tracer->plan.request;
    array_each (pid, request->target->pids)
        TRY(seize_process(tracer, *pid));
    if (request->launch)
        request->launch->is_traced = ptracer_find(tracer, (uint32_t)request->launch->pid);
    return NULL;
}

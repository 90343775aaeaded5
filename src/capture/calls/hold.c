#include "capture/calls/hold.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/map.h"
#include "capture/procfs.h"
#include "capture/ptrace/access.h"
#include "capture/ptrace/ptracer.h"

#define STOPPING_PATIENCE_NS NS_PER_SECOND
#define WORKING_PATIENCE_NS (30 * NS_PER_SECOND)

struct hold {
    uint32_t pid;
    enum hold_kind kind;
    hold_work *work;
    void *context;
    struct tracee *threads; // an array
    struct map seen;        // by tid
    struct error *error;
};

static struct error *interrupt_new_threads(struct hold *hold)
{
    AUTO_ARRAY uint32_t *tids = procfs_threads(hold->pid);
    array_each (tid, tids) {
        if (map_get(&hold->seen, *tid) ||
            (hold->kind == HOLD_ONE_RUNNING && (hold->threads || procfs_thread_state(*tid) != 'R')))
            continue;
        map_put(&hold->seen, *tid, 1);
        struct tracee tracee;
        if (tracee_seize((pid_t)*tid, &tracee)) {
            tracee_interrupt(&tracee);
            arrput(hold->threads, tracee);
            continue;
        }
        int number = errno;
        if (number != ESRCH && !procfs_is_dead(*tid))
            return ptrace_explain_refusal(*tid, number);
    }
    return NULL;
}

// Waits for all, whatever becomes of one: only a stopped thread can be let go unharmed.
static bool await_threads(struct hold *hold, size_t first)
{
    uint64_t deadline_ns = clock_now_ns() + STOPPING_PATIENCE_NS;
    bool are_stopped = true;
    size_t kept = first;
    for (size_t i = first; i < arrlenu(hold->threads); i++) {
        struct tracee *tracee = &hold->threads[i];
        tracee->deadline_ns = deadline_ns;
        if (tracee_await_stop(tracee))
            hold->threads[kept++] = *tracee;
        else
            are_stopped &= procfs_is_dead((uint32_t)tracee->tid);
    }
    arrsetlen(hold->threads, kept);
    return are_stopped;
}

static struct error *stop_threads(struct hold *hold)
{
    // Those that still run can start others.
    for (size_t seen = SIZE_MAX; seen != hold->seen.count;) {
        seen = hold->seen.count;
        size_t first = arrlenu(hold->threads);
        struct error *error = interrupt_new_threads(hold);
        if (!await_threads(hold, first) && !error)
            error = error_new("it is suspended, or a thread would not stop");
        if (error)
            return error;
    }
    if (!arrlenu(hold->threads))
        return error_new("it ended before it could be patched");
    hold->threads->deadline_ns = clock_now_ns() + WORKING_PATIENCE_NS;
    return tracee_open_memory(hold->threads) ? NULL
                                             : error_from_errno(errno, "its memory cannot be read");
}

static void *run(void *context)
{
    struct hold *hold = context;
    hold->error = stop_threads(hold);
    if (!hold->error)
        hold->error = hold->work(hold->threads, hold->context);
    array_each (tracee, hold->threads)
        tracee_release(tracee);
    return NULL;
}

struct error *hold_check_filter(const struct tracee *tracee)
{
    uint32_t tid = (uint32_t)tracee->tid;
    // Those that we run under ourselves, such as a container's, have let us do the same.
    uint64_t ours = procfs_status_number((uint32_t)getpid(), "Seccomp_filters:", 10);
    uint64_t mode = procfs_status_number(tid, "Seccomp:", 10);
    if (mode == SECCOMP_MODE_DISABLED ||
        (mode == SECCOMP_MODE_FILTER && ours &&
         procfs_status_number(tid, "Seccomp_filters:", 10) <= ours))
        return NULL;
    return error_new("its seccomp filter might end it for the system calls that patching takes");
}

static void run_on_tracer(UNUSED struct ptracer *tracer, void *hold)
{
    run(hold);
}

// In a thread of its own, at whose end the kernel lets go of all that died or never stopped. The
// ptrace engine's tracer sees to those itself.
struct error *hold_process(uint32_t pid, enum hold_kind kind, hold_work *work, void *context)
{
    struct hold hold = {pid, kind, work, context};
    pthread_t thread;
    int number;
    if (ptracer_current())
        ptracer_call(ptracer_current(), run_on_tracer, &hold);
    else if ((number = pthread_create(&thread, NULL, run, &hold)))
        return error_from_errno(number, "no thread could be started to hold it");
    else
        pthread_join(thread, NULL);
    arrfree(hold.threads);
    map_deinit(&hold.seen);
    return hold.error;
}

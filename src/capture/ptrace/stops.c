// Finds the threads that have stopped or ended, and does for each what the kernel would have done
// without a tracer.
#include <errno.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "capture/ptrace/state.h"

enum {
    // Taking a report would clear its signal, which a killed recorder would then have swallowed.
    LOOK_FLAGS = WEXITED | WSTOPPED | WNOHANG | WNOWAIT | __WALL | __WNOTHREAD,
    FEW_THREADS = 128,
    LONGEST_SWEEP = 64,
    SWEEP_PAUSE_FACTOR = 20,
};

void ptracer_interrupt(struct ptracer *tracer, struct traced_thread *thread)
{
    if (thread->interrupted_ns)
        return;
    uint64_t now_ns = clock_now_ns();
    if (ptrace(PTRACE_INTERRUPT, thread->tid, NULL, NULL) != 0)
        return;
    thread->interrupted_ns = now_ns;
    arrput(tracer->awaited, thread->tid);
}

static void see_end(struct ptracer *tracer, struct traced_thread *thread)
{
    struct event event = ptracer_event(thread, EVENT_CPU_TIME);
    event.cpu_time.part_ns = thread->used_ns;
    event.cpu_time.part_count = 1;
    ptracer_announce(tracer, &event);
    event = ptracer_event(thread, EVENT_EXIT);
    threads_remove(tracer, thread);
    event.time_ns = clock_now_ns();
    ptracer_announce(tracer, &event);
}

// False for the launched command, whose status is left for launch.h to collect.
static bool bury(struct ptracer *tracer, uint32_t tid)
{
    struct traced_thread *thread = ptracer_find(tracer, tid);
    const struct launch *launch = tracer->plan.request->launch;
    bool is_command = launch && tid == (uint32_t)launch->pid;
    if (thread && tracer->is_sampling) {
        lookout_read_times(tracer, thread);
        lookout_read_state(tracer, thread);
    }
    if (thread)
        see_end(tracer, thread);
    if (!is_command)
        waitid(P_PID, tid, &(siginfo_t){0}, LOOK_FLAGS & ~WNOWAIT);
    else if (thread)
        pthread_kill(tracer->starter, PTRACER_END_SIGNAL);
    return !is_command;
}

// For one whose first stop is seen before its parent's.
static struct traced_thread *adopt(struct ptracer *tracer, uint32_t tid)
{
    uint32_t pid = procfs_process_of(tid);
    uint32_t parent = pid == tid ? (uint32_t)procfs_status_number(tid, "PPid:", 10) : pid;
    return threads_add(tracer, pid ? pid : tid, tid, ptracer_find(tracer, parent));
}

static uint32_t read_event_tid(const struct traced_thread *thread)
{
    unsigned long tid = 0;
    ptrace(PTRACE_GETEVENTMSG, thread->tid, NULL, &tid);
    return (uint32_t)tid;
}

static void see_clone(struct ptracer *tracer, struct traced_thread *parent)
{
    uint32_t tid = read_event_tid(parent), pid = parent->process->pid;
    // It may have been adopted, and even have ended.
    if (!tid || ptracer_find(tracer, tid) || waitid(P_PID, tid, &(siginfo_t){0}, LOOK_FLAGS) != 0)
        return;
    bool is_thread = tgkill((pid_t)pid, (pid_t)tid, 0) == 0 || errno != ESRCH;
    threads_add(tracer, is_thread ? pid : tid, tid, parent)->interrupted_ns = clock_now_ns();
    arrput(tracer->awaited, tid);
}

// If another thread than the leader calls exec, it takes the leader's id, and that one vanishes.
static struct traced_thread *see_exec(struct ptracer *tracer, struct traced_thread *thread)
{
    struct traced_thread *caller = ptracer_find(tracer, read_event_tid(thread));
    if (caller && caller != thread) {
        see_end(tracer, thread);
        threads_make_leader(tracer, thread = caller);
    }
    process_forget_memory(thread->process);
    thread->thread_pointer = thread->stack_floor = 0;
    if (tracer->is_awaiting_exec)
        sampler_switch(tracer, true);
    AUTO_FREE char *name = procfs_name(thread->tid);
    struct event event = ptracer_event(thread, EVENT_EXEC);
    event.text = name ? name : "[unknown]";
    ptracer_announce(tracer, &event);
    thread->seen.name[0] = '\0';
    return thread;
}

static struct stop classify(int status)
{
    int signal = status & 0xff;
    struct stop stop = {STOP_CLONING, .time_ns = clock_now_ns()};
    if (status == (SIGTRAP | 0x80))
        stop.kind = STOP_CALL;
    else if (status == signal)
        stop.kind = STOP_SIGNAL;
    else if (status >> 8 == PTRACE_EVENT_STOP)
        stop.kind = signal == SIGTRAP ? STOP_ASKED : STOP_GROUP;
    else if (status >> 8 == PTRACE_EVENT_EXEC)
        stop.kind = STOP_EXEC;
    stop.signal = stop.kind == STOP_SIGNAL || stop.kind == STOP_GROUP ? signal : 0;
    return stop;
}

static void resume(const struct traced_thread *thread, const struct stop *stop)
{
    if (stop->kind == STOP_GROUP)
        ptrace(PTRACE_LISTEN, thread->tid, NULL, NULL);
    else
        ptrace(thread->traces_calls || thread->process->exemption == EXEMPT_SANITIZED
                   ? PTRACE_SYSCALL
                   : PTRACE_CONT,
               thread->tid, NULL, (long)stop->signal);
}

// To the recorder, it ends here.
static void let_go(struct ptracer *tracer, struct traced_thread *thread, const struct stop *stop)
{
    // One that was killed meanwhile still has its end to report.
    if (ptrace(PTRACE_DETACH, thread->tid, NULL,
               stop->kind == STOP_SIGNAL ? (long)stop->signal : 0L) == 0)
        see_end(tracer, thread);
}

// False if the report is still there.
static bool handle(struct ptracer *tracer, const siginfo_t *report)
{
    uint32_t tid = (uint32_t)report->si_pid;
    if (report->si_code != CLD_TRAPPED)
        return bury(tracer, tid);
    struct stop stop = classify(report->si_status);
    // The kernel refuses all requests for a thread whose id has changed, until this has been taken.
    if (stop.kind == STOP_EXEC)
        waitid(P_PID, tid, &(siginfo_t){0}, LOOK_FLAGS & ~(WNOWAIT | WEXITED));
    struct traced_thread *thread = ptracer_find(tracer, tid);
    thread = thread ? thread : adopt(tracer, tid);
    stop.was_asked = thread->interrupted_ns;
    CALL_HOOK(tracer, arrived, thread, &stop);
    if (stop.kind == STOP_CLONING) {
        see_clone(tracer, thread);
        parting_see_child(tracer, read_event_tid(thread));
    } else if (stop.kind == STOP_EXEC) {
        thread = see_exec(tracer, thread);
    }
    sampler_see_stop(tracer, thread, &stop);
    thread->interrupted_ns = 0;
    CALL_HOOK(tracer, stopped, thread, &stop);
    if (parting_see_stop(tracer, thread, &stop))
        let_go(tracer, thread, &stop);
    else
        resume(thread, &stop);
    return true;
}

bool ptracer_attend(struct ptracer *tracer, uint32_t tid)
{
    siginfo_t report = {0};
    return waitid(P_PID, tid, &report, LOOK_FLAGS) == 0 && report.si_pid && handle(tracer, &report);
}

static void attend_each(struct ptracer *tracer)
{
    AUTO_ARRAY uint32_t *tids = NULL;
    size_t cursor = 0;
    for (const struct traced_thread *thread; (thread = ptracer_next(tracer, &cursor));)
        arrput(tids, thread->tid);
    array_each (tid, tids)
        ptracer_attend(tracer, *tid);
}

// The kernel goes through all threads for each look, and always reports the first that it finds.
void stops_sweep(struct ptracer *tracer)
{
    bool has_many = tracer->threads.count > FEW_THREADS;
    tracer->sweep_pause_ns = 0;
    for (int i = 0; i < LONGEST_SWEEP; i++) {
        siginfo_t report = {0};
        uint64_t start_ns = has_many ? clock_read_ns(CLOCK_THREAD_CPUTIME_ID) : 0;
        if (waitid(P_ALL, 0, &report, LOOK_FLAGS) != 0 || !report.si_pid) {
            if (has_many)
                tracer->sweep_pause_ns =
                    SWEEP_PAUSE_FACTOR * (clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns);
            tracer->sweep_ns = UINT64_MAX;
            return;
        }
        if (!handle(tracer, &report))
            break;
    }
    attend_each(tracer);
    tracer->sweep_ns = clock_now_ns() + NS_PER_MS;
}

static void attend_awaited(struct ptracer *tracer, bool asks)
{
    size_t kept = 0;
    for (size_t i = 0; i < arrlenu(tracer->awaited); i++) {
        uint32_t tid = tracer->awaited[i];
        const struct traced_thread *thread = ptracer_find(tracer, tid);
        if (thread && thread->interrupted_ns && !(asks && ptracer_attend(tracer, tid)))
            tracer->awaited[kept++] = tid;
    }
    arrsetlen(tracer->awaited, kept);
}

static void attend_busy(struct ptracer *tracer)
{
    for (size_t i = 0; i < FEW_THREADS && i < arrlenu(tracer->sampler.hot); i++) {
        const struct traced_thread *thread = tracer->sampler.hot[i];
        if (thread->seen.times.turns && !thread->idle_looks)
            ptracer_attend(tracer, thread->tid);
    }
}

// Among many threads, the likely ones are asked at once, and the sweep may wait.
void stops_hear(struct ptracer *tracer, uint32_t tid)
{
    if (tid)
        ptracer_attend(tracer, tid);
    attend_awaited(tracer, tracer->sweep_pause_ns);
    if (tracer->sweep_pause_ns)
        attend_busy(tracer);
    tracer->sweep_ns = MINIMUM(tracer->sweep_ns, clock_now_ns() + tracer->sweep_pause_ns);
}

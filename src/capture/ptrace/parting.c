// Lets go of the processes that exemptions.h names, each at the right moment.
#include "base/array.h"
#include "base/clock.h"
#include "capture/ptrace/state.h"

#define PARTING_PATIENCE_NS NS_PER_SECOND

// Returns once every thread of the process but `spared` is gone from the tracer. A main thread that
// has exited cannot be let go, and need not be.
static void part_now(struct ptracer *tracer, uint32_t pid, const struct traced_thread *spared)
{
    uint64_t end_ns = clock_now_ns() + PARTING_PATIENCE_NS;
    AUTO_ARRAY uint32_t *tids = NULL;
    do {
        array_clear(tids);
        size_t cursor = 0;
        for (struct traced_thread *thread; (thread = ptracer_next(tracer, &cursor));) {
            if (thread->process->pid != pid || thread == spared ||
                procfs_thread_state(thread->tid) == 'Z')
                continue;
            thread->process->is_parting = true;
            ptracer_interrupt(tracer, thread);
            arrput(tids, thread->tid);
        }
        bool has_progress = !tids;
        array_each (tid, tids)
            has_progress |= ptracer_attend(tracer, *tid);
        if (!has_progress)
            nanosleep(&(struct timespec){.tv_nsec = NS_PER_MS / 10}, NULL);
    } while (arrlenu(tids) && clock_now_ns() < end_ns);
}

void parting_see_process(struct ptracer *tracer, struct traced_process *process,
                         const struct traced_process *parent)
{
    if (!parent) {
        // A launched command is still a copy of dogfish.
        if (!tracer->plan.request->launch)
            process->exemption = exemptions_judge(&tracer->exemptions, process->pid);
    } else if (parent->exemption == EXEMPT_DEBUGGER) {
        exemptions_note(&tracer->exemptions, EXEMPT_DEBUGGER, parent->pid);
        process->is_parting = true;
    } else if (parent->exemption == EXEMPT_SANITIZED) {
        process->exemption = EXEMPT_SANITIZED;
    }
}

void parting_see_child(struct ptracer *tracer, uint32_t tid)
{
    // Its parent may seize it as soon as the fork returns.
    const struct traced_thread *child = ptracer_find(tracer, tid);
    if (child && child->process->is_parting && child->process->pid == tid)
        part_now(tracer, tid, NULL);
}

bool parting_see_stop(struct ptracer *tracer, struct traced_thread *thread, const struct stop *stop)
{
    struct traced_process *process = thread->process;
    if (process->is_parting)
        return true;
    if (stop->kind == STOP_EXEC) {
        process->exemption = exemptions_judge_exec(&tracer->exemptions, process->pid);
        process->is_parting = process->exemption == EXEMPT_PRIVILEGED;
    } else if (stop->kind == STOP_CALL && process->exemption == EXEMPT_SANITIZED &&
               exemption_is_leak_check(thread->tid)) {
        exemptions_note(&tracer->exemptions, EXEMPT_SANITIZED, process->pid);
        process->is_parting = true;
        part_now(tracer, process->pid, thread);
    }
    return process->is_parting;
}

void ptracer_report_exemptions(struct ptracer *tracer, struct run *run)
{
    if (tracer)
        exemptions_report(&tracer->exemptions, run);
}

#include "base/array.h"
#include "base/file.h"
#include "capture/ptrace/state.h"

struct traced_thread *ptracer_find(const struct ptracer *tracer, uint32_t tid)
{
    return map_get_pointer(&tracer->threads, tid);
}

struct traced_thread *ptracer_next(const struct ptracer *tracer, size_t *cursor)
{
    return map_next_pointer(&tracer->threads, cursor);
}

void process_forget_memory(struct traced_process *process)
{
    file_close(&process->memory);
    file_close(&process->maps);
    arrfree(process->code);
    process->stack_top = process->code_read_ns = 0;
}

static struct traced_process *add_process(struct ptracer *tracer, uint32_t pid,
                                          const struct traced_process *parent)
{
    struct traced_process *process = ALLOCATE(struct traced_process, 1);
    *process = (struct traced_process){pid, .memory = -1, .maps = -1};
    // So does the recorder.
    if (parent)
        array_each (range, parent->code)
            arrput(process->code, *range);
    map_put_pointer(&tracer->processes, pid, process);
    parting_see_process(tracer, process, parent);
    return process;
}

struct traced_thread *threads_add(struct ptracer *tracer, uint32_t pid, uint32_t tid,
                                  const struct traced_thread *parent)
{
    struct traced_process *process = map_get_pointer(&tracer->processes, pid);
    if (!process)
        process = add_process(tracer, pid, parent ? parent->process : NULL);
    struct traced_thread *thread = ALLOCATE(struct traced_thread, 1);
    *thread = (struct traced_thread){tid, process, .schedstat = -1, .stat = -1};
    process->thread_count++;
    process->cold_count++;
    map_put_pointer(&tracer->threads, tid, thread);
    lookout_welcome(tracer, thread);
    if (parent) {
        struct event event = ptracer_event(thread, EVENT_FORK);
        event.parent.pid = parent->process->pid;
        event.parent.tid = parent->tid;
        ptracer_announce(tracer, &event);
    }
    CALL_HOOK(tracer, began, thread, parent);
    // Its system calls can be watched only from a stop on.
    if (!parent && process->exemption == EXEMPT_SANITIZED)
        ptracer_interrupt(tracer, thread);
    return thread;
}

void threads_remove(struct ptracer *tracer, struct traced_thread *thread)
{
    struct traced_process *process = thread->process;
    struct launch *launch = tracer->plan.request->launch;
    CALL_HOOK(tracer, ended, thread);
    lookout_drop(tracer, thread);
    map_remove(&tracer->threads, thread->tid);
    free(thread);
    process->cold_count--;
    if (--process->thread_count)
        return;
    if (launch && process->pid == (uint32_t)launch->pid)
        launch->is_traced = false;
    map_remove(&tracer->processes, process->pid);
    process_forget_memory(process);
    free(process);
}

void threads_make_leader(struct ptracer *tracer, struct traced_thread *thread)
{
    lookout_drop(tracer, thread);
    map_remove(&tracer->threads, thread->tid);
    thread->tid = thread->process->pid;
    map_put_pointer(&tracer->threads, thread->tid, thread);
    lookout_warm(tracer, thread);
}

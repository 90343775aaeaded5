#include "capture/runtime/programs.h"

#include <sys/epoll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "capture/runtime/reach.h"

void programs_init(struct traced_programs *programs)
{
    programs->exits = epoll_create1(EPOLL_CLOEXEC);
    programs->pid_namespace = procfs_pid_namespace((uint32_t)getpid());
}

static void destroy(struct traced_program *program)
{
    map_deinit(&program->threads);
    file_close(&program->descriptor);
    jit_release(program->code.jit);
    code_forget(&program->code);
    books_deinit(&program->books);
    free(program);
}

void programs_deinit(struct traced_programs *programs)
{
    array_each (program, programs->all)
        destroy(*program);
    arrfree(programs->all);
    map_deinit(&programs->by_number);
    map_deinit(&programs->by_pid);
    file_close(&programs->exits);
}

// Its pid as we see it, or 0.
static uint32_t find_pid(const struct traced_programs *programs,
                         const struct runtime_identity *identity)
{
    if (identity->pid_namespace == programs->pid_namespace)
        return identity->pid;
    // Without a /proc of its own it cannot tell its namespace.
    AUTO_ARRAY uint32_t *pids = target_list_processes(programs->target);
    array_each (pid, pids)
        if (procfs_innermost_pid(*pid) == identity->pid &&
            (!identity->pid_namespace || procfs_pid_namespace(*pid) == identity->pid_namespace))
            return *pid;
    return 0;
}

static char *complete_name(const struct traced_code *code, const char *name)
{
    const char *file =
        arrlenu(code->space.mappings) ? module_name(code->space.mappings->source->module) : "";
    return memory_copy_string(procfs_is_cut_name(name, file) ? file : name);
}

static void watch_exit(struct traced_programs *programs, struct traced_program *program)
{
    uint32_t pid = program->code.pid;
    program->descriptor = pid ? (int)syscall(SYS_pidfd_open, pid, 0) : -1;
    struct epoll_event event = {EPOLLIN | EPOLLONESHOT, .data.ptr = program};
    if (epoll_ctl(programs->exits, EPOLL_CTL_ADD, program->descriptor, &event) != 0)
        file_close(&program->descriptor);
    struct traced_program *earlier = map_get_pointer(&programs->by_pid, pid);
    if (earlier && !earlier->ending)
        earlier->ending = ORIGIN_EXEC;
    if (pid)
        map_put_pointer(&programs->by_pid, pid, program);
}

// Only /proc tells when it was forked, and that to a clock tick.
static void inherit_generated(const struct traced_programs *programs,
                              const struct traced_program *parent, struct traced_program *program)
{
    struct jit *jit = programs->code_base->stacker->tasks->jit;
    jit->event_ns = jit->output.origin_ns + programs->ledger->now_ns;
    uint64_t boot_ns =
        parent && parent->code.jit ? procfs_started_ns(program->code.pid) : UINT64_MAX;
    if (boot_ns == UINT64_MAX)
        return;
    uint64_t asleep_ns = clock_read_ns(CLOCK_BOOTTIME) - clock_now_ns();
    uint64_t started_ns = boot_ns - asleep_ns;
    uint64_t tick_ns = NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
    struct jit_fork fork = {
        parent->code.jit, parent->code.pid, program->code.pid, {started_ns, started_ns + tick_ns}};
    jit_see_fork(jit, &fork, &program->code.jit);
}

struct traced_program *programs_find(struct traced_programs *programs,
                                     const struct runtime_identity *identity)
{
    struct traced_program *program = map_get_pointer(&programs->by_number, identity->program);
    if (program)
        return program;
    struct profile *profile = programs->ledger->profile;
    program = ALLOCATE(struct traced_program, 1);
    *program = (struct traced_program){
        identity->program,
        identity->pid,
        .row = (process_id)arrlenu(profile->processes),
        .code = {programs->code_base, find_pid(programs, identity), identity->runtime_base},
        .has_unseen_blocks = identity->parent != 0,
    };
    arrput(programs->all, program);
    map_put_pointer(&programs->by_number, program->number, program);
    watch_exit(programs, program);

    const struct traced_program *parent = map_get_pointer(&programs->by_number, identity->parent);
    inherit_generated(programs, parent, program);
    code_look(&program->code, identity->generation);
    if (parent && !program->code.space.mappings)
        program->code.space = address_space_copy(&parent->code.space);
    char *name = complete_name(&program->code, identity->name);
    arrput(profile->processes,
           ((struct process){program->code.pid ? program->code.pid : identity->pid, name}));
    program->label = rank_labels_begin(programs->ranks, program->code.pid,
                                       parent ? parent->label : (struct rank_label){0});
    rank_label_apply(program->label, &arrlast(profile->processes));
    if (identity->has_own_malloc)
        reach_add_line(&profile->run.own_allocator, name);
    return program;
}

// Takes over `name`.
static thread_id add_thread_row(struct profile *profile, process_id process, uint32_t tid,
                                char *name)
{
    arrput(profile->threads, ((struct thread){process, tid, name}));
    return (thread_id)arrlenu(profile->threads) - 1;
}

thread_id programs_add_thread(struct traced_programs *programs, struct traced_program *program,
                              const struct runtime_identity *identity)
{
    struct profile *profile = programs->ledger->profile;
    uint32_t tid =
        identity->tid == identity->pid ? profile->processes[program->row].pid : identity->tid;
    thread_id row = (thread_id)map_get(&program->threads, identity->tid);
    // A signal handler has a ring of its own.
    if (row)
        return row;
    row = add_thread_row(profile, program->row, tid, memory_copy_string(identity->name));
    map_put(&program->threads, identity->tid, row);
    program->first_thread = program->first_thread ? program->first_thread : row;
    return row;
}

thread_id programs_find_thread(struct traced_programs *programs, uint32_t pid, uint32_t tid)
{
    struct profile *profile = programs->ledger->profile;
    struct traced_program *program = map_get_pointer(&programs->by_pid, pid);
    if (program && map_get(&program->threads, tid))
        return (thread_id)map_get(&program->threads, tid);
    process_id process = program ? program->row : 0;
    for (thread_id row = (thread_id)arrlenu(profile->threads); !program && --row;) {
        if (profile->processes[profile->threads[row].process].pid != pid)
            continue;
        if (profile->threads[row].tid == tid)
            return row;
        process = process ? process : profile->threads[row].process;
    }
    char *name = procfs_name(tid);
    name =
        name ? name : memory_copy_string(process ? profile->processes[process].name : "[unknown]");
    if (!process) {
        process = (process_id)arrlenu(profile->processes);
        arrput(profile->processes, ((struct process){pid, memory_copy_string(name)}));
    }
    thread_id row = add_thread_row(profile, process, tid, name);
    if (program)
        map_put(&program->threads, tid, row);
    return row;
}

void programs_rename_thread(struct traced_programs *programs, struct traced_program *program,
                            uint32_t tid, const char *name)
{
    thread_id row = (thread_id)map_get(&program->threads, tid);
    if (!row)
        return;
    memory_replace_string(&programs->ledger->profile->threads[row].name, memory_copy_string(name));
    store_touch_thread(programs->ledger->writer, row);
}

thread_id programs_renew_thread(struct traced_programs *programs, struct traced_program *program,
                                const struct thread *thread)
{
    struct profile *profile = programs->ledger->profile;
    uint64_t *row = map_slot(&program->threads,
                             thread->tid == program->code.pid ? program->own_pid : thread->tid);
    if (!*row)
        *row = add_thread_row(profile, program->row, thread->tid, memory_copy_string(thread->name));
    return (thread_id)*row;
}

void programs_renew(struct traced_programs *programs, const struct profile *old)
{
    struct profile *profile = programs->ledger->profile;
    programs->expects_all_blocks = false;
    array_each (each, programs->all) {
        struct traced_program *program = *each;
        const struct process *process = &old->processes[program->row];
        program->row = (process_id)arrlenu(profile->processes);
        arrput(profile->processes,
               ((struct process){process->pid, memory_copy_string(process->name)}));
        rank_label_apply(program->label, &arrlast(profile->processes));
        books_deinit(&program->books);
        map_deinit(&program->code.origins);
        map_deinit(&program->threads);
        program->first_thread =
            programs_renew_thread(programs, program, &old->threads[program->first_thread]);
    }
}

struct traced_program **programs_list_ended(struct traced_programs *programs,
                                            const struct runtime_shared *shared)
{
    struct epoll_event events[64];
    for (int count; (count = epoll_wait(programs->exits, events, COUNT_OF(events), 0)) > 0;) {
        for (int i = 0; i < count; i++) {
            struct traced_program *program = events[i].data.ptr;
            if (!program->ending)
                program->ending =
                    reach_is_awaited(shared, program->own_pid) ? ORIGIN_EXEC : ORIGIN_EXIT;
        }
    }
    struct traced_program **ended = NULL;
    array_each (each, programs->all) {
        struct traced_program *program = *each;
        if (!program->ending && !program->ring_count && reach_is_awaited(shared, program->own_pid))
            program->ending = ORIGIN_EXEC;
        if (!program->ending && !program->ring_count && program->descriptor < 0)
            program->ending = ORIGIN_EXIT;
        if (program->ending)
            arrput(ended, program);
    }
    return ended;
}

void programs_remove(struct traced_programs *programs, struct traced_program *program)
{
    ledger_end_process(programs->ledger, program->first_thread, program->ending);
    for (size_t i = 0; i < arrlenu(programs->all); i++)
        if (programs->all[i] == program)
            arrdelswap(programs->all, i);
    map_remove(&programs->by_number, program->number);
    if (map_get_pointer(&programs->by_pid, program->code.pid) == program)
        map_remove(&programs->by_pid, program->code.pid);
    destroy(program);
}

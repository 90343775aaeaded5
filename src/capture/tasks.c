#include "capture/tasks.h"

#include "base/array.h"
#include "base/text.h"
#include "capture/memory_map.h"
#include "capture/procfs.h"

static void retry_label(struct tasks *tasks, struct program *program)
{
    if (rank_labels_retry(&tasks->ranks, program->pid, &program->label) && program->row) {
        rank_label_apply(program->label, &tasks->profile->processes[program->row]);
        store_touch_process(tasks->writer, program->row);
    }
}

thread_id tasks_row(struct tasks *tasks, struct task *task)
{
    struct profile *profile = tasks->profile;
    struct program *program = task->program;
    // The stand-in for a task that is gone has only a row.
    if (!program)
        return task->row;
    retry_label(tasks, program);
    if (task->row)
        return task->row;
    if (!program->row) {
        program->row = (process_id)arrlenu(profile->processes);
        arrput(profile->processes,
               ((struct process){program->pid, memory_copy_string(program->name)}));
        rank_label_apply(program->label, &arrlast(profile->processes));
    }
    task->row = (thread_id)arrlenu(profile->threads);
    arrput(profile->threads,
           ((struct thread){program->row, task->tid, memory_copy_string(task->name)}));
    return task->row;
}

void tasks_forget_rows(struct tasks *tasks)
{
    size_t cursor = 0;
    for (struct task *task; (task = map_next_pointer(&tasks->by_tid, &cursor));)
        task->row = task->program->row = 0;
    tasks->unmeasured.row = 0;
}

static void rename_task(struct tasks *tasks, struct task *task, const char *name)
{
    if (strcmp(task->name, name) == 0)
        return;
    memory_replace_string(&task->name, memory_copy_string(name));
    if (task->row) {
        memory_replace_string(&tasks->profile->threads[task->row].name, memory_copy_string(name));
        store_touch_thread(tasks->writer, task->row);
    }
}

// What was measured up to a pause is not the whole of a thread's time once it has run on.
static void forget_partial_time(struct tasks *tasks, const struct task *task)
{
    if (task->row && tasks->profile->threads[task->row].cpu_ns) {
        tasks->profile->threads[task->row].cpu_ns = 0;
        store_touch_thread(tasks->writer, task->row);
    }
}

static void remove_task(struct tasks *tasks, struct task *task)
{
    if (task->exited_ns && !task->has_final_time) {
        forget_partial_time(tasks, task);
        tasks->unmeasured_count++;
        tasks->unmeasured = (struct task){.row = task->row,
                                          .before_exec_ns = task->before_exec_ns,
                                          .measured_ns = task->measured_ns};
    }
    struct program *program = task->program;
    map_remove(&tasks->by_tid, task->tid);
    free(task->name);
    free(task);
    if (--program->task_count > 0)
        return;
    if (map_get_pointer(&tasks->programs, program->pid) == program)
        map_remove(&tasks->programs, program->pid);
    jit_release(program->jit);
    languages_release(&program->runtimes);
    address_space_deinit(&program->space);
    address_space_deinit(&program->memory);
    free(program->name);
    free(program);
}

typedef bool task_test(const struct task *task, const void *context);

static void remove_tasks_if(struct tasks *tasks, task_test *test, const void *context)
{
    AUTO_ARRAY struct task **doomed = NULL;
    size_t cursor = 0;
    for (struct task *task; (task = map_next_pointer(&tasks->by_tid, &cursor));)
        if (!test || test(task, context))
            arrput(doomed, task);
    array_each (task, doomed)
        remove_task(tasks, *task);
}

// Takes the place of any task that had this tid.
static struct task *add_task(struct tasks *tasks, struct program *program, uint32_t tid,
                             const char *name)
{
    struct task *task = ALLOCATE(struct task, 1);
    *task = (struct task){.program = program, .tid = tid, .name = memory_copy_string(name)};
    program->task_count++;
    struct task *old = map_get_pointer(&tasks->by_tid, tid);
    if (old)
        remove_task(tasks, old);
    map_put_pointer(&tasks->by_tid, tid, task);
    return task;
}

// The caller gives it a task at once.
static struct program *add_program(struct tasks *tasks, uint32_t pid, const char *name)
{
    struct program *program = ALLOCATE(struct program, 1);
    *program = (struct program){pid, memory_copy_string(name), .checked_gaps = tasks->gaps};
    map_put_pointer(&tasks->programs, pid, program);
    return program;
}

// One that no fork has made. It takes the place of any that its pid ran before.
static struct program *begin_program(struct tasks *tasks, uint32_t pid, const char *name,
                                     struct rank_label before)
{
    struct program *program = add_program(tasks, pid, name);
    program->label = rank_labels_begin(&tasks->ranks, pid, before);
    return program;
}

static void complete_name(struct tasks *tasks, struct program *program, const struct module *module)
{
    if (arrlenu(program->space.mappings) || !procfs_is_cut_name(program->name, module_name(module)))
        return;
    memory_replace_string(&program->name, memory_copy_string(module_name(module)));
    if (program->row) {
        memory_replace_string(&tasks->profile->processes[program->row].name,
                              memory_copy_string(program->name));
        store_touch_process(tasks->writer, program->row);
    }
}

static void add_mapping(struct tasks *tasks, struct program *program, const struct event *event)
{
    if (tasks->keeps_data)
        memory_map_add(&program->memory, event);
    if (event->map.is_data)
        return;
    struct mapping mapping = catalog_mapping(tasks->catalog, event);
    complete_name(tasks, program, mapping.source->module);
    address_space_map(&program->space, mapping);
    jit_see_mapping(tasks->jit, event, mapping.source->module, &program->jit);
    languages_see_mapping(tasks->languages, event, mapping.source,
                          (struct language_program){&program->space, program->jit},
                          &program->runtimes);
}

// /proc is ahead of the events being handled, so it only fills the holes that they leave.
static void fill_hole(void *context, const struct event *event)
{
    struct tasks *tasks = context;
    struct program *program = map_get_pointer(&tasks->programs, event->pid);
    if (!address_space_find(event->map.is_data ? &program->memory : &program->space,
                            event->map.start))
        add_mapping(tasks, program, event);
}

static struct task *read_task(struct tasks *tasks, struct program *program, uint32_t tid)
{
    AUTO_FREE char *name = procfs_name(tid);
    struct task *task = map_get_pointer(&tasks->by_tid, tid);
    if (task && task->program == program && !task->exited_ns) {
        if (name)
            rename_task(tasks, task, name);
        return task;
    }
    // After an exec that no event told of, the kernel's count for the thread runs on.
    bool has_execed =
        task && !task->exited_ns && !task->has_final_time && task->program->pid == program->pid;
    uint64_t measured_ns = has_execed ? task->measured_ns : 0;
    task = add_task(tasks, program, tid, name ? name : program->name);
    task->before_exec_ns = task->measured_ns = measured_ns;
    task->schedule = procfs_thread_times(program->pid, tid);
    task->baseline_ns = task->schedule.cpu_ns;
    return task;
}

struct task *tasks_find(struct tasks *tasks, uint32_t pid, uint32_t tid)
{
    struct program *program = map_get_pointer(&tasks->programs, pid);
    struct task *task = map_get_pointer(&tasks->by_tid, tid);
    if (task && task->program == program)
        return task;
    if (program)
        return read_task(tasks, program, tid);
    AUTO_FREE char *name = procfs_name(pid);
    program = begin_program(tasks, pid, name ? name : "[unknown]", (struct rank_label){0});
    task = read_task(tasks, program, tid);
    procfs_mappings(pid, fill_hole, tasks);
    return task;
}

static void apply_fork(struct tasks *tasks, const struct event *event)
{
    struct task *parent = tasks_find(tasks, event->parent.pid, event->parent.tid);
    struct program *program = parent->program;
    if (event->pid != event->parent.pid) {
        retry_label(tasks, program);
        program = add_program(tasks, event->pid, program->name);
        program->label = rank_label_inherit(parent->program->label);
        program->space = address_space_copy(&parent->program->space);
        program->memory = memory_map_fork(&parent->program->memory);
        program->checked_gaps = parent->program->checked_gaps;
        struct jit_fork fork = {
            parent->program->jit, event->parent.pid, event->pid, {event->time_ns, event->time_ns}};
        jit_see_fork(tasks->jit, &fork, &program->jit);
        languages_see_fork(tasks->languages, parent->program->runtimes, event->pid,
                           (struct language_program){&program->space, program->jit},
                           &program->runtimes);
    }
    add_task(tasks, program, event->tid, parent->name);
}

static bool is_alive_in(const struct task *task, const void *program)
{
    return task->program == program && !task->exited_ns;
}

// The other threads have exited by now. The one that remains may have had any tid; it has the pid.
static void apply_exec(struct tasks *tasks, const struct event *event)
{
    struct program *old = map_get_pointer(&tasks->programs, event->pid);
    struct task *task = map_get_pointer(&tasks->by_tid, event->pid);
    size_t cursor = 0;
    while (old && !(task && is_alive_in(task, old)))
        if (!(task = map_next_pointer(&tasks->by_tid, &cursor)))
            break;
    struct task before = {0};
    struct rank_label label = {0};
    if (task && is_alive_in(task, old)) {
        before = *task;
        label = old->label;
        forget_partial_time(tasks, task);
        remove_task(tasks, task);
    }
    task = add_task(tasks, begin_program(tasks, event->pid, event->text, label), event->pid,
                    event->text);
    task->program->is_loading = true;
    task->before_exec_ns = before.before_exec_ns + before.sampled_ns;
    task->measured_ns = before.measured_ns;
    task->baseline_ns = before.baseline_ns;
    task->schedule = before.schedule;
}

void tasks_apply(struct tasks *tasks, const struct event *event)
{
    struct task *known = map_get_pointer(&tasks->by_tid, event->tid);
    switch (event->kind) {
    case EVENT_MAP:
        add_mapping(tasks, tasks_find(tasks, event->pid, event->tid)->program, event);
        break;
    case EVENT_FORK:
        apply_fork(tasks, event);
        break;
    case EVENT_EXEC:
        apply_exec(tasks, event);
        break;
    case EVENT_RENAME:
        rename_task(tasks, tasks_find(tasks, event->pid, event->tid), event->text);
        break;
    case EVENT_EXIT:
        if (known)
            known->exited_ns = event->time_ns;
        map_put(&tasks->last_exits, event->cpu, (uint64_t)event->tid + 1);
        break;
    case EVENT_CPU_TIME:
        if (known)
            tasks_add_cpu_time(tasks, known, event);
        break;
    case EVENT_GAP:
        tasks->gaps += event->gap.may_hide_mappings;
        break;
    default:
        break;
    }
}

struct task *tasks_of_event(struct tasks *tasks, const struct event *event, bool is_in_kernel)
{
    if (event->tid == EVENT_NO_TID || event->pid == EVENT_NO_TID) {
        struct task *last =
            map_get_pointer(&tasks->by_tid, map_get(&tasks->last_exits, event->cpu) - 1);
        bool is_likely = last && last->exited_ns &&
                         (event->pid == EVENT_NO_TID || event->pid == last->program->pid);
        return is_likely ? last : tasks_find(tasks, event->pid, event->pid);
    }
    struct task *task = tasks_find(tasks, event->pid, event->tid);
    if (task->exited_ns && !is_in_kernel) {
        // It is back in user space: a setuid exec has ended its events, not the process.
        remove_task(tasks, task);
        map_remove(&tasks->programs, event->pid);
        task = tasks_find(tasks, event->pid, event->tid);
        task->program->checked_gaps = UINT64_MAX;
    }
    return task;
}

static bool is_absent(const struct task *task, const void *present)
{
    return !map_get(present, task->tid);
}

void tasks_add_survivors(const struct tasks *tasks, uint32_t **pids)
{
    struct map listed = {0};
    array_each (pid, *pids)
        map_put(&listed, *pid, true);
    size_t cursor = 0;
    for (const struct program *program; (program = map_next_pointer(&tasks->programs, &cursor));)
        if (!map_get(&listed, program->pid) &&
            procfs_is_older_than(program->pid, tasks->stopped_boot_ns))
            arrput(*pids, program->pid);
    map_deinit(&listed);
}

// /proc shows an exec only as a new name, and the main thread may have renamed itself before.
static bool is_known_as(const struct tasks *tasks, const struct program *program, const char *name)
{
    const struct task *leader = map_get_pointer(&tasks->by_tid, program->pid);
    return text_starts_with(program->name, name) ||
           (leader && leader->program == program && strcmp(leader->name, name) == 0);
}

void tasks_synchronize(struct tasks *tasks, const uint32_t *pids)
{
    struct map present = {0};
    array_each (pid, pids) {
        AUTO_FREE char *name = procfs_name(*pid);
        AUTO_ARRAY uint32_t *tids = procfs_threads(*pid);
        if (!name || !tids)
            continue;
        struct program *program = map_get_pointer(&tasks->programs, *pid);
        if (!program || !is_known_as(tasks, program, name))
            program = begin_program(tasks, *pid, name, (struct rank_label){0});
        array_each (tid, tids) {
            read_task(tasks, program, *tid);
            map_put(&present, *tid, true);
        }
        address_space_deinit(&program->space);
        address_space_deinit(&program->memory);
        procfs_mappings(*pid, fill_hole, tasks);
    }
    remove_tasks_if(tasks, is_absent, &present);
    map_deinit(&present);
}

bool tasks_repair_mappings(struct tasks *tasks, struct program *program)
{
    if (program->checked_gaps == tasks->gaps ||
        map_get_pointer(&tasks->programs, program->pid) != program)
        return false;
    program->checked_gaps = tasks->gaps;
    procfs_mappings(program->pid, fill_hole, tasks);
    return true;
}

static bool has_exited_before(const struct task *task, const void *time_ns)
{
    return task->exited_ns && task->exited_ns < *(const uint64_t *)time_ns;
}

void tasks_forget_exited(struct tasks *tasks, uint64_t time_ns)
{
    remove_tasks_if(tasks, has_exited_before, &time_ns);
}

size_t tasks_count_live_programs(const struct tasks *tasks)
{
    struct map live = {0};
    size_t cursor = 0;
    for (const struct task *task; (task = map_next_pointer(&tasks->by_tid, &cursor));)
        if (!task->exited_ns && procfs_process_of(task->tid) == task->program->pid)
            map_put(&live, task->program->pid, true);
    size_t count = live.count;
    map_deinit(&live);
    return count;
}

void tasks_deinit(struct tasks *tasks)
{
    remove_tasks_if(tasks, NULL, NULL);
    map_deinit(&tasks->programs);
    map_deinit(&tasks->by_tid);
    map_deinit(&tasks->last_exits);
    span_union_deinit(&tasks->queued);
}

#include "formats/perf_data/processes.h"

#include "base/file.h"
#include "capture/procfs.h"

// Each fork copies a list, so a small file could otherwise ask for any amount of memory.
enum { MOST_MAPPINGS = 50000000 };

static char *copy_name(const struct processes *processes, string_id name)
{
    return memory_copy_string(name ? intern_text(&processes->names, name) : "[unknown]");
}

static struct recorded_program *add_program(struct processes *processes, uint32_t pid,
                                            string_id name)
{
    struct recorded_program *old = map_get_pointer(&processes->programs, pid);
    if (old) {
        processes->mapping_count -= arrlenu(old->space.mappings);
        address_space_deinit(&old->space);
    }
    struct recorded_program *program = ALLOCATE(struct recorded_program, 1);
    *program = (struct recorded_program){pid, name};
    arrput(processes->all, program);
    map_put_pointer(&processes->programs, pid, program);
    return program;
}

// Takes the place of any thread that had this tid.
static struct recorded_thread *add_thread(struct processes *processes,
                                          struct recorded_program *program, uint32_t tid,
                                          string_id name)
{
    struct recorded_thread *thread = map_get_pointer(&processes->threads, tid);
    if (!thread) {
        thread = ALLOCATE(struct recorded_thread, 1);
        map_put_pointer(&processes->threads, tid, thread);
    }
    *thread = (struct recorded_thread){program, tid, name};
    return thread;
}

struct recorded_thread *processes_find(struct processes *processes, uint32_t pid, uint32_t tid)
{
    // In the last steps of its exit, a thread has no number.
    tid = tid == EVENT_NO_TID ? pid : tid;
    struct recorded_program *program = map_get_pointer(&processes->programs, pid);
    struct recorded_thread *thread = map_get_pointer(&processes->threads, tid);
    if (thread && thread->program == program)
        return thread;
    bool is_idle =
        !pid && processes->modules->description->events->attributes.sample_type & PERF_SAMPLE_TID;
    if (!program)
        program =
            add_program(processes, pid, is_idle ? intern_string(&processes->names, "swapper") : 0);
    return add_thread(processes, program, tid, program->name);
}

thread_id processes_row(struct processes *processes, struct recorded_thread *thread)
{
    struct profile *profile = processes->modules->profile;
    struct recorded_program *program = thread->program;
    if (thread->row)
        return thread->row;
    if (!program->row) {
        program->row = (process_id)arrlenu(profile->processes);
        arrput(profile->processes,
               ((struct process){program->pid, copy_name(processes, program->name)}));
    }
    thread->row = (thread_id)arrlenu(profile->threads);
    arrput(profile->threads,
           ((struct thread){program->row, thread->tid, copy_name(processes, thread->name)}));
    return thread->row;
}

static void name_program(struct processes *processes, struct recorded_program *program,
                         const char *name)
{
    program->name = intern_string(&processes->names, name);
    if (program->row)
        memory_replace_string(&processes->modules->profile->processes[program->row].name,
                              copy_name(processes, program->name));
}

// It starts with a copy of `space`, which may be that of the program that it replaces.
static struct recorded_program *copy_program(struct processes *processes, uint32_t pid,
                                             string_id name, const struct address_space *space)
{
    struct address_space copy = address_space_copy(space);
    struct recorded_program *program = add_program(processes, pid, name);
    program->space = copy;
    processes->mapping_count += arrlenu(copy.mappings);
    return program;
}

// perf makes up records, without a time, for what was running before it started.
static bool is_made_up(const struct processes *processes, const struct event *event)
{
    return !event->time_ns && processes->modules->description->events->attributes.sample_id_all;
}

static void apply_fork(struct processes *processes, const struct event *event)
{
    if (is_made_up(processes, event)) {
        processes_find(processes, event->pid, event->tid);
        return;
    }
    struct recorded_thread parent =
        *processes_find(processes, event->parent.pid, event->parent.tid);
    struct recorded_program *program = parent.program;
    if (event->pid != event->parent.pid) {
        program = copy_program(processes, event->pid, program->name, &program->space);
        program->was_seen_to_start = true;
    }
    add_thread(processes, program, event->tid, parent.name);
}

static bool marks_execs(const struct description *description)
{
    array_each (event, description->events)
        if (event->attributes.comm)
            return event->attributes.comm_exec;
    return false;
}

static void apply_name(struct processes *processes, const struct event *event)
{
    struct recorded_thread *thread = processes_find(processes, event->pid, event->tid);
    struct recorded_program *program = thread->program;
    string_id name = intern_string(&processes->names, event->text);
    bool is_leader = event->pid == event->tid;
    bool is_first_name = is_leader && (!program->name || is_made_up(processes, event));
    // Before Linux 3.16 an exec looks like a new name, so the mappings have to stay.
    bool may_be_exec = is_leader && !is_first_name && name != thread->name &&
                       !marks_execs(processes->modules->description);
    if (event->kind == EVENT_EXEC || may_be_exec) {
        program = event->kind == EVENT_EXEC
                      ? add_program(processes, event->pid, name)
                      : copy_program(processes, event->pid, name, &program->space);
        program->was_seen_to_start = event->kind == EVENT_EXEC;
        add_thread(processes, program, event->tid, name);
        processes->first_exec = processes->first_exec ? processes->first_exec : name;
        return;
    }
    if (is_first_name)
        name_program(processes, program, event->text);
    thread->name = name;
    if (thread->row)
        memory_replace_string(&processes->modules->profile->threads[thread->row].name,
                              copy_name(processes, name));
}

static bool apply_map(struct processes *processes, const struct event *event)
{
    struct recorded_program *program = processes_find(processes, event->pid, event->tid)->program;
    size_t count = arrlenu(program->space.mappings);
    const char *file = file_base_name(event->text);
    if (!count && program->name &&
        procfs_is_cut_name(intern_text(&processes->names, program->name), file)) {
        bool is_first = processes->first_exec == program->name;
        name_program(processes, program, file);
        processes->first_exec = is_first ? program->name : processes->first_exec;
    }
    address_space_map(&program->space, modules_mapping(processes->modules, event));
    processes->mapping_count += arrlenu(program->space.mappings) - count;
    return count < MOST_MAPPINGS_OF_SPACE;
}

bool processes_apply(struct processes *processes, const struct event *event)
{
    if (event->kind == EVENT_MAP && !event->map.is_data && !apply_map(processes, event))
        return false;
    if (event->kind == EVENT_FORK)
        apply_fork(processes, event);
    if (event->kind == EVENT_EXEC || event->kind == EVENT_RENAME)
        apply_name(processes, event);
    return processes->mapping_count <= MOST_MAPPINGS;
}

void processes_deinit(struct processes *processes)
{
    array_each (program, processes->all) {
        address_space_deinit(&(*program)->space);
        free(*program);
    }
    arrfree(processes->all);
    size_t cursor = 0;
    for (void *thread; (thread = map_next_pointer(&processes->threads, &cursor));)
        free(thread);
    map_deinit(&processes->threads);
    map_deinit(&processes->programs);
    intern_deinit(&processes->names);
}

#include <errno.h>

#include "base/clock.h"
#include "base/file.h"
#include "capture/calls/counter_state.h"
#include "capture/ptrace/access.h"

static struct error *start_command(struct counter *counter, struct launch *launch)
{
    const char *tunables = getenv("GLIBC_TUNABLES");
    if (tunables && strstr(tunables, "SHSTK") && !strstr(tunables, "-SHSTK"))
        return error_advise(error_new("calls cannot be counted under a shadow stack"),
                            "Take SHSTK out of GLIBC_TUNABLES.");
    TRY(tracee_seize_command(launch, "to count its calls", arraddnptr(counter->command, 1)));
    counter_patch_command(counter, file_base_name(launch->command[0]));
    counter_member(counter, (uint32_t)launch->pid)->is_patched_from_start = true;
    return launch_await_exec(launch);
}

static struct error *attach(struct counter *counter, uint32_t pid)
{
    struct counter_member *member = counter_member(counter, pid);
    struct error *error = member->memory < 0 ? ptrace_explain_refusal(pid, EPERM)
                                             : counter_patch_process(counter, member, NULL);
    if (!error)
        return NULL;
    memory_replace_string(&error->cause, memory_format("cannot count the calls of process %u: %s",
                                                       pid, error->cause));
    return error->remedy ? error : error_advise(error, "Resume it, or have dogfish start it.");
}

struct error *counter_prepare(const struct target *target, struct launch *launch,
                              const struct counter_options *options, struct tasks *tasks,
                              struct counter **counter)
{
    *counter = ALLOCATE(struct counter, 1);
    **counter = (struct counter){target, options, tasks};
    if (launch)
        return start_command(*counter, launch);
    array_each (pid, target->pids)
        TRY(attach(*counter, *pid));
    return NULL;
}

void counter_release(struct counter *counter)
{
    counter->released_ns = counter->heat_ns = clock_now_ns();
    array_each (tracee, counter->command)
        tracee_release(tracee);
    arrfree(counter->command);
}

void counter_tend(struct counter *counter)
{
    if (!counter)
        return;
    counter_follow_members(counter);
    counter_cool_hottest(counter);
}

void counter_read(struct counter *counter, bool keeps, bool waits)
{
    if (!counter)
        return;
    counter_follow_members(counter);
    counter->tasks->profile->run.uncounted_execs =
        counter->exec_count - MINIMUM(counter->exec_count, counter->patched_exec_count);
    if (waits && counter->rotation)
        rotation_settle(counter->rotation);
    array_each (tally, counter->modules)
        tally_read(*tally, counter->tasks->catalog, counter->rotation, keeps);
}

void counter_see_exec(struct counter *counter, const struct event *event)
{
    if (!counter || event->time_ns < counter->released_ns)
        return;
    const struct program *program = map_get_pointer(&counter->tasks->programs, event->pid);
    if (program)
        counter_visit_member(counter, program);
    counter_member(counter, event->pid)->is_patched_from_start = false;
    counter->exec_count++;
}

static void leave_processes(struct counter *counter)
{
    counter_release(counter);
    rotation_destroy(counter->rotation);
    counter->rotation = NULL;
    const struct counter_member *member;
    for (size_t cursor = 0; (member = map_next_pointer(&counter->members, &cursor));)
        counter_unpatch_process(counter, member);
    counter_drop_members(counter);
}

static void note_unless_counted(struct counter *counter, const char *name)
{
    array_each (tally, counter->modules)
        if (code_map_is_named((*tally)->patched.code.source->module, name))
            return;
    const char *why = "no such library or program was loaded";
    array_each (entry, counter->tasks->catalog->known.all) {
        const struct module *module = &(*entry)->module;
        if (!code_map_is_named(module, name))
            continue;
        const char *noted = counter->tasks->profile->run.uncounted;
        if (noted && strstr(noted, module_name(module)))
            return;
        why = "it was gone before it could be patched, or its process may not be traced";
    }
    counter_note_uncounted(counter, name, why);
}

static bool is_first_of_its_file(const struct counter *counter, const struct module_tally *tally)
{
    array_each (other, counter->modules)
        if ((*other)->patched.code.source == tally->patched.code.source)
            return *other == tally;
    return false;
}

void counter_finish(struct counter *counter)
{
    if (!counter)
        return;
    leave_processes(counter);
    array_each (name, counter->options->libraries)
        note_unless_counted(counter, *name);
    array_each (tally, counter->modules)
        if (is_first_of_its_file(counter, *tally))
            tally_add_inlined(*tally, counter->tasks->catalog);
}

void counter_destroy(struct counter *counter)
{
    if (!counter)
        return;
    leave_processes(counter);
    array_each (tally, counter->modules)
        tally_destroy(*tally);
    arrfree(counter->modules);
    map_deinit(&counter->refused);
    struct entry *entries;
    for (size_t cursor = 0; (entries = map_next_pointer(&counter->surveys, &cursor));)
        arrfree(entries);
    map_deinit(&counter->surveys);
    free(counter);
}

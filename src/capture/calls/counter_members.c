#include "base/clock.h"
#include "base/file.h"
#include "capture/calls/code_memory.h"
#include "capture/calls/counter_state.h"

#define REVISIT_INTERVAL_NS (50 * NS_PER_MS)

static bool has_mapping(const struct address_space *space, const struct mapping *ours)
{
    const struct mapping *found = address_space_find(space, ours->start);
    return found && found->source == ours->source;
}

static void close_memory(struct counter *counter, struct counter_member *member)
{
    if (counter->rotation && member->switches.count)
        rotation_forget(counter->rotation, member->memory);
    file_close(&member->memory);
    map_deinit(&member->switches);
    map_deinit(&member->unpatchable);
    member->refuses_switches = false;
}

// A fork has its parent's switches, as they happened to stand. That is as good a draw as any, but
// only for a short life.
static void adopt_switches(struct counter *counter, struct counter_member *member)
{
    array_each (tally, counter->modules) {
        array_each (each, (*tally)->switches) {
            if (!switch_is_installed(member->memory, *each))
                continue;
            map_put(&member->switches, (*each)->place.address, 1);
            rotation_lock(counter->rotation);
            rotor_include((*each)->rotor, member->memory);
            rotation_unlock(counter->rotation);
        }
    }
}

static bool has_switches(const struct counter *counter, const struct program *program)
{
    array_each (tally, counter->modules)
        array_each (each, (*tally)->switches)
            if (has_mapping(&program->space, &(*each)->landing))
                return true;
    return false;
}

// A main thread that has exited has none, while the other threads still do.
static int open_living_memory(uint32_t pid)
{
    AUTO_ARRAY uint32_t *tids = procfs_threads(pid);
    array_each (tid, tids) {
        int memory = code_memory_open(*tid);
        if (memory >= 0 && code_memory_lives(memory))
            return memory;
        file_close(&memory);
    }
    return -1;
}

static void open_memory(struct counter *counter, struct counter_member *member)
{
    member->memory = open_living_memory(member->pid);
    const struct program *program = map_get_pointer(&counter->tasks->programs, member->pid);
    if (member->memory >= 0)
        adopt_switches(counter, member);
    else if (!member->is_unreached && program && has_switches(counter, program) &&
             procfs_status_number(member->pid, "VmSize:", 10))
        counter->tasks->profile->run.unreached_forks += member->is_unreached = true;
}

struct counter_member *counter_member(struct counter *counter, uint32_t pid)
{
    struct counter_member *member = map_get_pointer(&counter->members, pid);
    if (!member) {
        member = ALLOCATE(struct counter_member, 1);
        member->pid = pid;
        map_put_pointer(&counter->members, pid, member);
        open_memory(counter, member);
    }
    return member;
}

// A module that has run in some process without its patches lacks those calls. Returns whether it
// is still to be patched in this one.
static bool check_module(struct counter *counter, const struct counter_member *member,
                         const struct program *program, const struct mapping *code)
{
    if (!counter_wants(counter, code->source))
        return false;
    bool was_patched = false;
    array_each (tally, counter->modules) {
        const struct patched_module *patched = &(*tally)->patched;
        if (patched->code.source != code->source || patched->code.bias != code->bias)
            continue;
        if (patcher_is_installed(member->memory, patched))
            return false;
        was_patched |=
            member->is_patched_from_start || has_mapping(&program->space, &patched->trampolines);
    }
    array_each (tally, counter->modules)
        if (!was_patched && (*tally)->patched.code.source == code->source)
            tally_note_missed(*tally, code);
    return true;
}

void counter_visit_member(struct counter *counter, const struct program *program)
{
    struct counter_member *member = counter_member(counter, program->pid);
    if (member->version == program->space.version)
        return;
    bool is_named = counter_is_named(counter, member->pid);
    bool needs_patches = false;
    if (member->memory < 0) {
        open_memory(counter, member);
        needs_patches = is_named;
    }
    member->version = program->space.version;
    array_each (mapping, program->space.mappings)
        needs_patches |= check_module(counter, member, program, mapping);
    if (needs_patches && member->memory >= 0)
        error_free(counter_patch_process(counter, member, is_named ? NULL : &program->space));
    array_each (tally, counter->modules) {
        if ((*tally)->patched.shape.key_count &&
            has_mapping(&program->space, &(*tally)->patched.trampolines)) {
            address_space_deinit(&(*tally)->space);
            (*tally)->space = address_space_copy(&program->space);
        }
    }
}

static void drop_member(struct counter *counter, struct counter_member *member)
{
    close_memory(counter, member);
    map_remove(&counter->members, member->pid);
    free(member);
}

static struct counter_member **list_members(const struct counter *counter)
{
    struct counter_member **members = NULL;
    struct counter_member *member;
    for (size_t cursor = 0; (member = map_next_pointer(&counter->members, &cursor));)
        arrput(members, member);
    return members;
}

// The ptrace engine has no event for a library that is unloaded and loaded again in the same place.
static bool is_revisit_due(struct counter *counter)
{
    if (!counter->options->libraries || !run_stops_threads(&counter->tasks->profile->run) ||
        clock_now_ns() < counter->revisit_ns)
        return false;
    counter->revisit_ns = clock_now_ns() + REVISIT_INTERVAL_NS;
    return true;
}

void counter_follow_members(struct counter *counter)
{
    bool revisits = is_revisit_due(counter);
    AUTO_ARRAY struct counter_member **members = list_members(counter);
    array_each (each, members) {
        struct counter_member *member = *each;
        member->version = revisits ? 0 : member->version;
        if (member->memory >= 0 && !code_memory_lives(member->memory))
            close_memory(counter, member);
        if (member->memory < 0 && !counter_is_named(counter, member->pid) &&
            !map_get(&counter->tasks->programs, member->pid))
            drop_member(counter, member);
    }
    const struct program *program;
    for (size_t cursor = 0; (program = map_next_pointer(&counter->tasks->programs, &cursor));)
        counter_visit_member(counter, program);
}

void counter_drop_members(struct counter *counter)
{
    AUTO_ARRAY struct counter_member **members = list_members(counter);
    array_each (member, members)
        drop_member(counter, *member);
    map_deinit(&counter->members);
}

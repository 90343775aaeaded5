#include "capture/jit/jit.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "capture/jit/files.h"

// A pid that was used again can close the chain of parents into a ring.
enum { MOST_FOREBEARS = 64 };

struct jit_process {
    struct jit_home home;
    struct jit_lineage *lineage;
    struct jit_sites sites;
    bool is_released;
};

// A process that is gone is taken to have had the user and the folders of its nearest living
// forebear. At the last, that is dogfish, with the user that it gave the command.
static struct jit_home find_home(const struct jit *jit, uint32_t pid)
{
    struct jit_home home;
    if (jit_home_open(&home, pid))
        return home;
    uint32_t forebear = pid;
    bool is_found = false;
    for (int i = 0; !is_found && i < MOST_FOREBEARS && forebear; i++) {
        forebear = (uint32_t)map_get(&jit->parents, forebear);
        is_found = forebear && jit_home_open(&home, forebear);
    }
    if (!is_found)
        jit_home_open(&home, (uint32_t)getpid());
    if (!is_found || forebear == (uint32_t)getpid())
        home.uid = jit->first_uid;
    jit_home_hand_down(&home, pid, MAXIMUM(map_get(&jit->births_ns, pid), jit->output.origin_ns));
    return home;
}

static struct root_set *find_roots(struct jit *jit, const struct event *event)
{
    struct root *root = roots_of_event(jit->roots, event);
    struct root_set *set = map_get_pointer(&jit->root_sets, (uintptr_t)root);
    if (root && !set) {
        set = root_set_create();
        root_set_add(set, root);
        map_put_pointer(&jit->root_sets, (uintptr_t)root, set);
    }
    return set;
}

static struct jit_process *add_process(struct jit *jit, uint32_t pid, struct jit_lineage *lineage)
{
    struct jit_process *process = ALLOCATE(struct jit_process, 1);
    *process = (struct jit_process){
        find_home(jit, pid), lineage, {pid, map_get(&jit->pids, pid) ? jit->event_ns : 0}};
    map_put(&jit->pids, pid, true);
    arrput(jit->processes, process);
    return process;
}

static void destroy_process(struct jit_process *process)
{
    jit_home_close(&process->home);
    process->lineage->has_ended = true;
    jit_lineage_release(process->lineage);
    jit_sites_deinit(&process->sites);
    free(process);
}

void jit_deinit(struct jit *jit)
{
    array_each (process, jit->processes)
        destroy_process(*process);
    arrfree(jit->processes);
    map_deinit(&jit->pids);
    map_deinit(&jit->parents);
    map_deinit(&jit->births_ns);
    size_t cursor = 0;
    for (struct root_set *set; (set = map_next_pointer(&jit->root_sets, &cursor));)
        root_set_release(set);
    map_deinit(&jit->root_sets);
}

static void look_for_map(struct jit_process *process)
{
    struct jit_log *log = &process->lineage->log;
    bool is_stale = false;
    int descriptor =
        log->is_dump ? -1 : jit_home_open_map(&process->home, log->descriptor, &is_stale);
    if (descriptor < 0)
        return;
    file_close(&log->descriptor);
    log->descriptor = descriptor;
    log->offset = log->modified_ns = 0;
    if (is_stale)
        perf_map_skip(log);
    // What is there already is in no doubt for the samples that follow.
    perf_map_read(log, clock_now_ns());
}

void jit_adopt_dump(struct jit_process *process, int descriptor)
{
    jit_log_deinit(&process->lineage->log);
    map_deinit(&process->lineage->pieces);
    jit_sites_forget_codes(&process->sites);
    process->lineage->log = (struct jit_log){descriptor, .is_dump = true};
}

static void open_dump(struct jit *jit, struct jit_process *process, const struct event *event)
{
    int descriptor = process->lineage->log.is_dump ? -1 : jit_home_open_dump(&process->home, event);
    if (descriptor < 0)
        return;
    jit_adopt_dump(process, descriptor);
    if (!jit->first_anchor.stamp && stamps_can_be_cycles())
        jit->first_anchor = stamps_read(true);
}

void jit_see_mapping(struct jit *jit, const struct event *event, const struct module *module,
                     struct jit_process **process)
{
    bool is_dump = jit_is_dump_mapping(event);
    // The kernel has such mappings too, as [vsyscall], in every process.
    bool is_generated =
        module->kind == MODULE_ANONYMOUS &&
        (text_starts_with(module->path, "[anon") || text_starts_with(module->path, "[heap"));
    if (!*process && (is_dump || is_generated)) {
        *process =
            add_process(jit, event->pid, jit_lineage_create(NULL, (struct jit_fork_time){0}));
        (*process)->lineage->roots = find_roots(jit, event);
    }
    if (*process && is_dump)
        open_dump(jit, *process, event);
    else if (*process && (*process)->lineage->log.descriptor < 0)
        look_for_map(*process);
}

void jit_see_fork(struct jit *jit, const struct jit_fork *fork, struct jit_process **process)
{
    if (fork->parent_pid && fork->time.earliest_ns) {
        map_put(&jit->parents, fork->pid, fork->parent_pid);
        map_put(&jit->births_ns, fork->pid, fork->time.earliest_ns);
    }
    if (fork->parent)
        *process =
            add_process(jit, fork->pid, jit_lineage_create(fork->parent->lineage, fork->time));
}

void jit_see_stack(struct jit *jit, struct jit_process *process, node_id leaf)
{
    const struct profile *profile = jit->output.builder->profile;
    for (node_id node = process ? leaf : 0; node; node = profile->nodes[node].parent) {
        frame_id frame = profile->nodes[node].frame;
        if (profile->modules[profile->frames[frame].module].kind == MODULE_ANONYMOUS)
            jit_sites_see(&process->sites, &jit->output, frame, jit->event_ns, jit->event_ns);
    }
}

void jit_see_frame(struct jit *jit, struct jit_process *process, frame_id frame)
{
    if (process)
        jit_sites_see(&process->sites, &jit->output, frame, 0, UINT64_MAX);
}

void jit_release(struct jit_process *process)
{
    if (process)
        process->is_released = true;
}

static void note_flaws(struct jit *jit, const struct jit_process *process, struct run *run)
{
    const struct jit_log *log = &process->lineage->log;
    run->jit_refused |= process->home.has_refused && log->descriptor < 0 && process->sites.all;
    run->jit_damaged |= log->is_damaged;
    run->jit_unstamped |= log->lacks_stamps;
    // The rest of a record may still come, and matters only to samples that it could name.
    bool is_cut = log->is_cut && !log->is_damaged && arrlenu(process->sites.open);
    run->jit_cut |= is_cut;
    jit->has_ended_cut |= is_cut && process->is_released;
}

static void complete_dump(struct jit_home *home, struct jit_log *dump)
{
    bool is_stale = false;
    CLEANUP(jit_log_deinit) struct jit_log map = {jit_home_open_map(home, -1, &is_stale)};
    if (map.descriptor < 0 || is_stale)
        return;
    perf_map_read(&map, clock_now_ns());
    jitdump_add_tail(dump, &map, clock_now_ns());
}

static void tend_process(struct jit *jit, struct jit_process *process)
{
    look_for_map(process);

    struct jit_log *log = &process->lineage->log;
    // A dump tells the times itself, so it need not be read before there is something to name.
    if (log->is_dump && (process->sites.all || process->lineage->references > 1))
        jitdump_read(
            log, (struct jit_clocks){jit->first_anchor, stamps_read(jit->first_anchor.stamp != 0)});
    else if (!log->is_dump && log->descriptor >= 0)
        perf_map_read(log, clock_now_ns());
    if (log->is_dump && log->is_cut && !log->has_tail && (process->is_released || jit->is_ending))
        complete_dump(&process->home, log);
    jit_sites_match(&process->sites, &jit->output, process->lineage);
    jit_lineage_shorten(process->lineage);
    note_flaws(jit, process, &jit->output.builder->profile->run);
}

// The older come first: a parent's log is read before its children need it, and of two programs
// with one pid, the later one's renames replace the other's.
void jit_tend(struct jit *jit)
{
    jit->output.builder->profile->run.jit_cut = jit->has_ended_cut;
    size_t kept = 0;
    array_each (process, jit->processes) {
        tend_process(jit, *process);
        if ((*process)->is_released)
            destroy_process(*process);
        else
            jit->processes[kept++] = *process;
    }
    arrsetlen(jit->processes, kept);
}

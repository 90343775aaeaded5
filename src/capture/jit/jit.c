#include "capture/jit/jit.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "capture/jit/files.h"

struct jit_process {
    struct jit_home home;
    struct jit_log log;
    struct jit_sites sites;
    bool is_released;
};

static struct jit_process *add_process(struct jit *jit, uint32_t pid)
{
    struct jit_home home;
    if (!jit_home_open(&home, pid))
        return NULL;
    struct jit_process *process = ALLOCATE(struct jit_process, 1);
    *process = (struct jit_process){
        home,
        {.descriptor = -1},
        {pid, home.has_our_files, map_get(&jit->pids, pid) ? jit->event_ns : 0}};
    map_put(&jit->pids, pid, true);
    arrput(jit->processes, process);
    return process;
}

static void destroy_process(struct jit_process *process)
{
    jit_home_close(&process->home);
    jit_log_deinit(&process->log);
    jit_sites_deinit(&process->sites);
    free(process);
}

void jit_deinit(struct jit *jit)
{
    array_each (process, jit->processes)
        destroy_process(*process);
    arrfree(jit->processes);
    map_deinit(&jit->pids);
}

static void look_for_map(struct jit_process *process)
{
    struct jit_log *log = &process->log;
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
    jit_log_deinit(&process->log);
    jit_sites_forget_codes(&process->sites);
    process->log = (struct jit_log){descriptor, .is_dump = true};
}

static void open_dump(struct jit *jit, struct jit_process *process, const struct event *event)
{
    int descriptor = process->log.is_dump ? -1 : jit_home_open_dump(&process->home, event);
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
    if (!*process && (is_dump || is_generated))
        *process = add_process(jit, event->pid);
    if (*process && is_dump)
        open_dump(jit, *process, event);
    else if (*process && (*process)->log.descriptor < 0)
        look_for_map(*process);
}

void jit_see_fork(struct jit *jit, const struct jit_process *parent, uint32_t pid,
                  struct jit_process **process)
{
    if (parent)
        *process = add_process(jit, pid);
}

void jit_see_stack(struct jit *jit, struct jit_process *process, node_id leaf)
{
    const struct profile *profile = jit->output.builder->profile;
    for (node_id node = process ? leaf : 0; node; node = profile->nodes[node].parent) {
        frame_id frame = profile->nodes[node].frame;
        if (profile->modules[profile->frames[frame].module].kind == MODULE_ANONYMOUS)
            jit_sites_see(&process->sites, &jit->output, frame, jit->event_ns);
    }
}

void jit_release(struct jit_process *process)
{
    if (process)
        process->is_released = true;
}

static void note_flaws(struct jit *jit, const struct jit_process *process, struct run *run)
{
    const struct jit_log *log = &process->log;
    run->jit_refused |= process->home.has_refused && log->descriptor < 0 && process->sites.all;
    run->jit_damaged |= log->is_damaged;
    run->jit_unstamped |= log->lacks_stamps;
    // The rest of a record may still come, and matters only to samples that it could name.
    bool is_cut = log->is_cut && !log->is_damaged && arrlenu(process->sites.open);
    run->jit_cut |= is_cut;
    jit->has_ended_cut |= is_cut && process->is_released;
}

static void tend_process(struct jit *jit, struct jit_process *process)
{
    look_for_map(process);

    struct jit_log *log = &process->log;
    // A dump tells the times itself, so it need not be read before there is something to name.
    if (log->is_dump && process->sites.all)
        jitdump_read(
            log, (struct jit_clocks){jit->first_anchor, stamps_read(jit->first_anchor.stamp != 0)});
    else if (!log->is_dump && log->descriptor >= 0)
        perf_map_read(log, clock_now_ns());
    jit_sites_match(&process->sites, &jit->output, log);
    note_flaws(jit, process, &jit->output.builder->profile->run);
}

// Of two programs with one pid the older comes first, so that the other's renames replace its own.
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

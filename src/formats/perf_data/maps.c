#include "formats/perf_data/maps.h"

#include <fcntl.h>
#include <libgen.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/trust.h"
#include "capture/jit/sites.h"

// perf goes on writing after the run, and a JVM's map is often asked for by hand just then.
#define SLACK_NS (60 * NS_PER_SECOND)

struct mapper {
    struct modules *modules;
    struct jit_output output;
    struct jit_sites *sites; // by process
    uint64_t duration_ns;
    uint32_t doubted_pid; // of a map that was there and did not fit
};

static bool is_generated(const struct profile *profile, module_id id)
{
    return id && profile->modules[id].kind == MODULE_ANONYMOUS &&
           strcmp(profile->modules[id].path, "[unknown]") != 0;
}

static void see_series(struct mapper *mapper, const struct series *series, struct map *seen)
{
    const struct profile *profile = mapper->modules->profile;
    for (size_t row = 0; row < series_count(series); row++) {
        process_id process = profile->threads[series->thread[row]].process;
        mapper->duration_ns = MAXIMUM(mapper->duration_ns, series->time_ns[row]);
        node_id node = profile->stacks[series->stack[row]];
        for (; node && !map_get(seen, map_pair(process, node));
             node = profile->nodes[node].parent) {
            map_put(seen, map_pair(process, node), true);
            frame_id frame = profile->nodes[node].frame;
            if (is_generated(profile, profile->frames[frame].module))
                jit_sites_see(&mapper->sites[process], &mapper->output, frame, 0, UINT64_MAX);
        }
    }
}

// A program that ran before perf did may have written its map at any earlier time.
static bool fits_run(const struct mapper *mapper, const struct recorded_program *program,
                     const struct stat *map)
{
    const struct foreign_file *file = mapper->modules->file;
    struct stat data;
    bool is_trusted = !trust_is_stranger(map->st_uid) ||
                      (stat(file->path, &data) == 0 && map->st_uid == data.st_uid);
    uint64_t written_ns = clock_timespec_ns(map->st_mtim);
    return S_ISREG(map->st_mode) && is_trusted && written_ns <= file->modified_unix_ns + SLACK_NS &&
           (!program->was_seen_to_start ||
            written_ns + mapper->duration_ns + SLACK_NS >= file->modified_unix_ns);
}

static int open_map(struct mapper *mapper, const struct recorded_program *program)
{
    AUTO_FREE char *data_path = memory_copy_string(mapper->modules->file->path);
    const char *folders[] = {dirname(data_path), mapper->modules->is_this_host ? "/tmp" : NULL};
    for (size_t i = 0; i < COUNT_OF(folders) && folders[i]; i++) {
        AUTO_FREE char *path = memory_format("%s/perf-%u.map", folders[i], program->pid);
        struct stat status;
        if (lstat(path, &status) != 0)
            continue;
        int descriptor = fits_run(mapper, program, &status)
                             ? open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)
                             : -1;
        if (descriptor >= 0 && fstat(descriptor, &status) == 0 &&
            fits_run(mapper, program, &status))
            return descriptor;
        file_close(&descriptor);
        mapper->doubted_pid = program->pid;
        break;
    }
    return -1;
}

// Nothing tells when a line was written, so an address with two names is in doubt throughout.
static void name_program(struct mapper *mapper, const struct recorded_program *program)
{
    struct modules *modules = mapper->modules;
    int descriptor = open_map(mapper, program);
    if (descriptor < 0)
        return;
    if (!modules->generated)
        modules->generated = generated_create();
    mapper->output.generated = modules->generated;
    mapper->output.module =
        modules_find_named(modules, MODULE_ANONYMOUS, GENERATED_MODULE, (struct build_id){0});
    struct jit_lineage *lineage = jit_lineage_create(NULL, (struct jit_fork_time){0});
    lineage->log.descriptor = descriptor;
    perf_map_read(&lineage->log, UINT64_MAX);
    mapper->sites[program->row].pid = program->pid;
    jit_sites_match(&mapper->sites[program->row], &mapper->output, lineage);
    modules->profile->run.jit_damaged |= lineage->log.is_damaged;
    modules->profile->run.jit_cut |= lineage->log.is_cut && !lineage->log.is_damaged;
    jit_lineage_release(lineage);
}

// A map cannot be shared out between two programs that had one pid.
static void name_programs(struct mapper *mapper, const struct processes *processes)
{
    CLEANUP(map_deinit) struct map counts = {0};
    array_each (program, processes->all)
        if (mapper->sites[(*program)->row].all)
            ++*map_slot(&counts, (*program)->pid);
    array_each (program, processes->all)
        if (mapper->sites[(*program)->row].all && map_get(&counts, (*program)->pid) == 1)
            name_program(mapper, *program);
}

static bool has_generated_code(const struct profile *profile)
{
    for (module_id id = 1; id < arrlenu(profile->modules); id++)
        if (is_generated(profile, id))
            return true;
    return false;
}

void maps_name_code(struct processes *processes, struct stack_builder *builder)
{
    struct modules *modules = processes->modules;
    struct profile *profile = modules->profile;
    if (modules->file->options->is_wary || !modules->file->modified_unix_ns ||
        !has_generated_code(profile))
        return;
    AUTO_FREE struct jit_sites *sites = ALLOCATE(struct jit_sites, arrlenu(profile->processes));
    struct mapper mapper = {modules, {builder, .images = &modules->images}, sites};
    CLEANUP(map_deinit) struct map seen = {0};
    array_each (series, profile->series)
        see_series(&mapper, series, &seen);
    name_programs(&mapper, processes);
    for (process_id id = 0; id < arrlenu(profile->processes); id++)
        jit_sites_deinit(&sites[id]);
    renames_apply(profile);
    if (mapper.doubted_pid)
        arrput(profile->remarks,
               ((struct remark){
                   "jit-other-run",
                   memory_format("perf-%u.map was not used: it is a link, another user's, or was "
                                 "not written during this run.",
                                 mapper.doubted_pid),
                   "If it is this run's, copy it beside the file, and `touch -r FILE` the copy."}));
}

#include "capture/job/placement.h"

#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"
#include "capture/procfs.h"
#include "model/cluster.h"

struct launcher {
    const char *name;
    // The names of variables. Only `rank` is always given.
    const char *rank;
    const char *size;
    const char *local_size;
    const char *job;
    const char *sign; // must be set too, as others use the same `rank`
    bool signals_group;
    // Adds what no single variable says. Returns false if the process is no rank after all.
    bool (*complete)(struct bytes variables, struct placement *placement);
};

static const char *find_value(struct bytes variables, const char *name)
{
    const char *word = (const char *)variables.data;
    size_t length = name ? strlen(name) : 0;
    for (size_t left = variables.size; length && left;) {
        size_t size = strnlen(word, left);
        if (size == left)
            break;
        if (strncmp(word, name, length) == 0 && word[length] == '=')
            return word + length + 1;
        word += size + 1;
        left -= size + 1;
    }
    return NULL;
}

static bool find_number(struct bytes variables, const char *name, uint64_t most, uint32_t *number)
{
    const char *text = find_value(variables, name);
    uint64_t value;
    if (!text || !parse_unsigned(text, most, &value))
        return false;
    *number = (uint32_t)value;
    return true;
}

// Slurm lists them as in "2(x3),1": three nodes with two each, and one with one.
static uint32_t count_node_tasks(const char *list, uint64_t node)
{
    for (char *end; list; list = strchr(end, ',') ? strchr(end, ',') + 1 : NULL) {
        uint64_t tasks = strtoull(list, &end, 10);
        uint64_t nodes = text_starts_with(end, "(x") ? strtoull(end + 2, &end, 10) : 1;
        if (node < nodes)
            return tasks <= CLUSTER_MAX_RANKS ? (uint32_t)tasks : 0;
        node -= nodes;
    }
    return 0;
}

// A batch script and the shells of salloc and `srun --pty` have SLURM_PROCID too. The first has no
// step, and the second a reserved number for one.
static bool complete_slurm(struct bytes variables, struct placement *placement)
{
    const uint32_t last_ordinary_step = 0xffffffef;
    const char *pmix = find_value(variables, "PMIX_NAMESPACE");
    const char *job = find_value(variables, "SLURM_JOB_ID");
    uint32_t step, node;
    if (!job || !find_number(variables, "SLURM_STEP_ID", last_ordinary_step, &step) ||
        (placement->size == 1 && find_value(variables, "SLURM_PTY_PORT")))
        return false;
    // Then srun has only started the daemons of another launcher.
    if (pmix && !text_starts_with(pmix, "slurm"))
        return false;
    snprintf(placement->job, sizeof placement->job, "%.100s.%u", job, step);
    if (find_number(variables, "SLURM_NODEID", UINT32_MAX, &node))
        placement->local_size =
            count_node_tasks(find_value(variables, "SLURM_STEP_TASKS_PER_NODE"), node);
    return true;
}

static const char hydra[] = "Hydra";

// The first that fits counts. An mpirun within an allocation hands Slurm's variables on to its
// ranks, and nearly all launchers also set those of the last two rows.
static const struct launcher launchers[] = {
    {"Open MPI", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE",
     "PMIX_NAMESPACE", .signals_group = true},
    {"MVAPICH", "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_SIZE",
     "MPIRUN_ID"},
    {"Intel MPI", "PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS", "I_MPI_HYDRA_UUID",
     .sign = "I_MPI_HYDRA_UUID"},
    {hydra, "PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS", .sign = "MPI_LOCALNRANKS",
     .signals_group = true},
    {"Slurm", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", .signals_group = true,
     .complete = complete_slurm},
    {"PALS", "PALS_RANKID", "PMI_SIZE", "PALS_LOCAL_SIZE", "PALS_APID"},
    {"PMIx", "PMIX_RANK", .job = "PMIX_NAMESPACE"},
    {"PMI", "PMI_RANK", "PMI_SIZE", .job = "PMI_JOBID"},
};

struct placement placement_parse(struct bytes variables)
{
    for (const struct launcher *row = launchers; row < launchers + COUNT_OF(launchers); row++) {
        struct placement found = {row->name, .signals_group = row->signals_group};
        if (!find_number(variables, row->rank, CLUSTER_MAX_RANKS - 1, &found.rank) ||
            (row->sign && !find_value(variables, row->sign)))
            continue;
        find_number(variables, row->size, CLUSTER_MAX_RANKS, &found.size);
        find_number(variables, row->local_size, CLUSTER_MAX_RANKS, &found.local_size);
        const char *job = find_value(variables, row->job);
        snprintf(found.job, sizeof found.job, "%s", job ? job : "");
        if ((!found.size || found.rank < found.size) &&
            (!row->complete || row->complete(variables, &found)))
            return found;
    }
    return (struct placement){0};
}

// Hydra puts no name of the job into the environment. But its proxy on each host is told where
// mpiexec listens, and a script may stand between that and the rank.
static void name_hydra_job(uint32_t pid, struct placement *placement)
{
    enum { MOST_ANCESTORS = 16 };
    static const char flag[] = "--control-port";
    for (int i = 0; i < MOST_ANCESTORS && placement->launcher == hydra && !*placement->job; i++) {
        pid = (uint32_t)procfs_status_number(pid, "PPid:", 10);
        AUTO_BUFFER struct buffer words = procfs_words(pid, "cmdline");
        const char *text = buffer_text(&words);
        const char *found = memmem(text, words.size, flag, sizeof flag);
        if (found && text_starts_with(file_base_name(text), "hydra_pmi_proxy"))
            snprintf(placement->job, sizeof placement->job, "%s", found + sizeof flag);
    }
}

bool placement_read(uint32_t pid, struct placement *placement)
{
    AUTO_BUFFER struct buffer variables = procfs_words(pid, "environ");
    *placement = placement_parse(buffer_bytes(&variables));
    name_hydra_job(pid, placement);
    return variables.size > 0;
}

// A process with capabilities may not read its own environment in /proc.
struct placement placement_own(void)
{
    AUTO_BUFFER struct buffer variables = {0};
    for (char **variable = environ; variable && *variable; variable++)
        buffer_append(&variables, *variable, strlen(*variable) + 1);
    struct placement placement = placement_parse(buffer_bytes(&variables));
    name_hydra_job((uint32_t)getpid(), &placement);
    return placement;
}

bool placement_is_of_same_job(const struct placement *one, const struct placement *other)
{
    return one->launcher == other->launcher && one->size == other->size &&
           strcmp(one->job, other->job) == 0;
}

bool placement_is_launcher(const char *program)
{
    static const char *const names[] = {"mpirun", "mpiexec", "mpirun_rsh", "orterun",
                                        "prun",   "prterun", "srun",       "aprun"};
    // As in mpirun.openmpi and mpiexec.hydra.
    const char *name = file_base_name(program);
    AUTO_FREE char *stem = memory_copy_text(name, strcspn(name, "."));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(stem, names[i]) == 0)
            return true;
    return false;
}

void placement_describe_job(const struct placement *placement, struct run *run)
{
    memory_replace_string(&run->launcher, memory_copy_string(placement->launcher));
    if (*placement->job && !run->job_id)
        run->job_id = memory_copy_string(placement->job);
    run->job_size = placement->size;
}

void placement_describe_rank(const struct placement *placement, struct run *run)
{
    if (!placement)
        return;
    placement_describe_job(placement, run);
    run->has_rank = true;
    run->rank = placement->rank;
    run->local_ranks = placement->local_size;
}

#include "model/cluster.h"

#include "base/quantity.h"
#include "model/members.h"
#include "model/profile.h"

const char *cluster_name_host(const struct run *run)
{
    return run->host_label ? run->host_label : run->host ? run->host : "unknown";
}

static int compare_numbers(const void *a, const void *b)
{
    uint32_t left = ((const struct rank *)a)->number;
    uint32_t right = ((const struct rank *)b)->number;
    return (left > right) - (left < right);
}

static int compare_ranks(const void *a, const void *b)
{
    process_id left = ((const struct rank *)a)->process;
    process_id right = ((const struct rank *)b)->process;
    int order = compare_numbers(a, b);
    return order ? order : (left > right) - (left < right);
}

const struct rank *cluster_find_rank(const struct cluster *cluster, uint32_t number)
{
    return cluster->ranks ? bsearch(&(struct rank){number}, cluster->ranks, arrlenu(cluster->ranks),
                                    sizeof *cluster->ranks, compare_numbers)
                          : NULL;
}

struct extent {
    uint64_t start_ns;
    uint64_t end_ns; // 0 while it has no event
};

static void extend(struct extent *extent, uint64_t start_ns, uint64_t end_ns)
{
    extent->start_ns = extent->end_ns ? MINIMUM(extent->start_ns, start_ns) : start_ns;
    extent->end_ns = MAXIMUM(extent->end_ns, end_ns);
}

// By process, for free().
static struct extent *measure_processes(const struct profile *profile)
{
    struct extent *extents = ALLOCATE(struct extent, arrlenu(profile->processes));
    array_each (series, profile->series)
        for (size_t i = 0; i < series_count(series); i++)
            extend(&extents[profile->threads[series->thread[i]].process], series->time_ns[i],
                   series->time_ns[i] + (series_has_spans(series) ? series->duration_ns[i] : 1));
    return extents;
}

// Adds a row for each of its processes that has a rank. `*extents` is made when it is first needed.
static void list_ranks(struct profile *profile, const struct cluster_member *member,
                       struct extent **extents)
{
    const struct run *run = &member->run;
    struct rank whole = {(uint32_t)run->rank, member->host,   0,
                         member->start_ns,    member->end_ns, run->complete && !member->is_damaged};
    bool is_one_rank = run->has_rank && run->rank < CLUSTER_MAX_RANKS;
    if (is_one_rank && member->first_process == member->end_process)
        arrput(profile->cluster.ranks, whole);
    for (process_id id = member->first_process; id < member->end_process; id++) {
        struct process *process = &profile->processes[id];
        process->host = member->host;
        if (is_one_rank) {
            process->has_rank = true;
            process->rank = whole.number;
        }
        if (!process->has_rank)
            continue;
        struct rank row = whole;
        row.number = process->rank;
        row.process = id;
        if (!is_one_rank) {
            *extents = *extents ? *extents : measure_processes(profile);
            row.start_ns = (*extents)[id].start_ns;
            row.end_ns = (*extents)[id].end_ns;
        }
        arrput(profile->cluster.ranks, row);
    }
}

// Leaves one row for each number.
static void join_ranks(struct rank **ranks, uint64_t elapsed_ns)
{
    array_sort(*ranks, compare_ranks);
    size_t count = 0;
    for (size_t i = 0; i < arrlenu(*ranks); i++) {
        struct rank row = (*ranks)[i];
        if (!count || (*ranks)[count - 1].number != row.number) {
            (*ranks)[count++] = row;
            continue;
        }
        struct rank *last = &(*ranks)[count - 1];
        struct extent both = {last->start_ns, last->end_ns};
        if (row.end_ns)
            extend(&both, row.start_ns, row.end_ns);
        last->start_ns = both.start_ns;
        last->end_ns = both.end_ns;
        last->is_complete &= row.is_complete;
    }
    arrsetlen(*ranks, count);
    array_each (rank, *ranks)
        rank->end_ns = rank->end_ns ? rank->end_ns : elapsed_ns;
}

void cluster_prepare(struct profile *profile)
{
    struct cluster *cluster = &profile->cluster;
    if (!cluster->hosts)
        arrput(cluster->hosts, (struct host){memory_copy_string(cluster_name_host(&profile->run))});
    profile->lacks_cpus |= !cluster_tells_cpus(cluster);
    arrfree(cluster->ranks);
    struct extent *extents = NULL;
    array_each (member, cluster->members)
        list_ranks(profile, member, &extents);
    if (!cluster->members)
        list_ranks(profile,
                   &(struct cluster_member){.run = profile->run,
                                            .end_ns = profile->run.elapsed_ns,
                                            .first_process = 1,
                                            .end_process = (process_id)arrlenu(profile->processes)},
                   &extents);
    free(extents);
    if (cluster->ranks)
        join_ranks(&cluster->ranks, profile->run.elapsed_ns);
}

void cluster_deinit(struct cluster *cluster)
{
    array_each (host, cluster->hosts)
        free(host->name);
    arrfree(cluster->hosts);
    arrfree(cluster->ranks);
    array_each (member, cluster->members) {
        free(member->name);
        run_deinit(&member->run);
    }
    arrfree(cluster->members);
}

bool cluster_tells_cpus(const struct cluster *cluster)
{
    return arrlenu(cluster->hosts) < 2 || arrlast(cluster->hosts).first_cpu;
}

host_id cluster_host_of_cpu(const struct cluster *cluster, uint32_t cpu)
{
    host_id low = 0;
    for (host_id end = (host_id)arrlenu(cluster->hosts); low + 1 < end;) {
        host_id middle = low + (end - low) / 2;
        if (cluster->hosts[middle].first_cpu <= cpu)
            low = middle;
        else
            end = middle;
    }
    return low;
}

static enum clock_basis find_worst_basis(const struct cluster *cluster)
{
    enum clock_basis worst = CLOCK_SHARED;
    array_each (host, cluster->hosts)
        worst = MAXIMUM(worst, host->basis);
    return worst;
}

bool cluster_bound_clocks(const struct cluster *cluster, uint64_t *uncertainty_ns)
{
    uint64_t worst_ns = 0, next_ns = 0;
    array_each (host, cluster->hosts) {
        next_ns = MAXIMUM(next_ns, MINIMUM(worst_ns, host->uncertainty_ns));
        worst_ns = MAXIMUM(worst_ns, host->uncertainty_ns);
    }
    *uncertainty_ns = worst_ns + next_ns;
    return find_worst_basis(cluster) != CLOCK_UNBOUNDED;
}

char *cluster_describe_clocks(const struct cluster *cluster)
{
    enum clock_basis basis = find_worst_basis(cluster);
    uint64_t uncertainty_ns;
    if (basis == CLOCK_SHARED)
        return NULL;
    if (!cluster_bound_clocks(cluster, &uncertainty_ns))
        return memory_copy_string("The hosts are aligned by wall clocks that are not known to be "
                                  "synchronised, so their times may be off by any amount.");
    return memory_format(
        "The hosts' times are aligned to within %s, %s.", quantity_duration(uncertainty_ns).text,
        basis == CLOCK_MEASURED ? "as measured over ssh" : "by their synchronised wall clocks");
}

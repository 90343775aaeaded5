#include "model/members.h"

size_t members_find(const struct cluster *cluster, process_id process)
{
    size_t low = 0;
    for (size_t end = arrlenu(cluster->members); low + 1 < end;) {
        size_t middle = low + (end - low) / 2;
        if (cluster->members[middle].first_process <= process)
            low = middle;
        else
            end = middle;
    }
    return low;
}

// Even on one host, the ranks may each have a PID namespace.
uint64_t members_task_key(const struct profile *profile, process_id process, uint32_t id)
{
    return map_pair(profile->cluster.members ? (uint32_t)members_find(&profile->cluster, process)
                                             : profile->processes[process].host,
                    id);
}

const char *members_host_name(const struct profile *profile, host_id host)
{
    return members_have_hosts(profile) ? profile->cluster.hosts[host].name : NULL;
}

struct quantity members_place(const struct profile *profile, const struct process *process)
{
    const char *host = members_host_name(profile, process->host);
    if (!process->has_rank)
        return host ? quantity_print(" (on %.56s)", host) : (struct quantity){""};
    return quantity_print(" (rank %u%s%.44s)", process->rank, host ? " on " : "", host ? host : "");
}

uint32_t members_local_cpu(const struct profile *profile, uint32_t cpu)
{
    const struct cluster *cluster = &profile->cluster;
    return cluster->hosts ? cpu - cluster->hosts[cluster_host_of_cpu(cluster, cpu)].first_cpu : cpu;
}

struct quantity members_cpu_name(const struct profile *profile, uint32_t cpu)
{
    const char *host = members_host_name(profile, cluster_host_of_cpu(&profile->cluster, cpu));
    return quantity_print("CPU %u%s%s", members_local_cpu(profile, cpu), host ? " of " : "",
                          host ? host : "");
}

// The recordings that a merged profile was made of, and how its tasks and CPUs are told apart.
#pragma once

#include "base/quantity.h"
#include "model/profile.h"

struct cluster_member {
    char *name;     // of its file; owned
    struct run run; // its own facts; owned
    host_id host;
    uint64_t start_ns; // on the time axis of the whole
    uint64_t end_ns;
    // Its processes: from the first to before the end.
    process_id first_process;
    process_id end_process;
    uint64_t period_ns; // of its time samples, before any were thinned out
    bool is_damaged;
};

// The row of the member that has a process; 0 if there are none.
size_t members_find(const struct cluster *cluster, process_id process);
// What is alike for two pids, or two tids, only if they are the same task's. `process` is that of
// the task.
uint64_t members_task_key(const struct profile *profile, process_id process, uint32_t id);

static inline bool members_have_hosts(const struct profile *profile)
{
    return arrlenu(profile->cluster.hosts) > 1;
}

// NULL unless there are several.
const char *members_host_name(const struct profile *profile, host_id host);
// What follows the name of a task: " (rank 3 on node1)", " (rank 3)", " (on node1)" or nothing.
struct quantity members_place(const struct profile *profile, const struct process *process);
// As its host numbers it.
uint32_t members_local_cpu(const struct profile *profile, uint32_t cpu);
// "CPU 3", or "CPU 3 of node1".
struct quantity members_cpu_name(const struct profile *profile, uint32_t cpu);

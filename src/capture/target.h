// What to record.
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "model/run.h"

struct cpu_times; // of capture/procfs.h

// Everything in it is borrowed.
struct target {
    enum run_target kind;
    uint32_t *pids; // an array: the launched command, or the processes to attach to
    // These narrow the whole machine.
    bool has_uid;
    uid_t uid;
    const char *cgroup;
};

// The folder of a version 2 cgroup, for free(). `name` is that folder, or a path below the root of
// the hierarchy as /proc/PID/cgroup gives it.
struct error *target_cgroup_folder(const char *name, char **folder);
// The processes that belong to the target now, as an array. Those that it leaves out (such as
// orphans) are picked up at their first event.
uint32_t *target_list_processes(const struct target *target);
// For the whole machine: whether a process passes what narrows it.
bool target_admits(const struct target *target, uint32_t pid);
// For the whole machine: the CPU time so far of what passes. A user's lacks processes that have
// ended.
struct cpu_times target_machine_times(const struct target *target);
// Sets the run's target, title and command. `words` are those of a launched command, else NULL.
void target_describe(const struct target *target, char *const *words, struct run *run);

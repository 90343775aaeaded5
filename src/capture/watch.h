// Watches the processes that a recording was aimed at: whether they live, and how their CPU time
// divides between user space and the kernel.
#pragma once

#include "capture/launch.h"
#include "capture/procfs.h"
#include "capture/stopwatch.h"
#include "capture/target.h"

struct watched {
    uint32_t pid;
    int descriptor; // a pidfd
    struct cpu_times last;
};

struct watch {
    struct launch *launch;       // or NULL
    struct stopwatch *stopwatch; // until the command has ended
    struct watched *processes;
    bool is_whole_run;     // sampling was on from the command's start until now
    struct cpu_times used; // while sampling was on
};

struct error *watch_init(struct watch *watch, const struct target *target, struct launch *launch);
void watch_deinit(struct watch *watch);
// Never true of the whole machine.
bool watch_has_ended(struct watch *watch);
// Reads their CPU times. What was used since the last call counts only if `was_sampling`.
void watch_update(struct watch *watch, bool was_sampling);
// Sets the run's CPU time from this and from what the engine measured.
void watch_account(const struct watch *watch, uint64_t engine_cpu_ns, struct run *run);

// Follows the target's processes and threads through fork, exec, rename and exit. One that no event
// has announced is read from /proc. Each gets a row in the profile only once it has used the CPU.
#pragma once

#include "capture/catalog.h"
#include "capture/jit/jit.h"
#include "capture/job/labels.h"
#include "capture/languages/languages.h"
#include "capture/procfs.h"
#include "capture/span_union.h"
#include "store/writer.h"

// One program that a pid runs.
struct program {
    uint32_t pid;
    char *name;
    struct address_space space;
    struct address_space memory;        // data too, if that is kept: see memory_map.h
    struct jit_process *jit;            // NULL until it generates code
    struct language_process **runtimes; // an array
    size_t task_count;
    process_id row;
    struct rank_label label;
    bool is_loading;       // it has called exec, and not reached user space since
    uint64_t checked_gaps; // how many gaps there had been when /proc was last asked
};

// A thread.
struct task {
    struct program *program;
    uint32_t tid;
    char *name;
    thread_id row;
    uint64_t exited_ns; // 0 while it lives

    node_id deep_node; // of its last sample that was DEEP_COPIED
    uint64_t sampled_ns;
    uint64_t before_exec_ns; // sampled in the programs that it ran before
    uint64_t measured_ns;
    uint64_t baseline_ns; // its CPU time when it was found, or sampling was last turned on
    uint64_t parts_ns;    // the EVENT_CPU_TIMEs so far
    uint32_t part_count;
    bool has_final_time;

    struct thread_times schedule; // as last read
    uint64_t schedule_read_ns;
};

struct tasks {
    struct profile *profile; // set these seven, and zero the rest
    struct store_writer *writer;
    struct catalog *catalog;
    struct jit *jit;
    struct languages *languages;
    bool keeps_data;
    struct rank_labels ranks;

    struct map programs; // by pid
    struct map by_tid;
    struct map last_exits; // tids, by CPU
    uint64_t gaps;
    uint64_t stopped_boot_ns; // when the clocks were last stopped, on CLOCK_BOOTTIME
    uint64_t measured_ns;     // in all tasks together
    size_t unmeasured_count;  // tasks that went without a final time
    struct task unmeasured;   // the last of them: only its row and times are valid
    struct span_union queued; // when some thread waited for a CPU
};

void tasks_deinit(struct tasks *tasks);
// For any event before EVENT_SAMPLE.
void tasks_apply(struct tasks *tasks, const struct event *event);
// Read from /proc if it is new.
struct task *tasks_find(struct tasks *tasks, uint32_t pid, uint32_t tid);
// The task that any later kind of event belongs to. `is_in_kernel` is false where it surely ran its
// own code.
struct task *tasks_of_event(struct tasks *tasks, const struct event *event, bool is_in_kernel);
// Its row in the profile, added on first use.
thread_id tasks_row(struct tasks *tasks, struct task *task);
// For a profile that has lost them.
void tasks_forget_rows(struct tasks *tasks);
// Adds to an array the processes that were known when the clocks were stopped and still live. No
// listing finds an orphan, or tells an attached process's new children from its old ones.
void tasks_add_survivors(const struct tasks *tasks, uint32_t **pids);
// Reads processes (an array) from /proc, and forgets all others: events were off until now.
void tasks_synchronize(struct tasks *tasks, const uint32_t *pids);
// Looks in /proc for mappings whose events were lost. Returns false if there is no reason to.
bool tasks_repair_mappings(struct tasks *tasks, struct program *program);
// Frees the tasks that exited before `time_ns`. Samples of the exit itself come after its event.
void tasks_forget_exited(struct tasks *tasks, uint64_t time_ns);
size_t tasks_count_live_programs(const struct tasks *tasks);

// The CPU time of single threads. The kernel reports it when a thread exits; for the living it is
// read from /proc when sampling is turned on and off.
void tasks_start_clocks(struct tasks *tasks);
void tasks_stop_clocks(struct tasks *tasks);
void tasks_add_cpu_time(struct tasks *tasks, struct task *task, const struct event *event);
// One thread, the holder of the engine's own counter, gets no report: it used what is left over.
void tasks_assign_remainder(struct tasks *tasks, uint64_t total_cpu_ns);

// The time that the target stood in the run queue. /proc has it only while a thread lives, so it is
// read now and then as the thread's samples come, and when the clocks are stopped.
void tasks_poll_queue(struct tasks *tasks, struct task *task);
// Counts what a thread has added since it was last read.
void tasks_add_schedule(struct tasks *tasks, uint32_t tid, struct thread_times now);

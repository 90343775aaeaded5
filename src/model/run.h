// The facts of one run: what was recorded, where, and how well.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum run_target { RUN_LAUNCHED, RUN_ATTACHED, RUN_MACHINE };

// How a command ended. Both are 0 for success, and while it runs.
struct ending {
    uint64_t status;
    uint64_t signal;
};

// As a shell reports it: 128+N for signal N.
static inline int ending_exit_status(struct ending ending)
{
    return (int)(ending.signal ? 128 + ending.signal : ending.status);
}

// Numbers and flags are all of 64 bits, so that one table can store and show them. Strings are
// owned, and NULL where unknown.
struct run {
    char *title;   // a short name for the target
    char *command; // or a description of what was attached to
    char *engine;
    char *preset;
    char *host;
    char *kernel;
    char *cpu_model;
    char *version; // of the recorder
    char *boot_id;
    char *host_label;     // the host as the user named it
    char *launcher;       // of the parallel job: "Open MPI", "Slurm"
    char *job_id;         // what all recordings of one job share, or of one `record` with hosts
    char *job_hosts;      // a line with the label of each host that was to be recorded with it
    char *desk_id;        // the boot id of the machine that `desk_offset_ns` is against
    char *left_out_files; // by a merge: a line "NAME: WHY" for each
    char *no_kernel_code; // why the kernel's machine code could not be read, in whole sentences
    char *no_cpu_timers;  // why there were none, and the remedy; NULL if it is just privilege
    char *no_fill_in;     // why ptrace could not add to the perf engine's trace
    // Of a malloc trace: a line for each of the first few programs, as "NAME: WHY".
    char *untraced;      // those that ran without the runtime
    char *own_allocator; // those whose executable has its own malloc, which hides ours; names only
    char *uncounted;     // a line "NAME: WHY" for each module whose calls were wanted, in vain
    char *formulas;      // a line "NAME = EXPRESSION" for each of the user's (formula_set.h)
    char *runtimes;      // those of languages (runtime_facts.h)
    char *caches;        // in words: "L1d 2 × 32 KiB, ..."
    char *simulated_caches; // their sizes, in words
    // Under the ptrace engine: the names of the first few programs, between commas.
    char *let_go_privileged; // that were not sampled, so as to keep their privileges
    char *lost_privileges;   // that may have run without them
    char *let_go_debuggers;  // whose children were not sampled
    char *let_go_sanitized;  // that were not sampled from their leak check on
    uint64_t target;
    uint64_t started_unix_ns;
    uint64_t knows_clock_error;    // the kernel held its wall clock to be synchronised
    uint64_t clock_error_ns;       // and to be off by no more than this
    uint64_t started_monotonic_ns; // the same moment, as the recorder saw it; 0 where unknown
    int64_t time_offset_ns;        // what its time namespace adds to CLOCK_MONOTONIC
    int64_t desk_offset_ns;        // the desk's CLOCK_MONOTONIC less the recorder's
    uint64_t desk_error_ns;        // either way
    uint64_t has_rank;             // all of its processes are of `rank`
    uint64_t rank;
    uint64_t job_size; // in ranks; 0 where unknown
    // The ranks on its host, each with a recorder; 0 where unknown.
    uint64_t local_ranks;
    uint64_t other_jobs;     // ran besides `job_id`; their processes have no ranks
    uint64_t unwatched_cpus; // got no ring, for want of locked memory
    uint64_t cpu_count;
    uint64_t usable_cpus; // by the target's affinity and its cgroup's quota; 0 where unknown
    // Of the machine; 0 where unknown. A level's size is that of its largest single cache.
    uint64_t core_count;
    uint64_t package_count;
    uint64_t node_count;
    uint64_t vector_bytes; // of the widest
    uint64_t cache_line_bytes;
    uint64_t l1_data_bytes;
    uint64_t l2_bytes;
    uint64_t l3_bytes;
    uint64_t all_caches_bytes;
    uint64_t peak_bytes_per_second; // of its memory, if `dogfish bandwidth` has measured that
    uint64_t interval_ns;           // between two readings of counters (readings.h), or 0
    uint64_t reads_per_cpu;         // and not per thread
    uint64_t frequency_hz;
    uint64_t sees_kernel;       // time in the kernel gives samples
    uint64_t per_cpu_timers;    // so threads shorter than a period get their share
    uint64_t lacks_perf_events; // they were forbidden
    uint64_t max_events;        // the trace stops there; 0 for no limit
    uint64_t dropped_ns; // by a flight recorder, before what it kept. All times count from there
    uint64_t counts_calls;
    uint64_t counts_callers;
    uint64_t merges_threads; // each process has one row for all of its threads
    uint64_t stack_depth;    // the most user frames that a stack keeps; 0 for all
    uint64_t stack_copy_bytes;
    uint64_t ring_bytes;
    // Two recordings share this if their runs were made in turn, each beside the other's of the
    // same number. Else it is 0.
    uint64_t pairing;
    uint64_t planned_runs; // by --repeat, or 0
    uint64_t warmup_runs;  // that went before, unrecorded

    uint64_t elapsed_ns;  // from the start to the end of the recording
    uint64_t recorded_ns; // the same without the time that sampling was off
    uint64_t command_ns;  // from a command's exec to its exit; 0 unless `is_whole_run`
    uint64_t cpu_ns;      // as the kernel measured it; 0 where unknown
    uint64_t kernel_ns;   // the part of it spent in the kernel; 0 where unknown
    uint64_t queued_ns;   // an estimate of how long some thread was ready to run, but had no CPU
    uint64_t queue_seen_cpu_ns; // the CPU time that that covers: short-lived threads escape it
    uint64_t idle_ns;           // of all CPUs together, in steps of 10 ms
    uint64_t stolen_ns;         // the same: taken by the hypervisor, whatever was to run
    uint64_t unseen_switches;   // waits that were ended by the thread's next event instead
    uint64_t stand_in_ns;       // in waits whose stack is that of another wait, or of a sample
    uint64_t is_full;           // the trace stopped at `max_events`
    uint64_t lost;              // events of any type
    uint64_t throttles;
    uint64_t throttled_ns;
    uint64_t sampled_stops;  // of the ptrace engine: each gave one sample or more
    uint64_t slowed_ns;      // for so long, their cost held the rate below `frequency_hz`
    uint64_t too_deep;       // truncated stacks that outgrew the stack copy
    uint64_t over_depth;     // those that had more frames than `stack_depth`
    uint64_t unmapped_stack; // those whose copy stopped at a page that was not mapped
    uint64_t dropped_copy;   // those whose copy found no room, as the recorder had fallen behind
    uint64_t other_stack;    // those that go on in another stack than the one copied
    uint64_t mid_jump;       // those taken while an exception or a longjmp replaced the callers
    uint64_t lost_stacks;    // faults that were counted, but whose stack and start found no room
    uint64_t unverified;     // stacks that rest on frame pointers in code that could not be read
    uint64_t at_depth_limit; // truncated ones of perf's that are as long as it lets them be
    uint64_t foreign_copies; // those whose copy is of another architecture
    uint64_t samples_32_bit;
    uint64_t untraced_count; // runs of programs without the runtime
    uint64_t unknown_frees;  // of blocks whose allocation should have been seen, and was not
    uint64_t held_ns;        // threads waited this long in all for the recorder
    uint64_t lost_marks;     // of zones, frames and counters, for want of a ring or a name
    uint64_t marks_held_ns;  // threads waited this long in all for room for marks, inside zones
    uint64_t
        misses_new_marks; // of the whole machine: programs that had not marked yet were not found
    uint64_t misses_marks_abroad; // of a program in other namespaces: all, or the first
    uint64_t dropped_pauses;      // those before the stretch that a flight recorder kept
    uint64_t uncounted_execs; // programs that were started by exec, and whose calls are not counted
    uint64_t unreached_forks; // processes in which the estimates of calls could not be steered

    // Flags: some process's jitdump or perf map
    uint64_t jit_refused;    // could not be trusted or read
    uint64_t jit_damaged;    // was read only in part
    uint64_t jit_cut;        // ended within a record
    uint64_t jit_unstamped;  // had stamps of an unknown clock
    uint64_t left_running;   // processes that outlived the command
    uint64_t unfinished;     // simulated processes that ended without writing their counts
    uint64_t negative_costs; // in another tool's file; they count as 0
    struct ending ending;
    uint64_t is_whole_run; // of a launched command, from its start to its end
    uint64_t complete;     // the recorder finished
};

enum run_field_type { RUN_TEXT, RUN_NUMBER, RUN_SIGNED, RUN_FLAG };

struct run_field {
    const char *key; // in the recording and in JSON
    size_t offset;
    enum run_field_type type;
    bool changes; // while recording
};

extern const struct run_field run_fields[];
extern const size_t run_field_count;

static inline char **run_text(const struct run *run, const struct run_field *field)
{
    return (char **)((char *)run + field->offset);
}

static inline uint64_t *run_number(const struct run *run, const struct run_field *field)
{
    return (uint64_t *)((char *)run + field->offset);
}

// Whether its engine sees system calls, wake-ups and the stack of every wait.
bool run_traces_kernel(const struct run *run);
// Whether its engine takes a sample by stopping the thread. That happens on the way back from the
// kernel, so time in there counts for the user code that entered it.
bool run_stops_threads(const struct run *run);
// Whether ptrace gave its system calls, and the stacks of its waits.
bool run_samples_waits(const struct run *run);
// Whether time in the kernel gives no samples at all.
bool run_misses_kernel(const struct run *run);
// Makes `sum` tell of one more run. What describes them stays as the first had it.
void run_add(struct run *sum, const struct run *more, bool is_first);
void run_deinit(struct run *run);

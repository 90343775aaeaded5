#include "model/run.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define FIELD(member, type, changes)                         \
    {                                                        \
#member, offsetof(struct run, member), type, changes \
    }
#define FIXED(member, type) FIELD(member, type, false)
#define CHANGING(member, type) FIELD(member, type, true)

const struct run_field run_fields[] = {
    FIXED(title, RUN_TEXT),
    FIXED(command, RUN_TEXT),
    FIXED(engine, RUN_TEXT),
    FIXED(preset, RUN_TEXT),
    FIXED(host, RUN_TEXT),
    FIXED(kernel, RUN_TEXT),
    FIXED(cpu_model, RUN_TEXT),
    FIXED(version, RUN_TEXT),
    FIXED(boot_id, RUN_TEXT),
    FIXED(host_label, RUN_TEXT),
    CHANGING(launcher, RUN_TEXT),
    CHANGING(job_id, RUN_TEXT),
    FIXED(job_hosts, RUN_TEXT),
    FIXED(desk_id, RUN_TEXT),
    FIXED(left_out_files, RUN_TEXT),
    FIXED(no_kernel_code, RUN_TEXT),
    FIXED(no_cpu_timers, RUN_TEXT),
    FIXED(no_fill_in, RUN_TEXT),
    FIXED(formulas, RUN_TEXT),
    FIXED(caches, RUN_TEXT),
    FIXED(simulated_caches, RUN_TEXT),
    FIXED(target, RUN_NUMBER),
    FIXED(started_unix_ns, RUN_NUMBER),
    FIXED(knows_clock_error, RUN_FLAG),
    FIXED(clock_error_ns, RUN_NUMBER),
    FIXED(started_monotonic_ns, RUN_NUMBER),
    FIXED(time_offset_ns, RUN_SIGNED),
    FIXED(desk_offset_ns, RUN_SIGNED),
    FIXED(desk_error_ns, RUN_NUMBER),
    FIXED(has_rank, RUN_FLAG),
    FIXED(rank, RUN_NUMBER),
    CHANGING(job_size, RUN_NUMBER),
    FIXED(local_ranks, RUN_NUMBER),
    CHANGING(other_jobs, RUN_FLAG),
    FIXED(unwatched_cpus, RUN_NUMBER),
    FIXED(cpu_count, RUN_NUMBER),
    FIXED(usable_cpus, RUN_NUMBER),
    FIXED(core_count, RUN_NUMBER),
    FIXED(package_count, RUN_NUMBER),
    FIXED(node_count, RUN_NUMBER),
    FIXED(vector_bytes, RUN_NUMBER),
    FIXED(cache_line_bytes, RUN_NUMBER),
    FIXED(l1_data_bytes, RUN_NUMBER),
    FIXED(l2_bytes, RUN_NUMBER),
    FIXED(l3_bytes, RUN_NUMBER),
    FIXED(all_caches_bytes, RUN_NUMBER),
    FIXED(peak_bytes_per_second, RUN_NUMBER),
    FIXED(interval_ns, RUN_NUMBER),
    FIXED(reads_per_cpu, RUN_FLAG),
    FIXED(frequency_hz, RUN_NUMBER),
    FIXED(sees_kernel, RUN_FLAG),
    FIXED(per_cpu_timers, RUN_FLAG),
    FIXED(lacks_perf_events, RUN_FLAG),
    FIXED(max_events, RUN_NUMBER),
    FIXED(dropped_ns, RUN_NUMBER),
    FIXED(counts_calls, RUN_FLAG),
    FIXED(counts_callers, RUN_FLAG),
    FIXED(merges_threads, RUN_FLAG),
    FIXED(stack_depth, RUN_NUMBER),
    FIXED(stack_copy_bytes, RUN_NUMBER),
    FIXED(ring_bytes, RUN_NUMBER),
    FIXED(pairing, RUN_NUMBER),
    FIXED(planned_runs, RUN_NUMBER),
    FIXED(warmup_runs, RUN_NUMBER),
    CHANGING(elapsed_ns, RUN_NUMBER),
    CHANGING(command_ns, RUN_NUMBER),
    CHANGING(recorded_ns, RUN_NUMBER),
    CHANGING(cpu_ns, RUN_NUMBER),
    CHANGING(kernel_ns, RUN_NUMBER),
    CHANGING(queued_ns, RUN_NUMBER),
    CHANGING(queue_seen_cpu_ns, RUN_NUMBER),
    CHANGING(idle_ns, RUN_NUMBER),
    CHANGING(stolen_ns, RUN_NUMBER),
    CHANGING(is_full, RUN_FLAG),
    CHANGING(unseen_switches, RUN_NUMBER),
    CHANGING(stand_in_ns, RUN_NUMBER),
    CHANGING(lost, RUN_NUMBER),
    CHANGING(throttles, RUN_NUMBER),
    CHANGING(throttled_ns, RUN_NUMBER),
    CHANGING(sampled_stops, RUN_NUMBER),
    CHANGING(slowed_ns, RUN_NUMBER),
    CHANGING(too_deep, RUN_NUMBER),
    CHANGING(over_depth, RUN_NUMBER),
    CHANGING(unmapped_stack, RUN_NUMBER),
    CHANGING(dropped_copy, RUN_NUMBER),
    CHANGING(other_stack, RUN_NUMBER),
    CHANGING(mid_jump, RUN_NUMBER),
    CHANGING(lost_stacks, RUN_NUMBER),
    CHANGING(unverified, RUN_NUMBER),
    CHANGING(at_depth_limit, RUN_NUMBER),
    CHANGING(foreign_copies, RUN_NUMBER),
    CHANGING(samples_32_bit, RUN_NUMBER),
    CHANGING(untraced, RUN_TEXT),
    CHANGING(untraced_count, RUN_NUMBER),
    CHANGING(own_allocator, RUN_TEXT),
    CHANGING(unknown_frees, RUN_NUMBER),
    CHANGING(held_ns, RUN_NUMBER),
    CHANGING(lost_marks, RUN_NUMBER),
    CHANGING(marks_held_ns, RUN_NUMBER),
    CHANGING(misses_new_marks, RUN_FLAG),
    CHANGING(misses_marks_abroad, RUN_FLAG),
    CHANGING(dropped_pauses, RUN_NUMBER),
    CHANGING(let_go_privileged, RUN_TEXT),
    CHANGING(lost_privileges, RUN_TEXT),
    CHANGING(let_go_debuggers, RUN_TEXT),
    CHANGING(let_go_sanitized, RUN_TEXT),
    CHANGING(uncounted, RUN_TEXT),
    CHANGING(uncounted_execs, RUN_NUMBER),
    CHANGING(unreached_forks, RUN_NUMBER),
    CHANGING(runtimes, RUN_TEXT),
    CHANGING(jit_refused, RUN_FLAG),
    CHANGING(jit_damaged, RUN_FLAG),
    CHANGING(jit_cut, RUN_FLAG),
    CHANGING(jit_unstamped, RUN_FLAG),
    CHANGING(left_running, RUN_NUMBER),
    FIXED(unfinished, RUN_NUMBER),
    FIXED(negative_costs, RUN_NUMBER),
    {"exit_status", offsetof(struct run, ending.status), RUN_NUMBER, true},
    {"exit_signal", offsetof(struct run, ending.signal), RUN_NUMBER, true},
    CHANGING(is_whole_run, RUN_FLAG),
    CHANGING(complete, RUN_FLAG),
};

const size_t run_field_count = COUNT_OF(run_fields);

void run_add(struct run *sum, const struct run *more, bool is_first)
{
    struct run before = *sum;
    for (const struct run_field *field = run_fields; field < run_fields + run_field_count;
         field++) {
        if (field->type == RUN_TEXT) {
            if (!*run_text(sum, field) && *run_text(more, field))
                *run_text(sum, field) = memory_copy_string(*run_text(more, field));
        } else if (is_first || field->changes) {
            uint64_t *number = run_number(sum, field);
            uint64_t further = *run_number(more, field);
            *number = field->type == RUN_FLAG ? *number || further : *number + further;
        }
    }
    if (is_first)
        return;
    sum->job_size = MAXIMUM(before.job_size, more->job_size);
    sum->ending = ending_exit_status(before.ending) ? before.ending : more->ending;
    sum->is_whole_run = before.is_whole_run && more->is_whole_run;
    sum->complete = before.complete && more->complete;
    sum->command_ns = before.command_ns && more->command_ns ? sum->command_ns : 0;
}

void run_deinit(struct run *run)
{
    for (size_t i = 0; i < run_field_count; i++)
        if (run_fields[i].type == RUN_TEXT)
            free(*run_text(run, &run_fields[i]));
    *run = (struct run){0};
}

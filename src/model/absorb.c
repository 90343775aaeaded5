#include "model/absorb_state.h"

// So that no sum of a time and a duration overflows.
#define LATEST_NS (UINT64_C(1) << 62)

void absorber_init(struct absorber *absorber, struct profile *profile)
{
    *absorber = (struct absorber){profile, .stacks.profile = profile, .first_process = 1};
}

void absorber_deinit(struct absorber *absorber)
{
    stack_builder_deinit(&absorber->stacks);
    intern_deinit(&absorber->module_keys);
    intern_deinit(&absorber->mark_keys);
    intern_deinit(&absorber->paths);
    map_deinit(&absorber->first_modules);
    map_deinit(&absorber->call_entries);
    map_deinit(&absorber->codes);
    map_deinit(&absorber->sources);
}

void translation_deinit(struct translation *to)
{
    frame_rows_deinit(&to->rows);
    free(to->stacks);
    free(to->thread_moves_ns);
    free(to->cpu_moves);
}

stack_id *absorb_stacks(struct absorber *absorber, const struct profile *part,
                        const frame_id *frames)
{
    AUTO_FREE node_id *nodes = ALLOCATE(node_id, arrlenu(part->nodes));
    for (node_id id = 1; id < arrlenu(part->nodes); id++)
        nodes[id] = stack_builder_node(&absorber->stacks, nodes[part->nodes[id].parent],
                                       frames[part->nodes[id].frame]);
    stack_id *stacks = ALLOCATE(stack_id, arrlenu(part->stacks));
    for (stack_id id = 1; id < arrlenu(part->stacks); id++)
        stacks[id] = stack_builder_stack(&absorber->stacks, nodes[part->stacks[id]]);
    return stacks;
}

void absorb_tasks(struct profile *profile, const struct profile *part, const struct translation *to)
{
    for (process_id id = 1; id < arrlenu(part->processes); id++) {
        struct process process = part->processes[id];
        process.name = memory_copy_string(process.name);
        process.ended_ns += process.ended_ns ? to->start_ns : 0;
        arrput(profile->processes, process);
    }
    for (thread_id id = 1; id < arrlenu(part->threads); id++) {
        struct thread thread = part->threads[id];
        thread.name = memory_copy_string(thread.name);
        thread.process = absorb_shift(thread.process, to->earlier_processes);
        arrput(profile->threads, thread);
    }
}

// The blocks of a process that outlived its part would else stay live in all later ones.
static void end_survivors(struct profile *profile, uint64_t end_ns, process_id first)
{
    for (process_id id = first; profile->heaps && id < arrlenu(profile->processes); id++) {
        struct process *process = &profile->processes[id];
        process->has_outlived_run = !process->ended_ns;
        process->ended_ns = process->has_outlived_run ? end_ns : process->ended_ns;
    }
}

static void add_calls(struct absorber *absorber, const struct profile *part, const frame_id *frames)
{
    struct profile *profile = absorber->profile;
    AUTO_FREE uint32_t *entries = ALLOCATE(uint32_t, arrlenu(part->call_entries));
    for (size_t i = 0; i < arrlenu(part->call_entries); i++) {
        struct call_entry entry = {frames[part->call_entries[i].frame],
                                   part->call_entries[i].state};
        uint64_t *row = map_slot(&absorber->call_entries, map_pair(entry.frame, entry.state));
        if (!*row) {
            arrput(profile->call_entries, entry);
            *row = arrlenu(profile->call_entries);
        }
        entries[i] = (uint32_t)(*row - 1);
    }
    array_each (calls, part->call_counts) {
        struct call_count copy = *calls;
        copy.entry = entries[copy.entry];
        copy.caller = frames[copy.caller];
        arrput(profile->call_counts, copy);
    }
}

// Counts add up. The shape of the addresses is that which was seen first with a pace.
static struct access_summary join_accesses(struct access_summary a, struct access_summary b)
{
    struct access_summary sum = a.pace == PACE_UNKNOWN && b.pace != PACE_UNKNOWN ? b : a;
    sum.samples = a.samples + b.samples;
    sum.crossings = a.crossings + b.crossings;
    sum.span_bytes = MAXIMUM(a.span_bytes, b.span_bytes);
    sum.sharing = (struct access_sharing){a.sharing.compared + b.sharing.compared,
                                          a.sharing.same_line + b.sharing.same_line,
                                          a.sharing.same_address + b.sharing.same_address};
    return sum;
}

static void add_accesses(struct access_table *table, const struct access_table *part,
                         const module_id *modules)
{
    array_each (row, part->rows) {
        if (access_table_find(part, row->module, row->address) != row)
            continue;
        struct access_summary copy = *row;
        copy.module = modules[copy.module];
        const struct access_summary *known = access_table_find(table, copy.module, copy.address);
        if (known)
            table->rows[known - table->rows] = join_accesses(*known, copy);
        else
            access_table_add(table, copy);
    }
}

void absorb_tables(struct absorber *absorber, const struct profile *part,
                   const struct frame_rows *rows)
{
    add_calls(absorber, part, rows->frames);
    add_accesses(&absorber->profile->accesses, &part->accesses, rows->modules);
}

static struct error *check(const struct absorber *absorber, const struct profile *part,
                           uint64_t length_ns)
{
    const struct profile *profile = absorber->profile;
    if (part->run.dropped_ns)
        return error_new("one holds only the last stretch of a run");
    if (absorber->part_count && (part->pauses || profile->pauses))
        return error_new("sampling was paused in one");
    if (length_ns > LATEST_NS - profile->run.elapsed_ns)
        return error_new("together they last too long");
    return absorb_check_events(absorber, part);
}

struct error *profile_absorb(struct absorber *absorber, const struct profile *part,
                             struct repeat *place)
{
    struct profile *profile = absorber->profile;
    uint64_t events_end_ns = absorb_find_end_ns(part);
    uint64_t length_ns = MAXIMUM(events_end_ns, part->run.elapsed_ns);
    TRY(check(absorber, part, length_ns));
    struct translation to = {profile->run.elapsed_ns,
                             .earlier_processes = (uint32_t)arrlenu(profile->processes) - 1,
                             .earlier_threads = (uint32_t)arrlenu(profile->threads) - 1};
    *place = repeat_of_run(&part->run);
    place->start_ns = to.start_ns;
    place->end_ns = to.start_ns + length_ns;
    place->first_thread = to.earlier_threads + 1;
    place->first_call_count = arrlenu(profile->call_counts);

    end_survivors(profile, to.start_ns, absorber->first_process);
    absorber->first_process = to.earlier_processes + 1;
    profile_absorb_names(absorber, part, &to.rows);
    to.stacks = absorb_stacks(absorber, part, to.rows.frames);
    absorb_tasks(profile, part, &to);
    absorb_events(absorber, part, &to);
    absorb_tables(absorber, part, &to.rows);
    array_each (pause, part->pauses)
        arrput(profile->pauses, *pause);
    translation_deinit(&to);

    run_add(&profile->run, &part->run, !absorber->part_count++);
    profile->run.elapsed_ns = place->end_ns;
    profile->run.recorded_ns += length_ns - part->run.elapsed_ns;
    place->end_thread = (thread_id)arrlenu(profile->threads);
    place->end_call_count = arrlenu(profile->call_counts);
    return NULL;
}

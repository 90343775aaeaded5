#include "model/renames.h"

#include "model/stack_builder.h"

// A small file could otherwise ask for any amount of time and memory.
#define MOST_STEPS UINT64_C(2000000000)
#define MOST_NODES UINT64_C(200000000)

// What a stack becomes for one pid, in a stretch of time.
struct outcome {
    uint64_t from_ns;
    uint64_t until_ns;
    uint32_t pid;
    stack_id stack;
};

struct renamer {
    struct stack_builder builder;
    struct rename_table table;
    bool *is_affected;        // by node: some pid renames its frame or that of a caller
    struct outcome *outcomes; // by stack: the last
    struct map variants;      // origins, by another origin and the stack in which they differ
    node_id *path;            // an array
    uint64_t steps;
    bool is_past_limits;
};

void rename_table_add(struct rename_table *table, struct rename rename)
{
    uint64_t *slot = map_slot(&table->by_frame, map_pair(rename.pid, rename.frame));
    if (!*slot) {
        arrput(table->timelines, NULL);
        *slot = arrlenu(table->timelines);
    }
    struct rename **timeline = &table->timelines[*slot - 1];
    while (arrlenu(*timeline) && arrlast(*timeline).since_ns >= rename.since_ns)
        (void)arrpop(*timeline);
    arrput(*timeline, rename);
}

// Narrows the outcome's stretch to that in which the answer holds.
static frame_id find_meant(const struct rename_table *table, frame_id frame, uint64_t time_ns,
                           struct outcome *outcome)
{
    uint64_t slot = map_get(&table->by_frame, map_pair(outcome->pid, frame));
    if (!slot)
        return frame;
    const struct rename *timeline = table->timelines[slot - 1];
    size_t count = array_count_up_to(timeline, since_ns, time_ns);
    if (count < arrlenu(timeline))
        outcome->until_ns = MINIMUM(outcome->until_ns, timeline[count].since_ns);
    if (!count)
        return frame;
    outcome->from_ns = MAXIMUM(outcome->from_ns, timeline[count - 1].since_ns);
    return timeline[count - 1].meant;
}

frame_id rename_table_find(const struct rename_table *table, uint32_t pid, frame_id frame,
                           uint64_t time_ns)
{
    return find_meant(table, frame, time_ns, &(struct outcome){.pid = pid});
}

void rename_table_deinit(struct rename_table *table)
{
    array_each (timeline, table->timelines)
        arrfree(*timeline);
    arrfree(table->timelines);
    map_deinit(&table->by_frame);
}

// No stored node has a frame that was meant, so the builder need know only the new ones.
static struct outcome rename_stack(struct renamer *renamer, stack_id stack, uint32_t pid,
                                   uint64_t time_ns)
{
    const struct profile *profile = renamer->builder.profile;
    struct outcome outcome = {0, UINT64_MAX, pid, stack};
    array_clear(renamer->path);
    node_id node = profile->stacks[stack];
    for (; renamer->is_affected[node]; node = profile->nodes[node].parent)
        arrput(renamer->path, node);
    renamer->steps += arrlenu(renamer->path);
    bool has_changed = false;
    for (size_t i = arrlenu(renamer->path); i-- > 0;) {
        frame_id frame = profile->nodes[renamer->path[i]].frame;
        frame_id meant = find_meant(&renamer->table, frame, time_ns, &outcome);
        has_changed |= meant != frame;
        node = has_changed ? stack_builder_node(&renamer->builder, node, meant) : renamer->path[i];
    }
    if (has_changed)
        outcome.stack = stack_builder_stack(&renamer->builder, node);
    return outcome;
}

static stack_id find_stack(struct renamer *renamer, stack_id stack, thread_id thread,
                           uint64_t time_ns)
{
    const struct profile *profile = renamer->builder.profile;
    if (!renamer->is_affected[profile->stacks[stack]] || renamer->is_past_limits)
        return stack;
    uint32_t pid = profile->processes[profile->threads[thread].process].pid;
    time_ns += profile->run.dropped_ns;
    struct outcome *last = &renamer->outcomes[stack];
    if (last->pid != pid || time_ns < last->from_ns || time_ns >= last->until_ns)
        *last = rename_stack(renamer, stack, pid, time_ns);
    renamer->is_past_limits = renamer->steps > MOST_STEPS || arrlenu(profile->nodes) > MOST_NODES;
    return last->stack;
}

static void rename_series(struct renamer *renamer, struct series *series)
{
    for (size_t row = 0; row < series_count(series); row++)
        series->stack[row] =
            find_stack(renamer, series->stack[row], series->thread[row], series->time_ns[row]);
}

static void rename_origin(struct renamer *renamer, struct packed *column, size_t row,
                          uint64_t time_ns)
{
    struct profile *profile = renamer->builder.profile;
    origin_id id = (origin_id)packed_get(column, row);
    struct origin origin = profile->origins[id];
    origin.stack = find_stack(renamer, origin.stack, origin.thread, time_ns);
    if (origin.stack == profile->origins[id].stack)
        return;
    uint64_t *variant = map_slot(&renamer->variants, map_pair(id, origin.stack));
    if (!*variant) {
        *variant = arrlenu(profile->origins);
        arrput(profile->origins, origin);
    }
    packed_set(column, row, *variant);
}

static void rename_heap(struct renamer *renamer, struct heap *heap)
{
    for (size_t row = 0; row < heap_block_count(heap); row++) {
        uint64_t time_ns = packed_get(&heap->time_ns, row);
        rename_origin(renamer, &heap->origin, row, time_ns);
        rename_origin(renamer, &heap->end_origin, row,
                      time_ns + packed_get(&heap->lifetime_ns, row));
    }
}

void renames_apply(struct profile *profile)
{
    if (!profile->renames)
        return;
    AUTO_FREE bool *is_renamed = ALLOCATE(bool, arrlenu(profile->frames));
    AUTO_FREE bool *is_affected = ALLOCATE(bool, arrlenu(profile->nodes));
    AUTO_FREE struct outcome *outcomes = ALLOCATE(struct outcome, arrlenu(profile->stacks));
    struct renamer renamer = {{profile}, .is_affected = is_affected, .outcomes = outcomes};
    array_each (rename, profile->renames) {
        rename_table_add(&renamer.table, *rename);
        is_renamed[rename->frame] = true;
    }
    for (node_id id = 1; id < arrlenu(profile->nodes); id++)
        is_affected[id] =
            is_renamed[profile->nodes[id].frame] || is_affected[profile->nodes[id].parent];
    array_each (series, profile->series)
        rename_series(&renamer, series);
    array_each (heap, profile->heaps)
        rename_heap(&renamer, heap);
    if (renamer.is_past_limits && !profile->damage)
        profile->damage = memory_copy_string(
            "Over 2 billion frames of generated code had to be named, and the rest were not.");
    rename_table_deinit(&renamer.table);
    arrfree(renamer.path);
    map_deinit(&renamer.variants);
    stack_builder_deinit(&renamer.builder);
    arrfree(profile->renames);
}

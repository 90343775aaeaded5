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
    struct map by_frame;       // by pid and frame: an index into `timelines`, plus 1
    struct rename **timelines; // arrays, each in order of time
    bool *is_affected;         // by node: some pid renames its frame or that of a caller
    struct outcome *outcomes;  // by stack: the last
    node_id *path;             // an array
    uint64_t steps;
};

static void add_rename(struct renamer *renamer, struct rename rename)
{
    uint64_t *slot = map_slot(&renamer->by_frame, map_pair(rename.pid, rename.frame));
    if (!*slot) {
        arrput(renamer->timelines, NULL);
        *slot = arrlenu(renamer->timelines);
    }
    struct rename **timeline = &renamer->timelines[*slot - 1];
    while (arrlenu(*timeline) && arrlast(*timeline).since_ns >= rename.since_ns)
        (void)arrpop(*timeline);
    arrput(*timeline, rename);
}

// Narrows the outcome's stretch to that in which the answer holds.
static frame_id find_meant(const struct renamer *renamer, frame_id frame, uint64_t time_ns,
                           struct outcome *outcome)
{
    uint64_t slot = map_get(&renamer->by_frame, map_pair(outcome->pid, frame));
    if (!slot)
        return frame;
    const struct rename *timeline = renamer->timelines[slot - 1];
    size_t count = array_count_up_to(timeline, since_ns, time_ns);
    if (count < arrlenu(timeline))
        outcome->until_ns = MINIMUM(outcome->until_ns, timeline[count].since_ns);
    if (!count)
        return frame;
    outcome->from_ns = MAXIMUM(outcome->from_ns, timeline[count - 1].since_ns);
    return timeline[count - 1].meant;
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
        frame_id meant = find_meant(renamer, frame, time_ns, &outcome);
        has_changed |= meant != frame;
        node = has_changed ? stack_builder_node(&renamer->builder, node, meant) : renamer->path[i];
    }
    if (has_changed)
        outcome.stack = stack_builder_stack(&renamer->builder, node);
    return outcome;
}

// Returns false past the limits.
static bool rename_series(struct renamer *renamer, struct series *series)
{
    const struct profile *profile = renamer->builder.profile;
    for (size_t row = 0; row < series_count(series); row++) {
        stack_id stack = series->stack[row];
        if (!renamer->is_affected[profile->stacks[stack]])
            continue;
        uint32_t pid = profile->processes[profile->threads[series->thread[row]].process].pid;
        uint64_t time_ns = series->time_ns[row] + profile->run.dropped_ns;
        struct outcome *last = &renamer->outcomes[stack];
        if (last->pid != pid || time_ns < last->from_ns || time_ns >= last->until_ns)
            *last = rename_stack(renamer, stack, pid, time_ns);
        series->stack[row] = last->stack;
        if (renamer->steps > MOST_STEPS || arrlenu(profile->nodes) > MOST_NODES)
            return false;
    }
    return true;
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
        add_rename(&renamer, *rename);
        is_renamed[rename->frame] = true;
    }
    for (node_id id = 1; id < arrlenu(profile->nodes); id++)
        is_affected[id] =
            is_renamed[profile->nodes[id].frame] || is_affected[profile->nodes[id].parent];
    bool is_whole = true;
    array_each (series, profile->series)
        is_whole = is_whole && rename_series(&renamer, series);
    if (!is_whole && !profile->damage)
        profile->damage = memory_copy_string(
            "Over 2 billion frames of generated code had to be named, and the rest were not.");
    array_each (timeline, renamer.timelines)
        arrfree(*timeline);
    arrfree(renamer.timelines);
    arrfree(renamer.path);
    map_deinit(&renamer.by_frame);
    stack_builder_deinit(&renamer.builder);
    arrfree(profile->renames);
}

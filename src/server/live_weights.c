#include "server/live_weights.h"

#include "base/text.h"

enum { MOST_RECENT = 1 << 18 };

static void add_at(uint64_t **sums, size_t index, uint64_t weight)
{
    while (arrlenu(*sums) <= index)
        arrput(*sums, 0);
    (*sums)[index] += weight;
}

static frame_id leaf_of(const struct profile *profile, stack_id stack)
{
    return profile->nodes[profile->stacks[stack]].frame;
}

static frame_id find_meant(const struct live_weights *weights, const struct profile *profile,
                           const struct live_event *event)
{
    uint32_t pid = profile->processes[profile->threads[event->thread].process].pid;
    return rename_table_find(&weights->renames, pid, leaf_of(profile, event->stack),
                             event->time_ns + profile->run.dropped_ns);
}

static void settle_older_half(struct live_weights *weights, const struct profile *profile)
{
    size_t count = arrlenu(weights->recent) / 2;
    for (const struct live_event *event = weights->recent; event < weights->recent + count; event++)
        add_at(&weights->by_frame, find_meant(weights, profile, event), event->weight);
    arrdeln(weights->recent, 0, count);
}

void live_weights_add(struct live_weights *weights, const struct profile *profile,
                      struct live_event event)
{
    module_id module = profile->frames[leaf_of(profile, event.stack)].module;
    if (!module || profile->modules[module].kind != MODULE_ANONYMOUS) {
        add_at(&weights->by_stack, event.stack, event.weight);
        return;
    }
    if (arrlenu(weights->recent) == MOST_RECENT)
        settle_older_half(weights, profile);
    arrput(weights->recent, event);
}

void live_weights_rename(struct live_weights *weights, struct profile *profile)
{
    array_each (rename, profile->renames)
        rename_table_add(&weights->renames, *rename);
    arrfree(profile->renames);
}

static bool find_function(const struct names *names, frame_id frame, function_id *function)
{
    if (frame == FRAME_TRUNCATED || frame >= arrlenu(names->frame_locations))
        return false;
    *function = names->locations[names->frame_locations[frame]].function;
    return true;
}

// An allocation belongs to the caller of `operator new`, as it does once the recording is opened.
static bool find_blamed(const struct profile *profile, stack_id stack, function_id *function)
{
    const struct names *names = &profile->names;
    for (node_id node = profile->stacks[stack]; node; node = profile->nodes[node].parent) {
        if (!find_function(names, profile->nodes[node].frame, function))
            return false;
        const char *name = names_text(names, names->functions[*function].name);
        if (!profile->heaps || !text_starts_with(name, "operator new"))
            return true;
    }
    return false;
}

uint64_t *live_weights_by_function(const struct live_weights *weights,
                                   const struct profile *profile)
{
    const struct names *names = &profile->names;
    uint64_t *sums = ALLOCATE(uint64_t, arrlenu(names->functions));
    function_id function;
    for (stack_id stack = 1; stack < arrlenu(weights->by_stack); stack++)
        if (weights->by_stack[stack] && find_blamed(profile, stack, &function))
            sums[function] += weights->by_stack[stack];
    for (frame_id frame = 1; frame < arrlenu(weights->by_frame); frame++)
        if (weights->by_frame[frame] && find_function(names, frame, &function))
            sums[function] += weights->by_frame[frame];
    array_each (event, weights->recent)
        if (find_function(names, find_meant(weights, profile, event), &function))
            sums[function] += event->weight;
    return sums;
}

void live_weights_deinit(struct live_weights *weights)
{
    arrfree(weights->by_stack);
    arrfree(weights->recent);
    arrfree(weights->by_frame);
    rename_table_deinit(&weights->renames);
}

#include "formats/exports/thread_stacks.h"

#include "model/members.h"

static int compare_stacks(const void *left, const void *right)
{
    const struct thread_stack *a = left;
    const struct thread_stack *b = right;
    return COMPARE(map_pair(a->thread, a->leaf), map_pair(b->thread, b->leaf));
}

struct thread_stack *thread_stacks_list(const struct analysis *analysis)
{
    const struct series *series = analysis->filter.series;
    struct thread_stack *stacks = NULL;
    CLEANUP(map_deinit) struct map numbers = {0};
    for (size_t row = analysis->filter.first; row < analysis->filter.end; row++) {
        uint64_t weight = analysis_weight(analysis, row);
        if (!weight)
            continue;
        struct thread_stack stack = {series->thread[row],
                                     analysis->calls->leaf[series->stack[row]]};
        uint64_t *number = map_slot(&numbers, map_pair(stack.thread, stack.leaf));
        if (!*number || !stacks) {
            arrput(stacks, stack);
            *number = arrlenu(stacks);
        }
        stacks[*number - 1].weight += weight;
    }
    array_sort(stacks, compare_stacks);
    return stacks;
}

char **thread_stacks_roots(const struct profile *profile, thread_id id,
                           const struct export_options *options)
{
    const struct thread *thread = &profile->threads[id];
    const struct process *process = &profile->processes[thread->process];
    struct quantity place = members_place(profile, process);
    char **names = NULL;
    if (options->shows_processes)
        arrput(names, memory_format("%s-%u%s", process->name, process->pid, place.text));
    if (options->shows_threads)
        arrput(names, memory_format("%s-%u%s", thread->name, thread->tid,
                                    options->shows_processes ? "" : place.text));
    return names;
}

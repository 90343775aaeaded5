// Turns the blocks of malloc traces back into events, in one order of time.
#include "model/merge/state.h"

// Until they are sorted, the `value` of an event is the number of its block among those of all
// parts.
struct replay {
    struct profile *profile;
    uint64_t *values; // an array by that number: its size, and once it is made, its row
};

static void add_event(struct replay *replay, const struct merge_part *part, uint64_t time_ns,
                      uint64_t origin)
{
    time_ns = absorb_time(&part->to, part->profile.origins[origin].thread, time_ns);
    arrput(replay->profile->heap_events,
           ((struct heap_event){time_ns, arrlenu(replay->values),
                                (origin_id)origin + part->to.earlier_origins}));
}

static void add_part(struct replay *replay, struct merge_part *part)
{
    struct profile *own = &part->profile;
    array_each (heap, own->heaps) {
        for (size_t row = 0; row < heap_block_count(heap); row++) {
            uint64_t time_ns = packed_get(&heap->time_ns, row);
            uint64_t end_origin = packed_get(&heap->end_origin, row);
            add_event(replay, part, time_ns, packed_get(&heap->origin, row));
            if (end_origin)
                add_event(replay, part, time_ns + packed_get(&heap->lifetime_ns, row), end_origin);
            arrput(replay->values, packed_get(&heap->size, row));
        }
        heap_deinit(heap);
    }
    arrfree(own->heaps);
    for (origin_id id = 1; id < arrlenu(own->origins); id++) {
        struct process *process = &own->processes[own->threads[own->origins[id].thread].process];
        if (process->ended_ns &&
            own->origins[id].kind == (process->has_execed ? ORIGIN_EXEC : ORIGIN_EXIT)) {
            add_event(replay, part, process->ended_ns, id);
            process->ended_ns = 0;
        }
    }
}

static int compare_events(const void *left, const void *right)
{
    const struct heap_event *a = left;
    const struct heap_event *b = right;
    return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns)
                                    : COMPARE(a->origin, b->origin);
}

void merge_heaps(struct merger *merger)
{
    struct profile *profile = merger->absorber.profile;
    struct replay replay = {profile};
    array_each (part, merger->parts)
        add_part(&replay, *part);
    array_sort(profile->heap_events, compare_events);
    AUTO_FREE uint64_t *block_counts = ALLOCATE(uint64_t, arrlenu(profile->heaps));
    uint64_t last_ns = 0;
    array_each (event, profile->heap_events) {
        // No two events may have the same time.
        last_ns = event->time_ns = MAXIMUM(event->time_ns, last_ns + 1);
        struct origin origin = profile->origins[event->origin];
        if (origin_ends_process(origin.kind) || !replay.values) {
            event->value = 0;
        } else if (origin_makes_block(origin.kind)) {
            uint64_t *value = &replay.values[event->value];
            event->value = *value;
            *value = block_counts[origin.heap]++;
        } else {
            event->value = block_counts[origin.heap] - 1 - replay.values[event->value];
        }
    }
    arrfree(replay.values);
}

void merger_apply_heap_events(struct profile *profile)
{
    array_each (event, profile->heap_events)
        profile->run.lost += !heap_apply(profile, event);
    arrfree(profile->heap_events);
}

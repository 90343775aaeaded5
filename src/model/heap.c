#include "model/heap.h"

#include <math.h>

#include "model/profile.h"

// The runtime counts a block as one byte longer, so that an empty one has a chance too.
double heap_sampled_weight(const struct heap *heap, uint64_t size)
{
    return heap->sample_bytes ? -1 / expm1(-((double)size + 1) / (double)heap->sample_bytes) : 1;
}

uint64_t heap_estimate_count(const struct heap *heap, size_t row)
{
    if (!heap->sample_bytes)
        return 1;
    double dither = (double)(((uint64_t)row + 1) * 0x9e3779b97f4a7c15U >> 11) * 0x1p-53;
    return (uint64_t)(heap_sampled_weight(heap, packed_get(&heap->size, row)) + dither);
}

static process_id process_of(const struct profile *profile, uint64_t origin)
{
    return profile->threads[profile->origins[origin].thread].process;
}

static uint64_t *bytes_of(struct heap *heap, process_id process)
{
    while (arrlenu(heap->process_bytes) <= process)
        arrput(heap->process_bytes, 0);
    return &heap->process_bytes[process];
}

static bool add_block(struct heap *heap, process_id process, const struct heap_event *event)
{
    if (event->value > HEAP_LARGEST_BLOCK_BYTES)
        return false;
    packed_add(&heap->time_ns, event->time_ns);
    packed_add(&heap->origin, event->origin);
    packed_add(&heap->size, event->value);
    packed_add(&heap->lifetime_ns, 0);
    packed_add(&heap->end_origin, 0);
    uint64_t bytes = heap_estimate_bytes(heap, event->value);
    *bytes_of(heap, process) += bytes;
    heap->live_bytes += bytes;
    if (heap->live_bytes > heap->peak_bytes) {
        heap->peak_bytes = heap->live_bytes;
        heap->peak_ns = event->time_ns;
    }
    return true;
}

static bool end_block(const struct profile *profile, struct heap *heap, process_id process,
                      const struct heap_event *event)
{
    if (event->value >= heap_block_count(heap))
        return false;
    size_t row = heap_block_count(heap) - 1 - event->value;
    if (packed_get(&heap->end_origin, row) ||
        process_of(profile, packed_get(&heap->origin, row)) != process)
        return false;
    packed_set(&heap->lifetime_ns, row, event->time_ns - packed_get(&heap->time_ns, row));
    packed_set(&heap->end_origin, row, event->origin);
    heap->ended_count++;
    uint64_t bytes = heap_estimate_bytes(heap, packed_get(&heap->size, row));
    *bytes_of(heap, process) -= bytes;
    heap->live_bytes -= bytes;
    return true;
}

static bool end_process(struct profile *profile, process_id process, const struct heap_event *event)
{
    profile->processes[process].ended_ns = event->time_ns;
    profile->processes[process].has_execed = profile->origins[event->origin].kind == ORIGIN_EXEC;
    array_each (heap, profile->heaps)
        if (process < arrlenu(heap->process_bytes))
            heap->live_bytes -= heap->process_bytes[process];
    return true;
}

bool heap_apply(struct profile *profile, const struct heap_event *event)
{
    struct origin origin = profile->origins[event->origin];
    struct heap *heap = &profile->heaps[origin.heap];
    process_id process = process_of(profile, event->origin);
    if (event->time_ns <= profile->last_heap_event_ns || profile->processes[process].ended_ns)
        return false;
    bool is_sound = origin_makes_block(origin.kind)    ? add_block(heap, process, event)
                    : origin_ends_process(origin.kind) ? end_process(profile, process, event)
                                                       : end_block(profile, heap, process, event);
    if (is_sound)
        profile->last_heap_event_ns = event->time_ns;
    return is_sound;
}

void heap_deinit(struct heap *heap)
{
    free(heap->name);
    packed_deinit(&heap->time_ns);
    packed_deinit(&heap->origin);
    packed_deinit(&heap->size);
    packed_deinit(&heap->lifetime_ns);
    packed_deinit(&heap->end_origin);
    arrfree(heap->process_bytes);
}

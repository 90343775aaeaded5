// Samples wait as varints, in a third of the room that they will take, and are merged by a queue.
#include "base/priority_queue.h"
#include "model/merge/state.h"

enum { PROGRESS_STEP = 1 << 16 };

static void stage_series(struct merge_part *part, size_t row, const uint32_t *members)
{
    struct series *series = &part->profile.series[row];
    // 1 + a row of `streams`.
    AUTO_FREE size_t *streams = ALLOCATE(size_t, arrlenu(part->profile.cluster.members));
    for (size_t i = 0, count = series_count(series); i < count; i++) {
        uint32_t member = members[series->thread[i]];
        if (!streams[member] || !part->streams) {
            arrput(part->streams, ((struct sample_stream){row, member}));
            streams[member] = arrlenu(part->streams);
        }
        struct sample_stream *stream = &part->streams[streams[member] - 1];
        buffer_varint(&stream->bytes, series->time_ns[i] - stream->last_ns);
        buffer_varint(&stream->bytes, part->to.stacks[series->stack[i]]);
        buffer_varint(&stream->bytes, series->thread[i]);
        buffer_varint(&stream->bytes, series->cpu[i]);
        if (series->type == SERIES_COUNTED)
            buffer_varint(&stream->bytes, series->value[i]);
        stream->last_ns = series->time_ns[i];
        stream->count++;
    }
    series_drop_rows(series);
}

void merge_stage_samples(struct merge_part *part)
{
    const struct profile *own = &part->profile;
    AUTO_FREE uint32_t *members = ALLOCATE(uint32_t, arrlenu(own->threads));
    for (thread_id id = 1; id < arrlenu(own->threads); id++)
        members[id] = (uint32_t)members_find(&own->cluster, own->threads[id].process);
    for (size_t row = 0; row < arrlenu(own->series); row++)
        if (!series_has_spans(&own->series[row]) && series_count(&own->series[row]))
            stage_series(part, row, members);
    array_each (stream, part->streams) {
        stream->bytes.capacity = stream->bytes.size;
        stream->bytes.data = memory_resize(stream->bytes.data, stream->bytes.size);
    }
}

struct cursor {
    struct reader rest;
    uint64_t own_ns; // of the next sample, whose other parts are still to be read
    int64_t move_ns;
    uint64_t period_ns;
    uint32_t earlier_threads;
    int32_t cpu_move;
};

static uint64_t advance(struct cursor *cursor)
{
    cursor->own_ns += reader_varint(&cursor->rest);
    return absorb_move_time(cursor->own_ns, cursor->move_ns);
}

// Returns an array of those that go into the whole's series `row`, and counts their samples.
static struct cursor *open_cursors(const struct merger *merger, size_t row, size_t *count)
{
    const struct profile *profile = merger->absorber.profile;
    struct cursor *cursors = NULL;
    array_each (entry, merger->parts) {
        const struct merge_part *part = *entry;
        array_each (stream, part->streams) {
            const struct series *series = &part->profile.series[stream->series];
            if (merge_find_series(profile, series) != row)
                continue;
            const struct cluster_member *old = &part->profile.cluster.members[stream->member];
            uint64_t start_ns =
                profile->cluster.members[part->first_member + stream->member].start_ns;
            arrput(cursors,
                   ((struct cursor){reader_of(buffer_bytes(&stream->bytes)), 0,
                                    (int64_t)(start_ns - old->start_ns), series->period_ns,
                                    part->to.earlier_threads, part->to.cpu_moves[old->host]}));
            *count += stream->count;
        }
    }
    return cursors;
}

// All samples weigh the same, so those of a member with a higher rate are thinned out evenly.
// `owed_ns` is the CPU time of a thread's that no sample stands for yet.
static bool is_kept(uint64_t period_ns, uint64_t own_period_ns, uint64_t *owed_ns)
{
    *owed_ns += own_period_ns;
    if (*owed_ns < period_ns)
        return false;
    *owed_ns -= period_ns;
    return true;
}

static void merge_series(const struct merger *merger, size_t row, struct progress *progress)
{
    struct profile *profile = merger->absorber.profile;
    struct series *series = &profile->series[row];
    size_t count = 0;
    AUTO_ARRAY struct cursor *cursors = open_cursors(merger, row, &count);
    if (!cursors)
        return;
    AUTO_FREE uint64_t *owed_ns = ALLOCATE(uint64_t, arrlenu(profile->threads));
    for (size_t id = 0; id < arrlenu(profile->threads); id++)
        owed_ns[id] = series->period_ns / 2;
    AUTO_ARRAY struct priority_item *queue = NULL;
    for (size_t i = 0; i < arrlenu(cursors); i++)
        priority_push(&queue, advance(&cursors[i]), i);
    series_reserve(series, count);
    for (size_t done = 0; arrlenu(queue); done++) {
        if (done % PROGRESS_STEP == 0)
            progress_update(progress, "Merging", done, count);
        struct cursor *cursor = &cursors[queue->value];
        stack_id stack = (stack_id)reader_varint(&cursor->rest);
        thread_id thread = (thread_id)reader_varint(&cursor->rest) + cursor->earlier_threads;
        uint16_t cpu = (uint16_t)(reader_varint(&cursor->rest) + (uint32_t)cursor->cpu_move);
        if (series->type == SERIES_COUNTED)
            arrput(series->value, reader_varint(&cursor->rest));
        if (series->type == SERIES_COUNTED ||
            is_kept(series->period_ns, cursor->period_ns, &owed_ns[thread]))
            series_add(series, queue->key, stack, thread, cpu);
        if (cursor->rest.left)
            priority_delay_first(queue, advance(cursor));
        else
            priority_pop(queue);
    }
}

void merge_samples(struct merger *merger, struct progress *progress)
{
    const struct profile *profile = merger->absorber.profile;
    for (size_t row = 0; row < arrlenu(profile->series); row++)
        if (!series_has_spans(&profile->series[row]))
            merge_series(merger, row, progress);
}

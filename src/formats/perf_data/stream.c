#include "formats/perf_data/stream.h"

#include <zstd.h>

#include "base/priority_queue.h"

// Records compress without bound, so a small file could otherwise ask for any time and memory.
#define MOST_EXPANDED_BYTES (UINT64_C(256) << 30)

enum {
    BLOCK_BYTES = 1 << 20,
    MOST_BLOCKS = 1024,
    MOST_WAITING = 1 << 24,
    MOST_RECORDS = 200000000,
    PROGRESS_STEP = 1 << 12,
};

struct waiting {
    uint64_t time_ns;
    const uint8_t *data;
    uint32_t size;
    uint32_t source;
};

// Expanded records.
struct block {
    uint8_t *data;
    uint64_t latest_ns;
};

struct stream {
    const struct description *description;
    record_handler *handler;
    void *context;
    struct stream_result result;
    uint64_t record_count;
    bool is_stopped; // by the handler

    // perf copies one CPU's buffer after another, so records come as runs that are each in order.
    struct waiting *queue;
    struct waiting *later;
    struct priority_item *runs;
    uint64_t latest_ns;
    uint64_t settled_ns; // the latest of the round before: nothing earlier can come any more
    bool has_rounds;
    bool is_in_round;

    ZSTD_DCtx *expander;
    struct block *blocks; // the last is being filled
    uint8_t **spare_blocks;
    size_t filled;
    size_t taken;
    uint64_t expanded_bytes;
};

static void hand_on(struct stream *stream, const struct waiting *record)
{
    if (stream->is_stopped)
        return;
    enum stream_end end =
        stream->handler(stream->context, (struct bytes){record->data, record->size},
                        &stream->description->sources.items[record->source]);
    if (end != STREAM_WHOLE) {
        stream->result.end = end;
        stream->is_stopped = true;
    }
}

static void recycle_blocks(struct stream *stream, uint64_t horizon_ns)
{
    size_t kept = 0;
    array_each (block, stream->blocks)
        if (block->latest_ns > horizon_ns || block == &arrlast(stream->blocks))
            stream->blocks[kept++] = *block;
        else
            arrput(stream->spare_blocks, block->data);
    if (stream->blocks)
        arrsetlen(stream->blocks, kept);
}

// Merges the runs, and hands on what is no later than `horizon_ns`.
static void flush(struct stream *stream, uint64_t horizon_ns)
{
    struct waiting *queue = stream->queue;
    size_t count = arrlenu(queue);
    for (size_t i = 0; i < count; i++)
        if (!i || queue[i].time_ns < queue[i - 1].time_ns)
            priority_push(&stream->runs, queue[i].time_ns, i);
    while (arrlenu(stream->runs)) {
        size_t i = priority_pop(stream->runs).value;
        uint64_t next_run_ns = arrlenu(stream->runs) ? stream->runs->key : UINT64_MAX;
        bool goes_on;
        do {
            if (queue[i].time_ns <= horizon_ns)
                hand_on(stream, &queue[i]);
            else
                arrput(stream->later, queue[i]);
            i++;
            goes_on = i < count && queue[i].time_ns >= queue[i - 1].time_ns;
        } while (goes_on && queue[i].time_ns < next_run_ns);
        if (goes_on)
            priority_push(&stream->runs, queue[i].time_ns, i);
    }
    array_clear(queue);
    stream->queue = stream->later;
    stream->later = queue;
    recycle_blocks(stream, horizon_ns);
}

// Returns its time, if it has to wait.
static uint64_t take_kernel_record(struct stream *stream, struct bytes record, uint32_t type)
{
    const struct description *description = stream->description;
    const struct record_source *source = description_source(description, record);
    stream->is_in_round |= type == PERF_RECORD_SAMPLE;
    if (!source && type == PERF_RECORD_SAMPLE) {
        stream->result.strays++;
        return 0;
    }
    source = source ? source : description->sources.items;
    // If only the samples have times, sorting would put them behind every exec and mapping.
    struct waiting entry = {
        source->format.has_identity ? record_identity(record, &source->format).time_ns : 0,
        record.data, (uint32_t)record.size, (uint32_t)(source - description->sources.items)};
    if (!entry.time_ns || entry.time_ns == UINT64_MAX) {
        hand_on(stream, &entry);
        return 0;
    }
    stream->latest_ns = MAXIMUM(stream->latest_ns, entry.time_ns);
    arrput(stream->queue, entry);
    if (arrlenu(stream->queue) >= MOST_WAITING)
        flush(stream, UINT64_MAX);
    return entry.time_ns;
}

// Returns its time, if it has to wait.
static uint64_t take(struct stream *stream, struct bytes record)
{
    bool is_swapped = stream->description->is_swapped;
    uint32_t type = record_header(record, is_swapped).type;
    if (++stream->record_count > MOST_RECORDS)
        stream->result.end = STREAM_TOO_LARGE;
    if (type < PERF_DATA_ATTRIBUTES)
        return take_kernel_record(stream, record, type);
    if (type == PERF_DATA_ROUND_END) {
        flush(stream, stream->settled_ns);
        stream->settled_ns = stream->latest_ns;
        stream->has_rounds = true;
        stream->is_in_round = false;
    } else if (type == PERF_DATA_HARDWARE_TRACE) {
        struct reader body = record_body(record);
        stream->result.trace_bytes += record_u64(&body, is_swapped);
    }
    return 0;
}

// It begins with the part of a record that the last one ends in.
static void add_block(struct stream *stream)
{
    if (arrlenu(stream->blocks) >= MOST_BLOCKS)
        flush(stream, UINT64_MAX);
    uint8_t *data = arrlenu(stream->spare_blocks) ? arrpop(stream->spare_blocks)
                                                  : memory_resize(NULL, BLOCK_BYTES);
    stream->filled -= stream->taken;
    if (stream->filled)
        memcpy(data, arrlast(stream->blocks).data + stream->taken, stream->filled);
    stream->taken = 0;
    arrput(stream->blocks, ((struct block){data}));
}

static void take_expanded(struct stream *stream)
{
    struct reader records = {arrlast(stream->blocks).data + stream->taken,
                             stream->filled - stream->taken};
    while (stream->result.end == STREAM_WHOLE) {
        struct bytes record = description_take_record(stream->description, &records);
        if (!record.size)
            break;
        stream->taken = stream->filled - records.left;
        uint64_t time_ns = take(stream, record);
        arrlast(stream->blocks).latest_ns = MAXIMUM(arrlast(stream->blocks).latest_ns, time_ns);
    }
    if (stream->result.end == STREAM_WHOLE &&
        (!records.failed || stream->filled - stream->taken > UINT16_MAX))
        stream->result.end = STREAM_DAMAGED;
}

// All compressed records are pieces of one stream, which are cut anywhere.
static void expand(struct stream *stream, struct bytes piece)
{
    if (!stream->expander)
        stream->expander = memory_require(ZSTD_createDCtx());
    ZSTD_inBuffer input = {piece.data, piece.size};
    while (stream->result.end == STREAM_WHOLE &&
           (input.pos < input.size || stream->filled == BLOCK_BYTES)) {
        if (!stream->blocks || stream->filled == BLOCK_BYTES)
            add_block(stream);
        ZSTD_outBuffer output = {arrlast(stream->blocks).data, BLOCK_BYTES, stream->filled};
        if (ZSTD_isError(ZSTD_decompressStream(stream->expander, &output, &input))) {
            stream->result.end = STREAM_DAMAGED;
            return;
        }
        stream->expanded_bytes += output.pos - stream->filled;
        stream->filled = output.pos;
        take_expanded(stream);
        if (stream->expanded_bytes > MOST_EXPANDED_BYTES)
            stream->result.end = STREAM_TOO_LARGE;
    }
}

static void take_any(struct stream *stream, struct bytes record)
{
    bool is_swapped = stream->description->is_swapped;
    uint32_t type = record_header(record, is_swapped).type;
    struct reader body = record_body(record);
    if (type == PERF_DATA_COMPRESSED)
        expand(stream, reader_bytes(&body, body.left));
    else if (type == PERF_DATA_COMPRESSED_PADDED)
        expand(stream, reader_bytes(&body, record_u64(&body, is_swapped)));
    else
        take(stream, record);
    if (body.failed)
        stream->result.end = STREAM_DAMAGED;
}

static void deinit(struct stream *stream)
{
    arrfree(stream->queue);
    arrfree(stream->later);
    arrfree(stream->runs);
    array_each (block, stream->blocks)
        free(block->data);
    arrfree(stream->blocks);
    array_each (data, stream->spare_blocks)
        free(*data);
    arrfree(stream->spare_blocks);
    ZSTD_freeDCtx(stream->expander);
}

struct stream_result stream_read(const struct description *description, struct progress *progress,
                                 record_handler *handler, void *context)
{
    CLEANUP(deinit) struct stream stream = {description, handler, context};
    struct stream_result *result = &stream.result;
    size_t size = description->data.size;
    struct reader records = reader_of(description->data);
    for (size_t count = 0; records.left && result->end == STREAM_WHOLE; count++) {
        struct bytes record = description_take_record(description, &records);
        bool may_end_early =
            description->is_pipe || description->is_cut || description->is_unfinished;
        if (record.size)
            take_any(&stream, record);
        else
            result->end = records.failed && may_end_early ? STREAM_CUT : STREAM_DAMAGED;
        if (result->end == STREAM_WHOLE)
            result->sound_bytes = size - records.left;
        if (count % PROGRESS_STEP == 0)
            progress_update(progress, "Reading", result->sound_bytes, size);
    }
    if (result->end != STREAM_TOO_LARGE)
        flush(&stream, UINT64_MAX);
    // A pipe does not say how long it is, but perf ends each round, the last too.
    bool ends_in_round = description->is_pipe && stream.has_rounds && stream.is_in_round;
    if (result->end == STREAM_WHOLE && (ends_in_round || stream.filled > stream.taken))
        result->end = STREAM_CUT;
    return *result;
}

#include "store/sample_blocks.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { TIMES, STACKS, THREADS, CPUS, COLUMN_COUNT };
enum {
    BATCH_BLOCKS = 64,
    MOST_THREADS = 8,
    COMPRESSION = 1,
    RECENT_CPUS = 4096, // a thread's last CPU is remembered in the place of its row modulo this
    STRIP_ROWS = 1024,  // as many as stay in the cache while their bytes are put together
    MOST_RESERVED_ROWS = 1 << 27,
};

static const uint8_t widest[COLUMN_COUNT] = {8, 4, 4, 2};

struct sample_block {
    struct buffer stored;
    uint64_t file_offset;
    size_t rows;
    uint64_t later_rows; // in the blocks that follow
    uint64_t first_ns;
    uint8_t widths[COLUMN_COUNT];
    struct bytes frame;
    size_t first_row; // in the series
    bool is_sound;
};

static void list_values(const struct series *series, size_t first, size_t rows, uint64_t *values)
{
    uint16_t recent[RECENT_CPUS] = {0};
    for (size_t i = 0, row = first; i < rows; i++, row++) {
        uint16_t *cpu = &recent[series->thread[row] % RECENT_CPUS];
        values[TIMES * rows + i] = i ? series->time_ns[row] - series->time_ns[row - 1] : 0;
        values[STACKS * rows + i] = series->stack[row];
        values[THREADS * rows + i] = series->thread[row];
        values[CPUS * rows + i] = series->cpu[row] ^ *cpu;
        *cpu = series->cpu[row];
    }
}

// The lowest bytes of all values, then the next, for as many as any has. Returns that width.
static uint8_t append_planes(const uint64_t *values, size_t rows, struct buffer *planes)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < rows; i++)
        bits |= values[i];
    uint8_t width = 0;
    for (; bits; bits >>= 8, width++) {
        uint8_t *plane = buffer_reserve(planes, rows);
        for (size_t i = 0; i < rows; i++)
            plane[i] = (uint8_t)(values[i] >> 8 * width);
        planes->size += rows;
    }
    return width;
}

// A plane gets a frame of its own, so that one of noise stays as it is and costs no time.
static void compress_planes(struct bytes planes, size_t rows, ZSTD_CCtx *compressor,
                            struct buffer *frames)
{
    size_t bound = ZSTD_compressBound(rows);
    for (size_t offset = 0; offset < planes.size; offset += rows) {
        size_t size = ZSTD_compressCCtx(compressor, buffer_reserve(frames, bound), bound,
                                        planes.data + offset, rows, COMPRESSION);
        // With room for the bound, only memory can be lacking.
        memory_require(ZSTD_isError(size) ? NULL : frames);
        frames->size += size;
    }
}

size_t sample_block_encode(const struct series *series, size_t first, ZSTD_CCtx *compressor,
                           struct buffer *payload)
{
    size_t rows = MINIMUM(series_count(series) - first, (size_t)STORE_MAX_CHUNK_ROWS);
    AUTO_FREE uint64_t *values = memory_resize(NULL, COLUMN_COUNT * rows * sizeof *values);
    list_values(series, first, rows, values);
    AUTO_BUFFER struct buffer head = {0}, planes = {0}, frames = {0};
    buffer_varint(&head, series_count(series) - first - rows);
    buffer_varint(&head, series->time_ns[first]);
    for (size_t column = 0; column < COLUMN_COUNT; column++)
        buffer_varint(&head, append_planes(values + column * rows, rows, &planes));
    compress_planes(buffer_bytes(&planes), rows, compressor, &frames);
    buffer_varint(payload, 0);
    buffer_varint(payload, rows);
    buffer_sized(payload, head.data, head.size);
    buffer_sized(payload, frames.data, frames.size);
    return rows;
}

size_t sample_batch_add(struct sample_batch *batch, struct buffer *stored, uint64_t file_offset)
{
    if (batch->count == arrlenu(batch->blocks))
        arrput(batch->blocks, (struct sample_block){0});
    struct sample_block *block = &batch->blocks[batch->count];
    struct buffer spare = block->stored;
    *block = (struct sample_block){*stored, file_offset};
    *stored = (struct buffer){spare.data, 0, spare.capacity};

    struct reader payload = reader_of(buffer_bytes(&block->stored));
    reader_index(&payload, 1);
    block->rows = reader_index(&payload, STORE_MAX_CHUNK_ROWS + 1);
    struct reader head = reader_of(reader_sized(&payload));
    block->later_rows = reader_varint(&head);
    block->first_ns = reader_varint(&head);
    for (size_t column = 0; column < COLUMN_COUNT; column++)
        block->widths[column] = (uint8_t)reader_index(&head, widest[column] + 1U);
    block->frame = reader_sized(&payload);
    if (payload.failed || head.failed || !block->rows)
        return 0;
    batch->count++;
    return block->rows;
}

bool sample_batch_is_full(const struct sample_batch *batch)
{
    return batch->count == BATCH_BLOCKS;
}

// Four bytes of each of STRIP_ROWS values, of which the planes have `width`. The fixed count lets
// the compiler use vectors, so the planes have that much room after them.
static void join_bytes(const uint8_t *restrict planes, size_t stride, int width,
                       uint32_t *restrict values)
{
    memset(values, 0, STRIP_ROWS * sizeof *values);
    for (int byte = 0; byte < MINIMUM(width, 4); byte++, planes += stride)
        for (size_t i = 0; i < STRIP_ROWS; i++)
            values[i] |= (uint32_t)planes[i] << 8 * byte;
}

static bool decode_planes(const struct sample_block *block, const uint8_t *planes,
                          const struct profile *profile)
{
    const struct series *series = profile->series;
    uint32_t last_stack = (uint32_t)arrlenu(profile->stacks) - 1;
    uint32_t last_thread = (uint32_t)arrlenu(profile->threads) - 1;
    uint16_t recent[RECENT_CPUS] = {0};
    uint32_t values[COLUMN_COUNT][STRIP_ROWS], high_times[STRIP_ROWS];
    uint64_t time_ns = block->first_ns;
    bool is_wrong = false;
    for (size_t done = 0, rows = block->rows; done < rows; done += STRIP_ROWS) {
        const uint8_t *next = planes + done;
        for (size_t column = 0; column < COLUMN_COUNT; next += rows * block->widths[column++])
            join_bytes(next, rows, block->widths[column], values[column]);
        join_bytes(planes + done + (block->widths[TIMES] > 4 ? 4 * rows : 0), rows,
                   block->widths[TIMES] - 4, high_times);
        size_t first = block->first_row + done, count = MINIMUM(rows - done, (size_t)STRIP_ROWS);
        uint64_t *times_ns = series->time_ns + first;
        uint16_t *cpus = series->cpu + first;
        for (size_t i = 0; i < count; i++) {
            is_wrong |= __builtin_add_overflow(time_ns, map_pair(high_times[i], values[TIMES][i]),
                                               &time_ns);
            is_wrong |= values[STACKS][i] - 1 >= last_stack;
            is_wrong |= values[THREADS][i] - 1 >= last_thread;
            times_ns[i] = time_ns;
            cpus[i] = recent[values[THREADS][i] % RECENT_CPUS] ^= (uint16_t)values[CPUS][i];
        }
        memcpy(series->stack + first, values[STACKS], count * sizeof *series->stack);
        memcpy(series->thread + first, values[THREADS], count * sizeof *series->thread);
    }
    return !is_wrong && time_ns <= STORE_LATEST_NS;
}

struct work {
    struct sample_batch *batch;
    const struct profile *profile;
    atomic_size_t next;
};

static void *decode_blocks(void *context)
{
    struct work *work = context;
    ZSTD_DCtx *decompressor = memory_require(ZSTD_createDCtx());
    AUTO_BUFFER struct buffer room = {0};
    for (size_t i; (i = atomic_fetch_add(&work->next, 1)) < work->batch->count;) {
        struct sample_block *block = &work->batch->blocks[i];
        size_t size = 0;
        for (size_t column = 0; column < COLUMN_COUNT; column++)
            size += block->rows * block->widths[column];
        uint8_t *planes = buffer_reserve(&room, size + STRIP_ROWS);
        memset(planes + size, 0, STRIP_ROWS);
        block->is_sound = ZSTD_decompressDCtx(decompressor, planes, size, block->frame.data,
                                              block->frame.size) == size &&
                          decode_planes(block, planes, work->profile);
    }
    ZSTD_freeDCtx(decompressor);
    return NULL;
}

static void decode_on_all_cores(struct sample_batch *batch, const struct profile *profile)
{
    struct work work = {batch, profile};
    pthread_t threads[MOST_THREADS];
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    size_t count = 0;
    while (count + 1 < MINIMUM(batch->count, (size_t)MOST_THREADS) && (long)count + 1 < cores &&
           pthread_create(&threads[count], NULL, decode_blocks, &work) == 0)
        count++;
    decode_blocks(&work);
    while (count)
        pthread_join(threads[--count], NULL);
}

// Room is taken at once for all that is announced, as to grow tables of this size is slow.
static void make_room(struct sample_batch *batch, struct series *series)
{
    size_t count = series_count(series);
    for (size_t i = 0; i < batch->count; count += batch->blocks[i++].rows)
        batch->blocks[i].first_row = count;
    uint64_t later = sample_batch_is_full(batch) ? batch->blocks[batch->count - 1].later_rows : 0;
    series_reserve(series, count + MINIMUM(later, (uint64_t)MOST_RESERVED_ROWS));
    series_set_count(series, count);
}

bool sample_batch_decode(struct sample_batch *batch, struct profile *profile)
{
    if (!batch->count)
        return true;
    struct series *series = profile->series;
    bool has_series = series && series->type == SERIES_SAMPLES && series->period_ns;
    if (has_series) {
        make_room(batch, series);
        decode_on_all_cores(batch, profile);
    }
    size_t count = batch->count;
    batch->count = 0;
    for (const struct sample_block *block = batch->blocks; block < batch->blocks + count; block++) {
        size_t first = block->first_row;
        if (has_series && block->is_sound &&
            (!first || series->time_ns[first - 1] <= series->time_ns[first]))
            continue;
        if (has_series)
            series_set_count(series, first);
        profile->file_bytes = block->file_offset;
        return false;
    }
    return true;
}

void sample_batch_deinit(struct sample_batch *batch)
{
    array_each (block, batch->blocks)
        buffer_deinit(&block->stored);
    arrfree(batch->blocks);
}

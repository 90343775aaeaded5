#include "store/writer.h"

#include <errno.h>
#include <pthread.h>
#include <zstd.h>

#include "base/array.h"
#include "base/file.h"
#include "base/pipe.h"
#include "store/mark_chunks.h"

// Machine code is most of a file, is written once, and holds up no sample, so it is worth more
// work.
enum {
    CHUNK_TARGET_BYTES = 1 << 20,
    BULK_COMPRESSION = 1,
    PROFILE_COMPRESSION = 3,
    NAMES_COMPRESSION = 9
};

// What one thread needs to make chunks.
struct lane {
    ZSTD_CCtx *compressor;
    int level;
    struct buffer raw;
    struct buffer stored;
};

struct store_writer {
    char *path;
    int descriptor;
    bool is_pipe;
    struct store_window *window; // or NULL
    pthread_mutex_t lock;        // guards the file and `failure`
    int failure;

    struct lane profile_lane;
    size_t profile_written[PROFILE_CHUNK_COUNT];
    size_t *touched[PROFILE_CHUNK_COUNT];
    struct lane names_lane;
    size_t names_written[NAMES_CHUNK_COUNT];
};

static void append(struct store_writer *writer, const void *data, size_t size)
{
    pthread_mutex_lock(&writer->lock);
    if (!writer->failure &&
        !(writer->is_pipe ? pipe_write_fully : file_write_fully)(writer->descriptor, data, size))
        writer->failure = errno;
    pthread_mutex_unlock(&writer->lock);
}

void store_write_chunks(struct store_writer *writer, struct bytes chunks)
{
    append(writer, chunks.data, chunks.size);
}

void store_writer_divert(struct store_writer *writer, struct store_window *window)
{
    writer->window = window;
}

void store_writer_renew(struct store_writer *writer, struct window_moment moment)
{
    for (enum profile_chunk table = 0; table < PROFILE_CHUNK_COUNT; table++) {
        enum chunk_age age = profile_chunks[table].age;
        if (age == CHUNK_LASTS_UNTIL_RENEWAL || age == CHUNK_IS_MADE_ANEW) {
            writer->profile_written[table] = 0;
            array_clear(writer->touched[table]);
        }
    }
    store_window_renew(writer->window, moment);
}

static struct error *explain(int failure, const char *path)
{
    struct error *error = error_from_errno(failure, "cannot write %s", path);
    if (failure == EFBIG)
        return error_advise(error, "Raise `ulimit -f`, or record less with --duration or -F.");
    if (failure == EPIPE || failure == ETIMEDOUT)
        return error_advise(error, "The pipe's reader has stopped reading. Give -o a file.");
    return error_advise(error, "Free some space, or record to another disk with -o.");
}

static struct error *check(struct store_writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    int failure = writer->failure;
    pthread_mutex_unlock(&writer->lock);
    return failure ? explain(failure, writer->path) : NULL;
}

static void write_chunk(struct store_writer *writer, struct lane *lane,
                        const struct chunk_type *type, struct row_encoder *encoder, size_t rows)
{
    lane->raw.size = 0;
    buffer_varint(&lane->raw, encoder->group);
    buffer_varint(&lane->raw, rows);
    for (size_t i = 0; i < type->column_count; i++) {
        buffer_sized(&lane->raw, encoder->columns[i].data, encoder->columns[i].size);
        encoder->columns[i].size = 0;
    }
    encoder->previous = encoder->previous_value = encoder->highest = 0;

    struct store_chunk_header header = {.raw_size = (uint32_t)lane->raw.size};
    size_t bound = ZSTD_compressBound(lane->raw.size);
    uint8_t *chunk = buffer_reserve(&lane->stored, sizeof header + bound);
    size_t size =
        ZSTD_compressCCtx(lane->compressor, chunk + sizeof header, bound, lane->raw.data,
                          lane->raw.size, type->is_bulky ? BULK_COMPRESSION : lane->level);
    if (ZSTD_isError(size) || size >= lane->raw.size) {
        size = lane->raw.size;
        memcpy(chunk + sizeof header, lane->raw.data, size);
    }
    memcpy(header.tag, type->tag, sizeof header.tag);
    header.stored_size = (uint32_t)size;
    header.checksum = store_checksum(&header, chunk + sizeof header);
    memcpy(chunk, &header, sizeof header);
    struct bytes whole = {chunk, sizeof header + size};
    if (writer->window)
        store_window_add(writer->window, type->age, whole);
    else
        store_write_chunks(writer, whole);
}

static bool is_full(const struct chunk_type *type, const struct row_encoder *encoder, size_t rows)
{
    size_t size = 0;
    for (size_t i = 0; i < type->column_count; i++)
        size += encoder->columns[i].size;
    return rows == STORE_MAX_CHUNK_ROWS || size >= CHUNK_TARGET_BYTES;
}

// Writes the rows in `again` and those from `*written` on.
static void write_table(struct store_writer *writer, struct lane *lane,
                        const struct chunk_type *type, struct row_encoder encoder,
                        const size_t *again, size_t *written)
{
    size_t first = MAXIMUM(*written, type->first_row);
    *written = type->count(&encoder);
    size_t again_count = arrlenu(again);
    size_t count = again_count + *written - first;
    for (size_t i = 0, rows = 0; i < count; i++) {
        type->encode(&encoder, i < again_count ? again[i] : first + i - again_count);
        if (is_full(type, &encoder, ++rows) || i + 1 == count) {
            write_chunk(writer, lane, type, &encoder, rows);
            rows = 0;
        }
    }
    for (size_t i = 0; i < STORE_MAX_COLUMNS; i++)
        buffer_deinit(&encoder.columns[i]);
}

static void touch(struct store_writer *writer, enum profile_chunk table, size_t row)
{
    size_t **touched = &writer->touched[table];
    if (row < writer->profile_written[table] && (!arrlenu(*touched) || arrlast(*touched) != row))
        arrput(*touched, row);
}

void store_touch_process(struct store_writer *writer, process_id process)
{
    touch(writer, CHUNK_PROCESSES, process);
}

void store_touch_start(struct store_writer *writer)
{
    for (size_t i = 0; i < run_field_count; i++)
        if (run_fields[i].offset == offsetof(struct run, started_unix_ns) ||
            run_fields[i].offset == offsetof(struct run, started_monotonic_ns))
            touch(writer, CHUNK_RUN, i);
}

void store_touch_thread(struct store_writer *writer, thread_id thread)
{
    touch(writer, CHUNK_THREADS, thread);
}

void store_touch_counting(struct store_writer *writer, size_t event)
{
    touch(writer, CHUNK_COUNTINGS, event);
}

static void write_profile_table(struct store_writer *writer, const struct profile *profile,
                                enum profile_chunk table, uint32_t group)
{
    write_table(writer, &writer->profile_lane, &profile_chunks[table],
                (struct row_encoder){.profile = profile, .group = group}, writer->touched[table],
                &writer->profile_written[table]);
    array_clear(writer->touched[table]);
}

void store_write_rows(struct store_writer *writer, struct profile *profile)
{
    for (enum profile_chunk table = CHUNK_MODULES; table < CHUNK_SAMPLES; table++)
        write_profile_table(writer, profile, table, 0);
    array_clear(profile->call_counts);
    writer->profile_written[CHUNK_CALL_COUNTS] = 0;
    array_clear(profile->renames);
    writer->profile_written[CHUNK_RENAMES] = 0;
    readings_drop_rows(&profile->readings);
    writer->profile_written[CHUNK_READINGS] = 0;
    array_clear(profile->heap_events);
    writer->profile_written[CHUNK_HEAP_EVENTS] = 0;
    for (uint32_t i = 0; i < arrlenu(profile->series); i++) {
        enum series_type type = profile->series[i].type;
        enum profile_chunk table = type == SERIES_SAMPLES   ? CHUNK_SAMPLES
                                   : type == SERIES_COUNTED ? CHUNK_WEIGHTED
                                                            : CHUNK_SPANS;
        writer->profile_written[table] = 0;
        write_profile_table(writer, profile, table, i);
        series_set_count(&profile->series[i], 0);
    }
}

struct error *store_write_profile(struct store_writer *writer, struct profile *profile)
{
    store_write_rows(writer, profile);
    // The facts go last, so a file that says it is complete has all that came before.
    for (size_t i = 0; i < run_field_count; i++)
        if (run_fields[i].changes)
            touch(writer, CHUNK_RUN, i);
    write_profile_table(writer, profile, CHUNK_RUN, 0);
    return check(writer);
}

void store_write_table(struct store_writer *writer, const struct chunk_type *type,
                       const struct profile *profile)
{
    size_t written = 0;
    write_table(writer, &writer->profile_lane, type, (struct row_encoder){.profile = profile}, NULL,
                &written);
}

struct error *store_write_payload(struct store_writer *writer, const char *tag,
                                  struct bytes payload)
{
    struct store_chunk_header header = {"", (uint32_t)payload.size, (uint32_t)payload.size};
    memcpy(header.tag, tag, sizeof header.tag);
    header.checksum = store_checksum(&header, payload.data);
    append(writer, &header, sizeof header);
    append(writer, payload.data, payload.size);
    return check(writer);
}

struct error *store_write_marks(struct store_writer *writer, thread_id thread,
                                struct mark_batch *batch)
{
    struct row_encoder encoder = {.group = thread,
                                  .columns = {batch->times, batch->codes, batch->values}};
    write_chunk(writer, &writer->profile_lane, &profile_chunks[CHUNK_MARKS], &encoder,
                batch->count);
    mark_batch_deinit(batch);
    return check(writer);
}

struct error *store_write_names(struct store_writer *writer, struct names *names)
{
    struct row_encoder encoder = {.names = names};
    for (size_t i = 0; i < NAMES_CHUNK_COUNT; i++)
        write_table(writer, &writer->names_lane, &names_chunks[i], encoder, NULL,
                    &writer->names_written[i]);
    names_drop_code(names);
    for (size_t i = 0; i < NAMES_CHUNK_COUNT; i++)
        writer->names_written[i] = names_chunks[i].count(&encoder);
    return check(writer);
}

static struct error *write_bytes(int descriptor, const char *path, const void *data, size_t size)
{
    return file_write_fully(descriptor, data, size) ? NULL : explain(errno, path);
}

static struct error *write_header(int descriptor, const char *path, uint32_t version)
{
    struct store_file_header header = {STORE_MAGIC, version};
    return write_bytes(descriptor, path, &header, sizeof header);
}

static struct error *write_part_mark(int descriptor, const char *path, enum part_mark mark)
{
    const uint8_t payload[] = {(uint8_t)mark, 0};
    struct store_chunk_header header = {STORE_PART_TAG, sizeof payload, sizeof payload};
    header.checksum = store_checksum(&header, payload);
    TRY(write_bytes(descriptor, path, &header, sizeof header));
    return write_bytes(descriptor, path, payload, sizeof payload);
}

static struct error *create(int descriptor, const char *path, struct store_writer **writer)
{
    struct store_writer *created = ALLOCATE(struct store_writer, 1);
    created->path = memory_copy_string(path);
    created->descriptor = descriptor;
    struct stat status;
    created->is_pipe = fstat(descriptor, &status) == 0 && S_ISFIFO(status.st_mode);
    pthread_mutex_init(&created->lock, NULL);
    created->profile_lane.compressor = ZSTD_createCCtx();
    created->profile_lane.level = PROFILE_COMPRESSION;
    created->names_lane.compressor = ZSTD_createCCtx();
    created->names_lane.level = NAMES_COMPRESSION;
    if (!created->profile_lane.compressor || !created->names_lane.compressor)
        created->failure = ENOMEM;
    struct error *error = check(created);
    if (error)
        store_writer_destroy(created);
    *writer = error ? NULL : created;
    return error;
}

struct error *store_writer_create(int descriptor, const char *path, struct store_writer **writer)
{
    *writer = NULL;
    TRY(write_header(descriptor, path, STORE_VERSION));
    return create(descriptor, path, writer);
}

struct error *store_writer_create_merged(int descriptor, const char *path,
                                         struct store_writer **writer)
{
    *writer = NULL;
    TRY(write_header(descriptor, path, STORE_MERGED_VERSION));
    return create(descriptor, path, writer);
}

struct error *store_begin_parts(int descriptor, const char *path)
{
    return write_header(descriptor, path, STORE_PARTS_VERSION);
}

struct error *store_writer_create_part(int descriptor, const char *path, enum part_mark mark,
                                       struct store_writer **writer)
{
    *writer = NULL;
    TRY(write_part_mark(descriptor, path, mark));
    return create(descriptor, path, writer);
}

struct error *store_end_part(int descriptor, const char *path)
{
    return write_part_mark(descriptor, path, PART_ENDS);
}

static void lane_deinit(struct lane *lane)
{
    ZSTD_freeCCtx(lane->compressor);
    buffer_deinit(&lane->raw);
    buffer_deinit(&lane->stored);
}

void store_writer_destroy(struct store_writer *writer)
{
    if (!writer)
        return;
    lane_deinit(&writer->profile_lane);
    lane_deinit(&writer->names_lane);
    for (size_t i = 0; i < PROFILE_CHUNK_COUNT; i++)
        arrfree(writer->touched[i]);
    pthread_mutex_destroy(&writer->lock);
    free(writer->path);
    free(writer);
}

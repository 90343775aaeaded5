#include "store/reader.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>
#include <zstd.h>

#include "base/array.h"
#include "base/file.h"
#include "store/cluster_chunks.h"
#include "store/parts.h"
#include "store/sample_blocks.h"

// Chunks compress without bound, so a small file could otherwise ask for any amount of memory.
#define MAX_ROWS UINT64_C(500000000)
#define MAX_RAW_BYTES (UINT64_C(8) << 30)

enum outcome { CHUNK_READ, FILE_ENDED, CHUNK_CUT, CHUNK_DAMAGED, TOO_LARGE, READ_FAILED };

struct store_reader {
    struct store_source source;
    ZSTD_DCtx *decompressor;
    struct profile *profile;
    struct part_reader *parts; // NULL for a file of one run, whose rows go straight to `profile`
    bool is_merged;
    struct sample_batch blocks;
    struct buffer stored;
    struct buffer raw;
    struct row_decoder decoder;
    uint64_t rows;
    uint64_t raw_bytes;
    enum outcome last;
};

_Static_assert((int)STORE_HEAD_BYTES >= (int)STORE_MAGIC_BYTES, "the head holds the magic");

bool store_recognizes(struct bytes head)
{
    return head.size >= STORE_MAGIC_BYTES && memcmp(head.data, STORE_MAGIC, STORE_MAGIC_BYTES) == 0;
}

static struct error *check_header(struct bytes head, const char *path, uint32_t *version)
{
    struct store_file_header header;
    if (head.size < sizeof header || !store_recognizes(head))
        return error_advise(
            error_new("%s is %s", path, head.size ? "not a dogfish recording" : "empty"),
            "Make one with `dogfish record -- COMMAND`.");
    memcpy(&header, head.data, sizeof header);
    *version = header.version;
    if (header.version < STORE_VERSION || header.version > STORE_MERGED_VERSION)
        return error_advise(error_new("%s has format version %" PRIu32
                                      ", and this dogfish reads up to %d",
                                      path, header.version, STORE_MERGED_VERSION),
                            "Open it with a newer dogfish.");
    return NULL;
}

static const struct chunk_type *find_type(const struct store_chunk_header *header, bool is_merged)
{
    for (size_t i = 0; is_merged && i < CLUSTER_CHUNK_COUNT; i++)
        if (memcmp(cluster_chunks[i].tag, header->tag, sizeof header->tag) == 0)
            return &cluster_chunks[i];
    for (size_t i = 0; i < PROFILE_CHUNK_COUNT + NAMES_CHUNK_COUNT; i++) {
        const struct chunk_type *type =
            i < PROFILE_CHUNK_COUNT ? &profile_chunks[i] : &names_chunks[i - PROFILE_CHUNK_COUNT];
        if (memcmp(type->tag, header->tag, sizeof header->tag) == 0)
            return type;
    }
    return NULL;
}

static enum outcome decode_rows(struct store_reader *reader, const struct chunk_type *type,
                                struct bytes raw)
{
    if (reader->parts && !reader->parts->is_open)
        return CHUNK_DAMAGED;
    struct reader payload = reader_of(raw);
    struct row_decoder *decoder = &reader->decoder;
    decoder->previous = decoder->previous_value = decoder->highest = 0;
    decoder->group = reader_index(&payload, UINT32_MAX);
    uint32_t rows = reader_index(&payload, STORE_MAX_CHUNK_ROWS + 1);
    for (size_t i = 0; i < STORE_MAX_COLUMNS; i++) {
        bool is_there = i + type->optional_columns < type->column_count ||
                        (i < type->column_count && payload.left);
        decoder->columns[i] = reader_of(is_there ? reader_sized(&payload) : (struct bytes){0});
    }
    if (payload.failed)
        return CHUNK_DAMAGED;
    reader->rows += rows;
    reader->raw_bytes += raw.size;
    if (reader->rows > MAX_ROWS || reader->raw_bytes > MAX_RAW_BYTES)
        return TOO_LARGE;
    for (uint32_t i = 0; i < rows; i++)
        if (!type->decode(decoder))
            return CHUNK_DAMAGED;
    return CHUNK_READ;
}

static enum outcome follow_part_mark(struct store_reader *reader, struct bytes stored)
{
    struct reader payload = reader_of(stored);
    uint64_t mark = reader_varint(&payload);
    if (payload.failed || !part_reader_mark(reader->parts, mark))
        return CHUNK_DAMAGED;
    arrsetlen(reader->decoder.node_depths, 1);
    return CHUNK_READ;
}

// Takes the chunk that is in `stored`.
static enum outcome add_block(struct store_reader *reader, size_t size)
{
    reader->stored.size = size;
    size_t rows = sample_batch_add(&reader->blocks, &reader->stored, reader->profile->file_bytes);
    reader->rows += rows;
    if (!rows || reader->rows > MAX_ROWS)
        return rows ? TOO_LARGE : CHUNK_DAMAGED;
    return !sample_batch_is_full(&reader->blocks) ||
                   sample_batch_decode(&reader->blocks, reader->profile)
               ? CHUNK_READ
               : CHUNK_DAMAGED;
}

static enum outcome read_exactly(struct store_source source, void *data, size_t size,
                                 enum outcome if_nothing)
{
    ssize_t count = source.read(source.context, data, size);
    if (count < 0)
        return READ_FAILED;
    return (size_t)count == size ? CHUNK_READ : count ? CHUNK_CUT : if_nothing;
}

static enum outcome read_chunk(struct store_reader *reader)
{
    struct store_chunk_header header;
    enum outcome outcome = read_exactly(reader->source, &header, sizeof header, FILE_ENDED);
    if (outcome != CHUNK_READ)
        return outcome;
    if (header.raw_size > STORE_MAX_CHUNK_BYTES || header.stored_size > header.raw_size)
        return CHUNK_DAMAGED;
    uint8_t *data = buffer_reserve(&reader->stored, header.stored_size);
    outcome = read_exactly(reader->source, data, header.stored_size, CHUNK_CUT);
    if (outcome != CHUNK_READ)
        return outcome;
    if (store_checksum(&header, data) != header.checksum)
        return CHUNK_DAMAGED;

    const struct chunk_type *type = find_type(&header, reader->is_merged);
    if (type && !sample_batch_decode(&reader->blocks, reader->profile))
        return CHUNK_DAMAGED;
    if (type && header.stored_size < header.raw_size) {
        uint8_t *raw = buffer_reserve(&reader->raw, header.raw_size);
        if (ZSTD_decompressDCtx(reader->decompressor, raw, header.raw_size, data,
                                header.stored_size) != header.raw_size)
            return CHUNK_DAMAGED;
        data = raw;
    }
    if (type)
        outcome = decode_rows(reader, type, (struct bytes){data, header.raw_size});
    else if (reader->is_merged && memcmp(header.tag, SAMPLE_BLOCK_TAG, sizeof header.tag) == 0)
        outcome = add_block(reader, header.stored_size);
    else if (reader->parts && memcmp(header.tag, STORE_PART_TAG, sizeof header.tag) == 0)
        outcome = follow_part_mark(reader, (struct bytes){data, header.stored_size});
    if (outcome == CHUNK_READ)
        reader->profile->file_bytes += sizeof header + header.stored_size;
    return outcome;
}

static struct error *conclude(enum outcome outcome, const char *path, struct profile *profile)
{
    if (outcome == READ_FAILED)
        return error_from_errno(errno, "cannot read %s", path);
    if (outcome == TOO_LARGE)
        return error_advise(error_new("%s holds over 500 million rows or 8 GiB of data", path),
                            "Record for a shorter time (--duration), or at a lower rate (-F).");
    if (outcome == CHUNK_DAMAGED)
        profile->damage = memory_format("The file is damaged after byte %" PRIu64
                                        ", and only what comes before was read.",
                                        profile->file_bytes);
    if (outcome != FILE_ENDED)
        profile->run.complete = false;
    return NULL;
}

static ssize_t read_descriptor(void *descriptor, void *data, size_t size)
{
    return file_read_fully((int)(intptr_t)descriptor, data, size);
}

static struct store_source source_of(int descriptor)
{
    return (struct store_source){read_descriptor, (void *)(intptr_t)descriptor};
}

static struct error *create(struct store_source source, const char *path, struct profile *profile,
                            struct store_reader **reader)
{
    uint8_t head[sizeof(struct store_file_header)];
    ssize_t size = source.read(source.context, head, sizeof head);
    if (size < 0)
        return error_advise(error_from_errno(errno, "cannot read %s", path),
                            "Give the path of a .dogfish file.");
    uint32_t version = 0;
    TRY(check_header((struct bytes){head, (size_t)size}, path, &version));
    ZSTD_DCtx *decompressor = memory_require(ZSTD_createDCtx());
    profile->file_bytes = sizeof(struct store_file_header);
    *reader = ALLOCATE(struct store_reader, 1);
    **reader = (struct store_reader){source, decompressor, profile, .decoder.profile = profile};
    (*reader)->is_merged = version == STORE_MERGED_VERSION;
    if (version == STORE_PARTS_VERSION) {
        (*reader)->parts = ALLOCATE(struct part_reader, 1);
        part_reader_init((*reader)->parts, profile);
        (*reader)->decoder.profile = &(*reader)->parts->part;
    }
    arrput((*reader)->decoder.node_depths, 0);
    return NULL;
}

struct error *store_reader_create(int descriptor, const char *path, struct profile *profile,
                                  struct store_reader **reader)
{
    return create(source_of(descriptor), path, profile, reader);
}

void store_reader_catch_up(struct store_reader *reader)
{
    lseek((int)(intptr_t)reader->source.context, (off_t)reader->profile->file_bytes, SEEK_SET);
    while (reader->last == CHUNK_READ || reader->last == FILE_ENDED || reader->last == CHUNK_CUT)
        if ((reader->last = read_chunk(reader)) != CHUNK_READ)
            break;
}

void store_reader_destroy(struct store_reader *reader)
{
    if (!reader)
        return;
    ZSTD_freeDCtx(reader->decompressor);
    sample_batch_deinit(&reader->blocks);
    buffer_deinit(&reader->stored);
    buffer_deinit(&reader->raw);
    arrfree(reader->decoder.node_depths);
    if (reader->parts)
        part_reader_deinit(reader->parts);
    free(reader->parts);
    free(reader);
}

struct error *store_read_from(struct store_source source, const char *path, struct profile *profile)
{
    struct store_reader *reader = NULL;
    struct error *error = create(source, path, profile, &reader);
    if (!reader)
        return error;
    enum outcome outcome = CHUNK_READ;
    while (outcome == CHUNK_READ)
        outcome = read_chunk(reader);
    if (outcome != TOO_LARGE && outcome != READ_FAILED &&
        !sample_batch_decode(&reader->blocks, profile))
        outcome = CHUNK_DAMAGED;
    if (reader->parts)
        part_reader_finish(reader->parts);
    renames_apply(profile);
    error = conclude(outcome, path, profile);
    if (reader->is_merged)
        cluster_chunks_finish(profile);
    store_reader_destroy(reader);
    return error;
}

struct error *store_read(int descriptor, const char *path, struct profile *profile)
{
    return store_read_from(source_of(descriptor), path, profile);
}

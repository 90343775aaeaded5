#include "loose_recording.h"

#include <glob.h>

#include "merge_fixture.h"
#include "store/sample_blocks.h"

enum { TAG_BYTES = 4, BLOCK_PLANES_COLUMN = 1, MOST_EXAMPLE_BYTES = 32 << 10 };

// The numbers are the varints of 2^31, 2^32 - 1, 2^62 - 1, 2^63 and 2^64 - 1.
const char *const loose_words[] = {
    LOOSE_CHUNK,
    LOOSE_COLUMN,
    "\x80\x80\x80\x80\x08",
    "\xff\xff\xff\xff\x0f",
    "\xff\xff\xff\xff\xff\xff\xff\xff\x3f",
    "\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01",
    "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01",
    NULL,
};

struct bytes loose_take_until(struct reader *input, const char *mark)
{
    struct reader ahead = *input;
    struct bytes rest = reader_bytes(&ahead, ahead.left);
    const uint8_t *found = rest.size ? memmem(rest.data, rest.size, mark, strlen(mark)) : NULL;
    struct bytes piece = reader_bytes(input, found ? (size_t)(found - rest.data) : rest.size);
    reader_bytes(input, found ? strlen(mark) : 0);
    return piece;
}

static bool is_compressed(const void *tag, size_t column)
{
    return column == BLOCK_PLANES_COLUMN && memcmp(tag, SAMPLE_BLOCK_TAG, TAG_BYTES) == 0;
}

static struct bytes compress(struct bytes raw, struct buffer *room)
{
    size_t bound = ZSTD_compressBound(raw.size);
    room->size = ZSTD_compress(buffer_reserve(room, bound), bound, raw.data, raw.size, 1);
    return buffer_bytes(room);
}

static struct bytes expand(struct bytes stored, struct buffer *room)
{
    room->size = ZSTD_decompress(buffer_reserve(room, STORE_MAX_CHUNK_BYTES), STORE_MAX_CHUNK_BYTES,
                                 stored.data, stored.size);
    fuzz_check(!ZSTD_isError(room->size));
    return buffer_bytes(room);
}

static void tighten_chunk(struct bytes loose, struct buffer *file)
{
    struct reader input = reader_of(loose);
    struct bytes tag = reader_bytes(&input, TAG_BYTES);
    if (input.failed)
        return;
    AUTO_BUFFER struct buffer payload = {0};
    struct bytes head = loose_take_until(&input, LOOSE_COLUMN);
    buffer_append(&payload, head.data, head.size);
    // Those that are missing become empty.
    for (size_t i = 0; i < STORE_MAX_COLUMNS; i++) {
        struct bytes column = loose_take_until(&input, LOOSE_COLUMN);
        AUTO_BUFFER struct buffer room = {0};
        column = is_compressed(tag.data, i) ? compress(column, &room) : column;
        buffer_sized(&payload, column.data, column.size);
    }
    append_chunk(file, (const char *)tag.data, buffer_bytes(&payload));
}

struct buffer loose_to_file(struct bytes loose)
{
    struct reader input = reader_of(loose);
    struct store_file_header header = {STORE_MAGIC, reader_u8(&input)};
    struct buffer file = {0};
    buffer_append(&file, &header, sizeof header);
    while (input.left)
        tighten_chunk(loose_take_until(&input, LOOSE_CHUNK), &file);
    return file;
}

static void loosen_chunk(const struct store_chunk_header *header, struct bytes stored,
                         struct buffer *loose)
{
    AUTO_BUFFER struct buffer raw = {0};
    struct reader payload =
        reader_of(stored.size < header->raw_size ? expand(stored, &raw) : stored);
    buffer_append_string(loose, LOOSE_CHUNK);
    buffer_append(loose, header->tag, TAG_BYTES);
    buffer_varint(loose, reader_varint(&payload));
    buffer_varint(loose, reader_varint(&payload));
    for (size_t i = 0; payload.left; i++) {
        struct bytes column = reader_sized(&payload);
        AUTO_BUFFER struct buffer room = {0};
        column = is_compressed(header->tag, i) ? expand(column, &room) : column;
        buffer_append_string(loose, LOOSE_COLUMN);
        buffer_append(loose, column.data, column.size);
    }
}

struct buffer loose_from_file(struct bytes file)
{
    struct reader input = reader_of(file);
    reader_bytes(&input, STORE_MAGIC_BYTES);
    struct buffer loose = {0};
    buffer_repeat(&loose, (char)reader_u32(&input), 1);
    for (struct store_chunk_header header; input.left >= sizeof header;) {
        memcpy(&header, reader_bytes(&input, sizeof header).data, sizeof header);
        loosen_chunk(&header, reader_bytes(&input, header.stored_size), &loose);
    }
    return loose;
}

static struct buffer write_alone(part_maker *make)
{
    AUTO_FIXTURE struct fixture fixture;
    make(&fixture, 1);
    AUTO_CLOSE int descriptor = memfd_create("recording", MFD_CLOEXEC);
    struct store_writer *writer;
    assert_ok(store_writer_create(descriptor, "seed", &writer));
    assert_ok(store_write_profile(writer, &fixture.profile));
    assert_ok(store_write_names(writer, &fixture.profile.names));
    store_writer_destroy(writer);
    return read_back(descriptor);
}

static struct buffer write_merged(part_maker *make)
{
    AUTO_JOB struct job_fixture job;
    job_fixture_init(&job);
    for (unsigned rank = 0; rank < 2; rank++) {
        struct fixture part;
        make(&part, rank);
        job_fixture_place(&part, rank, rank, rank);
        job_fixture_add(&job, &part);
    }
    return job_fixture_write(&job);
}

static void append_mark(struct buffer *file, enum part_mark mark)
{
    append_chunk(file, STORE_PART_TAG, (struct bytes){(const uint8_t[]){(uint8_t)mark, 0}, 2});
}

static struct buffer write_repeated(part_maker *make)
{
    AUTO_BUFFER struct buffer one = write_alone(make);
    struct buffer file = {0};
    buffer_append(&file, &(struct store_file_header){STORE_MAGIC, STORE_PARTS_VERSION},
                  HEADER_BYTES);
    for (int run = 0; run < 2; run++) {
        append_mark(&file, PART_BEGINS_RUN);
        buffer_append(&file, one.data + HEADER_BYTES, one.size - HEADER_BYTES);
        append_mark(&file, PART_ENDS);
    }
    return file;
}

void loose_each_example(void (*take)(struct bytes file))
{
    static part_maker *const makers[] = {make_samples, make_counted, make_trace, make_heap,
                                         make_zones};
    static struct buffer (*const writers[])(part_maker *) = {write_alone, write_repeated,
                                                             write_merged};
    for (size_t i = 0; i < COUNT_OF(makers) * COUNT_OF(writers); i++) {
        AUTO_BUFFER struct buffer file =
            writers[i % COUNT_OF(writers)](makers[i / COUNT_OF(writers)]);
        take(buffer_bytes(&file));
    }
    AUTO_FREE char *pattern = memory_format("%s/recordings/*.dogfish", fuzz_tests_folder());
    CLEANUP(globfree) glob_t kept = {0};
    fuzz_check(glob(pattern, 0, NULL, &kept) == 0);
    for (size_t i = 0; i < kept.gl_pathc; i++) {
        AUTO_BUFFER struct buffer file = fuzz_read_file(kept.gl_pathv[i]);
        if (file.size <= MOST_EXAMPLE_BYTES)
            take(buffer_bytes(&file));
    }
}

static void add_seed(struct bytes file)
{
    AUTO_BUFFER struct buffer loose = loose_from_file(file);
    fuzz_add_seed(buffer_bytes(&loose));
}

void loose_add_seeds(void)
{
    loose_each_example(add_seed);
}

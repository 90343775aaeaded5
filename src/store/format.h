// The layout of a recording, shared by its writer and reader. docs/format.md describes it.
#pragma once

#include "base/buffer.h"
#include "model/profile.h"

#define STORE_MAGIC "\211DOGFISH"
// So that no sum of a time and a duration overflows: 146 years.
#define STORE_LATEST_NS (UINT64_C(1) << 62)

enum {
    STORE_VERSION = 1,
    STORE_PARTS_VERSION = 2,  // of a file of several runs, which an older reader would mix up
    STORE_MERGED_VERSION = 3, // of several recordings, whose pids an older reader would mix up
    STORE_MAGIC_BYTES = 8,
    STORE_MAX_CHUNK_BYTES = 16 << 20,
    STORE_MAX_CHUNK_ROWS = 65536,
    STORE_MAX_COLUMNS = 9,
};

// The `group` of a chunk without rows that divides a file of several runs into parts.
#define STORE_PART_TAG "PART"
enum part_mark { PART_BEGINS_RUN, PART_BEGINS_NAMES, PART_ENDS };

struct store_file_header {
    char magic[STORE_MAGIC_BYTES];
    uint32_t version;
};

struct store_chunk_header {
    char tag[4];
    uint32_t stored_size;
    uint32_t raw_size;
    uint32_t checksum; // of the fields above and the stored bytes
};

uint32_t store_checksum(const struct store_chunk_header *header, const void *stored);

// A chunk holds rows of one table, spread over columns so that like values compress together.
// `previous`, `previous_value` and `highest` start at 0 in each chunk, which makes a chunk readable
// by itself.
struct row_encoder {
    const struct profile *profile; // NULL for the tables of `names`
    const struct names *names;
    uint32_t group; // of samples and spans, their series; of code, how it is filtered
    struct buffer columns[STORE_MAX_COLUMNS];
    uint64_t previous;
    uint64_t previous_value;
    uint64_t highest;
};

struct row_decoder {
    struct profile *profile;
    uint32_t group;
    struct reader columns[STORE_MAX_COLUMNS];
    uint64_t previous;
    uint64_t previous_value;
    uint64_t highest;
    uint32_t *node_depths; // lasts for the whole file
};

// What becomes of a chunk in a window (window.h).
enum chunk_age { CHUNK_LASTS, CHUNK_LASTS_UNTIL_RENEWAL, CHUNK_AGES, CHUNK_IS_MADE_ANEW };

struct chunk_type {
    const char *tag;
    size_t column_count;
    size_t first_row; // rows before it are built in
    size_t (*count)(const struct row_encoder *encoder);
    void (*encode)(struct row_encoder *encoder, size_t row);
    // Adds one row to the profile, or returns false and leaves the profile as it was.
    bool (*decode)(struct row_decoder *decoder);
    bool is_bulky; // a program waits while it is compressed
    enum chunk_age age;
    size_t optional_columns; // the last, which older files lack; they are then empty
};

// In the order of writing: a table refers only to those before it.
enum profile_chunk {
    CHUNK_RUN,
    CHUNK_MODULES,
    CHUNK_FRAMES,
    CHUNK_NODES,
    CHUNK_STACKS,
    CHUNK_PROCESSES,
    CHUNK_THREADS,
    CHUNK_SERIES,
    CHUNK_COUNTINGS,
    CHUNK_PAUSES,
    CHUNK_CALL_ENTRIES,
    CHUNK_CALL_COUNTS,
    CHUNK_RENAMES,
    CHUNK_READ_EVENTS,
    CHUNK_READINGS,
    CHUNK_ACCESSES,
    CHUNK_DETAILS,
    CHUNK_MARK_NAMES,
    CHUNK_HEAPS,
    CHUNK_ORIGINS,
    CHUNK_HEAP_EVENTS,
    CHUNK_SAMPLES,
    CHUNK_WEIGHTED,
    CHUNK_SPANS,
    CHUNK_MARKS, // written from a batch, so it has no `count` and no `encode`
    PROFILE_CHUNK_COUNT
};
enum { NAMES_CHUNK_COUNT = 8 };

extern const struct chunk_type profile_chunks[PROFILE_CHUNK_COUNT];
extern const struct chunk_type names_chunks[NAMES_CHUNK_COUNT];

static inline void store_encode_text(struct buffer *column, const char *text)
{
    buffer_sized(column, text, text ? strlen(text) : 0);
}

static inline char *store_copy_text(struct bytes text)
{
    return memory_copy_text(text.data, text.size);
}

static inline string_id decode_string_id(const struct row_decoder *decoder, struct reader *column)
{
    return reader_index(column, intern_count(&decoder->profile->names.strings));
}

// For a table of up to four columns.
static inline bool row_decoder_ok(const struct row_decoder *decoder)
{
    const struct reader *columns = decoder->columns;
    return !(columns[0].failed | columns[1].failed | columns[2].failed | columns[3].failed);
}

// Ids are handed out in order of first use, so most are "one more than any so far": that is a 0.
static inline void encode_fresh_id(struct row_encoder *encoder, struct buffer *column, uint32_t id)
{
    buffer_varint(column, id == encoder->highest + 1 ? 0 : (uint64_t)id + 1);
    encoder->highest = MAXIMUM(encoder->highest, id);
}

static inline uint32_t decode_fresh_id(struct row_decoder *decoder, struct reader *column,
                                       size_t limit)
{
    uint64_t value = reader_varint(column);
    uint64_t id = value ? value - 1 : decoder->highest + 1;
    if (id >= limit)
        reader_fail(column);
    decoder->highest = MAXIMUM(decoder->highest, id);
    return (uint32_t)id;
}

static inline void encode_difference(struct row_encoder *encoder, struct buffer *column,
                                     uint64_t value)
{
    buffer_signed_varint(column, (int64_t)(value - encoder->previous));
    encoder->previous = value;
}

static inline uint64_t decode_difference(struct row_decoder *decoder, struct reader *column)
{
    return decoder->previous += (uint64_t)reader_signed_varint(column);
}

// Makes a time count from the start of the stretch that was kept. Returns false if it lies before.
static inline bool decode_kept_time(const struct row_decoder *decoder, uint64_t *time_ns)
{
    uint64_t dropped_ns = decoder->profile->run.dropped_ns;
    bool is_kept = *time_ns >= dropped_ns;
    *time_ns = is_kept ? *time_ns - dropped_ns : 0;
    return is_kept;
}

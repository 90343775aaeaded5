// The fields of the kernel's perf records, which depend on the attributes of their event. A record
// may come from a ring or from a file, of any kernel and processor. Any thread may call.
#pragma once

#include <byteswap.h>
#include <linux/perf_event.h>

#include "base/reader.h"

// What an event's attributes say of its records.
struct record_format {
    uint64_t sample_type;
    uint64_t read_format;
    uint64_t branch_sample_type;
    uint64_t register_mask;
    uint64_t fixed_period; // for samples that carry none; 0 where it varies
    bool has_identity;     // records other than samples end in one
    bool is_swapped;       // they are in the other byte order
};

// Whose a record is. What it does not tell is 0.
struct record_identity {
    uint32_t pid;
    uint32_t tid;
    uint64_t time_ns;
    uint64_t id;
    uint32_t cpu;
};

// It points into the record.
struct record_sample {
    struct record_identity identity;
    uint64_t ip;
    uint64_t address;
    uint64_t period;
    struct bytes counts;   // see record_count()
    struct bytes chain;    // 64-bit addresses and PERF_CONTEXT_* markers, leaf first
    struct bytes branches; // see record_branch()
    uint64_t register_abi;
    struct bytes registers; // of user space: a word for each bit of the mask
    struct bytes stack;
    uint32_t stack_room; // what the copy could have held
};

struct record_count {
    uint64_t value;
    uint64_t id;
};

struct record_branch {
    uint64_t from;
    uint64_t to;
};

enum { RECORD_BRANCH_BYTES = 24 };

static inline uint64_t record_u64(struct reader *reader, bool is_swapped)
{
    uint64_t value = reader_u64(reader);
    return is_swapped ? bswap_64(value) : value;
}

static inline uint32_t record_u32(struct reader *reader, bool is_swapped)
{
    uint32_t value = reader_u32(reader);
    return is_swapped ? bswap_32(value) : value;
}

static inline uint16_t record_u16(struct reader *reader, bool is_swapped)
{
    uint16_t value = reader_u16(reader);
    return is_swapped ? bswap_16(value) : value;
}

// Word number `index`, or 0 past the end.
static inline uint64_t record_word(struct bytes words, size_t index, bool is_swapped)
{
    struct reader reader = reader_of(bytes_slice(words, index * sizeof(uint64_t), words.size));
    return record_u64(&reader, is_swapped);
}

static inline struct perf_event_header record_header(struct bytes record, bool is_swapped)
{
    struct reader reader = reader_of(record);
    struct perf_event_header header = {.type = record_u32(&reader, is_swapped)};
    header.misc = record_u16(&reader, is_swapped);
    header.size = record_u16(&reader, is_swapped);
    return header;
}

// What follows the header.
static inline struct reader record_body(struct bytes record)
{
    return reader_of(bytes_slice(record, sizeof(struct perf_event_header), record.size));
}

// The latest comes first.
static inline struct record_branch record_branch(struct bytes branches, size_t index,
                                                 bool is_swapped)
{
    size_t word = index * RECORD_BRANCH_BYTES / sizeof(uint64_t);
    return (struct record_branch){record_word(branches, word, is_swapped),
                                  record_word(branches, word + 1, is_swapped)};
}

struct record_format record_format_of(const struct perf_event_attr *attributes);
// For any record. The id stands at the same place for all the events of one ring or file, so the
// format of any of them serves to find it.
struct record_identity record_identity(struct bytes record, const struct record_format *format);
// Returns false if it is too short for its format.
bool record_parse_sample(struct bytes record, const struct record_format *format,
                         struct record_sample *sample);
// One of the running totals that a sample carries, for its event or its group. False past the last.
bool record_count(const struct record_sample *sample, const struct record_format *format,
                  size_t index, struct record_count *count);

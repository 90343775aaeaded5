#include "capture/perf/record_format.h"

#include "base/memory.h"

// Newer than some of the headers that this is built with.
enum { BRANCH_HAS_INDEX = 1 << 17, BRANCH_HAS_COUNTERS = 1 << 19, READ_HAS_LOST = 1 << 4 };

enum {
    WORD = sizeof(uint64_t),
    TRAILING_FIELDS = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
                      PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER,
};

struct record_format record_format_of(const struct perf_event_attr *attributes)
{
    return (struct record_format){
        .sample_type = attributes->sample_type,
        .read_format = attributes->read_format,
        .branch_sample_type = attributes->branch_sample_type,
        .register_mask = attributes->sample_regs_user,
        .fixed_period = attributes->freq ? 0 : attributes->sample_period,
        .has_identity = attributes->sample_id_all,
    };
}

static size_t size_of_fields(uint64_t fields)
{
    size_t size = 0;
    for (; fields; fields &= fields - 1)
        size += WORD;
    return size;
}

// `count` comes from outside, so the product must not wrap.
static struct bytes read_array(struct reader *body, uint64_t count, size_t item_size)
{
    return reader_bytes(body, MINIMUM(count, UINT16_MAX) * item_size);
}

// The fields that samples start with. Other records end in some of them, in the same order.
static inline void read_fixed(struct reader *body, uint64_t type, bool is_swapped,
                              struct record_sample *sample)
{
    struct record_identity *identity = &sample->identity;
    if (type & PERF_SAMPLE_IDENTIFIER)
        identity->id = record_u64(body, is_swapped);
    if (type & PERF_SAMPLE_IP)
        sample->ip = record_u64(body, is_swapped);
    if (type & PERF_SAMPLE_TID) {
        identity->pid = record_u32(body, is_swapped);
        identity->tid = record_u32(body, is_swapped);
    }
    if (type & PERF_SAMPLE_TIME)
        identity->time_ns = record_u64(body, is_swapped);
    if (type & PERF_SAMPLE_ADDR)
        sample->address = record_u64(body, is_swapped);
    if (type & PERF_SAMPLE_ID)
        identity->id = record_u64(body, is_swapped);
    if (type & PERF_SAMPLE_STREAM_ID)
        reader_u64(body);
    if (type & PERF_SAMPLE_CPU) {
        identity->cpu = record_u32(body, is_swapped);
        reader_u32(body);
    }
}

struct record_identity record_identity(struct bytes record, const struct record_format *format)
{
    struct record_sample fields = {0};
    struct reader body = record_body(record);
    uint64_t type = format->sample_type;
    if (record_header(record, format->is_swapped).type == PERF_RECORD_SAMPLE) {
        read_fixed(&body, type, format->is_swapped, &fields);
    } else if (format->has_identity) {
        type &= TRAILING_FIELDS;
        reader_bytes(&body, body.left - size_of_fields(type));
        read_fixed(&body, type & ~(uint64_t)PERF_SAMPLE_IDENTIFIER, format->is_swapped, &fields);
        if (type & PERF_SAMPLE_IDENTIFIER)
            fields.identity.id = record_u64(&body, format->is_swapped);
    }
    return fields.identity;
}

static size_t size_of_times(uint64_t read_format)
{
    return size_of_fields(read_format &
                          (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
}

// Of one count. Outside a group, the times stand between its value and its id.
static size_t size_of_count(uint64_t read_format)
{
    return WORD + size_of_fields(read_format & (PERF_FORMAT_ID | READ_HAS_LOST)) +
           (read_format & PERF_FORMAT_GROUP ? 0 : size_of_times(read_format));
}

static struct bytes read_counts(struct reader *body, const struct record_format *format)
{
    uint64_t count = 1;
    if (format->read_format & PERF_FORMAT_GROUP) {
        count = record_u64(body, format->is_swapped);
        reader_bytes(body, size_of_times(format->read_format));
    }
    return read_array(body, count, size_of_count(format->read_format));
}

bool record_count(const struct record_sample *sample, const struct record_format *format,
                  size_t index, struct record_count *count)
{
    size_t size = size_of_count(format->read_format);
    struct bytes words = bytes_slice(sample->counts, index * size, size);
    size_t id_index = size / WORD - 1 - !!(format->read_format & READ_HAS_LOST);
    count->value = record_word(words, 0, format->is_swapped);
    count->id = format->read_format & PERF_FORMAT_ID
                    ? record_word(words, id_index, format->is_swapped)
                    : sample->identity.id;
    return words.size;
}

static struct bytes read_branches(struct reader *body, const struct record_format *format)
{
    uint64_t count = record_u64(body, format->is_swapped);
    if (format->branch_sample_type & BRANCH_HAS_INDEX)
        reader_u64(body);
    struct bytes branches = read_array(body, count, RECORD_BRANCH_BYTES);
    if (format->branch_sample_type & BRANCH_HAS_COUNTERS)
        read_array(body, count, WORD);
    return branches;
}

bool record_parse_sample(struct bytes record, const struct record_format *format,
                         struct record_sample *sample)
{
    struct reader body = record_body(record);
    uint64_t type = format->sample_type;
    bool is_swapped = format->is_swapped;
    *sample = (struct record_sample){0};
    read_fixed(&body, type, is_swapped, sample);
    sample->period =
        type & PERF_SAMPLE_PERIOD ? record_u64(&body, is_swapped) : format->fixed_period;
    if (type & PERF_SAMPLE_READ)
        sample->counts = read_counts(&body, format);
    if (type & PERF_SAMPLE_CALLCHAIN)
        sample->chain = read_array(&body, record_u64(&body, is_swapped), WORD);
    if (type & PERF_SAMPLE_RAW)
        reader_bytes(&body, record_u32(&body, is_swapped));
    if (type & PERF_SAMPLE_BRANCH_STACK)
        sample->branches = read_branches(&body, format);
    if (type & PERF_SAMPLE_REGS_USER)
        sample->register_abi = record_u64(&body, is_swapped);
    if (sample->register_abi != PERF_SAMPLE_REGS_ABI_NONE)
        sample->registers = reader_bytes(&body, size_of_fields(format->register_mask));
    if (type & PERF_SAMPLE_STACK_USER) {
        struct bytes room = reader_bytes(&body, record_u64(&body, is_swapped));
        sample->stack = bytes_slice(room, 0, room.size ? record_u64(&body, is_swapped) : 0);
        sample->stack_room = (uint32_t)room.size;
    }
    return !body.failed;
}

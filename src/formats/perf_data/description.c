#include "formats/perf_data/description.h"

#include "capture/perf/registers.h"

#define MAGIC "PERFILE2"
#define SWAPPED_MAGIC "2ELIFREP"

enum {
    MAGIC_BYTES = 8,
    PIPE_HEADER_BYTES = 16,
    SECTION_BYTES = 16,
    FEATURE_WORDS = 4,
    FEATURE_HOST = 3,
    MOST_DESCRIBED_EVENTS = 4096,
    UPDATE_OF_NAME = 2,
    EVENT_TYPE_NAME_BYTES = 64,
};

bool description_recognizes(struct bytes head)
{
    return head.size >= MAGIC_BYTES && (memcmp(head.data, MAGIC, MAGIC_BYTES) == 0 ||
                                        memcmp(head.data, SWAPPED_MAGIC, MAGIC_BYTES) == 0);
}

// A big-endian compiler fills each byte of a bit field from its top.
static void read_flags(struct bytes flags, bool is_swapped, struct perf_event_attr *attributes)
{
    uint8_t *out = (uint8_t *)attributes + offsetof(struct perf_event_attr, read_format) +
                   sizeof attributes->read_format;
    for (size_t bit = 0; bit < 8 * flags.size; bit++)
        out[bit / 8] |= (flags.data[bit / 8] >> (is_swapped ? 7 - bit % 8 : bit % 8) & 1)
                        << bit % 8;
    if (is_swapped)
        attributes->precise_ip = (attributes->precise_ip >> 1 | attributes->precise_ip << 1) & 3;
}

// Older files have fewer fields, and those that they lack read as 0.
static struct perf_event_attr read_attributes(struct bytes bytes, bool is_swapped)
{
    struct reader fields = reader_of(bytes);
    struct perf_event_attr attributes = {.type = record_u32(&fields, is_swapped)};
    reader_u32(&fields);
    attributes.config = record_u64(&fields, is_swapped);
    attributes.sample_period = record_u64(&fields, is_swapped);
    attributes.sample_type = record_u64(&fields, is_swapped);
    attributes.read_format = record_u64(&fields, is_swapped);
    read_flags(reader_bytes(&fields, sizeof(uint64_t)), is_swapped, &attributes);
    reader_u64(&fields);
    attributes.config1 = record_u64(&fields, is_swapped);
    attributes.config2 = record_u64(&fields, is_swapped);
    attributes.branch_sample_type = record_u64(&fields, is_swapped);
    attributes.sample_regs_user = record_u64(&fields, is_swapped);
    attributes.sample_stack_user = record_u32(&fields, is_swapped);
    reader_bytes(&fields, offsetof(struct perf_event_attr, sample_max_stack) -
                              offsetof(struct perf_event_attr, clockid));
    attributes.sample_max_stack = record_u16(&fields, is_swapped);
    return attributes;
}

static void add_event(struct description *description, struct bytes attributes, struct bytes ids)
{
    if (arrlenu(description->events) > MOST_DESCRIBED_EVENTS)
        return;
    struct described_event event = {read_attributes(attributes, description->is_swapped)};
    struct record_source source = {record_format_of(&event.attributes)};
    source.format.is_swapped = description->is_swapped;
    arrput(description->events, event);
    arrput(description->sources.items, source);
    for (size_t i = 0; i < ids.size / sizeof(uint64_t); i++)
        record_sources_add_id(&description->sources, record_word(ids, i, description->is_swapped));
}

// The oldest files name their events by `config` alone.
static void read_event_type(struct description *description, struct reader *entries)
{
    uint64_t config = record_u64(entries, description->is_swapped);
    struct bytes name = reader_bytes(entries, MINIMUM(entries->left, EVENT_TYPE_NAME_BYTES));
    for (size_t i = 0; i < arrlenu(description->events); i++) {
        const struct described_event *event = &description->events[i];
        if (!event->name && event->attributes.type == PERF_TYPE_TRACEPOINT &&
            event->attributes.config == config)
            description_name_event(description, i, name);
    }
}

struct bytes description_take_record(const struct description *description, struct reader *records)
{
    bool is_swapped = description->is_swapped;
    struct perf_event_header header =
        record_header((struct bytes){records->next, records->left}, is_swapped);
    if (records->left >= sizeof header && header.size < sizeof header)
        return (struct bytes){0};
    struct bytes record = reader_bytes(records, MAXIMUM(header.size, sizeof header));
    struct reader body = record_body(record);
    if (header.type == PERF_DATA_TRACING_DATA)
        reader_bytes(records, record_u32(&body, is_swapped));
    else if (header.type == PERF_DATA_HARDWARE_TRACE)
        reader_bytes(records, record_u64(&body, is_swapped));
    return records->failed ? (struct bytes){0} : record;
}

static void read_update(struct description *description, struct reader *body)
{
    uint64_t kind = record_u64(body, description->is_swapped);
    const struct record_source *source =
        record_sources_find(&description->sources, record_u64(body, description->is_swapped));
    if (source && kind == UPDATE_OF_NAME)
        description_name_event(description, (size_t)(source - description->sources.items),
                               reader_bytes(body, body->left));
}

// A build id may come long after the mapping that needs it, so all of this is read first.
static void read_pipe(struct description *description)
{
    bool is_swapped = description->is_swapped;
    struct reader records = reader_of(description->data);
    for (struct bytes record; (record = description_take_record(description, &records)).size;) {
        uint32_t type = record_header(record, is_swapped).type;
        struct reader body = record_body(record);
        if (type == PERF_DATA_ATTRIBUTES) {
            struct reader start = body;
            reader_u32(&start);
            uint32_t size = record_u32(&start, is_swapped);
            struct bytes attributes = reader_bytes(&body, size ? size : PERF_ATTR_SIZE_VER0);
            if (!body.failed)
                add_event(description, attributes, reader_bytes(&body, body.left));
        } else if (type == PERF_DATA_FEATURE) {
            uint64_t number = record_u64(&body, is_swapped);
            description_add_feature(description, number, reader_bytes(&body, body.left));
        } else if (type == PERF_DATA_BUILD_ID) {
            description_add_build_id(description, record);
        } else if (type == PERF_DATA_EVENT_UPDATE) {
            read_update(description, &body);
        } else if (type == PERF_DATA_EVENT_TYPE) {
            read_event_type(description, &body);
        }
    }
}

// As much of it as the file has.
static struct bytes read_section(struct description *description, struct reader *place,
                                 struct bytes file)
{
    uint64_t offset = record_u64(place, description->is_swapped);
    uint64_t size = record_u64(place, description->is_swapped);
    struct bytes section = bytes_slice(file, offset, size);
    description->is_cut |= place->failed || section.size < size;
    return section;
}

static void read_features(struct description *description, struct bytes bitmap, struct bytes file)
{
    // It is made of longs, so a big-endian machine of 32 bits has the halves the other way round.
    // The name of the host, which is always there, tells.
    bool is_swapped = description->is_swapped;
    bool has_halves_swapped = is_swapped && !(record_word(bitmap, 0, true) >> FEATURE_HOST & 1);
    size_t end = (size_t)(description->data.data - file.data) + description->data.size;
    struct reader places = reader_of(bytes_slice(file, end, file.size));
    for (size_t number = 0; number < 8 * bitmap.size; number++) {
        size_t bit = (number % 64) ^ (has_halves_swapped ? 32 : 0);
        if (record_word(bitmap, number / 64, is_swapped) >> bit & 1)
            description_add_feature(description, number, read_section(description, &places, file));
    }
}

static void read_events(struct description *description, struct bytes section, uint64_t entry_size,
                        struct bytes file)
{
    struct reader entries = reader_of(section);
    // Lists of ids that overlap could make a small file take for ever.
    size_t id_bytes = 0;
    while (entry_size >= PERF_ATTR_SIZE_VER0 + SECTION_BYTES && entries.left >= entry_size) {
        struct bytes attributes = reader_bytes(&entries, entry_size - SECTION_BYTES);
        struct bytes ids = read_section(description, &entries, file);
        id_bytes += ids.size;
        add_event(description, attributes, id_bytes <= file.size ? ids : (struct bytes){0});
    }
}

static void read_file(struct description *description, struct reader *header, uint64_t header_size,
                      struct bytes file)
{
    uint64_t entry_size = record_u64(header, description->is_swapped);
    read_events(description, read_section(description, header, file), entry_size, file);
    struct reader place = *header;
    uint64_t data_offset = record_u64(&place, description->is_swapped);
    description->is_unfinished = !record_u64(&place, description->is_swapped);
    description->data = read_section(description, header, file);
    if (description->is_unfinished)
        description->data = bytes_slice(file, data_offset, file.size);
    struct reader types = reader_of(read_section(description, header, file));
    if (!description->is_cut && !description->is_unfinished &&
        header_size > file.size - header->left)
        read_features(description, reader_bytes(header, FEATURE_WORDS * sizeof(uint64_t)), file);
    for (size_t i = 0; types.left && i < MOST_DESCRIBED_EVENTS; i++)
        read_event_type(description, &types);
}

struct error *description_read(struct bytes file, const char *path, struct description *description)
{
    *description = (struct description){.is_swapped = file.data[0] == SWAPPED_MAGIC[0]};
    struct reader header = record_body(file);
    uint64_t header_size = record_u64(&header, description->is_swapped);
    description->is_pipe = header_size == PIPE_HEADER_BYTES;
    if (description->is_pipe) {
        description->data = reader_bytes(&header, header.left);
        read_pipe(description);
    } else {
        read_file(description, &header, header_size, file);
    }
    if (!description->events)
        return error_advise(error_new("%s is cut off or damaged before its first event", path),
                            "Copy it again, or record again.");
    if (arrlenu(description->events) > MOST_DESCRIBED_EVENTS)
        return error_advise(error_new("%s has over 4,096 kinds of event", path),
                            "Record fewer at once.");
    if (description->has_only_counts)
        return error_advise(error_new("%s holds the counts of `perf stat`, and no samples", path),
                            "Read it with `perf stat report`, or count with `dogfish stat`.");
    if (description->is_part_of_folder)
        return error_advise(error_new("the samples of %s lie in the files beside it", path),
                            "Join them: `perf inject -i FOLDER -o - > joined.data`.");
    return NULL;
}

void description_deinit(struct description *description)
{
    array_each (event, description->events)
        free(event->name);
    arrfree(description->events);
    record_sources_deinit(&description->sources);
    free(description->host);
    free(description->release);
    free(description->architecture);
    free(description->cpu_model);
    array_free_strings(&description->command);
    intern_deinit(&description->built_paths);
    arrfree(description->build_ids);
}

bool description_is_native(const struct description *description)
{
    return !description->is_swapped &&
           (!description->architecture || perf_registers_are_of(description->architecture));
}

const struct record_source *description_source(const struct description *description,
                                               struct bytes record)
{
    const struct record_source *first = description->sources.items;
    // The records that perf makes up itself have the id 0, and the layout of the first event.
    uint64_t id = arrlenu(description->events) > 1 ? record_identity(record, &first->format).id : 0;
    return id ? record_sources_find(&description->sources, id) : first;
}

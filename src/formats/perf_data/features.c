// The optional sections of a perf.data file. Those that dogfish has no use for are passed over.
#include "formats/perf_data/description.h"

enum feature {
    FEATURE_BUILD_IDS = 2,
    FEATURE_HOST = 3,
    FEATURE_RELEASE = 4,
    FEATURE_ARCHITECTURE = 6,
    FEATURE_CPU_COUNT = 7,
    FEATURE_CPU_MODEL = 8,
    FEATURE_COMMAND = 11,
    FEATURE_EVENTS = 12,
    FEATURE_STAT = 19,
    FEATURE_FOLDER = 24,
    FEATURE_CPU_ABILITIES = 28,
};

enum { ID_BYTES = 20, ID_FIELD_BYTES = 24, MISC_HAS_ID_SIZE = 1 << 15, LONGEST_NAME = 1024 };

static struct bytes read_text(const struct description *description, struct reader *content)
{
    return reader_bytes(content, record_u32(content, description->is_swapped));
}

static char *copy_text(struct bytes text)
{
    return memory_copy_text(text.data, text.size);
}

static void set_text(const struct description *description, struct reader *content, char **slot)
{
    struct bytes text = read_text(description, content);
    if (text.size && text.data[0])
        memory_replace_string(slot, copy_text(text));
}

void description_name_event(struct description *description, size_t index, struct bytes name)
{
    if (index < arrlenu(description->events) && name.size && name.data[0])
        memory_replace_string(&description->events[index].name,
                              copy_text(bytes_slice(name, 0, LONGEST_NAME)));
}

static void read_event_names(struct description *description, struct reader *content)
{
    bool is_swapped = description->is_swapped;
    uint32_t count = record_u32(content, is_swapped);
    uint32_t attributes_size = record_u32(content, is_swapped);
    for (size_t i = 0; i < count && !content->failed; i++) {
        reader_bytes(content, attributes_size);
        uint64_t id_count = record_u32(content, is_swapped);
        struct bytes name = read_text(description, content);
        struct bytes ids = reader_bytes(content, id_count * sizeof(uint64_t));
        const struct record_source *source =
            record_sources_find(&description->sources, record_word(ids, 0, is_swapped));
        description_name_event(description,
                               source ? (size_t)(source - description->sources.items) : i, name);
    }
}

void description_add_build_id(struct description *description, struct bytes record)
{
    uint16_t misc = record_header(record, description->is_swapped).misc;
    unsigned mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
    struct reader body = record_body(record);
    reader_u32(&body);
    struct bytes field = reader_bytes(&body, ID_FIELD_BYTES);
    const char *path = reader_string(&body);
    if (body.failed || !*path || mode >= PERF_RECORD_MISC_GUEST_KERNEL)
        return;
    size_t size = ID_BYTES;
    if (misc & MISC_HAS_ID_SIZE)
        size = MINIMUM(size, field.data[ID_BYTES]);
    else // a shorter one is padded with zeros
        while (size && memcmp(field.data + size - 4, "\0\0\0", 4) == 0)
            size -= 4;
    struct build_id id = build_id_of(bytes_slice(field, 0, size));
    uint32_t number = intern_string(&description->built_paths, path);
    if (number > arrlenu(description->build_ids))
        arrput(description->build_ids, id);
    // Two files had that path, as in two containers, and nothing says which mapping is of which.
    else if (!build_id_equal(&description->build_ids[number - 1], &id))
        description->build_ids[number - 1] = (struct build_id){0};
}

struct build_id description_build_id(const struct description *description, const char *path)
{
    uint32_t number = intern_find(&description->built_paths, path);
    return number ? description->build_ids[number - 1] : (struct build_id){0};
}

static void read_command(struct description *description, struct reader *content)
{
    array_free_strings(&description->command);
    for (uint32_t count = record_u32(content, description->is_swapped); count && content->left;
         count--)
        arrput(description->command, copy_text(read_text(description, content)));
}

static void read_abilities(struct description *description, struct reader *content)
{
    for (reader_u32(content); content->left;) {
        AUTO_FREE char *name = copy_text(read_text(description, content));
        AUTO_FREE char *value = copy_text(read_text(description, content));
        if (strcmp(name, "branches") == 0)
            description->branch_depth = (uint32_t)strtoul(value, NULL, 10);
    }
}

void description_add_feature(struct description *description, uint64_t number, struct bytes content)
{
    struct reader reader = reader_of(content);
    switch (number) {
    case FEATURE_BUILD_IDS:
        for (struct bytes record; (record = description_take_record(description, &reader)).size;)
            description_add_build_id(description, record);
        break;
    case FEATURE_HOST:
        set_text(description, &reader, &description->host);
        break;
    case FEATURE_RELEASE:
        set_text(description, &reader, &description->release);
        break;
    case FEATURE_ARCHITECTURE:
        set_text(description, &reader, &description->architecture);
        break;
    case FEATURE_CPU_MODEL:
        set_text(description, &reader, &description->cpu_model);
        break;
    case FEATURE_CPU_COUNT: // those that there are, then those that were online
        reader_u32(&reader);
        description->cpu_count = record_u32(&reader, description->is_swapped);
        break;
    case FEATURE_COMMAND:
        read_command(description, &reader);
        break;
    case FEATURE_EVENTS:
        read_event_names(description, &reader);
        break;
    case FEATURE_CPU_ABILITIES:
        read_abilities(description, &reader);
        break;
    case FEATURE_STAT:
        description->has_only_counts = !description->is_pipe;
        break;
    case FEATURE_FOLDER:
        description->is_part_of_folder = !description->is_pipe;
        break;
    default:
        break;
    }
}

#include "capture/bpf/btf.h"

#include <linux/btf.h>
#include <stdio.h>
#include <sys/mman.h>

#include "base/array.h"
#include "base/file.h"
#include "base/map.h"
#include "binary/image.h"

// What follows a type's head. An item begins with its name; a member's goes on with its type.
static const struct shape {
    uint8_t fixed_bytes;
    uint8_t item_bytes;
    bool is_found_by_name;
    bool is_alias; // of the type in its head
} shapes[] = {
    [BTF_KIND_INT] = {sizeof(uint32_t)},
    [BTF_KIND_ARRAY] = {sizeof(struct btf_array)},
    [BTF_KIND_STRUCT] = {0, sizeof(struct btf_member), true},
    [BTF_KIND_UNION] = {0, sizeof(struct btf_member), true},
    [BTF_KIND_ENUM] = {0, sizeof(struct btf_enum), true},
    [BTF_KIND_TYPEDEF] = {.is_found_by_name = true, .is_alias = true},
    [BTF_KIND_VOLATILE] = {.is_alias = true},
    [BTF_KIND_CONST] = {.is_alias = true},
    [BTF_KIND_RESTRICT] = {.is_alias = true},
    [BTF_KIND_FUNC_PROTO] = {0, sizeof(struct btf_param)},
    [BTF_KIND_VAR] = {sizeof(struct btf_var)},
    [BTF_KIND_DATASEC] = {0, sizeof(struct btf_var_secinfo)},
    [BTF_KIND_DECL_TAG] = {sizeof(struct btf_decl_tag)},
    [BTF_KIND_TYPE_TAG] = {.is_alias = true},
    [BTF_KIND_ENUM64] = {0, sizeof(struct btf_enum64), true},
};

struct type_table {
    struct bytes types;
    struct bytes strings;
    const struct btf_type **heads; // by id - 1
    uint32_t count;
    uint32_t *named; // the ids of those that libbpf may look for
};

struct selector {
    struct type_table kernel;
    uint32_t *chosen;   // the kernel's ids, by our id - 1
    struct map own_ids; // by the kernel's
    struct buffer types;
    struct buffer strings;
    bool failed;
};

static void table_deinit(struct type_table *table)
{
    free(table->heads);
    arrfree(table->named);
}

static bool table_init(struct bytes file, struct type_table *table)
{
    struct btf_header header;
    if (file.size < sizeof header)
        return false;
    memcpy(&header, file.data, sizeof header);
    struct bytes body = bytes_slice(file, header.hdr_len, file.size);
    table->types = bytes_slice(body, header.type_off, header.type_len);
    table->strings = bytes_slice(body, header.str_off, header.str_len);
    if (header.magic != BTF_MAGIC || header.version != BTF_VERSION ||
        table->types.size != header.type_len || table->strings.size != header.str_len ||
        (uintptr_t)table->types.data % _Alignof(struct btf_type))
        return false;
    table->heads = ALLOCATE(const struct btf_type *, header.type_len / sizeof(struct btf_type));
    for (size_t at = 0; at != table->types.size;) {
        if (at + sizeof(struct btf_type) > table->types.size)
            return false;
        const struct btf_type *type = (const void *)(table->types.data + at);
        if (BTF_INFO_KIND(type->info) >= COUNT_OF(shapes))
            return false;
        const struct shape *shape = &shapes[BTF_INFO_KIND(type->info)];
        table->heads[table->count++] = type;
        if (shape->is_found_by_name && type->name_off)
            arrput(table->named, table->count);
        at += sizeof *type + shape->fixed_bytes +
              (size_t)shape->item_bytes * BTF_INFO_VLEN(type->info);
    }
    return true;
}

static struct reader type_at(const struct type_table *table, uint32_t id)
{
    size_t offset = (size_t)((const uint8_t *)table->heads[id - 1] - table->types.data);
    return reader_of(bytes_slice(table->types, offset, table->types.size));
}

static const char *string_at(const struct type_table *table, uint32_t offset)
{
    struct reader reader = reader_of(bytes_slice(table->strings, offset, table->strings.size));
    return reader_string(&reader);
}

// libbpf takes `name___suffix` for a variant of `name`. A collision only selects one type more.
static uint64_t hash_stem(const struct type_table *table, uint32_t id)
{
    const uint8_t *text = table->strings.data;
    size_t size = table->strings.size;
    uint64_t hash = 0;
    for (size_t at = table->heads[id - 1]->name_off; at < size && text[at]; at++) {
        if (text[at] == '_' && size - at > 2 && text[at + 1] == '_' && text[at + 2] == '_')
            break;
        hash = hash * 131 + text[at];
    }
    return hash;
}

// Returns our id for one of the kernel's, whose type will then be copied.
static uint32_t choose(struct selector *selector, uint32_t id)
{
    selector->failed |= id > selector->kernel.count;
    if (id && !selector->failed && !map_get(&selector->own_ids, id)) {
        arrput(selector->chosen, id);
        map_put(&selector->own_ids, id, arrlenu(selector->chosen));
    }
    return (uint32_t)map_get(&selector->own_ids, id);
}

static void put_word(struct selector *selector, uint32_t word)
{
    buffer_append(&selector->types, &word, sizeof word);
}

static void copy_name(struct selector *selector, struct reader *type)
{
    const char *name = string_at(&selector->kernel, reader_u32(type));
    put_word(selector, *name ? (uint32_t)selector->strings.size : 0);
    if (*name)
        buffer_append(&selector->strings, name, strlen(name) + 1);
}

// The first `references` of so many bytes' words are ids.
static void copy_words(struct selector *selector, struct reader *type, size_t bytes,
                       size_t references)
{
    for (size_t i = 0; i < bytes / sizeof(uint32_t); i++)
        put_word(selector, i < references ? choose(selector, reader_u32(type)) : reader_u32(type));
}

static void copy_type(struct selector *selector, uint32_t id)
{
    struct reader type = type_at(&selector->kernel, id);
    copy_name(selector, &type);
    uint32_t info = reader_u32(&type), size_or_type = reader_u32(&type), kind = BTF_INFO_KIND(info);
    const struct shape *shape = &shapes[kind];
    if (shape->is_alias)
        size_or_type = choose(selector, size_or_type);
    // What is not contained is not needed: each step through a pointer starts from a name again.
    if (kind == BTF_KIND_PTR)
        size_or_type = 0;
    put_word(selector, info);
    put_word(selector, size_or_type);
    copy_words(selector, &type, shape->fixed_bytes, kind == BTF_KIND_ARRAY ? 2 : 0);
    for (size_t i = 0; shape->item_bytes && i < BTF_INFO_VLEN(info); i++) {
        copy_name(selector, &type);
        copy_words(selector, &type, shape->item_bytes - sizeof(uint32_t),
                   kind != BTF_KIND_ENUM && kind != BTF_KIND_ENUM64);
    }
}

static void choose_by_name(struct selector *selector, const struct type_table *object)
{
    CLEANUP(map_deinit) struct map wanted = {0};
    array_each (id, object->named)
        map_put(&wanted, hash_stem(object, *id), true);
    array_each (id, selector->kernel.named)
        if (map_get(&wanted, hash_stem(&selector->kernel, *id)))
            choose(selector, *id);
}

static void selector_deinit(struct selector *selector)
{
    table_deinit(&selector->kernel);
    arrfree(selector->chosen);
    map_deinit(&selector->own_ids);
    buffer_deinit(&selector->types);
    buffer_deinit(&selector->strings);
}

bool btf_select(struct bytes kernel, struct bytes object, struct buffer *selection)
{
    CLEANUP(selector_deinit) struct selector selector = {0};
    CLEANUP(table_deinit) struct type_table own = {0};
    if (!table_init(kernel, &selector.kernel) || !table_init(object, &own))
        return false;
    choose_by_name(&selector, &own);
    buffer_append(&selector.strings, "", 1);
    for (size_t i = 0; i < arrlenu(selector.chosen); i++)
        copy_type(&selector, selector.chosen[i]);
    if (selector.failed || !selector.chosen)
        return false;
    struct btf_header header = {BTF_MAGIC,
                                BTF_VERSION,
                                .hdr_len = sizeof header,
                                .type_len = (uint32_t)selector.types.size,
                                .str_off = (uint32_t)selector.types.size,
                                .str_len = (uint32_t)selector.strings.size};
    buffer_append(selection, &header, sizeof header);
    buffer_append(selection, selector.types.data, selector.types.size);
    buffer_append(selection, selector.strings.data, selector.strings.size);
    return true;
}

static bool select_from_running_kernel(struct bytes object, struct buffer *selection)
{
    struct stat status;
    AUTO_CLOSE int descriptor = file_open_regular("/sys/kernel/btf/vmlinux", &status);
    if (descriptor < 0)
        return false;
    size_t size = (size_t)status.st_size;
    uint8_t *mapped = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (mapped != MAP_FAILED) {
        bool is_done = btf_select((struct bytes){mapped, size}, object, selection);
        munmap(mapped, size);
        return is_done;
    }
    // Older kernels let it only be read.
    AUTO_FREE uint8_t *copy = ALLOCATE(uint8_t, size);
    return file_read_fully(descriptor, copy, size) == (ssize_t)size &&
           btf_select((struct bytes){copy, size}, object, selection);
}

const char *btf_file_open(struct bytes elf, struct btf_file *file)
{
    AUTO_BUFFER struct buffer storage = {0};
    AUTO_BUFFER struct buffer selection = {0};
    struct image *image = image_from_bytes("bpf", elf);
    bool is_selected =
        image &&
        select_from_running_kernel(
            image_section_bytes(image, image_section(image, ".BTF"), &storage), &selection);
    image_destroy(image);
    if (!is_selected || selection.size > file_most_shared_memory())
        return NULL;
    void *start = file_map_shared_memory("dogfish-btf", selection.size, &file->descriptor);
    if (!start)
        return NULL;
    memcpy(start, selection.data, selection.size);
    munmap(start, selection.size);
    snprintf(file->path, sizeof file->path, "%s", file_link_of(file->descriptor).path);
    return file->path;
}

void btf_file_close(struct btf_file *file)
{
    if (*file->path)
        file_close(&file->descriptor);
    *file->path = '\0';
}

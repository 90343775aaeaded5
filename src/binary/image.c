#include "binary/image.h"

#include <gelf.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <zstd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "binary/guarded_map.h"
#include "binary/inflate.h"

enum { DETACH_MAX_BYTES = 4 << 20, COMPRESSED_WITH_ZSTD = 2, MAX_EXPANSION = 1100 };

static struct bytes file_bytes(const struct image *image, uint64_t offset, uint64_t size)
{
    return bytes_slice((struct bytes){image->data, image->size}, offset, size);
}

static void find_build_id(struct image *image, struct bytes notes)
{
    struct reader reader = reader_of(notes);
    while (reader.left && !image->build_id.size) {
        uint64_t name_size = reader_u32(&reader);
        uint64_t size = reader_u32(&reader);
        uint32_t type = reader_u32(&reader);
        struct bytes name = reader_bytes(&reader, (name_size + 3) & ~UINT64_C(3));
        struct bytes content = reader_bytes(&reader, size);
        if (type == NT_GNU_BUILD_ID && name.size == 4 && memcmp(name.data, "GNU", 4) == 0)
            image->build_id = build_id_of(content);
        reader_bytes(&reader, -size & 3);
    }
}

static void read_sections(struct image *image, Elf *elf)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return;
    GElf_Shdr header;
    for (size_t i = 0; gelf_getshdr(elf_getscn(elf, i), &header); i++) {
        const char *name = elf_strptr(elf, names, header.sh_name);
        struct image_section section = {
            .name = memory_copy_string(name ? name : ""),
            .address = header.sh_addr,
            .file_offset = header.sh_offset,
            .size = header.sh_size,
            .entry_size = header.sh_entsize,
            .flags = header.sh_flags,
            .type = header.sh_type,
        };
        arrput(image->sections, section);
        if (section.type == SHT_NOTE)
            find_build_id(image, file_bytes(image, section.file_offset, section.size));
    }
}

static void read_segments(struct image *image, Elf *elf)
{
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
        if (header.p_type == PT_LOAD)
            arrput(image->segments,
                   ((struct image_segment){header.p_vaddr, header.p_offset, header.p_filesz,
                                           header.p_flags & PF_X}));
        else if (header.p_type == PT_GNU_EH_FRAME)
            image->eh_frame_header = header.p_vaddr;
        else if (header.p_type == PT_NOTE)
            find_build_id(image, file_bytes(image, header.p_offset, header.p_filesz));
    }
}

static void start_libelf(void)
{
    elf_version(EV_CURRENT);
}

Elf *image_elf(const struct image *image)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libelf);
    return elf_memory((char *)image->data, image->size);
}

// Takes over `contents.data`.
static struct image *parse(const char *path, struct image contents)
{
    struct image *image = ALLOCATE(struct image, 1);
    *image = contents;
    image->path = memory_copy_string(path);
    Elf *elf = image_elf(image);
    GElf_Ehdr header;
    bool is_elf = elf && gelf_getehdr(elf, &header) && header.e_ident[EI_DATA] == ELFDATA2LSB;
    if (is_elf) {
        image->word_size = header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
        image->entry = header.e_entry;
        read_sections(image, elf);
        read_segments(image, elf);
    }
    elf_end(elf);
    if (is_elf)
        return image;
    image_destroy(image);
    return NULL;
}

struct image *image_from_file(const char *path, int descriptor, const struct stat *status)
{
    if (descriptor < 0)
        return NULL;
    struct image contents = {.status = *status, .size = (size_t)status->st_size, .is_mapped = true};
    contents.data = guarded_map_create(descriptor, contents.size);
    return contents.data ? parse(path, contents) : NULL;
}

struct image *image_open_in(struct root_set *roots, const char *path)
{
    struct stat status;
    AUTO_CLOSE int descriptor = root_set_open_regular(roots, path, &status);
    struct image *image = image_from_file(path, descriptor, &status);
    if (image)
        image->roots = root_set_share(roots);
    return image;
}

struct image *image_open(const char *path)
{
    return image_open_in(NULL, path);
}

struct image *image_from_bytes(const char *name, struct bytes bytes)
{
    return parse(name, (struct image){.data = (uint8_t *)memory_copy_text(bytes.data, bytes.size),
                                      .size = bytes.size});
}

struct image *image_of_vdso(void)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return NULL;
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    return image_from_bytes("[vdso]", (struct bytes){(const uint8_t *)header, size});
}

void image_destroy(struct image *image)
{
    if (!image)
        return;
    if (image->is_mapped)
        guarded_map_destroy(image->data, image->size);
    else
        free(image->data);
    array_each (section, image->sections)
        free(section->name);
    arrfree(image->sections);
    arrfree(image->segments);
    root_set_release(image->roots);
    free(image->path);
    free(image);
}

static bool has_changed(const struct stat *before, const struct stat *now)
{
    return file_is_same(now, before) &&
           (now->st_size != before->st_size ||
            clock_timespec_ns(now->st_mtim) != clock_timespec_ns(before->st_mtim));
}

bool image_is_overwritten(const struct image *image)
{
    struct stat now;
    if (!image->is_mapped)
        return false;
    if (stat(image->path, &now) == 0 && has_changed(&image->status, &now))
        return true;
    AUTO_CLOSE int descriptor = root_set_is_foreign(image->roots)
                                    ? root_set_open_regular(image->roots, image->path, &now)
                                    : -1;
    return descriptor >= 0 && has_changed(&image->status, &now);
}

void image_detach(struct image *image)
{
    if (!image->is_mapped || image->size > DETACH_MAX_BYTES)
        return;
    uint8_t *copy = (uint8_t *)memory_copy_text(image->data, image->size);
    if (image_is_overwritten(image)) {
        free(copy);
        return;
    }
    guarded_map_destroy(image->data, image->size);
    image->data = copy;
    image->is_mapped = false;
}

bool image_matches(const struct image *image, const struct module *module)
{
    if (module->build_id.size)
        return build_id_equal(&image->build_id, &module->build_id);
    return image->size == module->size &&
           clock_timespec_ns(image->status.st_mtim) == module->modified_unix_ns;
}

struct bytes image_at(const struct image *image, uint64_t address)
{
    array_each (segment, image->segments) {
        uint64_t offset = address - segment->address;
        if (offset < segment->file_size)
            return file_bytes(image, segment->file_offset + offset, segment->file_size - offset);
    }
    return (struct bytes){0};
}

// A mapping starts on a page boundary, so with lld's unpadded layout its first bytes belong to the
// segment before: looking up only its start finds the wrong one.
const struct image_segment *image_code_segment(const struct image *image, uint64_t file_offset,
                                               uint64_t size)
{
    array_each (segment, image->segments)
        if (segment->is_code && segment->file_offset < file_offset + size &&
            file_offset < segment->file_offset + segment->file_size)
            return segment;
    return NULL;
}

uint64_t image_bias(const struct image *image, uint64_t start, uint64_t file_offset, uint64_t size)
{
    const struct image_segment *segment =
        image ? image_code_segment(image, file_offset, size) : NULL;
    return start - file_offset + (segment ? segment->file_offset - segment->address : 0);
}

const struct image_section *image_section(const struct image *image, const char *name)
{
    array_each (section, image->sections)
        if (section->type != SHT_NOBITS && section->size && strcmp(section->name, name) == 0)
            return section;
    return NULL;
}

static struct bytes expand(const struct image *image, struct bytes compressed,
                           struct buffer *storage)
{
    struct reader reader = reader_of(compressed);
    uint32_t method = (uint32_t)reader_unsigned(&reader, image->word_size);
    size_t size = reader_unsigned(&reader, image->word_size);
    reader_unsigned(&reader, image->word_size); // alignment
    if (reader.failed || size / MAX_EXPANSION > reader.left)
        return (struct bytes){0};
    storage->size = 0;
    uint8_t *out = buffer_reserve(storage, size);
    if (method == ELFCOMPRESS_ZLIB
            ? inflate_into((struct bytes){reader.next, reader.left}, out, &size)
            : method == COMPRESSED_WITH_ZSTD &&
                  ZSTD_decompress(out, size, reader.next, reader.left) == size)
        storage->size = size;
    return buffer_bytes(storage);
}

struct bytes image_section_bytes(const struct image *image, const struct image_section *section,
                                 struct buffer *storage)
{
    if (!section)
        return (struct bytes){0};
    struct bytes bytes = file_bytes(image, section->file_offset, section->size);
    return section->flags & SHF_COMPRESSED ? expand(image, bytes, storage) : bytes;
}

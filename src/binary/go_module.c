#include "binary/go_module.h"

#include "base/array.h"

enum { MOST_CANDIDATES = 16 };

static const uint32_t magics[] = {
    [GO_1_16] = 0xfffffffa, [GO_1_18] = 0xfffffff0, [GO_1_20] = 0xfffffff1};

// lld leaves a pointer of position-independent code as 0, with its value only in a relocation.
// Returns the first of those at `place`, or if that is 0, the first that has `value`.
static Elf64_Rela find_relocation(const struct image *image, uint64_t place, uint64_t value)
{
    const struct image_section *section = image_section(image, ".rela.dyn");
    if (!section || image->word_size != sizeof place)
        return (Elf64_Rela){0};
    struct reader reader =
        reader_of(bytes_slice(image_at(image, section->address), 0, section->size));
    while (reader.left >= sizeof(Elf64_Rela)) {
        Elf64_Rela found;
        memcpy(&found, reader_bytes(&reader, sizeof found).data, sizeof found);
        if (!ELF64_R_SYM(found.r_info) &&
            (place ? found.r_offset == place : (uint64_t)found.r_addend == value))
            return found;
    }
    return (Elf64_Rela){0};
}

uint64_t go_module_pointer(const struct image *image, uint64_t address)
{
    struct reader reader = reader_of(image_at(image, address));
    uint64_t value = reader_unsigned(&reader, image->word_size);
    return value || reader.failed ? value : (uint64_t)find_relocation(image, address, 0).r_addend;
}

static struct bytes contents_of(const struct image *image, const char *name, uint64_t *address)
{
    const struct image_section *section = image_section(image, name);
    *address = section ? section->address : 0;
    return section ? bytes_slice(image_at(image, *address), 0, section->size) : (struct bytes){0};
}

// The record begins with a pointer to the table, and one to the names just after its header.
static bool is_record(const struct image *image, uint64_t address, uint64_t table)
{
    enum { LONGEST_HEADER_BYTES = 256 };
    return go_module_pointer(image, address + image->word_size) - table - 1 < LONGEST_HEADER_BYTES;
}

static uint64_t find_record(const struct image *image, uint64_t table)
{
    static const char *const sections[] = {".go.module", ".noptrdata", ".data"};
    size_t tries = 0;
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        uint64_t address;
        struct reader reader = reader_of(contents_of(image, sections[i], &address));
        for (; reader.left && tries < MOST_CANDIDATES; address += image->word_size) {
            if (reader_unsigned(&reader, image->word_size) != table)
                continue;
            if (is_record(image, address, table))
                return address;
            tries++;
        }
    }
    uint64_t place = find_relocation(image, 0, table).r_offset;
    return place && is_record(image, place, table) ? place : 0;
}

static bool is_header(const struct image *image, struct bytes bytes, enum go_format *format)
{
    struct reader reader = reader_of(bytes);
    uint32_t magic = reader_u32(&reader);
    // Two zeros, the unit of code addresses, and the size of a pointer.
    if (reader_u32(&reader) != (1U << 16 | image->word_size << 24))
        return false;
    for (*format = 0; *format < COUNT_OF(magics); ++*format)
        if (magics[*format] == magic)
            return true;
    return false;
}

// An external linker merges the table into other data. A program may also hold another program
// there, so only a table that a record points to is its own.
static bool search(const struct image *image, struct go_module *module)
{
    uint64_t address;
    struct bytes bytes = contents_of(image, ".data.rel.ro", &address);
    size_t tries = 0;
    for (size_t at = 0; at < bytes.size && tries < MOST_CANDIDATES; at += image->word_size) {
        if (!is_header(image, bytes_slice(bytes, at, bytes.size), &module->format))
            continue;
        module->table = address + at;
        module->record = find_record(image, module->table);
        if (module->record)
            return true;
        tries++;
    }
    return false;
}

bool go_module_find(const struct image *image, struct go_module *module)
{
    static const char *const sections[] = {".gopclntab", ".data.rel.ro.gopclntab"};
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (is_header(image, contents_of(image, sections[i], &module->table), &module->format)) {
            module->record = find_record(image, module->table);
            return true;
        }
    }
    return (image_section(image, ".go.buildinfo") || image_section(image, ".noptrdata")) &&
           search(image, module);
}

#include "binary/exports.h"

static struct bytes stored_bytes(const struct image *image, const char *name)
{
    const struct image_section *section = image_section(image, name);
    return section ? bytes_slice((struct bytes){image->data, image->size}, section->file_offset,
                                 section->size)
                   : (struct bytes){0};
}

uint64_t exports_find(const struct image *image, const char *name)
{
    struct bytes strings = stored_bytes(image, ".dynstr");
    struct reader entries = reader_of(stored_bytes(image, ".dynsym"));
    size_t size = strlen(name) + 1;
    while (image->word_size == 8 && entries.left >= sizeof(Elf64_Sym)) {
        Elf64_Sym entry;
        memcpy(&entry, reader_bytes(&entries, sizeof entry).data, sizeof entry);
        struct bytes text = bytes_slice(strings, entry.st_name, size);
        if (entry.st_shndx != SHN_UNDEF && text.size == size && memcmp(text.data, name, size) == 0)
            return entry.st_value;
    }
    return 0;
}

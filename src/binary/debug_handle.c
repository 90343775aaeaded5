#include "binary/debug_handle.h"

#include <gelf.h>
#include <unistd.h>

#include "base/array.h"
#include "base/text.h"
#include "binary/debug_file.h"

static void expand_section(struct debug_handle *handle, size_t index)
{
    Elf_Scn *elf_section = elf_getscn(handle->elf, index);
    struct buffer storage = {0};
    image_section_bytes(handle->image, &handle->image->sections[index], &storage);
    arrput(handle->expanded_sections, storage);
    Elf_Data *views[] = {elf_getdata(elf_section, NULL), elf_rawdata(elf_section, NULL)};
    for (size_t j = 0; j < COUNT_OF(views) && views[j]; j++) {
        views[j]->d_buf = storage.data;
        views[j]->d_size = storage.size;
    }
}

static bool holds_locations(const struct image_section *section)
{
    return text_starts_with(section->name, ".debug_loc");
}

// Expands compressed sections in libdw's place: it lacks zstd, and would expand all of them. Those
// of locations wait until a variable is asked for; libdw does not look into them before.
static void expand_sections(struct debug_handle *handle, const struct image *image)
{
    for (size_t i = 0; i < arrlenu(image->sections); i++) {
        const struct image_section *section = &image->sections[i];
        Elf_Scn *elf_section = elf_getscn(handle->elf, i);
        GElf_Shdr header;
        if (!(section->flags & SHF_COMPRESSED) || !gelf_getshdr(elf_section, &header))
            continue;
        bool is_unused = text_starts_with(section->name, ".debug_mac") ||
                         strstr(section->name, "pub") || strstr(section->name, "_frame") ||
                         strstr(section->name, "_aranges");
        header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
        header.sh_type = is_unused ? SHT_NOBITS : header.sh_type;
        if (gelf_update_shdr(elf_section, &header) && !is_unused && !holds_locations(section))
            expand_section(handle, i);
    }
}

void debug_handle_need_locations(struct debug_handle *handle)
{
    const struct image_section *sections = handle->image->sections;
    for (size_t i = 0; !handle->has_locations && i < arrlenu(sections); i++)
        if (sections[i].flags & SHF_COMPRESSED && holds_locations(&sections[i]))
            expand_section(handle, i);
    handle->has_locations = true;
}

static void destroy(struct debug_handle *handle)
{
    dwarf_end(handle->dwarf);
    elf_end(handle->elf);
    array_each (storage, handle->expanded_sections)
        buffer_deinit(storage);
    arrfree(handle->expanded_sections);
    free(handle);
}

static struct debug_handle *begin(const struct image *image)
{
    struct debug_handle *handle = ALLOCATE(struct debug_handle, 1);
    handle->image = image;
    handle->elf = image_elf(image);
    expand_sections(handle, image);
    handle->dwarf = dwarf_begin_elf(handle->elf, DWARF_C_READ, NULL);
    if (handle->dwarf)
        return handle;
    destroy(handle);
    return NULL;
}

// Or else libdw would take whatever our own root has at that path, unchecked.
static void hide_shared_link(struct debug_handle *handle)
{
    const struct image_section *link = image_section(handle->image, ".gnu_debugaltlink");
    Elf_Scn *elf_section =
        link ? elf_getscn(handle->elf, (size_t)(link - handle->image->sections)) : NULL;
    Elf_Data *data = elf_section ? elf_getdata(elf_section, NULL) : NULL;
    if (data)
        data->d_size = 0;
}

// Where this finds nothing in our own root, libdw looks for the file itself, with no care for
// whose it is.
static void open_shared(struct debug_handle *handle, const struct image *image)
{
    handle->shared_image = debug_file_find_shared(image);
    if (handle->shared_image)
        handle->shared = begin(handle->shared_image);
    if (handle->shared)
        dwarf_setalt(handle->dwarf, handle->shared->dwarf);
    else if (root_set_is_foreign(image->roots) || geteuid() == 0)
        hide_shared_link(handle);
}

struct debug_handle *debug_handle_open(const struct image *image)
{
    if (!image || !(image_section(image, ".debug_info") || image_section(image, ".zdebug_info")))
        return NULL;
    struct debug_handle *handle = begin(image);
    if (handle)
        open_shared(handle, image);
    return handle;
}

void debug_handle_close(struct debug_handle *handle)
{
    struct debug_handle *shared = handle->shared;
    struct image *shared_image = handle->shared_image;
    destroy(handle);
    if (shared)
        destroy(shared);
    image_destroy(shared_image);
}

#include "binary/debug_split.h"

#include <dwarf.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "base/trust.h"
#include "binary/debug_file.h"

// libdw opens the file now, and takes it only if it has the unit's id.
static Dwarf_Die ask_libdw(Dwarf_Die unit)
{
    Dwarf_Die split;
    bool is_found =
        dwarf_cu_info(unit.cu, NULL, NULL, NULL, &split, NULL, NULL, NULL) == 0 && split.addr;
    return is_found ? split : unit;
}

static const char *text_of(Dwarf_Die *unit, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr(unit, name, &attribute));
}

static int open_for(const struct image *image, const struct root_set *roots, const char *path)
{
    struct stat status;
    int descriptor = trust_open_named_by(image->status.st_uid, roots, path, &status);
    if (descriptor >= 0 && !trust_believes(&status, image->status.st_uid) &&
        trust_is_intruder(path))
        file_close(&descriptor);
    return descriptor;
}

// Our own root comes last, for a program that was built here and copied in.
static int open_part(const struct image *image, const char *folder, const char *name)
{
    AUTO_FREE char *built =
        *name == '/' || !folder ? memory_copy_string(name) : memory_format("%s/%s", folder, name);
    const char *file = file_base_name(name);
    int home_size = (int)(file_base_name(image->path) - image->path);
    CLEANUP(array_free_strings) char **paths = NULL;
    arrput(paths, memory_copy_string(built));
    arrput(paths, memory_format("%.*s%s", home_size, image->path, name));
    arrput(paths, memory_format("%.*s%s", home_size, image->path, file));
    arrput(paths, memory_format(DEBUG_SYSTEM_FOLDER "/%s", built));
    arrput(paths, memory_format(DEBUG_SYSTEM_FOLDER "/%s", file));
    array_each (path, paths) {
        int descriptor = open_for(image, image->roots, *path);
        if (descriptor >= 0)
            return descriptor;
    }
    return open_for(image, NULL, built);
}

static Elf_Data *find_strings(const struct image *image, Elf *elf, const char *text)
{
    for (size_t i = 0; i < arrlenu(image->sections); i++) {
        if (!strstr(image->sections[i].name, "_str"))
            continue;
        Elf_Data *data = elf_getdata(elf_getscn(elf, i), NULL);
        if (data && data->d_buf && (uintptr_t)text - (uintptr_t)data->d_buf < data->d_size)
            return data;
    }
    return NULL;
}

// libdw has no way to be given the file: it opens the path that it reads from the string section.
// So for that one call it gets a blank section, in which the name leads to our descriptor.
static Dwarf_Die redirect(Elf_Data *strings, const char *name, int descriptor, Dwarf_Die unit)
{
    struct file_link link = file_link_of(descriptor);
    size_t link_size = strlen(link.path) + 1;
    char *original = strings->d_buf;
    AUTO_FREE char *blank = ALLOCATE(char, strings->d_size + link_size);
    memcpy(blank + (name - original), link.path, link_size);
    strings->d_buf = blank;
    Dwarf_Die body = ask_libdw(unit);
    strings->d_buf = original;
    return body;
}

Dwarf_Die debug_split_body(const struct image *image, Elf *elf, Dwarf_Die unit)
{
    uint8_t type;
    if (dwarf_cu_info(unit.cu, NULL, &type, NULL, NULL, NULL, NULL, NULL) != 0 ||
        type != DW_UT_skeleton)
        return unit;
    // libdw would open whatever has the name, a pipe or a device too.
    if (!root_set_is_foreign(image->roots) && geteuid() != 0)
        return ask_libdw(unit);
    const char *name = text_of(&unit, DW_AT_dwo_name);
    name = name ? name : text_of(&unit, DW_AT_GNU_dwo_name);
    Elf_Data *strings = name ? find_strings(image, elf, name) : NULL;
    AUTO_CLOSE int descriptor =
        strings ? open_part(image, text_of(&unit, DW_AT_comp_dir), name) : -1;
    return descriptor < 0 ? unit : redirect(strings, name, descriptor, unit);
}

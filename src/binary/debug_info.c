#include "binary/debug_info.h"

#include <dwarf.h>

#include "base/array.h"
#include "base/openmp_name.h"
#include "base/text.h"
#include "binary/debug_entries.h"
#include "binary/debug_handle.h"
#include "binary/debug_names.h"
#include "binary/debug_scopes.h"
#include "binary/debug_split.h"
#include "binary/debug_units.h"

struct unit {
    Dwarf_Die lines; // the unit that has the line table
    Dwarf_Die body;  // the same, or its other half in a .dwo file; zeros until it is needed
    struct debug_scopes scopes;
    struct map paths; // by libdw's pointer to the file's name
    bool is_loaded;
};

struct debug_info {
    struct debug_handle *handle;
    struct debug_units index;
    struct map units;     // those that were asked for, by the address of the DIE
    struct map functions; // the same
    struct intern_table strings;
};

struct debug_info *debug_info_open(const struct image *image)
{
    struct debug_handle *handle = debug_handle_open(image);
    if (!handle)
        return NULL;
    struct debug_info *info = ALLOCATE(struct debug_info, 1);
    info->handle = handle;
    debug_units_init(&info->index, image, handle->dwarf);
    return info;
}

void debug_info_close(struct debug_info *info)
{
    if (!info)
        return;
    size_t cursor = 0;
    for (struct unit *unit; (unit = map_next_pointer(&info->units, &cursor));) {
        debug_scopes_deinit(&unit->scopes);
        map_deinit(&unit->paths);
        free(unit);
    }
    map_deinit(&info->units);
    debug_units_deinit(&info->index);
    cursor = 0;
    for (void *function; (function = map_next_pointer(&info->functions, &cursor));)
        free(function);
    map_deinit(&info->functions);
    intern_deinit(&info->strings);
    debug_handle_close(info->handle);
    free(info);
}

void debug_info_need_locations(struct debug_info *info)
{
    debug_handle_need_locations(info->handle);
}

static Dwarf_Die *body_of(struct debug_info *info, struct unit *unit)
{
    if (!unit->body.addr)
        unit->body = debug_split_body(info->handle->image, info->handle->elf, unit->lines);
    return &unit->body;
}

static struct unit *unit_of(struct debug_info *info, Dwarf_Die die)
{
    struct unit *unit = map_get_pointer(&info->units, (uintptr_t)die.addr);
    if (!unit) {
        unit = ALLOCATE(struct unit, 1);
        unit->lines = die;
        map_put_pointer(&info->units, (uintptr_t)die.addr, unit);
    }
    return unit;
}

static struct unit *unit_at(struct debug_info *info, uint64_t address)
{
    Dwarf_Die die;
    return debug_units_find(&info->index, address, &die) ? unit_of(info, die) : NULL;
}

static struct unit *find_unit(struct debug_info *info, uint64_t address)
{
    struct unit *unit = unit_at(info, address);
    if (unit && !unit->is_loaded) {
        debug_scopes_init(&unit->scopes, body_of(info, unit));
        unit->is_loaded = true;
    }
    return unit;
}

static const char *text_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static uint32_t number_of(Dwarf_Attribute *attribute)
{
    Dwarf_Word number;
    return dwarf_formudata(attribute, &number) == 0 && number < UINT32_MAX ? (uint32_t)number : 0;
}

static const char *keep(struct debug_info *info, const char *text)
{
    return intern_text(&info->strings, intern_string(&info->strings, text));
}

// Drops `.` and `dir/..` from a path, so that one file has one name in all units.
static char *tidy_path(char *path)
{
    struct buffer tidy = {0};
    buffer_repeat(&tidy, '/', *path == '/');
    size_t fixed = tidy.size;
    for (char *rest = path, *part; (part = strtok_r(rest, "/", &rest));) {
        bool is_up = strcmp(part, "..") == 0;
        if (is_up && tidy.size > fixed) {
            for (tidy.size--; tidy.size > fixed && tidy.data[tidy.size - 1] != '/';)
                tidy.size--;
        } else if (strcmp(part, ".") != 0) {
            buffer_format(&tidy, "%s/", part);
            fixed = is_up ? tidy.size : fixed;
        }
    }
    tidy.size -= tidy.size > 1;
    return buffer_take_text(&tidy);
}

static const char *full_path(struct debug_info *info, struct unit *unit, const char *file)
{
    if (!file)
        return NULL;
    const char *path = map_get_pointer(&unit->paths, (uintptr_t)file);
    if (!path) {
        // libdw has joined the two already if the file lies directly in the folder.
        const char *folder = text_attribute(&unit->lines, DW_AT_comp_dir);
        bool is_joined =
            *file == '/' || !folder || (*folder != '/' && text_starts_with(file, folder));
        AUTO_FREE char *joined =
            is_joined ? memory_copy_string(file) : memory_format("%s/%s", folder, file);
        AUTO_FREE char *tidy = tidy_path(joined);
        path = keep(info, tidy);
        map_put_pointer(&unit->paths, (uintptr_t)file, (void *)path);
    }
    return path;
}

// The file that an attribute numbers. Under LTO it counts in another unit than `unit`.
static const char *file_of(struct debug_info *info, struct unit *unit, Dwarf_Attribute *attribute)
{
    Dwarf_Die owner;
    Dwarf_Files *files;
    if (!attribute || !dwarf_cu_die(attribute->cu, &owner, NULL, NULL, NULL, NULL, NULL, NULL))
        return NULL;
    // The skeleton has the whole file table; a .dwo file may have a part of it, or none.
    if (dwarf_getsrcfiles(owner.cu == unit->body.cu ? &unit->lines : &owner, &files, NULL) != 0)
        return NULL;
    const char *file = dwarf_filesrc(files, number_of(attribute), NULL, NULL);
    return file && strcmp(file, "???") != 0 ? full_path(info, unit, file) : NULL;
}

// gcc does not say where an OpenMP region is declared, but its first row of lines is the pragma's.
static void place_region(struct debug_info *info, struct unit *unit, uint64_t entry,
                         struct debug_function *function)
{
    Dwarf_Lines *rows;
    size_t count;
    if (dwarf_getsrclines(&unit->lines, &rows, &count) != 0)
        return;
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        Dwarf_Addr address = 0;
        bool is_end = false;
        dwarf_lineaddr(dwarf_onesrcline(rows, middle), &address);
        dwarf_lineendsequence(dwarf_onesrcline(rows, middle), &is_end);
        if (address < entry || (address == entry && is_end))
            low = middle + 1;
        else
            high = middle;
    }
    // Without a sequence of its own, the function may start with the last row of the one before.
    bool is_statement = false;
    for (Dwarf_Addr address; low < count && !is_statement; low++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, low);
        int line;
        if (dwarf_lineaddr(row, &address) != 0 || address != entry)
            return;
        if (dwarf_linebeginstatement(row, &is_statement) == 0 && is_statement &&
            dwarf_lineno(row, &line) == 0 && line > 0) {
            function->file = full_path(info, unit, dwarf_linesrc(row, NULL, NULL));
            function->line = (uint32_t)line;
        }
    }
}

static const struct debug_function *function_of(struct debug_info *info, struct unit *unit,
                                                Dwarf_Die die)
{
    Dwarf_Die concrete = die;
    debug_follow(&die, DW_AT_abstract_origin, &die);
    struct debug_function *function = map_get_pointer(&info->functions, (uintptr_t)die.addr);
    if (function)
        return function;
    function = ALLOCATE(struct debug_function, 1);
    map_put_pointer(&info->functions, (uintptr_t)die.addr, function);

    const char *linkage_name = text_attribute(&die, DW_AT_linkage_name);
    function->linkage_name =
        linkage_name ? linkage_name : text_attribute(&die, DW_AT_MIPS_linkage_name);
    AUTO_FREE char *scoped = debug_scoped_name(&die, function->linkage_name);
    function->is_scoped_language = scoped;
    function->name = scoped ? keep(info, scoped) : dwarf_diename(&die);
    Dwarf_Attribute attribute;
    function->file = file_of(info, unit, dwarf_attr_integrate(&die, DW_AT_decl_file, &attribute));
    function->line = number_of(dwarf_attr_integrate(&die, DW_AT_decl_line, &attribute));
    Dwarf_Addr base;
    Dwarf_Addr entry;
    Dwarf_Addr end;
    if (!function->file && function->name && openmp_is_region(function->name) &&
        dwarf_ranges(&concrete, 0, &base, &entry, &end) > 0)
        place_region(info, unit, entry, function);
    return function;
}

size_t debug_info_lookup(struct debug_info *info, uint64_t address,
                         struct debug_level levels[NAMES_MAX_INLINE_DEPTH])
{
    static const struct debug_function unknown_function = {0};
    struct unit *unit = info ? find_unit(info, address) : NULL;
    if (!unit)
        return 0;
    struct debug_level level = {.function = &unknown_function};
    Dwarf_Line *row = dwarf_getsrc_die(&unit->lines, address);
    int line;
    if (row && dwarf_lineno(row, &line) == 0) {
        level.file = full_path(info, unit, dwarf_linesrc(row, NULL, NULL));
        level.line = line > 0 ? (uint32_t)line : 0;
    }
    uint32_t scope = debug_scopes_find(&unit->scopes, address);
    if (!scope) {
        levels[0] = level;
        return level.file != NULL;
    }
    size_t count = 0;
    for (; scope; scope = unit->scopes.scopes[scope].parent) {
        Dwarf_Die *die = &unit->scopes.scopes[scope].die;
        level.function = function_of(info, unit, *die);
        // Past the limit the last level is overwritten, so it ends as the real function.
        count -= count == NAMES_MAX_INLINE_DEPTH;
        levels[count++] = level;
        Dwarf_Attribute attribute;
        level.file = file_of(info, unit, dwarf_attr(die, DW_AT_call_file, &attribute));
        level.line = number_of(dwarf_attr(die, DW_AT_call_line, &attribute));
    }
    return count;
}

// Whether any function that is inlined at `scope` was not yet in `seen`.
static bool see_inlined(const struct debug_scope *scopes, uint32_t scope, struct map *seen)
{
    size_t count = seen->count;
    for (; scopes[scope].parent; scope = scopes[scope].parent) {
        Dwarf_Die die = scopes[scope].die;
        debug_follow(&die, DW_AT_abstract_origin, &die);
        map_put(seen, (uintptr_t)die.addr, true);
    }
    return seen->count > count;
}

uint64_t *debug_info_list_inlined(struct debug_info *info)
{
    if (!info)
        return NULL;
    uint64_t *addresses = NULL;
    struct map seen = {0};
    debug_units_complete(&info->index);
    array_each (range, info->index.ranges) {
        const struct unit *unit = unit_at(info, range->start);
        if (!unit || unit->is_loaded)
            continue;
        const struct debug_span *spans = find_unit(info, range->start)->scopes.spans;
        for (size_t j = 0; j + 1 < arrlenu(spans); j++)
            if (spans[j].start < spans[j + 1].start &&
                see_inlined(unit->scopes.scopes, spans[j].scope, &seen))
                arrput(addresses, spans[j].start);
    }
    map_deinit(&seen);
    return addresses;
}

bool debug_info_function_at(struct debug_info *info, uint64_t address, uint64_t neighbour,
                            Dwarf_Die *function)
{
    struct unit *unit =
        unit_at(info, address) == unit_at(info, neighbour) ? find_unit(info, address) : NULL;
    uint32_t scope = unit ? debug_scopes_find(&unit->scopes, address) : 0;
    if (!scope)
        return false;
    while (unit->scopes.scopes[scope].parent)
        scope = unit->scopes.scopes[scope].parent;
    *function = unit->scopes.scopes[scope].die;
    return true;
}

bool debug_info_unit(struct debug_info *info, size_t index, Dwarf_Die *unit)
{
    debug_units_complete(&info->index);
    if (index >= arrlenu(info->index.all))
        return false;
    *unit = info->index.all[index];
    if (unit->addr)
        *unit = *body_of(info, unit_of(info, *unit));
    return true;
}

const char *debug_info_declared_at(struct debug_info *info, uint64_t user, Dwarf_Die *die,
                                   uint32_t *line)
{
    struct unit *unit = find_unit(info, user);
    Dwarf_Attribute attribute;
    *line = number_of(dwarf_attr(die, DW_AT_decl_line, &attribute));
    return unit ? file_of(info, unit, dwarf_attr(die, DW_AT_decl_file, &attribute)) : NULL;
}

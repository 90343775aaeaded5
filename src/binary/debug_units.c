#include "binary/debug_units.h"

#include "base/array.h"
#include "binary/symbols.h"

static int compare_ranges(const void *a, const void *b)
{
    return COMPARE(((const struct unit_range *)a)->start, ((const struct unit_range *)b)->start);
}

static void add_range(struct debug_units *units, struct unit_range range)
{
    if (range.start > 1 && range.start < range.end) // linkers leave dropped code at 0 or 1
        arrput(units->ranges, range);
}

// One set of .debug_aranges, after its length. Those of the 64-bit format are not read.
static void add_listed(struct debug_units *units, struct reader set)
{
    enum { VERSION = 2, PADDING_BYTES = 4 };
    bool is_known = reader_unsigned(&set, 2) == VERSION;
    Dwarf_Off header = reader_u32(&set);
    unsigned word_size = reader_u8(&set);
    if (!is_known || word_size != units->image->word_size || reader_u8(&set) != 0)
        return;
    reader_bytes(&set, PADDING_BYTES);
    while (set.left >= 2 * (size_t)word_size) {
        uint64_t start = reader_unsigned(&set, word_size);
        uint64_t size = reader_unsigned(&set, word_size);
        add_range(units, (struct unit_range){start, start + size, header});
    }
}

// libdw's own reader of this list visits every unit.
void debug_units_init(struct debug_units *units, const struct image *image, Dwarf *dwarf)
{
    *units = (struct debug_units){image, dwarf};
    AUTO_BUFFER struct buffer storage = {0};
    struct reader list =
        reader_of(image_section_bytes(image, image_section(image, ".debug_aranges"), &storage));
    while (list.left)
        add_listed(units, reader_of(reader_bytes(&list, reader_u32(&list))));
    array_sort(units->ranges, compare_ranges);
}

void debug_units_deinit(struct debug_units *units)
{
    arrfree(units->ranges);
    arrfree(units->all);
}

void debug_units_complete(struct debug_units *units)
{
    if (units->is_complete)
        return;
    units->is_complete = true;
    array_clear(units->ranges);
    Dwarf_Die die;
    for (Dwarf_CU *cu = NULL;
         dwarf_get_units(units->dwarf, cu, &cu, NULL, NULL, &die, NULL) == 0;) {
        Dwarf_Addr base;
        struct unit_range range = {0};
        range.header = die.addr ? dwarf_dieoffset(&die) - dwarf_cuoffset(&die) : 0;
        for (ptrdiff_t next = 0;
             die.addr && (next = dwarf_ranges(&die, next, &base, &range.start, &range.end)) > 0;)
            add_range(units, range);
        arrput(units->all, die);
    }
    array_sort(units->ranges, compare_ranges);
}

static bool find_known(struct debug_units *units, uint64_t address)
{
    size_t count = array_count_up_to(units->ranges, start, address);
    if (!count || address >= units->ranges[count - 1].end)
        return false;
    Dwarf_Off header = units->ranges[count - 1].header;
    if (units->last.addr && units->last_header == header)
        return true;
    Dwarf_Off next;
    size_t header_size;
    Dwarf_Die die;
    if (dwarf_nextcu(units->dwarf, header, &next, &header_size, NULL, NULL, NULL) != 0 ||
        !dwarf_offdie(units->dwarf, header + header_size, &die) ||
        dwarf_cuoffset(&die) != header_size)
        return false;
    units->last_header = header;
    units->last = die;
    return true;
}

// The list may be incomplete, since clang adds nothing to it. No unit describes the linker's stubs.
bool debug_units_find(struct debug_units *units, uint64_t address, Dwarf_Die *unit)
{
    bool is_found = find_known(units, address);
    if (!is_found && !units->is_complete && !stubs_section_at(units->image, address)) {
        debug_units_complete(units);
        is_found = find_known(units, address);
    }
    *unit = units->last;
    return is_found;
}

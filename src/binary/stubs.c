// Names the stubs through which a module calls into others. Linkers lay them out in many ways, but
// each stub jumps through a slot, and a relocation says what goes into that slot.
#include <gelf.h>

#include "base/array.h"
#include "base/text.h"
#include "binary/instruction.h"
#include "binary/symbols.h"

enum { STUB_BYTES = 16, SHORT_STUB_BYTES = 8 };

static bool is_stub_section(const struct image_section *section)
{
    return text_starts_with(section->name, ".plt") || strcmp(section->name, ".iplt") == 0;
}

static bool holds(const struct image_section *section, uint64_t address)
{
    return section && address - section->address < section->size;
}

const struct image_section *stubs_section_at(const struct image *image, uint64_t address)
{
    array_each (section, image->sections)
        if (holds(section, address) && is_stub_section(section))
            return section;
    return NULL;
}

// Maps the address of each slot to the name of what it will point at.
static void read_slots(const struct symbol_table *table, const struct image *image, Elf *elf,
                       Elf_Scn *section, const GElf_Shdr *header, struct map *slots)
{
    Elf_Scn *symbols = elf_getscn(elf, header->sh_link);
    GElf_Shdr symbols_header;
    Elf_Data *symbol_data =
        gelf_getshdr(symbols, &symbols_header) ? elf_getdata(symbols, NULL) : NULL;
    Elf_Data *data = elf_getdata(section, NULL);
    const struct image_section *of_data = image_section(image, ".got");
    const struct image_section *of_stubs = image_section(image, ".got.plt");
    GElf_Rela relocation;
    for (int i = 0; data && gelf_getrela(data, i, &relocation); i++) {
        if (!holds(of_data, relocation.r_offset) && !holds(of_stubs, relocation.r_offset))
            continue;
        int index = (int)GELF_R_SYM(relocation.r_info);
        const char *name = NULL;
        GElf_Sym entry;
        if (index && symbol_data && gelf_getsym(symbol_data, index, &entry)) {
            name = elf_strptr(elf, symbols_header.sh_link, entry.st_name);
        } else if (GELF_R_TYPE(relocation.r_info) == R_X86_64_IRELATIVE) {
            const struct symbol *resolver = symbols_find(table, (uint64_t)relocation.r_addend);
            name = resolver ? resolver->name : NULL;
        }
        if (name && *name)
            map_put_pointer(slots, relocation.r_offset, (void *)name);
    }
}

static void add_named(struct symbol_table *table, struct symbol symbol, const char *suffix)
{
    symbol.name = symbols_own(
        table, memory_format("%.*s%s", (int)strcspn(symbol.name, "@"), symbol.name, suffix));
    symbols_add(table, symbol, 0);
}

static void add_section(struct symbol_table *table, const struct image *image,
                        const struct image_section *section, const struct map *slots)
{
    struct bytes code = bytes_slice(image_at(image, section->address), 0, section->size);
    uint64_t stub_size = section->entry_size == SHORT_STUB_BYTES ? SHORT_STUB_BYTES : STUB_BYTES;
    for (uint64_t start = 0; start < code.size; start += stub_size) {
        const char *name = NULL;
        struct instruction instruction;
        for (uint64_t offset = start; !name && offset < start + stub_size;
             offset += instruction.size) {
            if (!instruction_decode(bytes_slice(code, offset, stub_size), section->address + offset,
                                    image->word_size, &instruction))
                break;
            if (instruction.flow == FLOW_JUMP)
                name = map_get_pointer(slots, instruction.memory);
        }
        add_named(table,
                  (struct symbol){section->address + start, stub_size, name ? name : "[stub]",
                                  .is_code = true},
                  "@plt");
    }
}

void symbols_add_stubs(struct symbol_table *table, const struct image *image)
{
    struct map slots = {0};
    Elf *elf = image_elf(image);
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA)
            read_slots(table, image, elf, section, &header, &slots);
    }
    array_each (section, image->sections)
        if (is_stub_section(section))
            add_section(table, image, section, &slots);
    for (size_t i = 0; i < slots.capacity; i++) {
        const char *name = (const char *)(uintptr_t)slots.entries[i].value;
        if (name)
            add_named(table, (struct symbol){slots.entries[i].key, image->word_size, .name = name},
                      "@got");
    }
    map_deinit(&slots);
    elf_end(elf);
    symbols_finish(table);
}

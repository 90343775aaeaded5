#include "binary/symbols.h"

#include <gelf.h>

#include "base/array.h"

enum {
    MAX_NESTED_SYMBOLS = 8, // how far back to look for a symbol that encloses others
    DIGITS = 2048,          // in each pass of the sort
};

uint32_t symbols_rank(const char *name, bool is_exported)
{
    uint32_t underscores = 0;
    while (underscores < 7 && name[underscores] == '_')
        underscores++;
    const char *version = strchrnul(name, '@');
    bool is_old_version = *version && !strstr(version, "@@");
    return (uint32_t)!is_exported << 24 | (uint32_t)is_old_version << 23 | underscores << 16 |
           (uint32_t)MINIMUM(version - name, UINT16_MAX);
}

void symbols_add(struct symbol_table *table, struct symbol symbol, uint64_t limit)
{
    symbol.is_size_guessed = symbol.size == 0;
    if (symbol.is_size_guessed)
        symbol.size = limit - symbol.address;
    arrput(table->symbols, symbol);
}

const char *symbols_own(struct symbol_table *table, char *name)
{
    arrput(table->owned_names, name);
    return name;
}

static void add_entry(struct symbol_table *table, const struct image *image, const GElf_Sym *entry,
                      struct bytes strings)
{
    if (entry->st_shndx == SHN_UNDEF || entry->st_shndx >= arrlenu(image->sections))
        return;
    const struct image_section *section = &image->sections[entry->st_shndx];
    struct reader reader = reader_of(bytes_slice(strings, entry->st_name, UINT64_MAX));
    struct symbol symbol = {entry->st_value, entry->st_size, reader_string(&reader),
                            .is_code = section->flags & SHF_EXECINSTR};
    int type = GELF_ST_TYPE(entry->st_info);
    bool is_wanted = symbol.is_code
                         ? type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE
                         : type == STT_OBJECT && symbol.size;
    if (!is_wanted || !*symbol.name || symbol.address - section->address >= section->size)
        return;
    symbol.is_chooser = type == STT_GNU_IFUNC;
    symbol.rank = symbols_rank(symbol.name, GELF_ST_BIND(entry->st_info) != STB_LOCAL);
    symbols_add(table, symbol, section->address + section->size);
}

void symbols_add_image(struct symbol_table *table, const struct image *image)
{
    Elf *elf = image ? image_elf(image) : NULL;
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_link >= arrlenu(image->sections) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        const struct image_section *names = &image->sections[header.sh_link];
        struct bytes strings =
            bytes_slice((struct bytes){image->data, image->size}, names->file_offset, names->size);
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Sym entry;
        for (int i = 0; data && gelf_getsym(data, i, &entry); i++)
            add_entry(table, image, &entry, strings);
    }
    elf_end(elf);
}

static int compare_aliases(const void *left, const void *right)
{
    const struct symbol *a = left;
    const struct symbol *b = right;
    if (a->is_size_guessed != b->is_size_guessed)
        return COMPARE(a->is_size_guessed, b->is_size_guessed);
    return a->rank != b->rank ? COMPARE(a->rank, b->rank) : strcmp(a->name, b->name);
}

// A radix sort, over only the bits in which the addresses differ. `spare` has room for as many, and
// gets the result.
static void sort_by_address(struct symbol *symbols, size_t count, struct symbol *spare)
{
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++)
        differing |= symbols[i].address ^ symbols[0].address;
    struct symbol *from = symbols;
    for (; differing; from = from == symbols ? spare : symbols) {
        unsigned shift = (unsigned)__builtin_ctzll(differing);
        differing &= ~((uint64_t)(DIGITS - 1) << shift);
        size_t starts[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(from[i].address >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            starts[digit] += starts[digit - 1];
        struct symbol *to = from == symbols ? spare : symbols;
        for (size_t i = 0; i < count; i++)
            to[starts[(from[i].address >> shift) % DIGITS]++] = from[i];
    }
    if (from == symbols)
        memcpy(spare, symbols, count * sizeof *symbols);
}

// All but the last few are often in order: those of the kernel, and of a table that was finished.
static void merge_unsorted(struct symbol *symbols, size_t count)
{
    size_t sorted = 1;
    while (sorted < count && symbols[sorted].address >= symbols[sorted - 1].address)
        sorted++;
    if (sorted >= count)
        return;
    size_t others = count - sorted;
    AUTO_FREE struct symbol *spare = memory_resize(NULL, others * sizeof *spare);
    sort_by_address(symbols + sorted, others, spare);
    while (others) {
        bool takes_sorted = sorted && symbols[sorted - 1].address > spare[others - 1].address;
        symbols[--count] = takes_sorted ? symbols[--sorted] : spare[--others];
    }
}

static void sort_symbols(struct symbol *symbols)
{
    size_t count = arrlenu(symbols);
    merge_unsorted(symbols, count);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && symbols[end].address == symbols[first].address)
            end++;
        if (end - first > 1)
            qsort(symbols + first, end - first, sizeof *symbols, compare_aliases);
    }
}

void symbols_finish(struct symbol_table *table)
{
    sort_symbols(table->symbols);
    size_t kept = 0;
    uint64_t sized_end = 0;
    array_each (symbol, table->symbols) {
        struct symbol *last = kept ? &table->symbols[kept - 1] : NULL;
        bool is_alias = last && last->address == symbol->address;
        bool is_inner_label = symbol->is_size_guessed && symbol->address < sized_end;
        if (is_alias)
            last->is_chooser |= symbol->is_chooser;
        if (is_alias || is_inner_label)
            continue;
        if (last && last->is_size_guessed)
            last->size = MINIMUM(last->size, symbol->address - last->address);
        if (!symbol->is_size_guessed)
            sized_end = symbol->address + symbol->size;
        table->symbols[kept++] = *symbol;
    }
    arrsetlen(table->symbols, kept);
}

const struct symbol *symbols_find(const struct symbol_table *table, uint64_t address)
{
    size_t count = array_count_up_to(table->symbols, address, address);
    for (size_t back = 1; back <= MINIMUM(count, (size_t)MAX_NESTED_SYMBOLS); back++) {
        const struct symbol *symbol = &table->symbols[count - back];
        if (address - symbol->address < symbol->size)
            return symbol;
    }
    return NULL;
}

void symbols_deinit(struct symbol_table *table)
{
    arrfree(table->symbols);
    array_free_strings(&table->owned_names);
}

// A program may map any file as code, so no file may crash the reading of ELF, symbols or CFI.
#include <dlfcn.h>

#include "binary/cfi.h"
#include "binary/symbols.h"
#include "unit.h"
#include "unwind/rule_source.h"

enum { ROUNDS = 1500, PROBES = 24 };

struct findings {
    size_t images;
    size_t symbols;
    size_t rows;
};

static bool read_anything(UNUSED const struct cfi_machine *machine, uint64_t where, uint64_t *value)
{
    *value = where;
    return true;
}

static void evaluate_row(const struct cfi_row *row)
{
    static const struct cfi_machine machine = {8, read_anything, read_anything};
    uint64_t value = 0;
    if (row->cfa.kind == CFI_IS_EXPRESSION)
        cfi_evaluate(row->cfa.expression, &machine, NULL, &value);
    for (const struct cfi_place *place = row->registers;
         place < row->registers + CFI_REGISTER_COUNT; place++)
        if (place->kind == CFI_AT_EXPRESSION || place->kind == CFI_IS_EXPRESSION)
            cfi_evaluate(place->expression, &machine, &(uint64_t){0}, &value);
}

static void probe(struct rule_source *source, const struct symbol_table *symbols, uint64_t address,
                  struct findings *findings)
{
    const struct symbol *symbol = symbols_find(symbols, address);
    findings->symbols += symbol && strlen(symbol->name) > 0;
    struct cfi_entry entry;
    struct cfi_row row;
    if (rule_source_row(source, address, &entry, &row)) {
        assert_true(entry.start <= address && address < entry.end);
        evaluate_row(&row);
        findings->rows++;
    }
    assert_in_range(rule_source_get(source, address, address % 2).kind, UNWIND_UNKNOWN,
                    UNWIND_ALL_REGISTERS);
    struct bytes code = image_at(source->image, address);
    assert_true(!code.size || code.data + code.size <= source->image->data + source->image->size);
}

// Asks about addresses in the code of the `sound` file.
static void read_all(struct bytes bytes, const struct image *sound, uint64_t *seed,
                     struct findings *findings)
{
    struct image *image = image_from_bytes("/nonexistent/mutant", bytes);
    if (!image)
        return;
    findings->images++;
    array_each (section, image->sections) {
        AUTO_BUFFER struct buffer storage = {0};
        image_section_bytes(image, section, &storage);
    }
    struct symbol_table symbols = {0};
    symbols_add_image(&symbols, image);
    symbols_finish(&symbols);
    symbols_add_stubs(&symbols, image);
    // Without its build id, the file cannot fall back on a sound debug file of this machine.
    image->build_id.size = 0;
    struct rule_source source = {&(struct module){MODULE_FILE, image->path}, image};
    const struct image_section *text = image_section(sound, ".text");
    const struct image_section *stubs = image_section(sound, ".plt");
    for (int i = 0; i < PROBES; i++) {
        const struct image_section *section = stubs && i % 8 == 0 ? stubs : text;
        probe(&source, &symbols, section->address + random_below(seed, section->size), findings);
    }
    rule_source_deinit(&source);
    symbols_deinit(&symbols);
    image_destroy(image);
}

// Most of a file is code that nothing parses, so each round aims at one header table or section.
static struct bytes choose_part(const struct image *sound, uint64_t *seed)
{
    struct bytes file = {sound->data, sound->size};
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)sound->data;
    size_t kind = random_below(seed, 8);
    if (kind == 0)
        return bytes_slice(file, 0, sizeof *header);
    if (kind == 1)
        return bytes_slice(file, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr));
    if (kind < 4)
        return bytes_slice(file, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr));
    const struct image_section *section =
        kind < 6 ? image_section(sound, ".eh_frame")
                 : &sound->sections[random_below(seed, arrlenu(sound->sections))];
    return bytes_slice(file, section->file_offset, section->size);
}

// Takes over the image.
static void check_mutants(struct image *sound)
{
    struct findings findings = {0};
    AUTO_FREE uint8_t *data = ALLOCATE(uint8_t, sound->size);
    for (uint64_t round = 0; round < ROUNDS; round++) {
        uint64_t seed = round;
        memcpy(data, sound->data, sound->size);
        struct bytes part = choose_part(sound, &seed);
        for (size_t left = part.size ? 1 + part.size / 256 : 0; left > 0; left--)
            random_mutate(&seed, data + (part.data - sound->data), part.size);
        size_t size = round % 16 ? sound->size : random_below(&seed, sound->size);
        read_all((struct bytes){data, size}, sound, &seed, &findings);
    }
    // The mutants got past the front door, and not all of them did.
    assert_in_range(findings.images, ROUNDS / 2, ROUNDS - 1);
    assert_true(findings.symbols > 0);
    assert_true(findings.rows > ROUNDS);
    image_destroy(sound);
}

TEST(mutants_of_a_shared_library_never_crash)
{
    // cmocka is small, and has stubs, relocations and unwind tables.
    Dl_info library;
    assert_true(dladdr(dlsym(RTLD_NEXT, "_cmocka_run_group_tests"), &library));
    struct image *image = image_open(library.dli_fname);
    if (image)
        check_mutants(image);
    else
        fail_msg("%s cannot be read", library.dli_fname);
}

TEST(mutants_of_the_vdso_never_crash)
{
    struct image *image = image_of_vdso();
    if (!image) {
        print_message("this process has no vDSO\n");
        skip();
        return;
    }
    check_mutants(image);
}

TEST(what_is_not_elf_gives_no_image)
{
    assert_null(image_from_bytes("empty", (struct bytes){(const uint8_t *)"", 0}));
    assert_null(image_from_bytes("magic", (struct bytes){(const uint8_t *)"\177ELF", 4}));
    assert_null(image_from_bytes("archive", (struct bytes){(const uint8_t *)"!<arch>\n", 8}));
    assert_null(image_open("/dev/null"));
    assert_null(image_open("/"));
    assert_null(image_open("/nonexistent/file"));
}

// Addresses differ in low, middle and high bits, and a table is finished again with more.
TEST(symbols_in_any_order_are_found)
{
    enum { BATCHES = 4, IN_BATCH = 500 };
    uint64_t seed = 1;
    CLEANUP(symbols_deinit) struct symbol_table table = {0};
    AUTO_ARRAY uint64_t *addresses = NULL;
    for (unsigned batch = 0; batch < BATCHES; batch++) {
        for (unsigned i = 0; i < IN_BATCH; i++) {
            arrput(addresses, random_next(&seed) >> (batch % 2 ? 1 : 53));
            symbols_add(&table, (struct symbol){arrlast(addresses), 1, "name"}, 0);
        }
        symbols_finish(&table);
        for (size_t i = 1; i < arrlenu(table.symbols); i++)
            assert_true(table.symbols[i - 1].address < table.symbols[i].address);
        array_each (address, addresses)
            assert_non_null(symbols_find(&table, *address));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symbols_in_any_order_are_found),
        cmocka_unit_test(mutants_of_a_shared_library_never_crash),
        cmocka_unit_test(mutants_of_the_vdso_never_crash),
        cmocka_unit_test(what_is_not_elf_gives_no_image),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Go's table in each format and each place, from programs that are written here.
#include "binary/go_module.h"
#include "symbolize/go_names.h"
#include "unit.h"
#include "unwind/architecture.h"

// Addresses, which are file offsets too.
enum { TEXT = 0x400, SWITCHER = 0x420, TEXT_END = 0x440, TABLE = 0x500, CALLS = 0x800 };
enum { RECORD = 0x840, RELOCATIONS = 0xa00, SECTION_NAMES = 0xb00, FILE_BYTES = 0xc00 };
// Offsets in the table.
enum { NAMES = 72, FILE_OFFSETS = 136, FILES = 144, RUNS = 160, FUNCTIONS = 208 };

enum linking { INTERNAL, MERGED, MERGED_BY_LLD };

struct program {
    uint8_t data[FILE_BYTES];
    size_t at;
    size_t relocation_count;
};

static void put(struct program *program, uint64_t value, size_t size)
{
    memcpy(program->data + program->at, &value, size);
    program->at += size;
}

#define PUT_TEXT(program, at, text) memcpy((program)->data + (at), text, sizeof(text))

static void put_function(struct program *program, enum go_format format, uint64_t start,
                         const uint32_t name_and_columns[5])
{
    bool is_old = format == GO_1_16;
    put(program, is_old ? start : start - TEXT, is_old ? 8 : 4);
    put(program, name_and_columns[0], 4);
    program->at += 8;
    for (size_t i = 1; i <= 3; i++)
        put(program, name_and_columns[i], 4);
    put(program, 3, 8);
    if (format == GO_1_20)
        put(program, 9, 4);
    put(program, (name_and_columns[4] ? 4U << 24 : 0) | (start == SWITCHER && !is_old) << 9, 4);
    program->at += 8;
    put(program, name_and_columns[4], 4);
    program->at += is_old ? program->at % 8 + 24 : 12;
    put(program, is_old ? CALLS : 8, is_old ? 8 : 4);
}

static void put_table(struct program *program, enum go_format format)
{
    static const uint32_t magics[] = {0xfffffffa, 0xfffffff0, 0xfffffff1};
    static const uint32_t offsets[] = {NAMES, FILE_OFFSETS, FILES, RUNS, FUNCTIONS};
    bool is_old = format == GO_1_16;
    program->at = TABLE;
    put(program, magics[format] | UINT64_C(0x0801) << 48, 8);
    put(program, 2, 8);
    program->at += is_old ? 8 : 16;
    for (size_t i = 0; i < COUNT_OF(offsets); i++)
        put(program, offsets[i], 8);
    PUT_TEXT(program, TABLE + NAMES, "\0main.outer\0main.inner\0runtime.systemstack");
    PUT_TEXT(program, TABLE + FILES, "a.go");
    // At 1, frames of 0, 8 and 0 bytes. At 8, one value of 0. At 11, lines 10, 20 and 11. At 18,
    // an inlined call in the middle.
    PUT_TEXT(program, TABLE + RUNS,
             "\0\2\1\20\10\17\1\0"
             "\2\12\0"
             "\26\4\24\2\21\4\0"
             "\0\4\2\2\1\4");
    program->at = TABLE + FUNCTIONS;
    const uint64_t fields[] = {TEXT, 48, SWITCHER, 176, TEXT_END};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        put(program, fields[i] - (is_old || i % 2 ? 0 : TEXT), is_old ? 8 : 4);
    program->at = TABLE + FUNCTIONS + 48;
    put_function(program, format, TEXT, (uint32_t[]){1, 1, 8, 11, 18});
    program->at = TABLE + FUNCTIONS + 176;
    put_function(program, format, SWITCHER, (uint32_t[]){23, 8, 8, 11, 0});
    program->at = CALLS + (format == GO_1_20 ? 4 : 12);
    put(program, 12, 4);
    put(program, 6, 4);
}

static void put_pointer(struct program *program, enum linking linking, size_t word, uint64_t value)
{
    program->at = RECORD + 8 * word;
    if (linking == MERGED_BY_LLD) {
        Elf64_Rela relocation = {program->at, R_X86_64_RELATIVE, (int64_t)value};
        memcpy(program->data + RELOCATIONS + program->relocation_count++ * sizeof relocation,
               &relocation, sizeof relocation);
    } else {
        put(program, value, 8);
    }
}

static void put_headers(struct program *program, enum linking linking)
{
    PUT_TEXT(program, SECTION_NAMES, "\0.gopclntab\0.data.rel.ro\0.noptrdata\0.rela.dyn");
    uint64_t table = linking == INTERNAL ? TABLE : TABLE - 32;
    const struct {
        Elf64_Ehdr file;
        Elf64_Phdr segment;
        Elf64_Shdr sections[5];
    } headers = {
        {"\177ELF\2\1\1", ET_DYN, EM_X86_64, EV_CURRENT, 0, 64, 120, 0, 64, 56, 1, 64, 5, 1},
        {PT_LOAD, PF_X, .p_filesz = FILE_BYTES},
        {{0},
         {0, SHT_STRTAB, 0, 0, SECTION_NAMES, 64},
         {linking == INTERNAL ? 1 : 12, SHT_PROGBITS, 0, table, table, CALLS - table},
         {25, SHT_PROGBITS, 0, RECORD, RECORD, RELOCATIONS - RECORD},
         {36, SHT_RELA, 0, RELOCATIONS, RELOCATIONS, 4 * sizeof(Elf64_Rela)}},
    };
    memcpy(program->data, &headers, sizeof headers);
}

static struct program write_program(enum go_format format, enum linking linking)
{
    struct program program = {0};
    put_headers(&program, linking);
    // push %rbp; mov %rsp, %rbp; four nops; pop %rbp; ret
    PUT_TEXT(&program, TEXT, "\x55\x48\x89\xe5\x90\x90\x90\x90\x5d\xc3");
    // nop; mov %rbx, %rsp; call *%rdi; ret
    PUT_TEXT(&program, SWITCHER, "\x90\x48\x89\xdc\xff\xd7\xc3");
    put_table(&program, format);
    put_pointer(&program, linking, 0, TABLE);
    put_pointer(&program, linking, 1, TABLE + NAMES);
    put_pointer(&program, linking, 22, TEXT);
    put_pointer(&program, linking, format == GO_1_20 ? 40 : 38, CALLS - 8);
    return program;
}

// Its position, from the innermost call, and its rule, for free().
static char *describe(const struct program *program, uint64_t address, struct unwind_rule *rule)
{
    struct image *image = image_from_bytes("go", (struct bytes){program->data, FILE_BYTES});
    struct symbol_table symbols = {0};
    struct names names;
    names_init(&names);
    struct go_names *go = go_names_open(image, 1, &symbols);
    AUTO_BUFFER struct buffer text = {0};
    for (location_id id = go_names_locate(go, address, &names); id;) {
        struct location at = names.locations[id];
        buffer_format(&text, "%s %s:%u;", names_text(&names, names.functions[at.function].name),
                      names_text(&names, at.file), at.line);
        id = at.inlined_at;
    }
    struct go_table *table = go_table_open(image);
    *rule = (struct unwind_rule){0};
    if (image)
        architecture_rule_of_go(image, table, address, rule);
    go_table_close(table);
    go_names_close(go);
    names_deinit(&names);
    symbols_deinit(&symbols);
    image_destroy(image);
    return memory_format("%.*s", (int)text.size, text.size ? (const char *)text.data : "");
}

TEST(every_format_and_linking_gives_lines_and_rules)
{
    static const struct {
        uint64_t address;
        const char *position;
        struct unwind_rule rule;
    } cases[] = {
        {TEXT - 1, ""},
        {TEXT, "main.outer a.go:10;", {UNWIND_FROM_SP, .cfa_offset = 8}},
        {TEXT + 4, "main.inner a.go:20;main.outer a.go:11;", {UNWIND_FROM_SP, false, -16, 16}},
        {TEXT + 9, "main.outer a.go:11;", {UNWIND_FROM_SP, .cfa_offset = 8}},
        {SWITCHER + 1, "runtime.systemstack a.go:10;", {UNWIND_FROM_SP, .cfa_offset = 8}},
        {SWITCHER + 6, "runtime.systemstack a.go:11;", {UNWIND_SWITCHED}},
        {TEXT_END, ""},
    };
    for (unsigned variant = 0; variant < 9; variant++) {
        struct program program = write_program(variant / 3, variant % 3);
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            struct unwind_rule rule;
            AUTO_FREE char *position = describe(&program, cases[i].address, &rule);
            assert_string_equal(position, cases[i].position);
            assert_memory_equal(&rule, &cases[i].rule, sizeof rule);
        }
    }
}

TEST(a_call_that_is_inlined_in_itself_ends)
{
    struct program program = write_program(GO_1_20, INTERNAL);
    program.data[CALLS + 8] = 4;
    struct unwind_rule rule;
    AUTO_FREE char *position = describe(&program, TEXT + 4, &rule);
    assert_contains(position, "main.outer");
}

TEST(mutants_never_crash)
{
    enum { ROUNDS = 6000 };
    size_t named = 0;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        uint64_t seed = round;
        struct program program = write_program(round % 3, round / 3 % 3);
        size_t start = round % 4 ? TABLE : 0;
        random_mutate(&seed, program.data + start, (round % 2 ? CALLS + 20 : FILE_BYTES) - start);
        struct unwind_rule rule;
        AUTO_FREE char *position =
            describe(&program, (round % 5 ? TEXT : SWITCHER) + random_below(&seed, 10), &rule);
        named += *position != 0;
    }
    assert_in_range(named, ROUNDS / 4, ROUNDS - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_and_linking_gives_lines_and_rules),
        cmocka_unit_test(a_call_that_is_inlined_in_itself_ends),
        cmocka_unit_test(mutants_never_crash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

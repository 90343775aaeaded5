#include "go_fixture.h"

enum { RECORD = 0x840, RELOCATIONS = 0xa00, SECTION_NAMES = 0xb00 };
// Offsets in the table.
enum { NAMES = 72, FILE_OFFSETS = 136, FILES = 144, RUNS = 160, FUNCTIONS = 208 };

static void put(struct go_program *program, uint64_t value, size_t size)
{
    memcpy(program->data + program->at, &value, size);
    program->at += size;
}

#define PUT_TEXT(program, at, text) memcpy((program)->data + (at), text, sizeof(text))

static void put_function(struct go_program *program, enum go_format format, uint64_t start,
                         const uint32_t name_and_columns[5])
{
    bool is_old = format == GO_1_16;
    put(program, is_old ? start : start - GO_TEXT, is_old ? 8 : 4);
    put(program, name_and_columns[0], 4);
    program->at += 8;
    for (size_t i = 1; i <= 3; i++)
        put(program, name_and_columns[i], 4);
    put(program, 3, 8);
    if (format == GO_1_20)
        put(program, 9, 4);
    put(program, (name_and_columns[4] ? 4U << 24 : 0) | (start == GO_SWITCHER && !is_old) << 9, 4);
    program->at += 8;
    put(program, name_and_columns[4], 4);
    program->at += is_old ? program->at % 8 + 24 : 12;
    put(program, is_old ? GO_CALLS : 8, is_old ? 8 : 4);
}

static void put_table(struct go_program *program, enum go_format format)
{
    static const uint32_t magics[] = {0xfffffffa, 0xfffffff0, 0xfffffff1};
    static const uint32_t offsets[] = {NAMES, FILE_OFFSETS, FILES, RUNS, FUNCTIONS};
    bool is_old = format == GO_1_16;
    program->at = GO_TABLE;
    put(program, magics[format] | UINT64_C(0x0801) << 48, 8);
    put(program, 2, 8);
    program->at += is_old ? 8 : 16;
    for (size_t i = 0; i < COUNT_OF(offsets); i++)
        put(program, offsets[i], 8);
    PUT_TEXT(program, GO_TABLE + NAMES, "\0main.outer\0main.inner\0runtime.systemstack");
    PUT_TEXT(program, GO_TABLE + FILES, "a.go");
    // At 1, frames of 0, 8 and 0 bytes. At 8, one value of 0. At 11, lines 10, 20 and 11. At 18,
    // an inlined call in the middle.
    PUT_TEXT(program, GO_TABLE + RUNS,
             "\0\2\1\20\10\17\1\0"
             "\2\12\0"
             "\26\4\24\2\21\4\0"
             "\0\4\2\2\1\4");
    program->at = GO_TABLE + FUNCTIONS;
    const uint64_t fields[] = {GO_TEXT, 48, GO_SWITCHER, 176, GO_TEXT_END};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        put(program, fields[i] - (is_old || i % 2 ? 0 : GO_TEXT), is_old ? 8 : 4);
    program->at = GO_TABLE + FUNCTIONS + 48;
    put_function(program, format, GO_TEXT, (uint32_t[]){1, 1, 8, 11, 18});
    program->at = GO_TABLE + FUNCTIONS + 176;
    put_function(program, format, GO_SWITCHER, (uint32_t[]){23, 8, 8, 11, 0});
    program->at = GO_CALLS + (format == GO_1_20 ? 4 : 12);
    put(program, 12, 4);
    put(program, 6, 4);
}

static void put_pointer(struct go_program *program, enum go_linking linking, size_t word,
                        uint64_t value)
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

static void put_headers(struct go_program *program, enum go_linking linking)
{
    PUT_TEXT(program, SECTION_NAMES, "\0.gopclntab\0.data.rel.ro\0.noptrdata\0.rela.dyn");
    uint64_t table = linking == INTERNAL ? GO_TABLE : GO_TABLE - 32;
    const struct {
        Elf64_Ehdr file;
        Elf64_Phdr segment;
        Elf64_Shdr sections[5];
    } headers = {
        {"\177ELF\2\1\1", ET_DYN, EM_X86_64, EV_CURRENT, 0, 64, 120, 0, 64, 56, 1, 64, 5, 1},
        {PT_LOAD, PF_X, .p_filesz = GO_FILE_BYTES},
        {{0},
         {0, SHT_STRTAB, 0, 0, SECTION_NAMES, 64},
         {linking == INTERNAL ? 1 : 12, SHT_PROGBITS, 0, table, table, GO_CALLS - table},
         {25, SHT_PROGBITS, 0, RECORD, RECORD, RELOCATIONS - RECORD},
         {36, SHT_RELA, 0, RELOCATIONS, RELOCATIONS, 4 * sizeof(Elf64_Rela)}},
    };
    memcpy(program->data, &headers, sizeof headers);
}

struct go_program go_program_write(enum go_format format, enum go_linking linking)
{
    struct go_program program = {0};
    put_headers(&program, linking);
    // push %rbp; mov %rsp, %rbp; four nops; pop %rbp; ret
    PUT_TEXT(&program, GO_TEXT, "\x55\x48\x89\xe5\x90\x90\x90\x90\x5d\xc3");
    // nop; mov %rbx, %rsp; call *%rdi; ret
    PUT_TEXT(&program, GO_SWITCHER, "\x90\x48\x89\xdc\xff\xd7\xc3");
    put_table(&program, format);
    put_pointer(&program, linking, 0, GO_TABLE);
    put_pointer(&program, linking, 1, GO_TABLE + NAMES);
    put_pointer(&program, linking, 22, GO_TEXT);
    put_pointer(&program, linking, format == GO_1_20 ? 40 : 38, GO_CALLS - 8);
    return program;
}

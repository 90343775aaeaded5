// A small ELF file: its unwind data or Go's table, the rules and names that follow from them, and
// walks of a stack with those. The file's last bytes serve as the registers and the stack.
#include <dwarf.h>

#include "examine.h"
#include "go_fixture.h"
#include "mutate.h"
#include "symbolize/go_names.h"
#include "unwind/unwinder.h"

// Addresses, which are file offsets too. The code lies where Go's does.
enum { TEXT = 0x400, STUBS = 0x440, TEXT_END = 0x460, HEADER = 0x460, FRAMES = 0x480 };
enum { DEBUG_FRAMES = 0x560, SYMBOLS = 0x5c0, STRINGS = 0x5f0, STACK = 0x640, STACK_BYTES = 128 };

// A rule that is inferred from code costs a hundred of the others, so only the walks ask for those.
static void find_rules(struct rule_source *source)
{
    for (uint64_t pc = TEXT; pc < TEXT_END; pc += 1 + pc % 3) {
        if (rule_source_row(source, pc - pc % 2, &(struct cfi_entry){0}, &(struct cfi_row){0}) ||
            go_table_find(source->go, pc, &(struct go_function){0}))
            fuzz_check(rule_source_get(source, pc, pc % 2).kind);
    }
}

static void walk(struct rule_source *source, struct bytes stack, size_t choice)
{
    CLEANUP(address_space_deinit) struct address_space space = {0};
    address_space_map(&space, (struct mapping){1, TEXT_END, 0, source});
    struct rule_source generated = {&(struct module){MODULE_ANONYMOUS}};
    address_space_map(&space, (struct mapping){TEXT_END, SYMBOLS, 0, &generated});
    struct unwound_stack result = {0};
    struct stack_capture capture = {.memory = stack};
    struct registers *registers = &capture.registers;
    registers->word_size = source->image->word_size;
    struct register_roles roles = architecture_roles(registers->word_size);
    struct reader choices = reader_of(stack);
    for (size_t i = 0; i < CFI_REGISTER_COUNT; i++)
        registers->values[i] = STACK + reader_u8(&choices);
    registers->values[roles.sp] = STACK;
    uint64_t pc = registers->values[roles.pc] = TEXT + choice % (TEXT_END - TEXT);
    unwind_stack(&space, &capture, &result);
    fuzz_check(arrlenu(result.frames) >= 1 && result.frames->address == pc);
    arrfree(result.frames);
}

static void find_names(const struct image *image)
{
    CLEANUP(symbols_deinit) struct symbol_table symbols = {0};
    CLEANUP(names_deinit) struct names names;
    names_init(&names);
    struct go_names *go = go_names_open(image, 1, &symbols);
    symbols_add_image(&symbols, image);
    symbols_finish(&symbols);
    symbols_add_stubs(&symbols, image);
    for (uint64_t address = TEXT; address < TEXT_END; address += 2) {
        const struct symbol *symbol = symbols_find(&symbols, address);
        fuzz_check(!symbol || (symbol->address <= address && strlen(symbol->name) < SIZE_MAX));
        fuzz_check(go_names_locate(go, address, &names) < arrlenu(names.locations));
    }
    go_names_close(go);
}

static void run(struct bytes input)
{
    struct module module = {MODULE_FILE, .path = "/nonexistent/ld-musl-x86_64.so"};
    struct rule_source source = {&module, image_from_bytes(module.path, input)};
    if (!source.image)
        return;
    find_rules(&source);
    walk(&source, bytes_slice(input, input.size - MINIMUM(input.size, STACK_BYTES), STACK_BYTES),
         dice_of(input).state);
    find_names(source.image);
    rule_source_deinit(&source);
    image_destroy(source.image);
}

#define PUT(file, at, type, ...) \
    memcpy((file) + (at), (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

// Each entry takes 48 bytes, and is for 16 bytes of code.
static void put_eh_frame(uint8_t *file)
{
    enum { ENTRIES = FRAMES + 32, ENTRY_BYTES = 48, RELATIVE = DW_EH_PE_pcrel | DW_EH_PE_sdata4 };
    static const uint8_t instructions[][28] = {
        {DW_CFA_advance_loc + 1, DW_CFA_def_cfa_offset, 16, DW_CFA_offset + 6, 2,
         DW_CFA_advance_loc1, 3, DW_CFA_def_cfa_register, 6, DW_CFA_remember_state,
         DW_CFA_advance_loc + 6, DW_CFA_def_cfa, 7, 8, DW_CFA_restore + 6, DW_CFA_advance_loc + 1,
         DW_CFA_restore_state},
        {DW_CFA_def_cfa_expression,
         11,
         DW_OP_breg7,
         8,
         DW_OP_breg16,
         0,
         DW_OP_lit15,
         DW_OP_and,
         DW_OP_lit11,
         DW_OP_ge,
         DW_OP_lit3,
         DW_OP_shl,
         DW_OP_plus,
         DW_CFA_expression,
         3,
         2,
         DW_OP_breg7,
         0,
         DW_CFA_val_expression,
         6,
         3,
         DW_OP_breg7,
         16,
         DW_OP_deref,
         DW_CFA_register,
         12,
         3},
        {DW_CFA_undefined, 16},
    };
    PUT(file, HEADER, uint8_t, 1, RELATIVE, DW_EH_PE_udata4, DW_EH_PE_datarel | DW_EH_PE_sdata4,
        FRAMES - HEADER - 4, 0, 0, 0, 2);
    PUT(file, FRAMES, uint8_t, 28, 0, 0, 0, 0, 0, 0, 0, 1, 'z', 'L', 'R', 0, 1, 0x78, 16, 2, 0,
        RELATIVE, DW_CFA_def_cfa, 7, 8, DW_CFA_offset + 16, 1);
    for (int32_t i = 0; i < (int32_t)COUNT_OF(instructions); i++) {
        int32_t at = ENTRIES + i * ENTRY_BYTES, start = TEXT + 16 * i;
        PUT(file, at, int32_t, ENTRY_BYTES - 4, at + 4 - FRAMES, start - at - 8, 16);
        memcpy(file + at + 17, instructions[i], sizeof *instructions);
        if (i < 2)
            PUT(file, HEADER + 12 + 8 * (size_t)i, int32_t, start - HEADER, at - HEADER);
    }
}

static void put_program(uint8_t *file)
{
    static const char strings[] = "\0.eh_frame\0.debug_frame\0.plt\0.symtab\0exit";
    static const Elf64_Shdr sections[] = {
        {0},
        {0, SHT_STRTAB, 0, 0, STRINGS, sizeof strings},
        {1, SHT_PROGBITS, SHF_ALLOC, FRAMES, FRAMES, DEBUG_FRAMES - FRAMES},
        {11, SHT_PROGBITS, 0, 0, DEBUG_FRAMES, SYMBOLS - DEBUG_FRAMES},
        {24, SHT_PROGBITS, SHF_EXECINSTR, STUBS, STUBS, TEXT_END - STUBS, .sh_entsize = 16},
        {29, SHT_SYMTAB, 0, 0, SYMBOLS, 2 * sizeof(Elf64_Sym), 1, .sh_entsize = sizeof(Elf64_Sym)},
    };
    PUT(file, 0, Elf64_Ehdr,
        {"\177ELF\2\1\1", ET_DYN, EM_X86_64, EV_CURRENT, 0, 64, 176, 0, 64, 56, 2, 64,
         COUNT_OF(sections), 1});
    PUT(file, 64, Elf64_Phdr, {PT_LOAD, PF_X, .p_filesz = STACK},
        {PT_GNU_EH_FRAME, .p_vaddr = HEADER});
    memcpy(file + 176, sections, sizeof sections);
    memcpy(file + STRINGS, strings, sizeof strings);
    PUT(file, SYMBOLS, Elf64_Sym, {0}, {37, STT_FUNC, 0, 4, TEXT + 48, 16});
    // push %rbp; mov %rsp, %rbp; call to the next; nop; pop %rbp; ret
    for (size_t at = TEXT; at < STUBS; at += 16)
        PUT(file, at, uint8_t, 0x55, 0x48, 0x89, 0xe5, 0xe8, 0, 0, 0, 0, 0x90, 0x5d, 0xc3);
    PUT(file, STUBS, uint8_t, 0xff, 0x25, 0, 1, 0, 0, 0x68, 0, 0, 0, 0, 0xe9, 0xf0, 0xff, 0xff,
        0xff);
    put_eh_frame(file);
    PUT(file, DEBUG_FRAMES, uint8_t, 20, 0, 0, 0, 0xff, 0xff, 0xff, 0xff, 4, 'S', 0, 8, 0, 1, 0x78,
        16, DW_CFA_def_cfa, 7, 8, DW_CFA_offset + 16, 1);
    PUT(file, DEBUG_FRAMES + 24, uint64_t, 28, TEXT + 32, 16, DW_CFA_val_offset | 3 << 8);
    for (size_t i = 0; i < STACK_BYTES / 8; i++)
        PUT(file, STACK + 8 * i, uint64_t, i % 4 == 2 ? STACK + 8 * i + 32 : TEXT + 9 + i % 3 * 16);
}

static void make_seeds(void)
{
    uint8_t file[STACK + STACK_BYTES] = {0};
    put_program(file);
    fuzz_add_seed((struct bytes){file, sizeof file});
    PUT(file, FRAMES + 97, uint8_t, DW_CFA_def_cfa_expression, 10, DW_OP_breg7, 0, DW_OP_const1s, 8,
        DW_OP_dup, DW_OP_drop, DW_OP_consts, 1, DW_OP_mul, DW_OP_plus, DW_CFA_offset_extended_sf, 3,
        1, DW_CFA_advance_loc + 8, DW_CFA_def_cfa_sf, 7, 0x7f, DW_CFA_def_cfa_offset_sf, 0x7e,
        DW_CFA_GNU_args_size, 8, DW_CFA_restore_extended, 3, DW_CFA_same_value, 6, 0, 0);
    PUT(file, STACK + 24, uint64_t, TEXT_END + 1);
    file[HEADER] = 0; // so that the section is indexed
    fuzz_add_seed((struct bytes){file, sizeof file});
    static const int kinds[][2] = {
        {GO_1_16, INTERNAL}, {GO_1_18, MERGED}, {GO_1_20, MERGED_BY_LLD}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct go_program program = go_program_write(kinds[i][0], kinds[i][1]);
        fuzz_add_seed((struct bytes){program.data, sizeof program.data});
    }
}

static const char *const words[] = {"zPLR",     "zRS",       ".gnu_debuglink",
                                    ".plt.got", ".rela.plt", ".go.buildinfo",
                                    "runtime.", "Builtins_", NULL};

const struct fuzz_target fuzz_cfi = {run, make_seeds, words, .seeded_mutations = 1500, mutate_word};

// The text of instructions, and the reference: right where it is easy to be wrong, and complete.
#include "unit.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <stdio.h>

#include "base/text.h"
#include "binary/disassembly.h"
#include "binary/image.h"
#include "binary/x86_64/decode.h"

#define AUTO_EXPLANATION CLEANUP(explanation_deinit)

enum { ADDRESS = 0x1000 };

struct encoding {
    uint8_t data[ZYDIS_MAX_INSTRUCTION_LENGTH];
    size_t size;
};

static struct encoding code_of(const char *hex)
{
    struct encoding code = {0};
    for (char *end; *hex; hex = end)
        code.data[code.size++] = (uint8_t)strtoul(hex, &end, 16);
    return code;
}

static void check_text(const char *hex, enum syntax syntax, struct address_names names,
                       const char *expected)
{
    struct encoding code = code_of(hex);
    AUTO_BUFFER struct buffer text = {0};
    assert_true(
        disassembly_format((struct bytes){code.data, code.size}, ADDRESS, syntax, names, &text));
    assert_string_equal(buffer_text(&text), expected);
}

static struct explanation explain(const char *hex, enum syntax syntax)
{
    struct encoding code = code_of(hex);
    struct explanation explanation;
    assert_true(
        disassembly_explain((struct bytes){code.data, code.size}, ADDRESS, syntax, &explanation));
    return explanation;
}

struct text_case {
    const char *hex;
    const char *intel;
    const char *att;
};

static void check_texts(const struct text_case *cases, size_t count, struct address_names names)
{
    for (size_t i = 0; i < count; i++) {
        check_text(cases[i].hex, SYNTAX_INTEL, names, cases[i].intel);
        check_text(cases[i].hex, SYNTAX_ATT, names, cases[i].att);
    }
}

TEST(both_syntaxes_read_as_objdump_users_expect)
{
    static const struct text_case cases[] = {
        {"48 8b 44 cb f8", "mov rax, [rbx+rcx*8-0x8]", "mov -0x8(%rbx,%rcx,8), %rax"},
        {"48 8d 04 8d 00 00 00 00", "lea rax, [rcx*4]", "lea (,%rcx,4), %rax"},
        {"83 38 ff", "cmp dword ptr [rax], 0xffffffff", "cmpl $0xffffffff, (%rax)"},
        {"48 f7 30", "div qword ptr [rax]", "divq (%rax)"},
        {"d2 20", "shl byte ptr [rax], cl", "shlb %cl, (%rax)"},
        {"0f b6 07", "movzx eax, byte ptr [rdi]", "movzbl (%rdi), %eax"},
        {"48 98", "cdqe", "cltq"},
        {"77 0e", "ja 0x1010", "ja 0x1010"},
        {"ff d0", "call rax", "call *%rax"},
        {"3e ff 60 08", "notrack jmp qword ptr [rax+0x8]", "notrack jmp *0x8(%rax)"},
        {"8b 05 10 00 00 00", "mov eax, [0x1016]", "mov 0x1016, %eax"},
        {"0f 1f 40 00", "nop dword ptr [rax]", "nopl (%rax)"},
        {"f3 ab", "rep stosd", "rep stosl"},
        {"48 cf", "iretq", "iretq"},
        {"f0 0f b1 0f", "lock cmpxchg [rdi], ecx", "lock cmpxchg %ecx, (%rdi)"},
        {"f2 0f 58 00", "addsd xmm0, qword ptr [rax]", "addsd (%rax), %xmm0"},
        {"f2 0f 2a 00", "cvtsi2sd xmm0, dword ptr [rax]", "cvtsi2sdl (%rax), %xmm0"},
        {"dd 00", "fld qword ptr [rax]", "fldl (%rax)"},
        {"de e9", "fsubp st1, st0", "fsubrp %st(0), %st(1)"},
        {"62 f1 7c d9 58 00", "vaddps zmm0{k1}{z}, zmm0, dword ptr [rax]{1to16}",
         "vaddps (%rax){1to16}, %zmm0, %zmm0{%k1}{z}"},
        {"62 f1 7c 78 58 c1", "vaddps zmm0, zmm0, zmm1, {rz-sae}",
         "vaddps {rz-sae}, %zmm1, %zmm0, %zmm0"},
    };
    check_texts(cases, COUNT_OF(cases), (struct address_names){0});
}

TEST(names_replace_addresses_and_nothing_else)
{
    static const struct text_case cases[] = {
        {"e8 00 01 00 00", "call memcpy@plt", "call memcpy@plt"},
        {"8b 05 10 00 00 00", "mov eax, [stars+0x8]", "mov stars+0x8(%rip), %eax"},
        {"8b 04 25 00 40 40 00", "mov eax, [stars+0x8]", "mov stars+0x8, %eax"},
        {"ff 25 10 00 00 00", "jmp qword ptr [stars+0x8]", "jmp *stars+0x8(%rip)"},
        {"64 8b 04 25 28 00 00 00", "mov eax, fs:[0x28]", "mov %fs:0x28, %eax"},
        {"8b 40 10", "mov eax, [rax+0x10]", "mov 0x10(%rax), %eax"},
    };
    check_texts(cases, COUNT_OF(cases), (struct address_names){"memcpy@plt", "stars+0x8"});
}

TEST(a_name_may_be_long_and_any_bytes)
{
    AUTO_BUFFER struct buffer expected = {0};
    buffer_append_string(&expected, "call %s%n{1}\xff\x1b");
    buffer_repeat(&expected, 'N', 100000);
    const char *text = buffer_text(&expected);
    check_text("e8 00 01 00 00", SYNTAX_INTEL, (struct address_names){text + strlen("call ")},
               text);
}

TEST(summaries_fit_the_very_instruction)
{
    static const struct {
        const char *hex;
        const char *part;
    } cases[] = {
        {"31 c0", "Sets eax to zero"},
        {"31 c8", "eax XOR ecx"},
        {"c5 f1 ef c1", "Sets xmm0 to zero"},
        {"c5 f9 ef c1", "xmm0 XOR xmm1"},
        {"7c 00", "less (signed)"},
        {"0f 97 c0", "above (unsigned greater)"},
        {"0f 4d c1", "greater or equal (signed)"},
        {"48 f7 f1", "rdx:rax by rcx, unsigned"},
        {"f7 f9", "edx:eax by ecx, signed"},
        {"f7 e9", "goes to edx:eax"},
        {"6b c1 03", "Multiplies ecx by 0x3"},
        {"0f be 07", "8 bits from memory into eax as signed"},
        {"a5", "32 bits from the address in rsi"},
        {"f2 0f 10 00", "Loads one double"},
        {"f2 0f 11 00", "Stores the double"},
        {"f3 a7", "Repeats while they are equal"},
        {"f2 0f c2 c1 01", "xmm0 < xmm1, on doubles, in the lowest lane only"},
        {"c5 f4 c2 c2 1e", "ymm1 > ymm2, on floats, in every lane"},
        {"f3 48 ab", "Repeats rcx times"},
        {"f0 ff 00", "Atomic"},
        {"87 07", "atomic"},
        {"0f 5c c1", "xmm0 - xmm1 on floats"},
        {"c5 f3 5e c2", "xmm1 / xmm2 on doubles"},
        {"c4 e2 f1 98 c2", "xmm0 to (xmm0 × xmm2) + xmm1 on doubles, in every lane"},
        {"c4 e2 71 ab c2", "xmm0 to (xmm1 × xmm0) - xmm2 on floats, in the lowest"},
        {"c4 e2 f1 bd c2", "xmm0 to -(xmm1 × xmm2) + xmm0"},
        {"f2 48 0f 2c c0", "one double to one signed 64-bit integer, rounding toward zero"},
        {"66 0f 3a 0b c1 09", "whole number, down"},
        {"66 0f 38 3d c1", "larger of two signed 32-bit"},
        {"66 0f dc c1", "unsigned 8-bit integers in every lane, clamping"},
        {"66 0f 67 c1", "signed 16-bit integers of xmm0, then of xmm1, to unsigned 8-bit"},
        {"66 0f 72 e0 03", "right by one count, 0x3, filling with copies of the sign"},
        {"66 0f 73 f8 03", "left by 0x3 whole bytes"},
        {"66 0f df c1", "(NOT xmm0) AND xmm1"},
        {"c4 e2 6d 91 04 88", "32-bit integer of each lane"},
        {"62 f1 74 49 58 c2", "k1 leaves out keep"},
        {"62 f1 74 c9 58 c2", "k1 leaves out become zero"},
        {"62 f1 7c 49 11 00", "k1 leaves out are not stored"},
        {"62 f3 75 48 3e ca 01", "zmm1 < zmm2, on unsigned 8-bit"},
        {"de e9", "st1 to st1 - st0, then pops"},
        {"d8 f9", "st0 to st1 / st0"},
        {"dc 28", "st0 to the value in memory - st0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_EXPLANATION struct explanation intel = explain(cases[i].hex, SYNTAX_INTEL);
        AUTO_EXPLANATION struct explanation att = explain(cases[i].hex, SYNTAX_ATT);
        assert_contains(intel.summary, cases[i].part);
        assert_string_equal(intel.summary, att.summary);
    }
}

TEST(operands_flags_and_extension_come_from_the_decoder)
{
    AUTO_EXPLANATION struct explanation add = explain("48 13 07", SYNTAX_ATT);
    assert_string_equal(add.mnemonic, "adc");
    assert_int_equal(arrlen(add.operands), 2);
    assert_string_equal(add.operands[0].text, "(%rdi)");
    assert_string_equal(add.operands[0].role, "64 bits of memory, read");
    assert_string_equal(add.operands[1].role, "64-bit register, read and written");
    assert_string_equal(add.flags, "reads CF; sets OF, SF, ZF, AF, PF, CF");

    AUTO_EXPLANATION struct explanation divide = explain("f7 f1", SYNTAX_INTEL);
    assert_int_equal(arrlen(divide.operands), 3);
    assert_string_equal(divide.operands[2].text, "edx");
    assert_contains(divide.operands[2].role, "implied");

    AUTO_EXPLANATION struct explanation masked = explain("62 f1 75 29 fc c2", SYNTAX_INTEL);
    assert_string_equal(masked.operands[1].text, "k1");
    assert_null(masked.flags);
    assert_string_equal(masked.extension, "AVX-512BW + VL");

    AUTO_EXPLANATION struct explanation rare = explain("0f 01 00", SYNTAX_INTEL);
    assert_string_equal(rare.mnemonic, "sgdt");
    assert_null(rare.summary);
}

TEST(random_bytes_are_explained_or_refused)
{
    static const uint8_t starts[] = {0x0f, 0x62, 0xc4, 0xc5, 0x8f, 0x66, 0xf3, 0x67};
    uint64_t seed = 1;
    for (size_t round = 0; round < 30000; round++) {
        size_t size = 1 + random_below(&seed, 16);
        AUTO_FREE uint8_t *data = ALLOCATE(uint8_t, size);
        for (size_t i = 0; i < size; i++)
            data[i] = (uint8_t)random_next(&seed);
        if (random_below(&seed, 2))
            data[0] = starts[random_below(&seed, COUNT_OF(starts))];
        struct bytes code = {data, size};
        enum syntax syntax = round % 2 ? SYNTAX_ATT : SYNTAX_INTEL;
        AUTO_BUFFER struct buffer text = {0};
        AUTO_EXPLANATION struct explanation explanation;
        bool decodes = disassembly_explain(code, random_next(&seed), syntax, &explanation);
        assert_int_equal(disassembly_format(code, 0, syntax, (struct address_names){0}, &text),
                         decodes);
        assert_int_equal(text.size > 0, decodes);
        if (explanation.summary && strchr(explanation.summary, '{'))
            fail_msg("%s: %s", buffer_text(&text), explanation.summary);
    }
}

// Explaining is too slow to do millions of times, so a census does it once for each mnemonic in
// each extension, with and without an operand in memory.
enum verdict { UNSEEN, COVERED, MISSING };

struct census {
    ZydisDecoder decoder;
    uint8_t verdicts[ZYDIS_ISA_SET_MAX_VALUE + 1][ZYDIS_MNEMONIC_MAX_VALUE + 1][2];
    size_t counts[MISSING + 1];
};

static struct census *census_create(void)
{
    struct census *census = ALLOCATE(struct census, 1);
    ZydisDecoderInit(&census->decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return census;
}

// Returns the instruction's size, or 0 if there is none.
static size_t census_add(struct census *census, struct bytes code)
{
    ZydisDecodedInstruction zydis;
    if (!ZYAN_SUCCESS(
            ZydisDecoderDecodeInstruction(&census->decoder, NULL, code.data, code.size, &zydis)))
        return 0;
    uint8_t *verdict =
        &census->verdicts[zydis.meta.isa_set][zydis.mnemonic][zydis.raw.modrm.mod == 3];
    if (*verdict == UNSEEN) {
        AUTO_EXPLANATION struct explanation explanation;
        assert_true(disassembly_explain(code, ADDRESS, SYNTAX_INTEL, &explanation));
        if (explanation.summary && strchr(explanation.summary, '{'))
            fail_msg("%s: %s", explanation.mnemonic, explanation.summary);
        *verdict = explanation.summary ? COVERED : MISSING;
    }
    census->counts[*verdict]++;
    return zydis.length;
}

static void check_coverage(const char *path)
{
    struct image *image = image_open(path);
    assert_non_null(image);
    AUTO_BUFFER struct buffer storage = {0};
    struct bytes code = image_section_bytes(image, image_section(image, ".text"), &storage);
    AUTO_FREE struct census *census = census_create();
    while (code.size) {
        size_t size = census_add(census, code);
        code = bytes_slice(code, MAXIMUM(size, 1U), code.size);
    }
    image_destroy(image);
    size_t covered = census->counts[COVERED];
    size_t total = covered + census->counts[MISSING];
    assert_true(total > 10000);
    print_message("%s: %zu of %zu instructions, %.4f%%\n", path, covered, total,
                  100.0 * (double)covered / (double)total);
    assert_true(covered * 100 >= total * 99);
}

TEST(libc_and_libm_are_covered)
{
    static const char *const names[] = {LIBC_SO, LIBM_SO};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        void *library = dlopen(names[i], RTLD_LAZY);
        assert_non_null(library);
        struct link_map *map;
        assert_int_equal(dlinfo(library, RTLD_DI_LINKMAP, &map), 0);
        check_coverage(map->l_name);
        dlclose(library);
    }
}

TEST(cc1_is_covered)
{
    char path[4096] = "";
    FILE *gcc = popen("gcc -print-prog-name=cc1 2>/dev/null", "r");
    assert_non_null(gcc);
    bool is_found = fgets(path, sizeof path, gcc) && path[0] == '/';
    pclose(gcc);
    if (!is_found) {
        print_message("skipped: gcc's cc1 is not installed\n");
        skip();
    }
    path[strcspn(path, "\n")] = '\0';
    check_coverage(path);
}

// Tries every opcode after `start`, with each value of ModRM's reg field, on a register and on
// memory. The SIB byte suits gathers, whose index must differ from their other registers.
static void sweep_opcodes(struct census *census, const uint8_t *start, size_t size)
{
    uint8_t code[ZYDIS_MAX_INSTRUCTION_LENGTH] = {0};
    memcpy(code, start, size);
    code[size + 2] = 0x38;
    for (unsigned opcode = 0; opcode < 256; opcode++) {
        for (unsigned form = 0; form < 16; form++) {
            code[size] = (uint8_t)opcode;
            code[size + 1] = (uint8_t)((form % 2 ? 0xc0 : 0x04) | form / 2 << 3);
            census_add(census, (struct bytes){code, sizeof code});
        }
    }
}

static void sweep_encodings(struct census *census, unsigned map, unsigned prefix, unsigned wide)
{
    // A segment prefix stands in for none.
    static const uint8_t prefixes[] = {0x3e, 0x66, 0xf3, 0xf2};
    uint8_t legacy[] = {prefixes[prefix], 0x40 | wide << 3, 0x0f, map == 2 ? 0x38 : 0x3a};
    sweep_opcodes(census, legacy, 2 + MINIMUM(map, 2U));
    for (unsigned length = 0; map && length < 2; length++) {
        uint8_t vex[] = {0xc4, 0xe0 | map, wide << 7 | 0x78 | length << 2 | prefix};
        sweep_opcodes(census, vex, sizeof vex);
    }
    for (unsigned length = 0; map && length < 3; length++) {
        for (unsigned mask = 0; mask < 2; mask++) {
            uint8_t evex[] = {0x62, 0xf0 | map, wide << 7 | 0x7c | prefix, length << 5 | 8 | mask};
            sweep_opcodes(census, evex, sizeof evex);
        }
    }
}

// Whether `set` is one of `names`, which have spaces around them, or a part of one, as in
// AVX512F_256.
static bool is_among(ZydisISASet set, const char *names)
{
    const char *name = ZydisISASetGetString(set);
    bool has_parts = text_starts_with(name, "AVX512");
    AUTO_FREE char *word = memory_format(" %.*s ", (int)strcspn(name, has_parts ? "_" : ""), name);
    return strstr(names, word);
}

static size_t count_covered(const struct census *census, const char *sets)
{
    bool is_seen[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {0};
    size_t count = 0;
    for (ZydisISASet set = 0; set <= ZYDIS_ISA_SET_MAX_VALUE; set++) {
        if (!is_among(set, sets))
            continue;
        for (ZydisMnemonic mnemonic = 0; mnemonic <= ZYDIS_MNEMONIC_MAX_VALUE; mnemonic++) {
            const uint8_t *verdicts = census->verdicts[set][mnemonic];
            if (verdicts[0] == MISSING || verdicts[1] == MISSING)
                fail_msg("%s has no summary", ZydisMnemonicGetString(mnemonic));
            if ((verdicts[0] || verdicts[1]) && !is_seen[mnemonic]) {
                is_seen[mnemonic] = true;
                count++;
            }
        }
    }
    return count;
}

TEST(every_mnemonic_of_the_vector_extensions_is_covered)
{
    // The counts prove that the sweep reaches each extension.
    static const struct {
        const char *sets;
        size_t at_least;
    } extensions[] = {
        {" SSE SSEMXCSR SSE_PREFETCH FXSAVE FXSAVE64 ", 1},
        {" PENTIUMMMX ", 1},
        {" SSE2 SSE2MMX ", 1},
        {" SSE3 SSE3X87 ", 1},
        {" SSSE3 SSSE3MMX ", 1},
        {" SSE4 SSE42 POPCNT ", 1},
        {" AVX ", 1},
        {" AVX2 AVX2GATHER ", 1},
        {" FMA ", 1},
        {" F16C ", 1},
        {" BMI1 BMI2 ", 1},
        {" AVX512F ", 1},
        {" AVX512BW ", 1},
        {" AVX512DQ ", 1},
        {" AVX512CD ", 1},
    };
    AUTO_FREE struct census *census = census_create();
    for (unsigned map = 0; map < 4; map++)
        for (unsigned prefix = 0; prefix < 4; prefix++)
            for (unsigned wide = 0; wide < 2; wide++)
                sweep_encodings(census, map, prefix, wide);
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        size_t count = count_covered(census, extensions[i].sets);
        print_message("%4zu mnemonics of%s\n", count, extensions[i].sets);
        assert_true(count >= extensions[i].at_least);
    }
}

static bool check_common(struct bytes code)
{
    struct instruction quick;
    if (!decode_common_x86_64(code, ADDRESS, &quick))
        return false;
    struct decoded full;
    assert_true(decode_x86(code, ADDRESS, 8, &full));
    assert_int_equal(quick.size, full.summary.size);
    assert_int_equal(quick.flow, full.summary.flow);
    assert_int_equal(quick.is_padding, full.summary.is_padding);
    assert_int_equal(quick.target, full.summary.target);
    assert_int_equal(quick.memory, full.summary.memory);
    assert_false(decode_common_x86_64(bytes_slice(code, 0, quick.size - 1U), ADDRESS, &quick));
    return true;
}

// Every opcode with every next byte, bare and after a random REX.
TEST(the_quick_decoder_agrees_with_zydis)
{
    uint64_t seed = 1;
    size_t known = 0;
    for (unsigned variant = 0; variant < 4 << 16; variant++) {
        uint64_t words[2] = {random_next(&seed), random_next(&seed)};
        uint8_t *next = (uint8_t *)words;
        if (variant >> 16 & 1)
            *next++ = (uint8_t)(0x40 + random_below(&seed, 16));
        if (variant >> 17)
            *next++ = 0x0f;
        next[0] = (uint8_t)(variant >> 8);
        next[1] = (uint8_t)variant;
        known += check_common((struct bytes){(const uint8_t *)words, sizeof words});
    }
    assert_true(known > 80000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_syntaxes_read_as_objdump_users_expect),
        cmocka_unit_test(names_replace_addresses_and_nothing_else),
        cmocka_unit_test(a_name_may_be_long_and_any_bytes),
        cmocka_unit_test(summaries_fit_the_very_instruction),
        cmocka_unit_test(operands_flags_and_extension_come_from_the_decoder),
        cmocka_unit_test(random_bytes_are_explained_or_refused),
        cmocka_unit_test(the_quick_decoder_agrees_with_zydis),
        cmocka_unit_test(libc_and_libm_are_covered),
        cmocka_unit_test(cc1_is_covered),
        cmocka_unit_test(every_mnemonic_of_the_vector_extensions_is_covered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

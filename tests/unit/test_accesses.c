// From registers to the addresses of accesses, and from those to a summary in the file.
#include "advice/rule.h"
#include "capture/accesses/tally.h"
#include "store_fixture.h"

enum { RAX = REGISTER_FIRST_GENERAL, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8 };
enum { START = 0x1000 };
#define KIB UINT64_C(1024)
#define MIB (KIB * KIB)

struct snippet {
    const uint8_t *start;
    const uint8_t *sampled;
    const uint8_t *end;
};

// The sample lands between the two texts.
#define SNIPPET(name, before, after)                                                             \
    __asm__(".pushsection .rodata\n.intel_syntax noprefix\n" #name "_start:\n" before "\n" #name \
            "_sampled:\n" after "\n" #name "_end:\n.att_syntax\n.popsection");                   \
    extern const uint8_t name##_start[], name##_sampled[], name##_end[];                         \
    static const struct snippet name = {name##_start, name##_sampled, name##_end}

struct seen {
    size_t count;
    struct sighting of[PROBE_MOST_ACCESSES]; // by the address of the instruction
};

static struct seen see(struct snippet snippet, const uint64_t registers[PROBE_REGISTER_COUNT],
                       uint64_t bias)
{
    CLEANUP(address_probe_deinit) struct address_probe probe;
    address_probe_init(&probe, (struct bytes){snippet.start, (size_t)(snippet.end - snippet.start)},
                       START, START + (uint64_t)(snippet.sampled - snippet.start));
    struct sighting sightings[PROBE_MOST_ACCESSES];
    address_probe_read(&probe, registers, bias, sightings);
    struct seen seen = {arrlenu(probe.accesses)};
    array_each (access, probe.accesses) {
        size_t rank = 0;
        array_each (other, probe.accesses)
            rank += other->address < access->address;
        seen.of[rank] = sightings[access - probe.accesses];
    }
    return seen;
}

#define SEE(snippet, ...) see(snippet, (uint64_t[PROBE_REGISTER_COUNT]){__VA_ARGS__}, 0)

static void assert_sighting(struct sighting sighting, uint64_t address, int64_t stride_bytes)
{
    assert_true(sighting.has_address && sighting.has_stride);
    assert_int_equal(sighting.runtime_address, address);
    assert_int_equal(sighting.stride_bytes, stride_bytes);
}

SNIPPET(column, "mov rcx, [rbx]; 1: addsd xmm0, [rax]; add rax, r8",
        "movsd [rdi + rdx * 8], xmm0; inc rdx; cmp rdx, rsi; jne 1b; ret");

TEST(a_loop_gives_strides_and_rounds)
{
    struct seen seen =
        SEE(column, [RAX] = 90000, [R8] = 8000, [RDI] = 500, [RDX] = 10, [RSI] = 100);
    assert_int_equal(seen.count, 2);
    assert_sighting(seen.of[0], 82000, 8000);
    assert_sighting(seen.of[1], 580, 8);
    assert_int_equal(seen.of[0].rounds_left, 90);
}

SNIPPET(product, "1: mov eax, ecx; imul eax, esi; add eax, edx; cdqe; movss xmm0, [rdi + rax * 4]",
        "sub ecx, 1; jne 1b");

TEST(arithmetic_on_halves_keeps_its_sign)
{
    struct seen seen = SEE(product, [RCX] = 3, [RSI] = (uint32_t)-100, [RDX] = 7, [RDI] = 9000,
                           [RAX] = (uint64_t)-293);
    assert_sighting(seen.of[0], 9000 - 4 * 293, 400);
    assert_int_equal(seen.of[0].rounds_left, 3);
}

SNIPPET(chase, "1: add rdx, [rax]; mov rax, [rax + 8]", "test rax, rax; jne 1b");

TEST(a_chase_shows_its_next_node_and_no_stride)
{
    struct seen seen = SEE(chase, [RAX] = 7000);
    assert_int_equal(seen.of[1].runtime_address, 7008);
    assert_false(seen.of[0].has_stride || seen.of[1].has_stride || seen.of[1].rounds_left);
}

SNIPPET(lookup, "ret; mov rcx, [rcx]; lea rax, [rdi + rsi * 8]; mov rax, [rax]",
        "mov rdx, [rsp + 8]; mov rbx, fs:[40]; mov rdx, [rdx]; je 1f; mov rax, [rbp]; 1: ret");

TEST(straight_code_regains_what_it_can_and_stops_at_a_branch)
{
    struct seen seen = SEE(lookup, [RDI] = 4000, [RSI] = 5, [RAX] = 1, [RCX] = 2);
    assert_int_equal(seen.count, 3);
    assert_false(seen.of[0].has_address || seen.of[2].has_address);
    assert_int_equal(seen.of[1].runtime_address, 4040);
}

SNIPPET(calling, "1:", "mov edi, [rbx]; call 2f; mov [rsi], eax; add rbx, 4; jmp 1b; 2: ret");

TEST(a_call_keeps_only_saved_registers)
{
    struct seen seen = SEE(calling, [RBX] = 800, [RSI] = 900);
    assert_sighting(seen.of[0], 800, 4);
    assert_false(seen.of[1].has_address);
}

SNIPPET(nest, "1:",
        "mov rax, rdi; 2: add edx, [rax]; add rax, 4; cmp rax, rsi; jne 2b;"
        "add rdi, 4000; dec ecx; jne 1b");

TEST(an_outer_loop_does_not_lend_its_stride)
{
    struct seen seen = SEE(nest, [RDI] = 800);
    assert_true(seen.of[0].has_address);
    assert_false(seen.of[0].has_stride);
}

SNIPPET(global, "", "lea rax, [rip + 9]; mov eax, [rax + rcx]; ret");

TEST(a_fixed_address_moves_with_its_module)
{
    struct seen seen = see(global, (uint64_t[PROBE_REGISTER_COUNT]){[RCX] = 2}, MIB);
    assert_int_equal(seen.of[0].runtime_address, MIB + START + 7 + 9 + 2);
}

TEST(mutated_code_is_probed_safely)
{
    const struct snippet snippets[] = {column, product, chase, lookup, calling, nest};
    size_t found = 0;
    for (uint64_t round = 0; round < 3000; round++) {
        uint64_t seed = round;
        struct snippet snippet = snippets[round % COUNT_OF(snippets)];
        size_t size = (size_t)(snippet.end - snippet.start);
        AUTO_FREE uint8_t *code = memcpy(ALLOCATE(uint8_t, size), snippet.start, size);
        random_mutate(&seed, code, size);
        uint64_t registers[PROBE_REGISTER_COUNT];
        for (size_t i = 0; i < COUNT_OF(registers); i++)
            registers[i] = random_next(&seed) << random_below(&seed, 64);
        struct seen seen =
            see((struct snippet){code, code + random_below(&seed, size + 1), code + size},
                registers, 0);
        struct access_tally tally = {8};
        for (size_t i = 0; i < 8 * seen.count; i++)
            access_tally_add(&tally, 1, seen.of[i % seen.count]);
        found += seen.count && access_tally_summarize(&tally).alignment;
    }
    assert_in_range(found, 1000, 3000);
}

// Each thread has `region_count` arrays of its own, which lie far apart.
static uint64_t span_of(uint64_t seed, size_t region_count, size_t region_bytes,
                        size_t thread_count)
{
    struct access_tally tally = {8};
    for (size_t i = 0; i < 2000; i++) {
        uint64_t thread = random_below(&seed, thread_count);
        uint64_t region = (thread * region_count + random_below(&seed, region_count) + 1) << 32;
        uint64_t address = i % 100 ? region + random_below(&seed, region_bytes / 8) * 8 : 0;
        access_tally_add(&tally, (uint32_t)thread, (struct sighting){.runtime_address = address});
    }
    return access_tally_summarize(&tally).span_bytes;
}

TEST(a_span_leaves_out_voids_strays_and_other_threads)
{
    for (uint64_t seed = 0; seed < 30; seed++) {
        assert_in_range(span_of(seed, 1, 64 * MIB, 1), 40 * MIB, 100 * MIB);
        assert_in_range(span_of(seed, 3, 4 * KIB, 1), 6 * KIB, 28 * KIB);
        assert_in_range(span_of(seed, 1, 16 * KIB, 40), 8 * KIB, 28 * KIB);
        assert_in_range(span_of(seed, 10, 8, 1), 8, KIB);
    }
    assert_int_equal(span_of(0, 1, MIB, 2000), 0);
}

TEST(a_summary_has_crossings_alignment_stride_and_rounds)
{
    struct access_tally steady = {32};
    struct access_tally varied = {32};
    for (uint32_t i = 0; i < 1000; i++) {
        access_tally_add(&steady, 1,
                         (struct sighting){true, true, 1 + i, 16 + 32 * i, i % 8 ? -32 : 8});
        access_tally_add(&varied, 1, (struct sighting){true, true, 0, UINT64_C(64) * i, i});
    }
    struct access_summary summary = access_tally_summarize(&steady);
    assert_int_equal(summary.samples, 1000);
    assert_int_equal(summary.crossings, 500);
    assert_int_equal(summary.alignment, 16);
    assert_int_equal(summary.pace, PACE_STEADY);
    assert_int_equal(summary.stride_bytes, -32);
    assert_in_range(summary.rounds, 750, 1250);
    summary = access_tally_summarize(&varied);
    assert_int_equal(summary.pace, PACE_VARIED);
    assert_int_equal(summary.alignment, 64);
    assert_in_range(summary.stride_bytes, 250, 750);
    assert_false(summary.crossings || summary.rounds);
}

TEST(a_gather_is_seen_to_go_in_order_and_threads_to_share_a_line)
{
    struct access_tally ordered = {8};
    struct access_tally shuffled = {8};
    struct access_tally neighbours = {8};
    for (uint32_t i = 0; i < 1000; i++) {
        access_tally_add(&ordered, 1, (struct sighting){true, false, 1000 - i, UINT64_C(8) * i});
        access_tally_add(&shuffled, 1,
                         (struct sighting){true, false, 1000 - i, UINT64_C(8) * (i * 617 % 1000)});
        access_tally_add(&neighbours, 1 + i % 2,
                         (struct sighting){true, .runtime_address = UINT64_C(8) * (i % 2)});
    }
    assert_int_equal(access_tally_summarize(&ordered).pace, PACE_ORDERED);
    assert_int_equal(access_tally_summarize(&shuffled).pace, PACE_UNKNOWN);
    assert_int_equal(access_tally_summarize(&ordered).sharing.compared, 0);
    struct access_sharing sharing = access_tally_summarize(&neighbours).sharing;
    assert_int_equal(sharing.same_line, 999);
    assert_int_equal(sharing.same_address, 0);
}

TEST(the_file_keeps_the_latest_summary)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main;solve 5\n");
    struct access_table *table = &fixture.profile.accesses;
    access_table_add(table, (struct access_summary){0x1234, 1, 8, .alignment = 1});
    access_table_add(table, (struct access_summary){0x1200, 1, 9, .alignment = 4});
    access_table_add(table,
                     (struct access_summary){0x1234, 1, 90, 45, MIB, 16, PACE_STEADY, -4096, 300});
    AUTO_BUFFER struct buffer file = write_whole(&fixture.profile);

    AUTO_PROFILE struct profile profile;
    assert_ok(load(buffer_bytes(&file), &profile));
    const struct access_summary *read = access_table_find(&profile.accesses, 1, 0x1234);
    assert_true(read->samples == 90 && read->crossings == 45 && read->span_bytes == MIB &&
                read->alignment == 16 && read->pace == PACE_STEADY && read->stride_bytes == -4096 &&
                read->rounds == 300);
    assert_int_equal(access_table_find(&profile.accesses, 1, 0x1200)->samples, 9);
    assert_null(access_table_find(&profile.accesses, 2, 0x1234));
    assert_true(mutate_rows(file, 300) > 0);
}

SNIPPET(counting, "1: lock inc qword ptr [rdi]", "dec ecx; jne 1b; ret");

// Made up, as a real one would stall every core of the machine.
static bool calls_atomic_split(uint64_t crossings)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main;count:7 500");
    struct profile *profile = &fixture.profile;
    frame_id frame = profile->nodes[profile->stacks[fixture_stack(&fixture, "main;count:7")]].frame;
    module_id module = profile->frames[frame].module;
    profile->frames[frame].address = MIB + (uint64_t)(counting.sampled - counting.start);
    size_t size = (size_t)(counting.end - counting.start);
    struct code code = {module, MIB, (uint8_t *)memory_copy_text(counting.start, size), size};
    arrput(code.lines, ((struct code_line){0, profile->names.frame_locations[frame]}));
    arrput(profile->names.codes, code);
    access_table_add(&profile->accesses,
                     (struct access_summary){MIB, module, 500, crossings, 8, 4});
    assert_ok(fixture_query(&fixture, ""));
    CLEANUP(advice_free) struct advice *list = advice_make(&fixture.analysis);
    return list && strcmp(list->rule->id, "cache-line-split") == 0 && list->saving > 0.9;
}

TEST(an_atomic_operation_across_lines_is_named)
{
    assert_true(calls_atomic_split(500));
    assert_false(calls_atomic_split(0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loop_gives_strides_and_rounds),
        cmocka_unit_test(arithmetic_on_halves_keeps_its_sign),
        cmocka_unit_test(a_chase_shows_its_next_node_and_no_stride),
        cmocka_unit_test(straight_code_regains_what_it_can_and_stops_at_a_branch),
        cmocka_unit_test(a_call_keeps_only_saved_registers),
        cmocka_unit_test(an_outer_loop_does_not_lend_its_stride),
        cmocka_unit_test(a_fixed_address_moves_with_its_module),
        cmocka_unit_test(mutated_code_is_probed_safely),
        cmocka_unit_test(a_span_leaves_out_voids_strays_and_other_threads),
        cmocka_unit_test(a_summary_has_crossings_alignment_stride_and_rounds),
        cmocka_unit_test(the_file_keeps_the_latest_summary),
        cmocka_unit_test(a_gather_is_seen_to_go_in_order_and_threads_to_share_a_line),
        cmocka_unit_test(an_atomic_operation_across_lines_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// The reader of perf.data, on files that the test writes.
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "binary/instruction.h"
#include "binary/symbols.h"
#include "capture/perf/registers.h"
#include "formats/foreign.h"
#include "perf_fixture.h"
#include "query/call_counts.h"

#define FIXTURE CLEANUP(perf_fixture_deinit) struct perf_fixture
#define KERNEL UINT64_C(0xffffffff81000000)
#define OWN_START UINT64_C(0x10000000)
#define CHAIN(...) ((const uint64_t[]){__VA_ARGS__, 0})

// The fixtures point at the first bytes of these, in the test's own file.
#define SAMPLED_CODE __attribute__((used, noinline, no_sanitize("address", "undefined")))
static volatile int sink;
SAMPLED_CODE static void called_often(void)
{
    sink += 2;
}
SAMPLED_CODE static void called_seldom(void)
{
    sink += 3;
}
SAMPLED_CODE static void never_called(void)
{
    sink += 4;
}

struct own_code {
    uint64_t often, seldom, never;
    uint8_t first_size; // of the first instruction, which the three share
};

static struct own_code map_own_code(struct perf_fixture *fixture, bool is_other_build)
{
    struct image *image = image_open("/proc/self/exe");
    struct build_id build_id = image->build_id;
    build_id.bytes[0] ^= is_other_build;
    perf_add_map(fixture, 1, 1, OWN_START, image->size, "/proc/self/exe", &build_id);
    const struct image_segment *segment = image_code_segment(image, 0, image->size);
    struct symbol_table table = {0};
    symbols_add_image(&table, image);
    struct own_code code = {0};
    array_each (symbol, table.symbols) {
        uint64_t address = OWN_START + symbol->address - segment->address + segment->file_offset;
        code.often = strcmp(symbol->name, "called_often") == 0 ? address : code.often;
        code.seldom = strcmp(symbol->name, "called_seldom") == 0 ? address : code.seldom;
        code.never = strcmp(symbol->name, "never_called") == 0 ? address : code.never;
    }
    struct instruction first;
    assert_true(instruction_decode(
        bytes_slice((struct bytes){image->data, image->size}, code.never - OWN_START, 16), 0, 8,
        &first));
    code.first_size = first.size;
    symbols_deinit(&table);
    image_destroy(image);
    return code;
}

// As "PROCESS TIME WEIGHT: LEAF CALLER...", each frame as its module and address.
static void assert_row(const struct profile *profile, size_t series_row, size_t row,
                       const char *expected)
{
    const struct series *series = &profile->series[series_row];
    assert_true(row < series_count(series));
    AUTO_BUFFER struct buffer text = {0};
    buffer_format(&text, "%s %" PRIu64 " %" PRIu64 ":",
                  profile->processes[profile->threads[series->thread[row]].process].name,
                  series->time_ns[row], series->value[row]);
    for (node_id node = profile->stacks[series->stack[row]]; node;
         node = profile->nodes[node].parent) {
        frame_id id = profile->nodes[node].frame;
        if (id == FRAME_TRUNCATED)
            buffer_append_string(&text, " cut");
        else
            buffer_format(&text, " %s+%x",
                          module_name(&profile->modules[profile->frames[id].module]),
                          (uint16_t)profile->frames[id].address);
    }
    assert_string_equal(buffer_text(&text), expected);
}

static void add_lost(struct perf_fixture *fixture, uint32_t type, uint64_t count, uint64_t time_ns)
{
    perf_begin(fixture, type, 0);
    perf_put(fixture, 1, type == PERF_RECORD_LOST ? 8 : 0);
    perf_put(fixture, count, 8);
    perf_end_with_identity(fixture, 1, time_ns, 0);
}

// Two CPUs' buffers: the mapping and the fork stand after the samples that need them.
static void write_story(struct perf_fixture *fixture)
{
    perf_add_event(fixture, "cycles:pp", PERF_SAMPLE_CALLCHAIN)->precise_ip = 2;
    perf_add_event(fixture, "faults", 0)->type = PERF_TYPE_SOFTWARE;
    arrlast(fixture->events).attributes.config = PERF_COUNT_SW_PAGE_FAULTS;
    perf_add_map(fixture, 0, 0, KERNEL, 0x1000, "[kernel.kallsyms]_text", NULL);
    perf_add_exec(fixture, 1, 10, "first");
    perf_add_chained(fixture, (struct fixture_sample){0, 1, 100, 7, 0x1010},
                     CHAIN(PERF_CONTEXT_USER, 0x1014, 0x1021, 0xdead0000));
    perf_add_chained(
        fixture, (struct fixture_sample){0, 2, 130, 9, KERNEL + 0x40},
        CHAIN(PERF_CONTEXT_KERNEL, KERNEL + 0x40, KERNEL + 0x51, PERF_CONTEXT_USER, 0x1030));
    perf_add_round_end(fixture);
    perf_add_map(fixture, 1, 20, 0x1000, 0x1000, "/nowhere/a", NULL);
    perf_add_fork(fixture, 2, 110, 1);
    perf_begin_sample(fixture, (struct fixture_sample){1, 1, 120, 3, 0x1044});
    perf_end(fixture);
    perf_add_exec(fixture, 2, 140, "second");
    perf_add_chained(fixture, (struct fixture_sample){0, 2, 150, 1, 0x1010},
                     CHAIN(PERF_CONTEXT_USER, 0x1010));
    add_lost(fixture, PERF_RECORD_LOST, 5, 160);
    add_lost(fixture, PERF_RECORD_LOST_SAMPLES, 1, 170);
    add_lost(fixture, PERF_RECORD_LOST_SAMPLES, 6, 0);
    perf_add_round_end(fixture);
}

TEST(every_form_reads_alike)
{
    for (unsigned form = 0; form < PERF_FORM_COUNT; form++) {
        FIXTURE fixture = {form};
        write_story(&fixture);
        const struct profile *profile = perf_open_fixture(&fixture);
        assert_true(profile->run.complete);
        assert_int_equal(profile_event_count(profile), 4);
        assert_string_equal(profile->run.host, "elsewhere");
        assert_string_equal(profile->series[1].name, "cycles:pp");
        assert_int_equal(profile->series[1].counting.precision, PRECISION_NO_SKID_ASKED);
        assert_row(profile, 1, 0, "first 0 7: a+10 a+20");
        assert_row(profile, 1, 1, "first 30 9: [kernel]+40 [kernel]+50 a+30");
        assert_row(profile, 1, 2, "second 50 1: [unknown]+1010");
        assert_row(profile, 2, 0, "first 20 3: a+44");
        // The six that perf read at the end include the five that the kernel had told of.
        assert_int_equal(profile->run.lost, 7);
    }
}

TEST(compressed_records_outlast_their_blocks)
{
    enum { COUNT = 60000, HALF = COUNT / 2 };
    FIXTURE fixture = {PERF_FORM_COMPRESSED};
    perf_add_event(&fixture, "cycles", 0);
    for (uint64_t i = 0; i < COUNT; i++) {
        uint64_t time_ns = 1 + i % HALF * 2 + i / HALF;
        perf_begin_sample(&fixture, (struct fixture_sample){0, 1, time_ns, time_ns, 0x10});
        perf_end(&fixture);
        if (i == HALF - 1)
            perf_add_round_end(&fixture);
    }
    const struct series *series = &perf_open_fixture(&fixture)->series[1];
    assert_int_equal(series_count(series), COUNT);
    for (size_t row = 0; row < series_count(series); row++)
        assert_int_equal(series->value[row], row + 1);
}

static void add_group_sample(struct perf_fixture *fixture, uint64_t leader, uint64_t member)
{
    perf_begin_sample(fixture, (struct fixture_sample){0, 1, leader, 1, 0x10});
    const uint64_t words[] = {2, 999, leader, 1, member, 2};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        perf_put(fixture, words[i], 8);
    perf_end(fixture);
}

static void write_group(struct perf_fixture *fixture)
{
    for (int i = 0; i < 2; i++)
        perf_add_event(fixture, "cycles", PERF_SAMPLE_READ)->read_format =
            PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED;
    add_group_sample(fixture, 100, 4);
    add_group_sample(fixture, 210, 4);
    add_group_sample(fixture, 300, 9);
}

TEST(a_leader_samples_for_its_group)
{
    FIXTURE fixture = {PERF_FORM_SWAPPED};
    write_group(&fixture);
    const struct profile *profile = perf_open_fixture(&fixture);
    assert_string_equal(profile->series[2].name, "cycles#2");
    assert_row(profile, 1, 1, "[unknown] 110 110: [unknown]+10");
    assert_row(profile, 2, 1, "[unknown] 200 5: [unknown]+10");
    assert_int_equal(profile->series[2].weight, 9);
}

static void add_call_stack(struct perf_fixture *fixture, uint64_t time_ns, uint64_t depth)
{
    perf_begin_sample(fixture, (struct fixture_sample){0, 1, time_ns, 1, 0x1001});
    const uint64_t words[] = {3, PERF_CONTEXT_USER, 0x1001, 0x1999, depth, 0};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        perf_put(fixture, words[i], 8);
    for (uint64_t i = 0; i < 3 * depth; i++)
        perf_put(fixture, i % 3 ? 0 : 0x1010 + i, 8);
    perf_end(fixture);
}

static void write_call_stacks(struct perf_fixture *fixture)
{
    perf_add_event(fixture, "cycles", PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK)
        ->branch_sample_type = PERF_SAMPLE_BRANCH_CALL_STACK | PERF_SAMPLE_BRANCH_HW_INDEX;
    perf_add_map(fixture, 1, 1, 0x1000, 0x1000, "/nowhere/a", NULL);
    add_call_stack(fixture, 5, 2);
    add_call_stack(fixture, 6, 32);
}

TEST(branch_records_give_stacks)
{
    FIXTURE fixture = {0};
    write_call_stacks(&fixture);
    const struct profile *profile = perf_open_fixture(&fixture);
    assert_row(profile, 1, 0, "[unknown] 0 1: a+1 a+10 a+13");
    assert_int_equal(fixture.recording.index.truncated_count, 1);
    assert_false(profile->run.counts_calls);
}

static void write_stack_copy(struct perf_fixture *fixture)
{
    perf_add_event(fixture, "cycles", PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)
        ->sample_regs_user = perf_register_mask();
    perf_add_map(fixture, 1, 1, 0x1000, 0x1000, "//anon", NULL);
    perf_begin_sample(fixture, (struct fixture_sample){0, 1, 5, 1, 0x1001});
    perf_put(fixture, PERF_SAMPLE_REGS_ABI_64, 8);
    for (int i = 0; i < __builtin_popcountll(perf_register_mask()); i++)
        perf_put(fixture, 0x1001, 8);
    const uint64_t words[] = {16, 0x2000, 0x1021, 16};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        perf_put(fixture, words[i], 8);
    perf_end(fixture);
}

TEST(a_stack_copy_is_unwound_only_on_its_architecture)
{
    FIXTURE native = {0};
    write_stack_copy(&native);
    assert_row(perf_open_fixture(&native), 1, 0,
               "[unknown] 0 1: [anonymous]+1001 [anonymous]+1020 cut");
    FIXTURE foreign = {.architecture = "aarch64"};
    write_stack_copy(&foreign);
    assert_row(perf_open_fixture(&foreign), 1, 0, "[unknown] 0 1: [anonymous]+1001 cut");
    assert_int_equal(foreign.recording.profile.run.foreign_copies, 1);
}

static function_id find_function(const struct profile_index *index, const char *name)
{
    for (function_id id = FIRST_STORED_FUNCTION; id < index->by_function.count; id++)
        if (strcmp(index->function_names[id], name) == 0)
            return id;
    return 0;
}

TEST(only_the_recorded_build_gives_names)
{
    for (int is_other_build = 0; is_other_build < 2; is_other_build++) {
        FIXTURE fixture = {0};
        perf_add_event(&fixture, "cycles", 0);
        uint64_t ip = map_own_code(&fixture, is_other_build).often;
        perf_begin_sample(&fixture, (struct fixture_sample){0, 1, 5, 1, ip});
        perf_end(&fixture);
        perf_open_fixture(&fixture);
        assert_int_equal(!find_function(&fixture.recording.index, "called_often"), is_other_build);
    }
}

TEST(a_kernel_of_another_boot_is_named_from_the_copy_of_its_symbols)
{
    char home[] = "/tmp/dogfish-test-XXXXXX";
    assert_non_null(mkdtemp(home));
    setenv("HOME", home, true);
    AUTO_CLOSE int folder = open(home, O_DIRECTORY | O_CLOEXEC);
    static const char *const paths[] = {".debug", ".debug/.build-id", ".debug/.build-id/ab",
                                        ".debug/.build-id/ab/cd"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        assert_int_equal(mkdirat(folder, paths[i], 0700), 0);
    const char *list = ".debug/.build-id/ab/cd/kallsyms";
    const char text[] =
        "ffffffff9a000000 T _text\nffffffff9a000100 T wanted\nffffffff9a000200 t next\n";
    AUTO_CLOSE int file = openat(folder, list, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    assert_true(file_write_fully(file, text, strlen(text)));

    for (int is_other_build = 0; is_other_build < 2; is_other_build++) {
        FIXTURE fixture = {0};
        perf_add_event(&fixture, "cycles", 0);
        perf_add_map(&fixture, 0, 0, KERNEL, 0x1000, "[kernel.kallsyms]_text",
                     &(struct build_id){2, {0xab, 0xcd + is_other_build}});
        perf_begin_sample(&fixture, (struct fixture_sample){0, 1, 5, 1, KERNEL + 0x1ff});
        perf_end(&fixture);
        perf_open_fixture(&fixture);
        assert_true(
            find_function(&fixture.recording.index, is_other_build ? "[kernel]" : "wanted"));
    }
    unlinkat(folder, list, 0);
    for (size_t i = COUNT_OF(paths); i-- > 0;)
        unlinkat(folder, paths[i], AT_REMOVEDIR);
    rmdir(home);
}

enum { ROUNDS = 100000, OFTEN = 20, STEPS = 2 * (OFTEN + 1), WINDOW = 8 };

enum sampled { TAKEN_BRANCHES, CYCLES, INSTRUCTIONS, SAMPLED_COUNT };

// In each round, never_called() calls one function 20 times, and then one that takes most cycles.
// Even steps are calls, and odd ones returns.
static uint64_t gap_after(enum sampled sampled, size_t step)
{
    if (sampled == CYCLES)
        return step == STEPS - 2 ? 900 : 5;
    return sampled == INSTRUCTIONS && step % 2 == 0 ? 2 : 1;
}

static void write_calls(struct perf_fixture *fixture, enum sampled sampled, size_t sample_count)
{
    static const char *const names[] = {"br_inst_retired.near_taken", "cycles", "instructions"};
    struct perf_event_attr *attributes =
        perf_add_event(fixture, names[sampled], PERF_SAMPLE_BRANCH_STACK);
    attributes->type = sampled == TAKEN_BRANCHES ? PERF_TYPE_RAW : PERF_TYPE_HARDWARE;
    attributes->config = sampled == CYCLES ? PERF_COUNT_HW_CPU_CYCLES : PERF_COUNT_HW_INSTRUCTIONS;
    attributes->branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
    struct own_code code = map_own_code(fixture, false);
    uint64_t caller = code.never + code.first_size;
    uint64_t round_length = 0;
    for (size_t step = 0; step < STEPS; step++)
        round_length += gap_after(sampled, step);
    uint64_t period = round_length * ROUNDS / sample_count;
    uint64_t seed = 7;
    for (size_t i = 0; i < sample_count; i++) {
        size_t latest = 0;
        for (uint64_t left = random_below(&seed, round_length); left >= gap_after(sampled, latest);
             latest++)
            left -= gap_after(sampled, latest);
        perf_begin_sample(fixture, (struct fixture_sample){0, 1, 5 + i, period, caller});
        perf_put(fixture, WINDOW, 8);
        for (size_t age = 0; age < WINDOW; age++) {
            size_t step = (latest + STEPS - age) % STEPS;
            uint64_t callee = step / 2 == OFTEN ? code.seldom : code.often;
            uint64_t cycles = gap_after(CYCLES, (step + STEPS - 1) % STEPS);
            perf_put(fixture, step % 2 ? callee + code.first_size : caller, 8);
            perf_put(fixture, step % 2 ? caller : callee, 8);
            perf_put(fixture, cycles << (fixture->form & PERF_FORM_SWAPPED ? 44 : 4), 8);
        }
        perf_end(fixture);
    }
}

static void assert_estimate(const struct function_calls *calls, uint64_t truth)
{
    assert_int_equal(calls->kind, CALLS_ALL);
    assert_in_range(calls->margin, 1, truth / 4);
    assert_in_range(calls->count, truth - calls->margin * 3 / 2, truth + calls->margin * 3 / 2);
    assert_contains(call_counts_reason(calls), "estimated from branch records");
}

TEST(calls_are_estimated_from_branch_records)
{
    for (enum sampled sampled = 0; sampled < SAMPLED_COUNT; sampled++) {
        FIXTURE fixture = {sampled == CYCLES ? PERF_FORM_SWAPPED : 0};
        write_calls(&fixture, sampled, 5000);
        perf_open_fixture(&fixture);
        const struct profile_index *index = &fixture.recording.index;
        struct query query = {0};
        CLEANUP(analysis_deinit) struct analysis analysis;
        assert_ok(analysis_init(&analysis, index, &query));
        CLEANUP(call_counts_deinit) struct call_counts counts;
        call_counts_init(&counts, &analysis);
        assert_estimate(&counts.functions[find_function(index, "called_often")],
                        (uint64_t)OFTEN * ROUNDS);
        assert_estimate(&counts.functions[find_function(index, "called_seldom")], ROUNDS);
        assert_int_equal(counts.functions[find_function(index, "never_called")].kind,
                         CALLS_IN_NO_RECORD);
    }
}

TEST(calls_are_not_estimated_without_a_scale)
{
    FIXTURE fixture = {0};
    write_calls(&fixture, TAKEN_BRANCHES, 10);
    fixture.events->name = "r1234";
    const struct profile *profile = perf_open_fixture(&fixture);
    assert_false(profile->run.counts_calls);
    assert_string_equal(arrlast(profile->remarks).id, "calls-unknown");
}

// From a block of just that size, so that a sanitizer sees any read past it. False if refused.
static bool read_bytes(struct bytes bytes, struct profile *profile)
{
    profile_init(profile);
    if (!perf_data_format.recognizes(bytes))
        return false;
    AUTO_FREE uint8_t *copy = memcpy(memory_resize(NULL, bytes.size), bytes.data, bytes.size);
    struct foreign_file file = {
        "test", {copy, bytes.size}, &(struct open_options){.is_wary = true}};
    struct error *error = perf_data_format.read(&file, profile);
    bool is_read = !error;
    error_free(error);
    if (is_read) {
        CLEANUP(index_deinit) struct profile_index index;
        assert_ok(index_init(&index, profile));
    }
    return is_read;
}

TEST(a_cut_file_opens_up_to_the_cut)
{
    for (unsigned form = 0; form < PERF_FORM_COUNT; form++) {
        FIXTURE fixture = {form};
        write_story(&fixture);
        perf_finish(&fixture);
        uint64_t count = 0;
        size_t unnoticed = 0;
        for (size_t size = 1; size < fixture.file.size; size++) {
            CLEANUP(profile_deinit) struct profile profile;
            if (!read_bytes((struct bytes){fixture.file.data, size}, &profile)) {
                assert_int_equal(count, 0);
                continue;
            }
            assert_true(profile_event_count(&profile) >= count);
            count = profile_event_count(&profile);
            unnoticed += profile.run.complete;
            if (!profile.run.complete)
                assert_contains(profile.damage, "cut off");
        }
        // A pipe that ends between two records may look whole.
        assert_in_range(unnoticed, 0, form & PERF_FORM_PIPE ? 15 : 0);
        if (form != (form | PERF_FORM_PIPE | PERF_FORM_COMPRESSED))
            assert_int_equal(count, 4);
    }
}

static void write_few_calls(struct perf_fixture *fixture)
{
    write_calls(fixture, CYCLES, 3);
}

TEST(mutations_do_no_harm)
{
    static void (*const writers[])(struct perf_fixture *) = {
        write_story, write_group, write_call_stacks, write_stack_copy, write_few_calls};
    uint64_t seed = 1;
    size_t opened = 0;
    for (size_t kind = 0; kind < PERF_FORM_COUNT * COUNT_OF(writers); kind++) {
        FIXTURE fixture = {kind % PERF_FORM_COUNT};
        writers[kind / PERF_FORM_COUNT](&fixture);
        perf_finish(&fixture);
        for (int i = 0; i < 100; i++) {
            AUTO_FREE char *copy = memory_copy_text(fixture.file.data, fixture.file.size);
            random_mutate(&seed, (uint8_t *)copy, fixture.file.size);
            CLEANUP(profile_deinit) struct profile profile;
            opened += read_bytes((struct bytes){(uint8_t *)copy, fixture.file.size}, &profile);
        }
    }
    assert_true(opened > 2000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_reads_alike),
        cmocka_unit_test(compressed_records_outlast_their_blocks),
        cmocka_unit_test(a_leader_samples_for_its_group),
        cmocka_unit_test(branch_records_give_stacks),
        cmocka_unit_test(a_stack_copy_is_unwound_only_on_its_architecture),
        cmocka_unit_test(only_the_recorded_build_gives_names),
        cmocka_unit_test(a_kernel_of_another_boot_is_named_from_the_copy_of_its_symbols),
        cmocka_unit_test(calls_are_estimated_from_branch_records),
        cmocka_unit_test(calls_are_not_estimated_without_a_scale),
        cmocka_unit_test(a_cut_file_opens_up_to_the_cut),
        cmocka_unit_test(mutations_do_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

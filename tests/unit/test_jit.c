// The readers of jitdump and perf map files, and the renames that they lead to.
#include <sys/mman.h>
#include <unistd.h>

#include "abi/java_agent.h"
#include "base/file.h"
#include "capture/jit/log.h"
#include "model/stack_builder.h"
#include "unit.h"

#define AUTO_LOG CLEANUP(jit_log_deinit) struct jit_log

static const struct jit_clocks clocks = {.now.time_ns = 1000};

static struct jit_log new_log(void)
{
    return (struct jit_log){memfd_create("log", MFD_CLOEXEC)};
}

static void append(const struct jit_log *log, const void *data, size_t size)
{
    assert_true(file_write_fully(log->descriptor, data, size));
}

static void append_text(const struct jit_log *log, const char *text)
{
    append(log, text, strlen(text));
}

static const char *name_of(const struct jit_log *log, size_t index)
{
    const struct jit_code *codes = memory_require(log->history.codes);
    return intern_text(&log->history.names, codes[index].name);
}

// Lines and a load of 4 bytes at 0x1000, and their move to 0x2000, as V8 would write them.
static struct buffer make_dump(void)
{
    struct buffer dump = {0};
    buffer_append(&dump, (uint32_t[]){0x4a695444, 1, 40, 62, 0xdeadbeef, 7, 0, 0, 0, 0}, 40);
    buffer_append(&dump, (uint64_t[]){map_pair(71, 2), 90, 0x1000, 2, 0x1040, 5}, 48);
    buffer_append(&dump, "a.js", 5);
    buffer_append(&dump, (uint64_t[]){0x1042, 6}, 16);
    buffer_append(&dump, "\xff", 2);
    buffer_append(&dump, (uint64_t[]){map_pair(62, 0), 100, 7, 0x1000, 0x1000, 4, 9}, 56);
    buffer_append(&dump, "f\0\x90\x90\x90\xc3", 6);
    buffer_append(&dump, (uint64_t[]){map_pair(64, 1), 200, 7, 0x2000, 0x1000, 0x2000, 4, 9}, 64);
    return dump;
}

TEST(a_dump_may_come_a_byte_at_a_time)
{
    AUTO_BUFFER struct buffer dump = make_dump();
    AUTO_LOG log = new_log();
    for (size_t i = 0; i < dump.size; i++) {
        append(&log, dump.data + i, 1);
        jitdump_read(&log, clocks);
    }
    assert_false(log.is_damaged || log.is_cut || log.lacks_stamps);
    assert_int_equal(arrlenu(log.history.codes), 2);
    const struct jit_code *codes = memory_require(log.history.codes), *moved = &codes[1];
    assert_int_equal(moved->start, 0x2000);
    assert_int_equal(moved->earliest_ns, 200);
    assert_string_equal(name_of(&log, 1), "f");
    CLEANUP(generated_piece_deinit)
    struct generated_piece piece = {memory_copy_string("f"), .size = moved->size};
    jitdump_describe(&log, moved, &piece);
    assert_memory_equal(piece.bytes, "\x90\x90\x90\xc3", 4);
    assert_int_equal(arrlenu(piece.lines), 2);
    assert_int_equal(piece.lines[1].offset, 2);
    assert_int_equal(piece.lines[1].line, 6);
    assert_string_equal(piece.files[piece.lines[1].file], "a.js");

    CLEANUP(generated_piece_deinit)
    struct generated_piece baseline = {memory_copy_string("JS:^f a.js:5:1"), .size = moved->size};
    jitdump_describe(&log, moved, &baseline);
    assert_non_null(baseline.bytes);
    assert_int_equal(arrlenu(baseline.lines), 0);
}

static void append_load(const struct jit_log *log, uint64_t start, uint64_t size)
{
    append(log, (uint64_t[]){map_pair(58, 0), JITDUMP_EARLIEST_STAMP, 7, start, start, size, 0},
           56);
    append(log, "f", 2);
}

static void append_unload(const struct jit_log *log, uint64_t start, uint64_t time_ns)
{
    append(log, (uint64_t[]){map_pair(24, JITDUMP_RECORD_UNLOAD), time_ns, start}, 24);
}

TEST(code_dates_from_the_unload_of_what_it_replaces)
{
    AUTO_BUFFER struct buffer dump = make_dump();
    AUTO_LOG log = new_log();
    append(&log, dump.data, 40);
    append_load(&log, 0x1000, 0x200);
    append_load(&log, 0x1300, 0x200);
    append_unload(&log, 0x1000, 100);
    append_unload(&log, 0x1300, 200);
    append_unload(&log, 0x1100, 300); // no code starts there
    const uint64_t loads[][3] = {{0x1100, 0x100, 100}, {0xf00, 0x500, 200}, {0x2000, 0x100, 1}};
    for (size_t i = 0; i < COUNT_OF(loads); i++)
        append_load(&log, loads[i][0], loads[i][1]);
    jitdump_read(&log, clocks);
    assert_int_equal(arrlenu(log.history.codes), 5);
    const struct jit_code *codes = memory_require(log.history.codes);
    for (size_t i = 0; i < COUNT_OF(loads); i++) {
        assert_int_equal(codes[2 + i].earliest_ns, loads[i][2]);
        assert_int_equal(codes[2 + i].latest_ns, loads[i][2]);
    }
    assert_true(log.horizon_ns < 100);
}

// Of two lines, whose second has 9 bytes of path and padding.
static void assert_path_is_recovered(const char *name, const char *second_path)
{
    AUTO_BUFFER struct buffer dump = make_dump();
    AUTO_LOG log = new_log();
    append(&log, dump.data, 40);
    append(&log, (uint64_t[]){map_pair(80, 2), 90, 0x1000, 2, 0x1040, 5}, 48);
    append(&log, "\1\0\0\0\0\2", 7);
    append(&log, (uint64_t[]){0x1042, 6}, 16);
    append(&log, second_path, 9);
    jitdump_read(&log, clocks);
    CLEANUP(generated_piece_deinit)
    struct generated_piece piece = {memory_copy_string(name), .size = 4};
    jitdump_describe(&log, &(struct jit_code){.lines_offset = 40}, &piece);
    assert_int_equal(arrlenu(piece.lines), 2);
    assert_int_equal(piece.lines[1].line, 6);
    assert_string_equal(piece.files[piece.lines[1].file], "a b.js");
}

TEST(a_path_that_v8_has_garbled_is_taken_from_the_name)
{
    assert_path_is_recovered("JS:*get x a b.js:4:1", "\1\0\0\0\0\2\0\0");
    assert_path_is_recovered("LazyCompile:*get x a b.js:4", "\xff\0\0\0\0\0\0\0");
}

TEST(a_map_tells_between_which_readings_code_came)
{
    AUTO_LOG log = new_log();
    perf_map_read(&log, 10);
    append_text(&log, "0x1000 0x10 with spaces \r\nnonsense\n1 ffffffffffffffff huge\n");
    perf_map_read(&log, 20);
    append_text(&log, "1000 8 seco");
    perf_map_read(&log, 30);
    assert_true(log.is_cut);
    append_text(&log, "nd\n");
    perf_map_read(&log, 40);
    assert_int_equal(arrlenu(log.history.codes), 2);
    assert_string_equal(name_of(&log, 0), "with spaces");
    assert_string_equal(name_of(&log, 1), "second");
    assert_int_equal(log.history.codes[1].earliest_ns, 10);
    assert_int_equal(log.history.codes[1].latest_ns, 40);
}

TEST(a_stale_map_counts_once_it_grows_or_is_written_anew)
{
    AUTO_LOG log = new_log();
    append_text(&log, "1000 10 stale\n");
    perf_map_skip(&log);
    append_text(&log, "2000 10 appended\n");
    perf_map_read(&log, 10);
    assert_int_equal(lseek(log.descriptor, 0, SEEK_SET), 0);
    append_text(&log, "3000 10 written anew, and longer than before\n");
    perf_map_read(&log, 20);
    assert_int_equal(arrlenu(log.history.codes), 2);
    assert_string_equal(name_of(&log, 0), "appended");
    assert_int_equal(log.history.codes[1].start, 0x3000);
}

TEST(the_history_finds_what_a_scan_finds)
{
    uint64_t seed = 1;
    CLEANUP(jit_history_deinit) struct jit_history history = {0};
    for (uint64_t i = 1; i <= 300; i++) {
        struct jit_code code = {random_below(&seed, 20000), .latest_ns = i};
        code.size = 1 + random_below(&seed, (size_t)2 << random_below(&seed, 13));
        jit_history_add(&history, code, (struct bytes){0});
    }
    for (int round = 0; round < 500; round++) {
        uint64_t address = random_below(&seed, 21000), from_ns = random_below(&seed, 300);
        AUTO_ARRAY uint32_t *found = jit_history_find(&history, address, 0, from_ns);
        size_t count = arrlenu(found);
        for (uint32_t number = 300; number > 0; number--) {
            const struct jit_code *code = &history.codes[number - 1];
            if (address - code->start >= code->size)
                continue;
            assert_true(count > 0 && found[--count] == number);
            if (code->latest_ns <= from_ns)
                break;
        }
        assert_int_equal(count, 0);
    }
}

static void check_codes(const struct jit_log *log)
{
    array_each (code, log->history.codes) {
        assert_true(code->size && code->start + code->size <= UINT64_C(1) << 48);
        CLEANUP(generated_piece_deinit)
        struct generated_piece piece = {memory_copy_string("a b cde:1:2"), .size = code->size};
        jitdump_describe(log, code, &piece);
        array_each (line, piece.lines)
            assert_true(line->offset < piece.size && line->file < arrlenu(piece.files));
    }
}

TEST(mutated_files_give_only_sound_codes)
{
    uint64_t seed = 2;
    for (int round = 0; round < 1500; round++) {
        AUTO_BUFFER struct buffer dump = make_dump();
        random_mutate(&seed, dump.data, dump.size);
        AUTO_LOG log = new_log();
        append(&log, dump.data, dump.size);
        jitdump_read(&log, clocks);
        check_codes(&log);
    }
    for (int round = 0; round < 300; round++) {
        uint8_t text[] = "7f0000001000 40 first\n0x7f0000001020 0x8 second one\n";
        random_mutate(&seed, text, sizeof text - 1);
        AUTO_LOG log = new_log();
        append(&log, text, sizeof text - 1);
        perf_map_read(&log, 10);
        check_codes(&log);
    }
}

TEST(a_rename_holds_for_its_pid_from_its_time)
{
    CLEANUP(profile_deinit) struct profile profile;
    profile_init(&profile);
    CLEANUP(stack_builder_deinit) struct stack_builder builder = {&profile};
    enum { BARE = 1, LEAF, FIRST, SECOND };
    for (uint64_t address = BARE; address <= SECOND; address++)
        stack_builder_frame(&builder, 0, address);
    node_id leaf = stack_builder_node(&builder, stack_builder_node(&builder, 0, BARE), LEAF);
    stack_id stack = stack_builder_stack(&builder, leaf);
    for (uint32_t id = 1; id <= 2; id++) {
        arrput(profile.processes, (struct process){.pid = id});
        arrput(profile.threads, (struct thread){.process = id});
    }
    struct series *series = profile_add_series(&profile, "cpu-clock", 1);
    // With 5 ns dropped, the samples were taken at 5, 15, 25 and 35.
    profile.run.dropped_ns = 5;
    for (uint64_t i = 0; i < 4; i++)
        series_add(series, 10 * i, stack, i < 3 ? 1 : 2, 0);
    arrput(profile.renames, ((struct rename){1, BARE, FIRST, 10}));
    arrput(profile.renames, ((struct rename){1, BARE, LEAF, 25}));
    arrput(profile.renames, ((struct rename){1, BARE, SECOND, 24}));
    renames_apply(&profile);
    const frame_id callers[] = {BARE, FIRST, SECOND, BARE};
    for (size_t row = 0; row < COUNT_OF(callers); row++) {
        struct node node = profile.nodes[profile.stacks[series->stack[row]]];
        assert_int_equal(node.frame, LEAF);
        assert_int_equal(profile.nodes[node.parent].frame, callers[row]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dump_may_come_a_byte_at_a_time),
        cmocka_unit_test(code_dates_from_the_unload_of_what_it_replaces),
        cmocka_unit_test(a_path_that_v8_has_garbled_is_taken_from_the_name),
        cmocka_unit_test(a_map_tells_between_which_readings_code_came),
        cmocka_unit_test(a_stale_map_counts_once_it_grows_or_is_written_anew),
        cmocka_unit_test(the_history_finds_what_a_scan_finds),
        cmocka_unit_test(mutated_files_give_only_sound_codes),
        cmocka_unit_test(a_rename_holds_for_its_pid_from_its_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Patched code does what it did before, and counts. It is run here, in this process.
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

#include "capture/calls/architecture.h"
#include "unit.h"

enum { PAGE = 4096, HELPER_OFFSET = 0x100, DATA_OFFSET = 0x200 };

typedef long function(long value, long (*helper)(long));

struct bench {
    uint8_t *memory; // a page of the program, and one of trampolines
    void *owners;
    struct board board;
    struct trampolines trampolines;
};

#define CODE(text) ((struct bytes){(const uint8_t *)(text), sizeof(text) - 1})

static enum entry_state set_up(struct bench *bench, struct bytes code, bool has_lanes,
                               bool by_caller)
{
    uint8_t *memory = mmap(NULL, 2 * (size_t)PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(memory, MAP_FAILED);
    memset(memory, 0x50, PAGE); // no padding
    memcpy(memory, code.data, code.size);
    struct bytes helper = CODE("\x48\x8b\x04\x24\xc3"); // gives its return address
    memcpy(memory + HELPER_OFFSET, helper.data, helper.size);
    memcpy(memory + DATA_OFFSET, (uintptr_t[]){(uintptr_t)memory + HELPER_OFFSET}, 8);

    *bench = (struct bench){memory, has_lanes ? ALLOCATE(uint8_t, BOARD_OWNERS_BYTES) : NULL};
    assert_ok(board_open(board_choose_shape(2, by_caller), (uint32_t)getpid(), &bench->board));
    bench->trampolines =
        (struct trampolines){(uintptr_t)memory + PAGE, (uintptr_t)shmat(bench->board.id, NULL, 0),
                             (uintptr_t)bench->owners, bench->board.shape};
    trampolines_begin(&bench->trampolines);
    uint8_t patch[PATCH_BYTES];
    struct prologue prologue = {{memory, PAGE}, code.size, PAGE, (uintptr_t)memory - PAGE};
    enum entry_state state = trampolines_add(&bench->trampolines, &prologue, 1, patch);
    memcpy(memory + PAGE, bench->trampolines.code.data, bench->trampolines.code.size);
    if (state == ENTRY_COUNTED)
        memcpy(memory, patch, sizeof patch);
    return state;
}

static void tear_down(struct bench *bench)
{
    shmdt((void *)bench->trampolines.board_address);
    board_close(&bench->board);
    buffer_deinit(&bench->trampolines.code);
    arrfree(bench->trampolines.detours);
    free(bench->owners);
    munmap(bench->memory, 2 * (size_t)PAGE);
}

static long run(const struct bench *bench, long value)
{
    return ((function *)bench->memory)(value, (long (*)(long))(bench->memory + HELPER_OFFSET));
}

TEST(moved_instructions_do_the_same)
{
    const struct {
        struct bytes code;
        long argument;
        long result;
        bool is_offset; // the result is from the function's start
    } cases[] = {
        // mov rax, rdi; inc rax; ret
        {CODE("\x48\x89\xf8\x48\xff\xc0\xc3"), 41, 42},
        // lea eax, [rdi + 1]; ret; nop
        {CODE("\x8d\x47\x01\xc3\x90"), 1, 2},
        // mov rax, [the data]; ret
        {CODE("\x48\x8b\x05\xf9\x01\x00\x00\xc3"), 0, HELPER_OFFSET, true},
        // cmp byte [the helper], 0x48; sete al; movzx eax, al; ret
        {CODE("\x80\x3d\xf9\x00\x00\x00\x48\x0f\x94\xc0\x0f\xb6\xc0\xc3"), 0, 1},
        // test edi, edi; jz +3; mov eax, edi; ret; mov eax, 7; ret
        {CODE("\x85\xff\x74\x03\x89\xf8\xc3\xb8\x07\x00\x00\x00\xc3"), 0, 7},
        {CODE("\x85\xff\x74\x03\x89\xf8\xc3\xb8\x07\x00\x00\x00\xc3"), 3, 3},
        // jmp +3; int3; int3; int3; mov eax, edi; ret
        {CODE("\xeb\x03\xcc\xcc\xcc\x89\xf8\xc3"), 9, 9},
        // push rbx; call the helper; pop rbx; ret
        {CODE("\x53\xe8\xfa\x00\x00\x00\x5b\xc3"), 0, 6, true},
        // call [the data]; ret
        {CODE("\xff\x15\xfa\x01\x00\x00\xc3"), 0, 6, true},
        // mov rax, rsi; call rax; ret
        {CODE("\x48\x89\xf0\xff\xd0\xc3"), 0, 5, true},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        struct bench bench;
        bool has_lanes = i % 2 && trampolines_can_tell_threads();
        assert_int_equal(set_up(&bench, cases[i / 2].code, has_lanes, false), ENTRY_COUNTED);
        long base = cases[i / 2].is_offset ? (long)bench.memory : 0;
        for (int round = 0; round < 3; round++)
            assert_int_equal(run(&bench, cases[i / 2].argument), base + cases[i / 2].result);
        assert_int_equal(board_sum(&bench.board, 0), 0);
        assert_int_equal(board_sum(&bench.board, 1), 3);
        tear_down(&bench);
    }
}

TEST(what_cannot_be_moved_leaves_nothing_behind)
{
    const struct {
        struct bytes code;
        enum entry_state state;
    } cases[] = {
        {CODE("\x31\xc0\xc3"), ENTRY_TOO_SHORT},                 // no padding follows
        {CODE("\x31\xc0"), ENTRY_TOO_SHORT},                     // runs on into the next
        {CODE("\xff\xd6\x31\xc0\xc3"), ENTRY_JUMPED_INTO},       // call rsi returns to byte 2
        {CODE("\xe3\x03\x31\xc0\xc3\xc3"), ENTRY_IMMOVABLE},     // jrcxz
        {CODE("\x31\xc0\x0f\x05\xc3"), ENTRY_IMMOVABLE},         // syscall
        {CODE("\x0f\x0b\x90\x90\x90"), ENTRY_IMMOVABLE},         // ud2
        {CODE("\x53\xff\x54\x24\x10\xc3"), ENTRY_IMMOVABLE},     // call [rsp + 16]
        {CODE("\x8b\x05\x00\x00\x00\x80\xc3"), ENTRY_IMMOVABLE}, // a load from out of reach
        {CODE("\x06\x06\x06\x06\x06"), ENTRY_IMMOVABLE},         // no instruction
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct bench bench;
        assert_int_equal(set_up(&bench, cases[i].code, false, false), cases[i].state);
        assert_int_equal(bench.trampolines.code.size, TRAMPOLINE_SHARED_BYTES);
        assert_int_equal(arrlenu(bench.trampolines.detours), 1);
        tear_down(&bench);
    }
}

TEST(a_full_table_of_callers_loses_no_call)
{
    struct bench bench;
    assert_int_equal(set_up(&bench, CODE("\x48\x89\xf8\x48\xff\xc0\xc3"), false, true),
                     ENTRY_COUNTED);
    memset((void *)(bench.trampolines.board_address + BOARD_KEYS_OFFSET), 0xff,
           bench.board.shape.key_count * sizeof(uint64_t));
    assert_int_equal(run(&bench, 1), 2);
    assert_int_equal(board_sum(&bench.board, 1), 1);
    tear_down(&bench);
}

static uint64_t places_in(struct bytes code, uint64_t straight_bytes)
{
    uint8_t padded[64] = {0};
    memcpy(padded, code.data, code.size);
    struct prologue prologue = {{padded, sizeof padded}, code.size, PAGE};
    AUTO_ARRAY struct switch_place *places = switch_places_list(&prologue, straight_bytes);
    uint64_t offsets = 0;
    array_each (place, places)
        offsets |= 1U << place->offset;
    return offsets;
}

TEST(switches_go_only_where_nothing_is_live_and_each_call_passes_once)
{
    // push rbx; mov rbx, rdi; call; pop rbx; ret
    assert_int_equal(places_in(CODE("\x53\x48\x89\xfb\xe8\0\0\0\0\x5b\xc3"), 11), 1 << 0 | 1 << 1);
    // The same, with a jump to its second instruction.
    assert_int_equal(places_in(CODE("\x53\x48\x89\xfb\xe8\0\0\0\0\x5b\xc3"), 1), 1 << 0);
    // test edi, edi; mov eax, esi; jz; ret
    assert_int_equal(places_in(CODE("\x85\xff\x89\xf0\x74\x00\xc3"), 7), 1 << 0);
    // xor eax, eax; mov ecx, esi; cmp ecx, edi; jz; ret
    assert_int_equal(places_in(CODE("\x31\xc0\x89\xf1\x39\xf9\x74\x00\xc3"), 9),
                     1 << 0 | 1 << 2 | 1 << 4);
    // cmp edi, esi; shl eax, cl; sete al; ret
    assert_int_equal(places_in(CODE("\x39\xf7\xd3\xe0\x0f\x94\xc0\xc3"), 8), 1 << 0 | 1 << 7);
    // mov [rsp - 8], rdi; mov rax, [rsp - 8]; ret
    assert_int_equal(places_in(CODE("\x48\x89\x7c\x24\xf8\x48\x8b\x44\x24\xf8\xc3"), 11), 1 << 0);
}

TEST(a_switch_counts_while_it_is_on)
{
    // push rbx; mov eax, DISTANCE; add rax, rdi; pop rbx; ret. The distance leads into the next
    // page.
    enum { DISTANCE = 0x1800, LANDING = 1 + PATCH_BYTES + DISTANCE };
    struct bytes code = CODE("\x53\xb8\x00\x18\x00\x00\x48\x01\xf8\x5b\xc3");
    struct bench bench;
    assert_int_equal(set_up(&bench, code, true, false), ENTRY_COUNTED);
    memcpy(bench.memory, code.data, code.size);
    struct prologue prologue = {
        {bench.memory, PAGE}, code.size, PAGE, (uintptr_t)bench.memory - PAGE};
    AUTO_ARRAY struct switch_place *places = switch_places_list(&prologue, code.size);
    assert_int_equal(places[1].landing, (uintptr_t)bench.memory + LANDING);
    struct trampolines added = {places[1].landing - SWITCH_PREFACE_BYTES,
                                bench.trampolines.board_address, bench.trampolines.owners_address,
                                bench.board.shape};
    assert_true(trampolines_add_switch(&added, &prologue, 1, 1));
    assert_in_range(added.code.size, 1, SWITCH_MOST_BYTES);
    memcpy((void *)added.address, added.code.data, added.code.size);
    for (unsigned i = 0; i < 4; i++) {
        uint64_t main_word = i < 2 ? 0 : trampolines_main_word(PAGE);
        memcpy((uint8_t *)bench.owners + BOARD_MAIN_OFFSET, &main_word, sizeof main_word);
        bench.memory[1] = i % 2 ? SWITCH_ON : code.data[1];
        assert_int_equal(run(&bench, 5), DISTANCE + 5);
    }
    assert_int_equal(board_count(&bench.board, 0, 1), 1);
    assert_int_equal(board_count(&bench.board, BOARD_MAIN_LANE, 1), 1);
    buffer_deinit(&added.code);
    arrfree(added.detours);
    tear_down(&bench);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moved_instructions_do_the_same),
        cmocka_unit_test(what_cannot_be_moved_leaves_nothing_behind),
        cmocka_unit_test(a_full_table_of_callers_loses_no_call),
        cmocka_unit_test(switches_go_only_where_nothing_is_live_and_each_call_passes_once),
        cmocka_unit_test(a_switch_counts_while_it_is_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Reading functions out of a file laid out as /proc/kcore is, and asking the kernel for names.
#include <elf.h>
#include <sys/mman.h>

#include "base/array.h"
#include "base/file.h"
#include "base/text.h"
#include "capture/kernel_reader.h"
#include "unit.h"

#define TEXT_ADDRESS UINT64_C(0xffffffff81000000)

enum { TEXT_BYTES = 256 };

// The segment holds `code`, then `filler`, and at its very end what looks like more code.
static void expect_size(const char *code, uint8_t filler, size_t limit, size_t expected)
{
    struct core {
        Elf64_Ehdr header;
        Elf64_Phdr segments[2];
        uint8_t text[TEXT_BYTES];
    } core = {
        {ELFMAG, .e_phoff = sizeof core.header, .e_phentsize = sizeof *core.segments, .e_phnum = 2},
        {{PT_NOTE, .p_vaddr = TEXT_ADDRESS, .p_filesz = 8},
         {PT_LOAD, .p_offset = offsetof(struct core, text), .p_vaddr = TEXT_ADDRESS,
          .p_filesz = TEXT_BYTES}},
    };
    memset(core.text, filler, TEXT_BYTES);
    memset(core.text + TEXT_BYTES - 8, 0xc3, 8);
    for (size_t i = 0; code[i]; i++)
        core.text[i] = (uint8_t)code[i];
    AUTO_CLOSE int descriptor = memfd_create("core", MFD_CLOEXEC);
    assert_true(file_write_fully(descriptor, &core, sizeof core));
    AUTO_FREE char *path = memory_format("/proc/self/fd/%d", descriptor);

    struct kernel_memory *memory;
    assert_ok(kernel_reader_open(path, &memory));
    AUTO_BUFFER struct buffer storage = {0};
    struct bytes function = kernel_read_function(memory, TEXT_ADDRESS, limit, &storage);
    assert_int_equal(function.size, expected);
    assert_memory_equal(function.data, code, expected);
    assert_int_equal(kernel_read_function(memory, TEXT_ADDRESS + TEXT_BYTES, 16, &storage).size, 0);
    kernel_reader_close(memory);
}

TEST(a_function_ends_at_its_last_instruction)
{
    // nop; ret; int3; nop; ud2
    const char *code = "\x90\xc3\xcc\x90\x0f\x0b";
    expect_size(code, 0x90, 16, 6);
    expect_size(code, 0x90, 4, 2);
    expect_size(code, 0x90, 200, 6);
    expect_size(code, 0xcc, 1 << 16, 6);
    expect_size(code, 0x00, 1 << 16, 6);
}

static const char *describe_by_table(UNUSED struct kernel_memory *memory, uint64_t address)
{
    static const char *const texts[] = {"vfs_read+0x10/0x2a0",    "probe.part.0+0x0/0x20 [driver]",
                                        "0xffffffff81000002",     "",
                                        "last+0x200000/0x300000", "cut+0x1"};
    return texts[address - TEXT_ADDRESS];
}

TEST(a_description_gives_a_name_and_an_extent)
{
    struct kernel_memory memory = {.describe = describe_by_table};
    struct symbol own = kernel_ask_symbol(&memory, TEXT_ADDRESS);
    struct symbol driver = kernel_ask_symbol(&memory, TEXT_ADDRESS + 1);
    assert_string_equal(own.name, "vfs_read");
    assert_int_equal(own.address, TEXT_ADDRESS - 0x10);
    assert_int_equal(own.size, 0x2a0);
    assert_string_equal(driver.name, "probe.part.0");
    assert_int_equal(driver.size, 0x20);
    free((char *)own.name);
    free((char *)driver.name);
    for (uint64_t address = TEXT_ADDRESS + 2; address < TEXT_ADDRESS + 6; address++)
        assert_null(kernel_ask_symbol(&memory, address).name);
}

TEST(the_kernel_answers_as_its_list_of_symbols_does)
{
    struct kernel_memory *memory;
    error_free(kernel_reader_open(KERNEL_CORE_PATH, &memory));
    if (!memory || !memory->describe) {
        kernel_reader_close(memory);
        skip(); // it takes root, and a build with BPF
        return;
    }
    struct module kernel = kernel_module();
    struct symbol_table table = {0};
    kernel_load_symbols(&kernel, &table);
    size_t agreeing = 0;
    array_each (listed, table.symbols) {
        struct symbol asked = kernel_ask_symbol(memory, listed->address);
        agreeing += asked.address == listed->address && strcmp(asked.name, listed->name) == 0;
        if (asked.name && (text_starts_with(listed->name, "__x64_sys_") ||
                           text_starts_with(listed->name, "__ia32_sys_")))
            assert_string_equal(asked.name, listed->name);
        free((char *)asked.name);
    }
    // The rest are aliases, code that was freed after the boot, and BPF programs that come and go.
    assert_true(agreeing > arrlenu(table.symbols) * 9 / 10);
    symbols_deinit(&table);
    free(kernel.path);
    kernel_reader_close(memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_function_ends_at_its_last_instruction),
        cmocka_unit_test(a_description_gives_a_name_and_an_extent),
        cmocka_unit_test(the_kernel_answers_as_its_list_of_symbols_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// The names that V8 and CPython give their code, and where Python's functions are defined.
#include "symbolize/python_definitions.h"
#include "symbolize/script_names.h"
#include "unit.h"
#include "unwind/python_trampolines.h"

#define BYTES(text) ((struct bytes){(const uint8_t *)(text), sizeof(text) - 1})

static const char *const names[][2] = {
    {"JS:*'fib /a/app.js:8:13", "fib|/a/app.js|8"},
    {"JS:o+fib /a/app.js:8:13", "fib|/a/app.js|8"},
    {"LazyCompile:~fib /a/app.js:8", "fib|/a/app.js|8"},
    {"JS:open node:fs:5:1", "open|node:fs|5"},
    {"JS:^get val /a b/c d.js:6:52", "get val|/a b/c d.js|6"},
    {"JS:* file:///a%20b/m.mjs?v=1:14:24", "(anonymous at m.mjs:14:24)|/a b/m.mjs|14"},
    {"Eval:~ /a/app.js:1:1", "(top level of app.js)|/a/app.js|1"},
    {"JS:~f :1:10", "f|[eval]|1"},
    {"JS:sum-3-turbofan", "sum|-|0"},
    {"BytecodeHandler:Ldar", "Builtins_LdarHandler|-|0"},
    {"RegExp.< src: 'a+' flags: ''", "RegExp:a+|-|0"},
    {"py::Shape.area:/a:b/app.py", "Shape.area|/a:b/app.py|0"},
    {"py::<module>:<string>", "(top level of <string>)|<string>|0"},
    {"py::cast<int>", "-|-|0"},
    {"Function::call", "-|-|0"},
};

static const char source[] = "'''\n"
                             "def not_one(): \\'''\n"
                             "'''\n"
                             "class A(B):  # it's (\n"
                             "    @wrap(\n"
                             "1)\n"
                             "    async def f(self, x='#)'):\r\n"
                             "# def nor_this():\n"
                             "\n"
                             "        def g(): pass\n"
                             "    def h(self): return 1 + \\\n"
                             "default\n"
                             "    def i(self): pass\n"
                             "if x:\n"
                             "        def j(): pass";

TEST(names_are_read)
{
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        CLEANUP(script_name_deinit) struct script_name read = script_name_read(names[i][0]);
        AUTO_FREE char *text = memory_format("%s|%s|%u", read.name ? read.name : "-",
                                             read.file ? read.file : "-", read.line);
        assert_string_equal(text, names[i][1]);
    }
}

static void list(void *text, const char *name, uint32_t line)
{
    buffer_format(text, "%s:%u ", name, line);
}

TEST(definitions_are_found)
{
    AUTO_BUFFER struct buffer text = {0};
    assert_true(python_list_definitions(BYTES(source), list, &text));
    assert_string_equal(buffer_text(&text),
                        "<module>:1 A:4 A.f:7 A.f.<locals>.g:10 A.h:11 A.i:13 j:15 ");
    assert_false(python_list_definitions(BYTES("x = 'open\ndef f(): pass\n"), list, &text));

    // They end with their last statement.
    assert_int_equal(python_measure_definition(BYTES("def f(): pass")), 1);
    assert_int_equal(python_measure_definition(BYTES("def f(\n):\n  x\n\n# c\n  y\n\n# d\nz\n")),
                     6);
    assert_int_equal(python_measure_definition(BYTES(" def f():\n  \'\'\'\na\n\'\'\'\n @g\n")), 4);
}

TEST(mutations_do_no_harm)
{
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        AUTO_FREE char *name = memory_copy_string(names[round % COUNT_OF(names)][0]);
        random_mutate(&seed, (uint8_t *)name, strlen(name));
        CLEANUP(script_name_deinit) struct script_name read = script_name_read(name);
        assert_true(read.name || !read.file);

        size_t size = 1 + random_below(&seed, sizeof source - 1);
        AUTO_FREE uint8_t *changed = memcpy(ALLOCATE(uint8_t, size), source, size);
        random_mutate(&seed, changed, size);
        AUTO_BUFFER struct buffer text = {0};
        python_list_definitions((struct bytes){changed, size}, list, &text);
        assert_contains(buffer_text(&text), "<module>:1 ");
        assert_in_range(python_measure_definition((struct bytes){changed, size}), 1, size + 1);
    }
}

#define PLAIN "\x48\x83\xec\x08\xff\xd1\x48\x83\xc4\x08\xc3"
#define FRAMED "\xf3\x0f\x1e\xfa\x55\x48\x89\xe5\xff\xd1\x5d\xc3\0\0\0\0"

TEST(trampolines_have_a_frame_until_they_return)
{
    const struct {
        struct bytes arena;
        uint32_t offset;
        int32_t cfa_offset;
        int16_t fp_offset;
    } cases[] = {
        {BYTES(PLAIN PLAIN), 22, 8},         {BYTES(PLAIN PLAIN), 26, 16},
        {BYTES(PLAIN PLAIN), 32, 8},         {BYTES(FRAMED FRAMED), 20, 8},
        {BYTES(FRAMED FRAMED), 21, 16, -16}, {BYTES(FRAMED FRAMED), 27, 8},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct unwind_rule rule =
            trampolines_rule(trampolines_read_arena(cases[i].arena), cases[i].offset, false);
        assert_int_equal(rule.cfa_offset, cases[i].cfa_offset);
        assert_int_equal(rule.fp_offset, cases[i].fp_offset);
    }
    assert_null(trampolines_read_arena(BYTES("\x90" PLAIN PLAIN)).form);
    assert_null(trampolines_read_arena(BYTES(PLAIN)).form);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_read),
        cmocka_unit_test(definitions_are_found),
        cmocka_unit_test(mutations_do_no_harm),
        cmocka_unit_test(trampolines_have_a_frame_until_they_return),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

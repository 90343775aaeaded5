// Go's table in each format and each place, from the programs of go_fixture.h.
#include "go_fixture.h"
#include "symbolize/go_names.h"
#include "unwind/architecture.h"

// Its position, from the innermost call, and its rule, for free().
static char *describe(const struct go_program *program, uint64_t address, struct unwind_rule *rule)
{
    struct image *image = image_from_bytes("go", (struct bytes){program->data, GO_FILE_BYTES});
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
        {GO_TEXT - 1, ""},
        {GO_TEXT, "main.outer a.go:10;", {UNWIND_FROM_SP, .cfa_offset = 8}},
        {GO_TEXT + 4, "main.inner a.go:20;main.outer a.go:11;", {UNWIND_FROM_SP, false, -16, 16}},
        {GO_TEXT + 9, "main.outer a.go:11;", {UNWIND_FROM_SP, .cfa_offset = 8}},
        {GO_SWITCHER + 1, "runtime.systemstack a.go:10;", {UNWIND_FROM_SP, .cfa_offset = 8}},
        {GO_SWITCHER + 6, "runtime.systemstack a.go:11;", {UNWIND_SWITCHED}},
        {GO_TEXT_END, ""},
    };
    for (unsigned variant = 0; variant < 9; variant++) {
        struct go_program program = go_program_write(variant / 3, variant % 3);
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
    struct go_program program = go_program_write(GO_1_20, INTERNAL);
    program.data[GO_CALLS + 8] = 4;
    struct unwind_rule rule;
    AUTO_FREE char *position = describe(&program, GO_TEXT + 4, &rule);
    assert_contains(position, "main.outer");
}

TEST(mutants_never_crash)
{
    enum { ROUNDS = 6000 };
    size_t named = 0;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        uint64_t seed = round;
        struct go_program program = go_program_write(round % 3, round / 3 % 3);
        size_t start = round % 4 ? GO_TABLE : 0;
        random_mutate(&seed, program.data + start,
                      (round % 2 ? GO_CALLS + 20 : GO_FILE_BYTES) - start);
        struct unwind_rule rule;
        AUTO_FREE char *position = describe(
            &program, (round % 5 ? GO_TEXT : GO_SWITCHER) + random_below(&seed, 10), &rule);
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

// The layout view on structs made by hand: heat, tighter orders, the drawing, and the file.
#include "advice/field_order.h"
#include "base/text.h"
#include "store_fixture.h"
#include "views/render.h"

struct declaration {
    const char *name;
    uint64_t offset_bits;
    uint64_t size_bits;
    uint32_t alignment;
    enum member_kind kind;
    bool is_hot;
};

#define BYTES(name, offset, size, alignment, ...)                                  \
    {                                                                              \
        name, UINT64_C(8) * (offset), UINT64_C(8) * (size), alignment, __VA_ARGS__ \
    }

// `members` ends with one that has no name.
static type_id add_struct(struct names *names, uint64_t size, const struct declaration *members)
{
    type_id scalar = layouts_intern_type(&names->layouts, (struct type){.size = 1, .alignment = 1});
    struct type type = {TYPE_STRUCT, intern_string(&names->strings, "関数<\033[2J>"), size, 1};
    for (const struct declaration *from = members; from->name; from++) {
        string_id name = intern_string(&names->strings, from->name);
        arrput(type.members, ((struct member){from->offset_bits, from->size_bits, name, name,
                                              scalar, from->alignment, from->kind}));
        type.alignment = MAXIMUM(type.alignment, from->alignment);
    }
    return layouts_intern_type(&names->layouts, type);
}

// No field may overlap another, lose its alignment or leave the struct.
static void check_sound(const struct struct_heat *heat, const struct field_order *order)
{
    for (size_t i = 0; order->offsets_bits && i < arrlenu(heat->fields); i++) {
        const struct member *member = &heat->fields[i].field.member;
        uint64_t start = order->offsets_bits[i];
        assert_true(start + member->size_bits <= order->tighter_size * 8);
        assert_true(member->kind == MEMBER_BIT_FIELD || start / 8 % member->alignment == 0);
        for (size_t j = 0; j < i; j++)
            assert_true(start >= order->offsets_bits[j] + heat->fields[j].field.member.size_bits ||
                        start + member->size_bits <= order->offsets_bits[j]);
    }
}

// It has only its figures.
static struct field_order order_of(uint64_t size, const struct declaration *members,
                                   struct buffer *names_in_order)
{
    CLEANUP(names_deinit) struct names names;
    names_init(&names);
    struct struct_heat heat = {add_struct(&names, size, members)};
    AUTO_ARRAY struct field *fields = fields_list(&names.layouts, heat.type);
    array_each (field, fields)
        arrput(heat.fields,
               ((struct field_heat){*field, .is_hot = members[field->outermost].is_hot}));
    struct field_order order = field_order_find(&names, &heat, 64);
    check_sound(&heat, &order);
    array_each (index, order.members)
        buffer_format(names_in_order, "%s ", members[*index].name);
    field_order_deinit(&order);
    arrfree(heat.fields);
    return order;
}

static const struct declaration wasteful[] = {
    BYTES("vtable", 0, 8, 8, MEMBER_VTABLE_POINTER), BYTES("flag", 8, 1, 1),
    BYTES("next", 16, 8, 8, .is_hot = true),         BYTES("label", 24, 100, 1),
    BYTES("value", 128, 8, 8, .is_hot = true),       {"low", 1088, 3, 4, MEMBER_BIT_FIELD},
    {"high", 1091, 9, 4, MEMBER_BIT_FIELD},          {0},
};

TEST(hot_fields_go_first_and_the_vtable_pointer_stays)
{
    AUTO_BUFFER struct buffer names = {0};
    struct field_order order = order_of(144, wasteful, &names);
    assert_string_equal(buffer_text(&names), "next value low high flag label ");
    assert_int_equal(order.tighter_size, 128);
    assert_int_equal(order.hot_bytes, 16);
    assert_int_equal(order.hot_lines, 2);
    assert_int_equal(order.tighter_hot_lines, 1);
}

TEST(no_order_is_given_that_is_no_better_or_not_sure)
{
    static const struct {
        uint64_t size;
        struct declaration members[4];
        enum order_verdict verdict;
    } cases[] = {
        {16, {BYTES("a", 0, 1, 1), BYTES("b", 8, 8, 8, .is_hot = true)}, ORDER_IS_BEST},
        {128, {BYTES("a", 0, 1, 1), BYTES("b", 64, 8, 64), BYTES("c", 72, 1, 1)}, ORDER_ON_PURPOSE},
        {32, {BYTES("a", 0, 1, 1), BYTES("b", 16, 8, 8), BYTES("c", 24, 1, 1)}, ORDER_UNUSUAL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(order_of(cases[i].size, cases[i].members, NULL).verdict, cases[i].verdict);
}

TEST(a_tighter_order_is_always_sound_and_better)
{
    int tighter = 0;
    for (uint64_t round = 0; round < 300; round++) {
        uint64_t seed = round;
        struct declaration members[12] = {0};
        uint64_t end = 0;
        uint64_t most = 1;
        for (size_t i = 0; i + 1 < COUNT_OF(members); i++) {
            uint32_t alignment = 1U << random_below(&seed, 5);
            uint64_t size = alignment * (1 + random_below(&seed, 4));
            end = (end + alignment - 1) / alignment * alignment + size;
            most = MAXIMUM(most, (uint64_t)alignment);
            members[i] = (struct declaration)BYTES("m", end - size, size, alignment,
                                                   .is_hot = !random_below(&seed, 3));
        }
        uint64_t size = (end + most - 1) / most * most;
        AUTO_BUFFER struct buffer names = {0};
        struct field_order order = order_of(size, members, &names);
        if (order.verdict == ORDER_IS_BEST)
            continue;
        assert_int_equal(order.verdict, ORDER_IS_TIGHTER);
        assert_true(order.tighter_size <= size && order.tighter_hot_lines <= order.hot_lines);
        assert_true(order.tighter_size < size || order.tighter_hot_lines < order.hot_lines);
        tighter++;
    }
    assert_true(tighter > 200);
}

#define SOME_SAMPLES "solve:1 6\nsolve:2 3\nsolve:3 1"

// `solve` loads `next`, branches, stores `value` and loads through a number. Each access has its
// samples just after it.
static void make_profile(struct fixture *fixture, const char *stacks)
{
    static const uint8_t bytes[] = {0x48, 0x8b, 0x47, 0x10, 0x74, 0x0a, 0x48, 0x89, 0x87,
                                    0x80, 0,    0,    0,    0x48, 0x8b, 0x06, 0xc3};
    static const uint64_t offsets[] = {0, 6, 13};
    static const uint64_t ends[] = {4, 13, 16};
    fixture_init(fixture, stacks);
    struct profile *profile = &fixture->profile;
    struct names *names = &profile->names;
    module_id module = profile->frames[1].module;
    struct code code = {module, 0x1000, (uint8_t *)memory_copy_text(bytes, sizeof bytes),
                        sizeof bytes};
    type_id type = add_struct(names, 144, wasteful);
    struct data_use uses[] = {
        {.kind = USE_TYPED, type, 16, 8}, {.kind = USE_TYPED, type, 128, 8}, {0}};
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        profile->frames[i + 1].address = code.address + ends[i];
        arrput(code.lines,
               ((struct code_line){(uint32_t)offsets[i], names->frame_locations[i + 1]}));
        uses[i].address = code.address + offsets[i];
        uses[i].module = module;
        layouts_add_use(&names->layouts, uses[i]);
    }
    arrput(names->codes, code);
}

static size_t count_hot_fields(const char *stacks)
{
    AUTO_FIXTURE struct fixture fixture;
    make_profile(&fixture, stacks);
    assert_ok(fixture_query(&fixture, ""));
    CLEANUP(data_heat_deinit) struct data_heat heat;
    assert_ok(data_heat_init(&heat, &fixture.analysis, NULL));
    size_t count = 0;
    array_each (field, heat.structs[0].fields)
        count += field->is_hot;
    return count;
}

TEST(a_few_samples_make_a_field_hot_only_as_a_large_part)
{
    assert_int_equal(count_hot_fields("solve:1 97\nsolve:2 3\nsolve:3 1"), 1);
    assert_int_equal(count_hot_fields("solve:1 970\nsolve:2 30\nsolve:3 1"), 2);
    assert_int_equal(count_hot_fields(SOME_SAMPLES), 2);
}

// For free().
static char *draw(const struct table *table, size_t width)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    render_table_text(table, (struct terminal){width}, out);
    assert_int_equal(fclose(out), 0);
    return text;
}

TEST(the_drawing_has_heat_padding_and_cache_lines_at_any_width)
{
    AUTO_FIXTURE struct fixture fixture;
    make_profile(&fixture, SOME_SAMPLES);
    assert_ok(fixture_query(&fixture, ""));
    assert_ok(fixture_view(&fixture, "layout", (struct view_request){0}));
    assert_contains(fixture.table.caption, "For 10.0% the type cannot be determined.");
    AUTO_FREE char *whole = draw(&fixture.table, 0);
    assert_null(strchr(whole, '\033'));
    assert_contains(whole, "(vtable pointer)");
    assert_contains(whole, "9      7                     (padding)");
    assert_contains(whole, "16      8   60.0% ██████████  next");
    assert_contains(whole, "128      8   30.0% █████       value");
    assert_contains(whole, "136.3  9 bit");
    assert_contains(whole, "── cache line 1, from 64 (in the row above)");
    for (size_t width = 20; width <= 130; width++) {
        AUTO_FREE char *text = draw(&fixture.table, width);
        for (char *rest = text, *line; (line = strtok_r(rest, "\n", &rest));)
            if (text_width(line) > width || strchr(line, '\033'))
                fail_msg("%zu columns have the line \"%s\"", width, line);
    }
}

TEST(layouts_survive_the_file_and_its_damage)
{
    AUTO_FIXTURE struct fixture fixture;
    make_profile(&fixture, SOME_SAMPLES);
    AUTO_BUFFER struct buffer file = write_whole(&fixture.profile);

    AUTO_PROFILE struct profile loaded;
    assert_ok(load(buffer_bytes(&file), &loaded));
    assert_int_equal(arrlenu(arrlast(loaded.names.layouts.types).members), COUNT_OF(wasteful) - 1);
    struct named_field field;
    assert_true(field_behind(&loaded.names, loaded.frames[1].module, 0x1006, &field));
    assert_true(text_ends_with(field.name, "::value"));
    assert_int_equal(field.type_size, 144);
    assert_false(field_behind(&loaded.names, loaded.frames[1].module, 0x100d, &field));
    assert_true(mutate_rows(file, 300) > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hot_fields_go_first_and_the_vtable_pointer_stays),
        cmocka_unit_test(no_order_is_given_that_is_no_better_or_not_sure),
        cmocka_unit_test(a_tighter_order_is_always_sound_and_better),
        cmocka_unit_test(a_few_samples_make_a_field_hot_only_as_a_large_part),
        cmocka_unit_test(the_drawing_has_heat_padding_and_cache_lines_at_any_width),
        cmocka_unit_test(layouts_survive_the_file_and_its_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

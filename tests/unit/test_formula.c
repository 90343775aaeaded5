// Formulas: what they compute, where their errors point, and how names are bound.
#include <math.h>

#include "model/formula_set.h"
#include "unit.h"

#define AUTO_SET CLEANUP(formula_set_deinit)

static struct formula_value compute(const char *definition, const struct formula_value *values)
{
    CLEANUP(formula_deinit) struct formula formula;
    assert_ok(formula_parse(definition, &formula));
    return formula_evaluate(&formula, values, NULL);
}

TEST(arithmetic)
{
    static const struct {
        const char *definition;
        double result;
    } cases[] = {
        {"x = 1 + 2 * 3", 7},
        {"x=(1+2)*3", 9},
        {"x = 8 - 3 - 2", 3},
        {"x = 8 / 4 / 2", 1},
        {"x = -a * -b", 24},
        {" x = a/b/a \r\n", 0.25},
        {"x = a-1", 5},
        {"x = 1e3 * .5", 500},
        {"x = MIN(a, b) + max(b, 5)", 9},
        {"x = abs(-a) - abs(b)", 2},
        {"x = a/b/ (1.5)", 1.0},
    };
    const struct formula_value values[] = {{6}, {4}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_float_equal(compute(cases[i].definition, values).number, cases[i].result, 1e-9);
}

TEST(names_of_events)
{
    static const char *const cases[][2] = {
        {"x = cache-misses/L1-dcache-loads - a", "<cache-misses><L1-dcache-loads><a>"},
        {"x = cycles:u / sched:sched_switch / cycles:u", "<cycles:u><sched:sched_switch>"},
        {"x = msr/tsc/ / MEM_LOAD.L3_MISS", "<msr/tsc/><MEM_LOAD.L3_MISS>"},
        {"x = min(cpu/event=0x3c,umask=1/u, msr/tsc/)", "<cpu/event=0x3c,umask=1/u><msr/tsc/>"},
        {"x = \"mem:0x10/8:w\" * 'a b'", "<mem:0x10/8:w><a b>"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CLEANUP(formula_deinit) struct formula formula;
        AUTO_BUFFER struct buffer names = {0};
        assert_ok(formula_parse(cases[i][0], &formula));
        array_each (name, formula.names)
            buffer_format(&names, "<%s>", name->text);
        assert_string_equal(buffer_text(&names), cases[i][1]);
    }
}

TEST(errors_point_at_the_spot)
{
    static const struct {
        const char *definition;
        size_t spot;
        const char *cause;
    } cases[] = {
        {"x = a / / b", 8, "a number or a name is missing, at column 9"},
        {"x = (a + b", 10, "closing parenthesis"},
        {"x = a + b)", 9, "never opened"},
        {"x = a b", 6, "one of + - * /"},
        {"a / b", 2, "an = after the name"},
        {"= a", 0, "a name is missing"},
        {"x = sqrt(a)", 4, "no function 'sqrt'"},
        {"x = min(a)", 9, "second argument"},
        {"x = 'a", 4, "never closed"},
        {"x = 1e999", 4, "too large"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct formula formula;
        struct error *error = formula_parse(cases[i].definition, &formula);
        assert_non_null(error);
        assert_int_equal(error->spot, cases[i].spot);
        assert_error(error, cases[i].cause);
    }
}

TEST(what_is_unknown_or_marked_stays_so)
{
    const struct formula_value values[] = {{NAN}, {2, FORMULA_SCALED}};
    assert_true(isnan(compute("x = 0 * a", values).number));
    assert_true(isnan(compute("x = max(a, 1)", values).number));
    assert_true(isnan(compute("x = 1e300 * 1e300", values).number));
    assert_int_equal(compute("x = 1 + b", values + 1).marks, FORMULA_SCALED);
    struct formula_value quotient = compute("x = min(1, 1 / 0)", values);
    assert_true(isnan(quotient.number));
    assert_int_equal(quotient.marks, FORMULA_DIVIDED_BY_ZERO);
}

TEST(nesting_and_length_are_limited)
{
    AUTO_BUFFER struct buffer text = {0};
    for (int depth = FORMULA_MAX_NESTING - 1; depth <= FORMULA_MAX_NESTING; depth++) {
        text.size = 0;
        buffer_append_string(&text, "x = ");
        for (int i = 0; i < depth; i++)
            buffer_append_string(&text, "1+1*max(1,");
        buffer_append_string(&text, "1+1*1");
        buffer_repeat(&text, ')', (size_t)depth);
        if (depth < FORMULA_MAX_NESTING)
            assert_float_equal(compute(buffer_text(&text), NULL).number, depth + 2, 0);
    }
    struct formula formula;
    assert_error(formula_parse(buffer_text(&text), &formula), "nest more than");
    buffer_repeat(&text, '1', FORMULA_MAX_BYTES);
    assert_error(formula_parse(buffer_text(&text), &formula), "longer than");
}

TEST(mutations_are_computed_or_refused)
{
    static const struct formula_value values[64];
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        char text[] = "x = min(a-b, 'c d') / (msr/tsc/ - 1e3) * -abs(e:u)";
        random_mutate(&seed, (uint8_t *)text, sizeof text - 1);
        CLEANUP(formula_deinit) struct formula formula;
        struct error *error = formula_parse(text, &formula);
        assert_true(error ? error->spot <= strlen(error->excerpt)
                          : !isinf(formula_evaluate(&formula, values, NULL).number));
        error_free(error);
    }
}

TEST(a_set_binds_built_ins_and_the_users_own)
{
    AUTO_SET struct formula_set set = {0};
    formula_set_add_input(&set, "cycles:u");
    formula_set_add_input(&set, "instructions:u");
    formula_set_add_built_ins(&set);
    assert_int_equal(arrlenu(set.formulas), 2);
    formula_set_define_possible(&set, "rate = cycles / seconds\ncpi = 2 / IPC");
    assert_int_equal(formula_set_find(&set, "rate"), -1);
    assert_true(set.formulas[1].is_replaced);
    struct formula_value values[5] = {{12.4e9}, {3.1e9}};
    formula_set_evaluate(&set, values);
    assert_float_equal(values[formula_set_find(&set, "ipc")].number, 0.25, 1e-9);
    assert_float_equal(values[formula_set_find(&set, "cpi")].number, 8, 1e-9);

    assert_error(formula_set_define(&set, "x = 1 / cycels:u"), "Did you mean 'cycles:u'?");
    assert_error(formula_set_define(&set, "x = cycles-instructions"), "spaces around the minus");
    assert_error(formula_set_define(&set, "x = x"), "called 'x', at column 5");
    assert_error(formula_set_define(&set, "cycles:u = 1"), "is taken");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic),
        cmocka_unit_test(names_of_events),
        cmocka_unit_test(errors_point_at_the_spot),
        cmocka_unit_test(what_is_unknown_or_marked_stays_so),
        cmocka_unit_test(nesting_and_length_are_limited),
        cmocka_unit_test(mutations_are_computed_or_refused),
        cmocka_unit_test(a_set_binds_built_ins_and_the_users_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

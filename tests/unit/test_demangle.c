#include "symbolize/demangle.h"
#include "unit.h"

// `signature` is NULL where there must be none.
static void check(const char *symbol, const char *name, const char *signature)
{
    CLEANUP(demangled_deinit) struct demangled result = demangle(symbol);
    assert_string_equal(result.name, name);
    assert_string_equal(result.signature ? result.signature : "(none)",
                        signature ? signature : "(none)");
}

TEST(cpp_names_leave_parameters_to_the_signature)
{
    check("_ZNK3geo5Shape4areaEi", "geo::Shape::area", "geo::Shape::area(int) const");
    check("_Z3maxIiET_S0_S0_", "max<int>", "max<int>(int, int)");
    check("_ZN12_GLOBAL__N_14stepEv", "(anonymous namespace)::step",
          "(anonymous namespace)::step()");
    check("_Znwm@plt", "operator new@plt", "operator new(unsigned long)@plt");
}

TEST(rust_names_lose_their_hashes)
{
    check("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write", NULL);
    check("_RNvNtCs1234_7mycrate3foo3bar", "mycrate::foo::bar", NULL);
}

TEST(fortran_names_are_scoped_by_their_module)
{
    check("__heat_2d_MOD_relax", "heat_2d::relax", NULL);
    check("__m_MOD_relax.constprop.0", "m::relax", NULL);
    check("__m_MOD_relax@plt", "m::relax@plt", NULL);
    const char *others[] = {"__", "___MOD_a", "__MOD_a", "__m_MOD_", "__M_MOD_a", "m_MOD_a"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        check(others[i], others[i], NULL);
}

TEST(clones_and_versions_are_the_function_itself)
{
    check("solve.isra.0", "solve", NULL);
    check("solve.part.0.constprop.1.cold", "solve", NULL);
    check("_Z5solvei.cold", "solve", "solve(int)");
    check("memcpy@@GLIBC_2.14", "memcpy", NULL);
}

TEST(other_names_are_left_alone)
{
    const char *names[] = {"",   "main",  "i",        "main.partition", ".cold",
                           "_Z", "_ZN3a", "_Release", "cos@plt",        "@"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        check(names[i], names[i], NULL);
}

TEST(an_endless_name_is_cut)
{
    AUTO_BUFFER struct buffer symbol = {0};
    buffer_append_string(&symbol, "_Z1f");
    buffer_repeat(&symbol, 'P', 100000);
    CLEANUP(demangled_deinit) struct demangled result = demangle(buffer_text(&symbol));
    assert_in_range(strlen(result.name), 1, 20000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cpp_names_leave_parameters_to_the_signature),
        cmocka_unit_test(rust_names_lose_their_hashes),
        cmocka_unit_test(fortran_names_are_scoped_by_their_module),
        cmocka_unit_test(clones_and_versions_are_the_function_itself),
        cmocka_unit_test(other_names_are_left_alone),
        cmocka_unit_test(an_endless_name_is_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

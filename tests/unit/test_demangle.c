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
    check("__heat.cooling_MOD_vent", "heat::cooling::vent", NULL);
    check("__m_MOD_relax@plt", "m::relax@plt", NULL);
    const char *others[] = {"__", "___MOD_a", "__MOD_a", "__m_MOD_", "__M_MOD_a", "m_MOD_a"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        check(others[i], others[i], NULL);
}

TEST(objective_c_methods_have_their_class_and_selector)
{
    check("_i_Shape__draw", "-[Shape draw]", NULL);
    check("_c_Shape__make.cold", "+[Shape make]", NULL);
    check("_i_Shape_Drawing_drawAt_with_", "-[Shape(Drawing) drawAt:with:]", NULL);
    check("_i__Shape___set_", "-[_Shape _set:]", NULL);
    check("_i_Shape__draw_all", "-[Shape draw_all]", NULL);
    const char *others[] = {"_i_",  "_c_A", "_c_A_", "_i_A__", "_i_A_b", "_c_to_upper_case",
                            "_i___"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        check(others[i], others[i], NULL);
}

TEST(openmp_regions_are_named_after_their_function)
{
    check("solve._omp_fn.0", "solve [omp region 1]", NULL);
    check("solve._omp_fn.11.cold", "solve [omp region 12]", NULL);
    check("_ZN3geo5solveEi._omp_fn.1", "geo::solve [omp region 2]",
          "geo::solve(int) [omp region 2]");
    check("__heat_MOD_relax._omp_fn.0", "heat::relax [omp region 1]", NULL);
    check("MAIN__._omp_fn.0", "main program [omp region 1]", NULL);
    check("solve._omp_cpyfn.2", "solve [omp task copy]", NULL);
    check("_Z5solvei.omp_outlined_debug__.3", "solve [omp region]", "solve(int) [omp region]");
    check(".omp_outlined..4", "[omp region]", NULL);
    check(".omp_task_entry.", "[omp region]", NULL);
    check("solve._omp_fn.x", "solve._omp_fn.x", NULL);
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
        cmocka_unit_test(objective_c_methods_have_their_class_and_selector),
        cmocka_unit_test(openmp_regions_are_named_after_their_function),
        cmocka_unit_test(clones_and_versions_are_the_function_itself),
        cmocka_unit_test(other_names_are_left_alone),
        cmocka_unit_test(an_endless_name_is_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

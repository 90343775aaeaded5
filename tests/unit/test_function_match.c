// Which functions of two builds are the same.
#include "diff_fixture.h"
#include "query/stable_name.h"

TEST(names_lose_what_a_rebuild_changes)
{
    static const char *const rows[][2] = {
        {"relax.isra.0", "relax"},
        {"relax.constprop.12.cold", "relax"},
        {"relax.part.3", "relax"},
        {"relax.lto_priv.0", "relax"},
        {"relax.llvm.1234567890", "relax"},
        {"geo::area(int) [clone .isra.0] [clone .cold]", "geo::area(int)"},
        {"geo::area(int) (.cold.1)", "geo::area(int)"},
        {"core::ptr::drop::h0123456789abcdef", "core::ptr::drop"},
        {"<a[846817f741e54dfd]::B as c[1234567890abcdef]::D>::f", "<a::B as c::D>::f"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"cos@plt", "cos@plt"},
        {"main.partition", "main.partition"},
        {"net::hash", "net::hash"},
        {"Array[12]::get", "Array[12]::get"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        AUTO_FREE char *name = stable_function_name(rows[i][0]);
        assert_string_equal(name, rows[i][1]);
    }
    assert_int_equal(stable_name_size("f(void (*)(int)) const"), strlen("f"));
    assert_int_equal(stable_name_size("A::operator()(int)"), strlen("A::operator()"));
    static const char *const whole[] = {"A::operator()", "run (job.py:12)", "(x)", ")", ""};
    for (size_t i = 0; i < COUNT_OF(whole); i++)
        assert_int_equal(stable_name_size(whole[i]), strlen(whole[i]));
}

TEST(libraries_lose_their_versions)
{
    static const char *const rows[][2] = {
        {"libssl.so.3", "libssl.so"},
        {"libc-2.31.so", "libc.so"},
        {"libstd-f1e2d3c4b5a69788.so", "libstd.so"},
        {"_json.cpython-311-x86_64-linux-gnu.so", "_json.so"},
        {"libgtk-x11.so.0", "libgtk-x11.so"},
        {"my.solver", "my.solver"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        AUTO_FREE char *name = stable_module_name(rows[i][0]);
        assert_string_equal(name, rows[i][1]);
    }
}

static void expect_row(const struct diff_fixture *diff, const char *label, double before_ms,
                       double after_ms)
{
    const struct compared_function *row = diff_fixture_row(diff, label);
    assert_non_null(row);
    assert_float_equal(row->self.change.before / FIXTURE_PERIOD_NS, before_ms, 0);
    assert_float_equal(row->self.change.after / FIXTURE_PERIOD_NS, after_ms, 0);
}

TEST(clones_and_inlined_copies_are_their_function)
{
    AUTO_DIFF struct diff_fixture diff = {0};
    diff_fixture_pair(&diff, "main;relax.isra.0 5\nmain;relax.cold 2\nmain;dot 3\nmain;f(int) 1",
                      "main>dot 4\nmain;relax.constprop.1 9\nmain;f(long) 2");
    assert_int_equal(arrlenu(diff.comparison.functions), 4);
    expect_row(&diff, "relax", 7, 9);
    expect_row(&diff, "dot", 3, 4);
    expect_row(&diff, "f(long)", 1, 2);
}

TEST(modules_and_parameters_tell_namesakes_apart)
{
    AUTO_DIFF struct diff_fixture diff = {0};
    diff_fixture_pair(&diff,
                      "old!read 1\nlibz.so.1!read 2\n[kernel]!read 3\nf(int) 4\nf(char) 5\n"
                      "libz.so.1!crc 6",
                      "libz.so.2.1!read 20\nnew!read 10\n[kernel]!read 30\nf(char) 50\nnew!crc 60");
    expect_row(&diff, "new:read", 1, 10);
    expect_row(&diff, "libz.so.2.1:read", 2, 20);
    expect_row(&diff, "read", 3, 30);
    expect_row(&diff, "f(int)", 4, 0);
    expect_row(&diff, "f(char)", 5, 50);
    expect_row(&diff, "crc", 6, 60);
}

// Gives the function `from` the name `step`, and a file.
static void move_function(struct fixture *fixture, const char *from, const char *file)
{
    struct names *names = &fixture->profile.names;
    array_each (function, names->functions) {
        if (strcmp(names_text(names, function->name), from) != 0)
            continue;
        function->name = intern_string(&names->strings, "step");
        function->file = intern_string(&names->strings, file);
    }
}

TEST(static_functions_go_by_their_files_in_any_checkout)
{
    AUTO_DIFF struct diff_fixture diff = {0};
    struct fixture *before = diff_fixture_add(&diff, "x 1\ny 2\nz 3");
    struct fixture *after = diff_fixture_add(&diff, "z 30\nx 10\ny 20");
    move_function(before, "x", "/old/io.c");
    move_function(before, "y", "/old/net/util.c");
    move_function(before, "z", "/old/disk/util.c");
    move_function(after, "x", "/ci/new/io.c");
    move_function(after, "y", "/ci/new/net/util.c");
    move_function(after, "z", "/ci/new/disk/util.c");
    diff_fixture_compare(&diff, "");
    expect_row(&diff, "io.c:step", 1, 10);
    expect_row(&diff, "net/util.c:step", 2, 20);
    expect_row(&diff, "disk/util.c:step", 3, 30);
}

TEST(code_without_names_matches_only_within_a_build)
{
    AUTO_DIFF struct diff_fixture diff = {0};
    struct fixture *before = diff_fixture_add(&diff, "old!old+0x10 40\nold!old+0x20 20");
    struct fixture *after = diff_fixture_add(&diff, "new!new+0x20 25\nnew!new+0x10 45");
    before->profile.modules[1].build_id = after->profile.modules[1].build_id =
        (struct build_id){1, {7}};
    diff_fixture_compare(&diff, "");
    expect_row(&diff, "new+0x10", 40, 45);

    after->profile.modules[1].build_id.bytes[0]++;
    diff_fixture_compare(&diff, "");
    assert_int_equal(arrlenu(diff.comparison.functions), 1);
    expect_row(&diff, "[unnamed code in new]", 60, 70);
    assert_contains(diff_fixture_write(&diff, "summary", "text"), "cannot be matched");
}

// Every function has one key, so nothing is lost or counted twice.
TEST(a_profile_matches_itself)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        AUTO_DIFF struct diff_fixture diff = {0};
        AUTO_FREE char *stacks = fixture_random_stacks(seed);
        const struct comparison *comparison = diff_fixture_pair(&diff, stacks, stacks);
        double sum = 0;
        array_each (row, comparison->functions) {
            assert_true(compared_difference(&row->self) == 0 &&
                        compared_difference(&row->total) == 0);
            sum += row->self.change.after;
        }
        assert_true(sum == (double)(diff.sides->sample_count * FIXTURE_PERIOD_NS));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_lose_what_a_rebuild_changes),
        cmocka_unit_test(libraries_lose_their_versions),
        cmocka_unit_test(clones_and_inlined_copies_are_their_function),
        cmocka_unit_test(modules_and_parameters_tell_namesakes_apart),
        cmocka_unit_test(static_functions_go_by_their_files_in_any_checkout),
        cmocka_unit_test(code_without_names_matches_only_within_a_build),
        cmocka_unit_test(a_profile_matches_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

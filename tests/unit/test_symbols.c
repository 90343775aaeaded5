// Long names are shortened where it hurts least, and a short name finds its function.
#include "base/symbol_text.h"
#include "base/text.h"
#include "fixture.h"

static const char *const awkward[] = {
    "std::vector<std::pair<int, long>, std::allocator<std::pair<int, long> > >::push_back",
    "std::operator<< <std::char_traits<char> >(std::ostream&, char const*)",
    "std::less<std::vector<int> >::operator()",
    "(anonymous namespace)::spin(int)::{lambda(int)#1}::operator()(int) const",
    "<alloc::vec::Vec<T> as core::ops::Drop>::drop",
    "関数::関数<関数>::関数",
    "broken<<<((::>",
    "printf(char const*, ...)",
};

static void expect_fitted(const char *name, size_t width, const char *expected)
{
    AUTO_BUFFER struct buffer text = {0};
    symbol_append_fitted(&text, name, width);
    assert_string_equal(buffer_text(&text), expected);
}

TEST(arguments_give_way_before_parameters_and_scopes)
{
    expect_fitted(awkward[0], 100, awkward[0]);
    expect_fitted(awkward[0], 60, "std::vector<std::pair<…>, std::allocator<…> >::push_back");
    expect_fitted(awkward[0], 30, "std::vector<…>::push_back");
    expect_fitted(awkward[0], 23, "…::vector<…>::push_back");
    expect_fitted(awkward[0], 22, "…::push_back");
    expect_fitted(awkward[1], 50, "std::operator<< <…>(std::ostream&, char const*)");
    expect_fitted(awkward[1], 30, "std::operator<< <…>(…)");
    expect_fitted(awkward[2], 30, "std::less<…>::operator()");
    expect_fitted(awkward[4], 12, "<…>::drop");
}

TEST(a_shortened_name_fits_its_room_and_finds_the_name)
{
    for (size_t i = 0; i < COUNT_OF(awkward); i++) {
        for (size_t width = 1; width < 100; width++) {
            AUTO_BUFFER struct buffer text = {0};
            symbol_append_fitted(&text, awkward[i], width);
            assert_in_range(text_width(buffer_text(&text)), 1, width);
            if (!symbol_fits_pattern(awkward[i], buffer_text(&text)))
                fail_msg("%s does not find %s", buffer_text(&text), awkward[i]);
        }
    }
}

#define STRING "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"
#define NODES "std::vector<Node*, std::allocator<Node*> >"

// What is given, and its readable form; NULL where that is the same.
static const char *const spellings[][2] = {
    {STRING "::append", "std::string::append"},
    {"f(" STRING " const&, " NODES "*)", "f(std::string const&, std::vector<Node*>*)"},
    {"__gnu_cxx::__normal_iterator<Node**, " NODES " >::base",
     "std::vector<Node*>::iterator::base"},
    {"f<__gnu_cxx::__normal_iterator<Node* const*, " NODES " > >",
     "f<std::vector<Node*>::const_iterator>"},
    {"std::map<int, " STRING ", std::less<int>, std::allocator<std::pair<int const, " STRING
     " > > >::at",
     "std::map<int, std::string>::at"},
    {"std::set<int, std::greater<int>, std::allocator<int> >", "std::set<int, std::greater<int>>"},
    {"std::set<int, std::less<int>, Pool<int> >", "std::set<int, std::less<int>, Pool<int>>"},
    {"std::vector<void (*)(int, int), std::allocator<void (*)(int, int)> >",
     "std::vector<void (*)(int, int)>"},
    {"std::__1::basic_ostream<wchar_t, std::__1::char_traits<wchar_t> >::put",
     "std::wostream::put"},
    {"title[abi:cxx11](std::chrono::_V2::steady_clock)", "title(std::chrono::steady_clock)"},
    {"std::sort<int*, std::less<int> >", "std::sort<int*, std::less<int>>"},
    {"my::vector<int, std::allocator<int> >", "my::vector<int, std::allocator<int>>"},
    {"std::vector<int, std::allocator<long>>"},
    {"std::f<&A::operator> >"},
    {"my::__1::f(std::byte)"},
    {"<std::fs::File as std::io::Read>::read"},
};

TEST(only_what_the_library_adds_leaves_a_readable_name)
{
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        AUTO_FREE char *readable = symbol_make_readable(spellings[i][0]);
        assert_string_equal(readable, spellings[i][1] ? spellings[i][1] : spellings[i][0]);
    }
}

TEST(a_damaged_name_never_grows_by_being_made_readable)
{
    unsigned seed = 1;
    for (size_t round = 0; round < 5000; round++) {
        AUTO_FREE char *name = memory_copy_string(spellings[round % COUNT_OF(spellings)][0]);
        for (size_t i = 0; i <= round % 3; i++)
            name[(size_t)rand_r(&seed) % strlen(name)] = "<>(), [$|"[rand_r(&seed) % 9];
        AUTO_FREE char *readable = symbol_make_readable(name);
        assert_in_range(strlen(readable), 1, strlen(name));
    }
    AUTO_BUFFER struct buffer deep = {0};
    for (int i = 0; i < 10000; i++)
        buffer_append_string(&deep, "std::vector<");
    AUTO_FREE char *readable = symbol_make_readable(buffer_text(&deep));
    assert_string_equal(readable, buffer_text(&deep));
}

TEST(only_whole_lists_and_scopes_may_be_left_out)
{
    static const struct {
        const char *name;
        const char *typed;
        bool is_match;
    } cases[] = {
        {"std::sort<int*>", "std::sort", true},
        {"std::sort<int*>", "sort", true},
        {"std::sort<int*>", "sort<long*>", false},
        {"std::__sort<int*>", "sort", false},
        {"std::sort_heap<int*>", "std::sort", false},
        {"run<std::sort>", "sort", false},
        {"a<b<int> >::f(int) const", "a<b<int>>::f(int)", true},
        {"a<int>::f(int) const", "a::f", true},
        {"a<int>::f(int)", "a", false},
        {"f(int)::{lambda()#1}::operator()", "f", false},
        {"f(int)::{lambda()#1}::operator()", "operator()", true},
        {"a::operator()(int)", "a::operator", false},
        {"std::operator< <char>", "operator<", true},
        {"std::operator<< <char>", "operator<", false},
        {"(anonymous namespace)::spin", "spin", true},
        {"title[abi:cxx11](int)", "title", true},
        {"pow@plt", "pow", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (symbol_is_short_for_end(cases[i].name, cases[i].typed) != cases[i].is_match)
            fail_msg("wrong answer for %s as %s", cases[i].name, cases[i].typed);
}

// Stacks as text cannot hold these characters.
static void rename_function(struct fixture *fixture, const char *old, const char *name,
                            const char *signature)
{
    struct names *names = &fixture->profile.names;
    array_each (function, names->functions) {
        if (strcmp(names_text(names, function->name), old) == 0) {
            function->name = intern_string(&names->strings, name);
            function->signature = intern_string(&names->strings, signature);
        }
    }
}

static void make_profile(struct fixture *fixture)
{
    fixture_init(fixture, "main;a 1\nmain;b 2\nmain;c 4\nmain;d 8\nmain;sort 16\n"
                          "main;step 32\nmain;libz.so!step 64\n");
    rename_function(fixture, "a", "work", "work(int)");
    rename_function(fixture, "b", "work", "work(double)");
    rename_function(fixture, "c", "std::sort<int*>", "std::sort<int*>(int*, int*)");
    rename_function(fixture, "d", "geo::area", "geo::area(int) const");
}

TEST(a_symbol_is_read_in_the_strictest_way_that_fits)
{
    static const char *const cases[][2] = {
        {"--focus=std::sort", "std::sort<int*> 4\n"},
        {"--focus=sort", "sort 16\n"},
        {"--focus=area(int)", "geo::area 8\n"},
        {"--focus=work(int)", "work(int) 1\n"},
        {"--focus=work(...)", "work(double) 2\nwork(int) 1\n"},
        {"--focus=libz:step", "step 64\n"},
        {"--focus=app.c:step", "step 32\n"},
    };
    AUTO_FIXTURE struct fixture fixture;
    make_profile(&fixture);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(fixture_folded(&fixture, cases[i][0]), cases[i][1]);
    assert_error(fixture_query(&fixture, "--focus=work"), "`work(int)`, `work(double)`");
    assert_error(fixture_query(&fixture, "--focus=pp.c:step"), "no stack holds");
    assert_error(fixture_query(&fixture, "--focus="), "no stack holds");
    assert_contains(fixture_folded(&fixture, "--charge=work"), "main;work(int) 1\n");
}

static const char *first_notice(struct fixture *fixture, const char *options, const char *function)
{
    assert_ok(fixture_query(fixture, options));
    assert_ok(fixture_view(fixture, "lines", (struct view_request){.function = function}));
    return fixture->table.notices ? fixture->table.notices->message : "";
}

TEST(what_a_symbol_stands_for_is_said)
{
    AUTO_FIXTURE struct fixture fixture;
    make_profile(&fixture);
    assert_string_equal(first_notice(&fixture, "--charge=sort", "work(int)"), "");
    assert_string_equal(first_notice(&fixture, "", "step"),
                        "'step' stands for 2 functions: step (app.c:1 in app), step (in libz.so).");
    assert_contains(first_notice(&fixture, "--focus=work(…)", NULL), "2 functions");
    assert_contains(first_notice(&fixture, "--charge=area", NULL), "'area' stands for geo::area");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arguments_give_way_before_parameters_and_scopes),
        cmocka_unit_test(a_shortened_name_fits_its_room_and_finds_the_name),
        cmocka_unit_test(only_what_the_library_adds_leaves_a_readable_name),
        cmocka_unit_test(a_damaged_name_never_grows_by_being_made_readable),
        cmocka_unit_test(only_whole_lists_and_scopes_may_be_left_out),
        cmocka_unit_test(a_symbol_is_read_in_the_strictest_way_that_fits),
        cmocka_unit_test(what_a_symbol_stands_for_is_said),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// The rows of a tree that is being browsed, and the commands that open it.
#include <inttypes.h>

#include "fixture.h"
#include "query/browse_sort.h"

static const char solver[] = "main;solve;dot 5\nmain;solve 1\nmain;Print;libz.so!pack 3\n"
                             "main;Print;dot 1\nidle 2\n";

// It must not move.
struct browser {
    struct fixture fixture;
    struct browse browse;
    struct path_set open;
    struct cost *costs;
    bool *matches;
    function_id *path;
    struct buffer text;
};

#define AUTO_BROWSER CLEANUP(browser_deinit)

static void browser_init(struct browser *browser, const char *stacks, enum browse_kind kind)
{
    *browser = (struct browser){0};
    struct fixture *fixture = &browser->fixture;
    fixture_init(fixture, stacks);
    assert_ok(fixture_query(fixture, ""));
    browser->costs = analysis_costs(&fixture->analysis, &fixture->index.by_function);
    browser->browse =
        (struct browse){&fixture->analysis, browser->costs, kind,
                        kind == BROWSE_HEAVY ? ORDER_SELF : ORDER_TOTAL, .open = &browser->open};
}

static void browser_deinit(struct browser *browser)
{
    buffer_deinit(&browser->text);
    arrfree(browser->path);
    free(browser->matches);
    free(browser->costs);
    path_set_deinit(&browser->open);
    fixture_deinit(&browser->fixture);
}

static const char *name_of(const struct browser *browser, function_id function)
{
    return browser->fixture.index.function_names[function];
}

static void select_path(struct browser *browser, const char *names)
{
    array_clear(browser->path);
    AUTO_FREE char *copy = memory_copy_string(names);
    for (char *rest = copy, *name; (name = strtok_r(rest, ";", &rest));)
        arrput(browser->path, fixture_function(&browser->fixture, name));
}

static const char *selected(struct browser *browser)
{
    browser->text.size = 0;
    array_each (function, browser->path)
        buffer_format(&browser->text, "%s%s", browser->text.size ? ";" : "",
                      name_of(browser, *function));
    return buffer_text(&browser->text);
}

static void open_path(struct browser *browser, const char *names)
{
    select_path(browser, names);
    path_id id;
    assert_true(path_set_add_all(&browser->open, browser->path, arrlenu(browser->path), &id));
}

static void search(struct browser *browser, const char *symbol)
{
    assert_ok(index_match_functions(&browser->fixture.index, symbol, &browser->matches));
    browser->browse.matches = browser->matches;
}

// Each row as a dot for each level, its name, and + if it could be opened.
static const char *rows_of(struct browser *browser)
{
    AUTO_ARRAY struct browse_row *rows = browse_rows(&browser->browse);
    browser->text.size = 0;
    array_each (row, rows) {
        buffer_repeat(&browser->text, ' ', row != rows);
        buffer_repeat(&browser->text, '.', row->depth);
        buffer_format(&browser->text, "%s%s", name_of(browser, row->function),
                      row->has_children && !row->is_open ? "+" : "");
    }
    return buffer_text(&browser->text);
}

TEST(only_open_paths_show_their_children)
{
    AUTO_BROWSER struct browser browser;
    browser_init(&browser, solver, BROWSE_TREE);
    assert_string_equal(rows_of(&browser), "main+ idle");
    open_path(&browser, "main;Print");
    open_path(&browser, "idle;solve");
    assert_string_equal(rows_of(&browser), "main .solve+ .Print ..pack ..dot idle");
}

TEST(rows_are_sorted_at_every_level)
{
    static const struct {
        enum browse_order order;
        bool is_reversed;
        const char *rows;
    } cases[] = {
        {ORDER_TOTAL, true, "idle main .Print ..dot ..pack .solve+"},
        {ORDER_SELF, false, "idle main .solve+ .Print ..pack ..dot"},
        {ORDER_NAME, false, "idle main .Print ..dot ..pack .solve+"},
        {ORDER_MODULE, false, "main .solve+ .Print ..dot ..pack idle"},
        {ORDER_FILE, true, "main .solve+ .Print ..dot ..pack idle"},
    };
    AUTO_BROWSER struct browser browser;
    browser_init(&browser, solver, BROWSE_TREE);
    open_path(&browser, "main;Print");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        browser.browse.order = cases[i].order;
        browser.browse.is_reversed = cases[i].is_reversed;
        assert_string_equal(rows_of(&browser), cases[i].rows);
    }
}

TEST(heavy_opens_to_callers_and_a_search_narrows_it)
{
    AUTO_BROWSER struct browser browser;
    browser_init(&browser, "main;solve;dot 5\nmain;Print;dot 1\nmain;solve 2", BROWSE_HEAVY);
    assert_true(browse_open_hottest(&browser.browse, &browser.path));
    assert_string_equal(selected(&browser), "dot;solve;main");
    assert_string_equal(rows_of(&browser), "dot .solve ..main .Print+ solve+ main Print");
    search(&browser, "solve");
    assert_string_equal(rows_of(&browser), "solve+");
}

TEST(the_hottest_path_ends_where_own_code_outweighs_callees)
{
    AUTO_BROWSER struct browser browser;
    browser_init(&browser, "main;solve 5\nmain;solve;dot 4\nmain;other 1", BROWSE_TREE);
    assert_true(browse_open_hottest(&browser.browse, &browser.path));
    assert_string_equal(selected(&browser), "main;solve");
    assert_string_equal(rows_of(&browser), "main .solve+ .other");
    assert_true(browse_open_hottest(&browser.browse, &browser.path));
    assert_string_equal(selected(&browser), "main;solve;dot");
}

TEST(matches_are_opened_and_the_heaviest_is_selected)
{
    AUTO_BROWSER struct browser browser;
    browser_init(&browser, solver, BROWSE_TREE);
    search(&browser, "dot");
    assert_true(browse_open_matches(&browser.browse, &browser.path));
    assert_string_equal(selected(&browser), "main;solve;dot");
    assert_string_equal(rows_of(&browser), "main .solve ..dot .Print ..pack ..dot idle");
}

TEST(commands_say_when_a_limit_stops_them)
{
    AUTO_BUFFER struct buffer stacks = {0};
    for (int i = 0; i < 1500; i++)
        buffer_format(&stacks, "main;f%d;leaf 1\n", i);
    AUTO_BROWSER struct browser browser;
    browser_init(&browser, buffer_text(&stacks), BROWSE_TREE);
    assert_false(browse_open_all(&browser.browse, &browser.path));
    search(&browser, "leaf");
    assert_false(browse_open_matches(&browser.browse, &browser.path));
}

TEST(a_path_that_leads_nowhere_opens_no_row)
{
    for (enum browse_kind kind = BROWSE_TREE; kind <= BROWSE_BRANCHES; kind++) {
        AUTO_BROWSER struct browser browser;
        browser_init(&browser, solver, kind);
        AUTO_FREE char *closed = memory_copy_string(rows_of(&browser));
        arrput(browser.path, 999999);
        arrput(browser.path, 2);
        assert_true(browse_open_hottest(&browser.browse, &browser.path));
        assert_true(browse_open_all(&browser.browse, &browser.path));
        assert_string_equal(rows_of(&browser), closed);
    }
}

// Opens all, and writes the rows as fixture_rows() does. For free().
static char *open_everything(struct browser *browser)
{
    AUTO_ARRAY struct browse_row *tops = browse_rows(&browser->browse);
    array_each (top, tops) {
        select_path(browser, name_of(browser, top->function));
        assert_true(browse_open_all(&browser->browse, &browser->path));
    }
    AUTO_ARRAY struct browse_row *rows = browse_rows(&browser->browse);
    AUTO_BUFFER struct buffer text = {0};
    array_each (row, rows) {
        arrsetlen(browser->path, row->depth);
        arrput(browser->path, row->function);
        bool is_caller = browser->browse.kind == BROWSE_HEAVY && row->depth;
        buffer_format(&text, "%s %" PRIu64 " %" PRIu64 "\n", selected(browser),
                      is_caller ? row->cost.total : row->cost.self, row->cost.total);
    }
    return sort_lines(buffer_text(&text));
}

// test_query_model.c checks the reports themselves.
TEST(a_random_tree_opened_fully_is_its_report)
{
    static const char *const reports[] = {
        [BROWSE_TREE] = "tree", [BROWSE_HEAVY] = "heavy", [BROWSE_BRANCHES] = "branches"};
    for (uint64_t seed = 0; seed < 300; seed++) {
        AUTO_FREE char *random = fixture_random_stacks(seed);
        // Among all branches, a function that calls nothing but itself is one row to a browser.
        AUTO_FREE char *stacks = memory_format("%sa;b;c;d;end 1", random);
        AUTO_BROWSER struct browser browser;
        browser_init(&browser, stacks, (enum browse_kind)(seed % COUNT_OF(reports)));
        AUTO_FREE char *rows = open_everything(&browser);
        assert_string_equal(rows, fixture_rows(&browser.fixture, reports[browser.browse.kind],
                                               (struct view_request){.depth = 100}));
    }
}

TEST(a_long_list_is_in_the_order_of_a_short_one)
{
    enum { ROWS = 900 };
    uint64_t seed = 7;
    for (unsigned way = 0; way < 4; way++) {
        struct browse_sorting sorting = {&(struct browse){.is_reversed = way / 2},
                                         way % 2 ? ORDER_SELF : ORDER_TOTAL};
        AUTO_ARRAY struct branch *rows = NULL;
        for (function_id id = ROWS; id > 0; id--) {
            uint64_t self = random_below(&seed, 5), more = random_below(&seed, 5) << 40;
            arrput(rows, ((struct branch){id, .cost = {self, self + more}}));
        }
        browse_sort_rows(&sorting, &rows);
        assert_int_equal(arrlenu(rows), ROWS);
        for (size_t i = 1; i < ROWS; i++)
            assert_true(browse_compare_rows(&rows[i - 1], &rows[i], &sorting) < 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_open_paths_show_their_children),
        cmocka_unit_test(rows_are_sorted_at_every_level),
        cmocka_unit_test(a_long_list_is_in_the_order_of_a_short_one),
        cmocka_unit_test(heavy_opens_to_callers_and_a_search_narrows_it),
        cmocka_unit_test(the_hottest_path_ends_where_own_code_outweighs_callees),
        cmocka_unit_test(matches_are_opened_and_the_heaviest_is_selected),
        cmocka_unit_test(commands_say_when_a_limit_stops_them),
        cmocka_unit_test(a_path_that_leads_nowhere_opens_no_row),
        cmocka_unit_test(a_random_tree_opened_fully_is_its_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

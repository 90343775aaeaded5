// The merged tree of two recordings, and the part of it that a flame graph shows.
#include "base/array.h"
#include "fixture.h"
#include "query/compared_tree.h"
#include "query/lineup.h"

struct pair {
    struct fixture sides[2];
    struct lineup lineup;
    struct compared_tree tree;
    struct buffer text;
};

static void pair_init(struct pair *pair, const char *before, const char *after, const char *query)
{
    *pair = (struct pair){0};
    for (size_t side = 0; side < 2; side++) {
        fixture_init(&pair->sides[side], side ? after : before);
        assert_null(fixture_query(&pair->sides[side], side ? "" : query));
    }
    const struct profile_index *indexes[] = {&pair->sides[0].index, &pair->sides[1].index};
    assert_null(
        lineup_init(&pair->lineup, (struct lineup_request){indexes, (const char *[]){"a", "b"}, 2,
                                                           &pair->sides->query}));
    compared_tree_init(&pair->tree, &pair->lineup.comparison);
}

static void pair_deinit(struct pair *pair)
{
    buffer_deinit(&pair->text);
    compared_tree_deinit(&pair->tree);
    lineup_deinit(&pair->lineup);
    fixture_deinit(&pair->sides[0]);
    fixture_deinit(&pair->sides[1]);
}

static uint32_t key_of(const struct pair *pair, const char *name)
{
    return pair->lineup.comparison.match.sides->key_of[fixture_function(pair->sides, name)];
}

// A line for each box: its name after a dot for each level, its width, before, after and finding.
static const char *describe(struct pair *pair, struct box_request request)
{
    request.pixels = request.pixels ? request.pixels : 1000;
    request.most_boxes = request.most_boxes ? request.most_boxes : 1000;
    struct compared_boxes shown = compared_tree_boxes(&pair->tree, request);
    pair->text.size = 0;
    array_each (box, shown.boxes)
        buffer_format(&pair->text, "%.*s%s %g %g %g %s\n", (int)box->depth, "........",
                      pair->lineup.comparison.match.functions[box->key].name,
                      box->width / FIXTURE_PERIOD_NS, box->total.change.before / FIXTURE_PERIOD_NS,
                      box->total.change.after / FIXTURE_PERIOD_NS,
                      finding_name(box->total.finding));
    buffer_append_string(&pair->text, shown.is_cut ? "cut" : "");
    arrfree(shown.boxes);
    return buffer_text(&pair->text);
}

#define BEFORE "main;steady 300\nmain;old;leaf 200\nmain;slow 100\nmain;slow;tiny 2"
#define AFTER "main;slow 250\nmain;fresh 60\nmain;steady 290\nmain;slow;tiny 2"

static void each_width_has_its_own_paths(UNUSED void **state)
{
    CLEANUP(pair_deinit) struct pair pair;
    pair_init(&pair, BEFORE, AFTER, "");
    assert_string_equal(
        describe(&pair, (struct box_request){.width = WIDTH_LARGER}),
        "main 812 602 602 noise\n.steady 300 300 290 noise\n.slow 252 102 252 rose\n"
        "..tiny 2 2 2 noise\n.old 200 200 0 fell\n..leaf 200 200 0 fell\n"
        ".fresh 60 0 60 rose\n");
    // What is too narrow to show still counts in its caller, and the order stays.
    assert_string_equal(
        describe(&pair, (struct box_request){NULL, WIDTH_BEFORE, 100}),
        "main 602 602 602 noise\n.steady 300 300 290 noise\n.slow 102 102 252 rose\n"
        ".old 200 200 0 fell\n..leaf 200 200 0 fell\n");
    assert_string_equal(
        describe(&pair, (struct box_request){NULL, WIDTH_AFTER, 100}),
        "main 602 602 602 noise\n.steady 290 300 290 noise\n.slow 252 102 252 rose\n"
        ".fresh 60 0 60 rose\n");
}

static void a_zoom_goes_as_far_as_its_path_leads(UNUSED void **state)
{
    CLEANUP(pair_deinit) struct pair pair;
    pair_init(&pair, BEFORE, AFTER, "");
    AUTO_ARRAY uint32_t *path = NULL;
    arrput(path, key_of(&pair, "main"));
    arrput(path, key_of(&pair, "old"));
    arrput(path, UINT32_MAX);
    assert_string_equal(describe(&pair, (struct box_request){path, WIDTH_BEFORE}),
                        "main 602 602 602 noise\n.old 200 200 0 fell\n..leaf 200 200 0 fell\n");
    assert_string_equal(
        describe(&pair, (struct box_request){path, WIDTH_AFTER, 3}),
        "main 602 602 602 noise\n.steady 290 300 290 noise\n.slow 252 102 252 rose\n");
}

static void pieces_of_a_function_are_one_box_and_recursion_is_not(UNUSED void **state)
{
    CLEANUP(pair_deinit) struct pair pair;
    pair_init(&pair, "parse;parse.part.0;walk.isra.0;walk.isra.0 50", "parse;walk;walk 50", "");
    assert_string_equal(describe(&pair, (struct box_request){0}),
                        "parse 50 50 50 noise\n.walk 50 50 50 noise\n..walk 50 50 50 noise\n");
    assert_string_equal(describe(&pair, (struct box_request){.most_boxes = 2}),
                        "parse 50 50 50 noise\n.walk 50 50 50 noise\ncut");
}

static void roots_add_up_to_the_totals_of_any_query(UNUSED void **state)
{
    static const char *const queries[] = {"", "--collapse-recursion", "--charge=b", "--cpu=1"};
    for (uint64_t seed = 1; seed <= 40; seed++) {
        AUTO_FREE char *before = fixture_random_stacks(seed);
        AUTO_FREE char *after = fixture_random_stacks(seed + 100);
        CLEANUP(pair_deinit) struct pair pair;
        pair_init(&pair, before, after, queries[seed % COUNT_OF(queries)]);
        struct compared_boxes shown =
            compared_tree_boxes(&pair.tree, (struct box_request){NULL, WIDTH_LARGER, 8192, 8192});
        double roots[2] = {0}, selves[2] = {0};
        array_each (box, shown.boxes) {
            assert_true(box->width >= MAXIMUM(box->total.change.before, box->total.change.after));
            roots[0] += box->depth ? 0 : box->total.change.before;
            roots[1] += box->depth ? 0 : box->total.change.after;
            selves[0] += box->self_before;
            selves[1] += box->self_after;
        }
        arrfree(shown.boxes);
        for (size_t side = 0; side < 2; side++) {
            uint64_t total_ns = pair.lineup.sides[side].analysis.total * FIXTURE_PERIOD_NS;
            assert_int_equal((uint64_t)roots[side], total_ns);
            assert_int_equal((uint64_t)selves[side], total_ns);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_width_has_its_own_paths),
        cmocka_unit_test(a_zoom_goes_as_far_as_its_path_leads),
        cmocka_unit_test(pieces_of_a_function_are_one_box_and_recursion_is_not),
        cmocka_unit_test(roots_add_up_to_the_totals_of_any_query),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

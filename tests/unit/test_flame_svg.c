// The flame graph as SVG, and what it and the HTML page are made with.
#include "base/markup.h"
#include "fixture.h"
#include "query/merged_outline.h"
#include "views/flame_svg.h"

// For free().
static char *draw(struct fixture *fixture, const char *query, struct export_options options)
{
    assert_ok(fixture_query(fixture, query));
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    flame_svg_write(&fixture->analysis, &options, (struct bytes){0}, out);
    fclose(out);
    return text;
}

TEST(frames_stand_under_their_callers_heaviest_first)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main;light 1\nmain;heavy;libm.so.6!cos 2\nmain;heavy 4\nmain 1\n");
    AUTO_FREE char *svg = draw(&fixture, "", (struct export_options){0});
    assert_contains(svg, "data-box=\"0 0 8\"><title>Everything: 8.00 ms (8 samples)\n");
    assert_contains(svg, "data-box=\"2 6 1\"><title>light\n");
    assert_contains(svg, "data-box=\"3 0 2\"><title>cos\nlibm.so.6\n");
    assert_contains(svg, "total 75.0%, 6.00 ms (6 samples)\nself 50.0%, 4.00 ms (4 samples)</title>"
                         "<rect x=\"12.00\"");
    assert_null(strstr(svg, "Left out"));
    assert_null(strstr(svg, "<script"));
}

TEST(it_shows_tasks_and_remarks)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main 3\nwork 2 thread=2\nhelp 1 thread=3\n");
    AUTO_ARRAY char **remarks = NULL;
    arrput(remarks, "Some <samples> were lost.");
    AUTO_FREE char *svg =
        draw(&fixture, "--process=app", (struct export_options){true, true, .remarks = remarks});
    assert_contains(svg, "data-box=\"0 0 5\"><title>What the filters leave: ");
    assert_contains(svg, "data-box=\"1 0 5\"><title>app-101\nprocess\n");
    assert_contains(svg, "data-box=\"2 3 2\"><title>worker-102\nthread\n");
    assert_contains(svg, ">Some &lt;samples&gt; were lost.</text>");
}

TEST(it_says_what_it_leaves_out)
{
    AUTO_BUFFER struct buffer stacks = {0};
    for (int depth = 0; depth < 502; depth++)
        buffer_append_string(&stacks, "deep;");
    buffer_append_string(&stacks, "end 2000\nmain 17999\nmain;rare;rarer 1\n");
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, buffer_text(&stacks));
    AUTO_FREE char *svg = draw(&fixture, "", (struct export_options){0});
    assert_contains(svg, "Left out: 5 frames too narrow to draw or over 500 calls deep, where "
                         "10.0% of the cost ends.");
    assert_null(strstr(svg, "rare"));
    AUTO_FREE char *empty = draw(&fixture, "--from=100", (struct export_options){0});
    assert_contains(empty, "There are no stacks.");
    assert_null(strstr(empty, "data-box"));
}

static void check_outline(const struct merged_tree *tree, size_t most)
{
    AUTO_ARRAY struct merged_row *rows =
        merged_outline(tree, (struct merged_limits){most, UINT32_MAX});
    assert_int_equal(arrlenu(rows), MINIMUM(most + 1, arrlenu(tree->nodes)));
    uint64_t sum = 0;
    array_each (row, rows) {
        const struct merged_node *node = &tree->nodes[row->node];
        sum += node->cost.self + row->left_out;
        uint64_t start = row->start, lightest = UINT64_MAX;
        for (const struct merged_row *inner = row + 1;
             inner < rows + arrlen(rows) && inner->depth > row->depth; inner++) {
            const struct merged_node *child = &tree->nodes[inner->node];
            if (inner->depth > row->depth + 1)
                continue;
            assert_int_equal(child->parent, row->node);
            assert_int_equal(inner->start, start);
            assert_true(child->cost.total <= lightest);
            start += lightest = child->cost.total;
        }
        assert_int_equal(start - row->start + row->left_out + node->cost.self, node->cost.total);
    }
    assert_int_equal(sum, tree->analysis->total);
}

TEST(an_outline_accounts_for_all_weight_whatever_its_limit)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        AUTO_FREE char *stacks = fixture_random_stacks(seed);
        AUTO_FIXTURE struct fixture fixture;
        fixture_init(&fixture, stacks);
        assert_ok(fixture_query(&fixture, ""));
        CLEANUP(merged_tree_deinit) struct merged_tree tree;
        merged_tree_init(&tree, &fixture.analysis, (struct merged_style){seed & 1, seed & 2});
        for (size_t most = 0; most <= arrlenu(tree.nodes); most++)
            check_outline(&tree, most);
    }
}

TEST(any_bytes_become_text_that_xml_takes)
{
    AUTO_BUFFER struct buffer text = {0};
    markup_append_text(&text, "a<b>&\"']]>\x01\xff\xef\xbf\xbf\xef\xbf\xbd");
    assert_string_equal(buffer_text(&text), "a&lt;b&gt;&amp;&quot;&#39;]]&gt;\\x01\\xff"
                                            "\\xef\\xbf\\xbf\xef\xbf\xbd");
}

TEST(base64_is_padded)
{
    static const char *const expected[] = {"", "/w==", "//4=", "//4A", "//4AYQ=="};
    for (size_t size = 0; size < COUNT_OF(expected); size++) {
        AUTO_BUFFER struct buffer text = {0};
        markup_append_base64(&text, (struct bytes){(const uint8_t[]){255, 254, 0, 'a'}, size});
        assert_string_equal(buffer_text(&text), expected[size]);
    }
}

// One that was not listed would be missing from an exported page, unseen.
TEST(every_option_of_a_query_is_listed_again)
{
    for (const struct option_row *row = query_options; row->name; row++) {
        bool is_time = row->argument && strcmp(row->argument, "SECONDS") == 0;
        const char *value = strcmp(row->name, "formula") == 0 ? "a = b"
                            : is_time                         ? "7.000000001"
                                                              : "7";
        CLEANUP(query_deinit) struct query query = {0};
        assert_ok(row->apply(&query, row->argument ? value : NULL));
        CLEANUP(query_free_options) struct query_option *options = query_list_options(&query);
        assert_int_equal(arrlenu(options), strcmp(row->name, "metric") != 0);
        array_each (option, options) {
            assert_string_equal(option->name, row->name);
            assert_string_equal(option->value, row->argument ? value : "");
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_stand_under_their_callers_heaviest_first),
        cmocka_unit_test(it_shows_tasks_and_remarks),
        cmocka_unit_test(it_says_what_it_leaves_out),
        cmocka_unit_test(an_outline_accounts_for_all_weight_whatever_its_limit),
        cmocka_unit_test(any_bytes_become_text_that_xml_takes),
        cmocka_unit_test(base64_is_padded),
        cmocka_unit_test(every_option_of_a_query_is_listed_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

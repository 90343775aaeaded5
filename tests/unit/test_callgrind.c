// Callgrind files: what the format can say, and what becomes of a call graph.
#include "fixture.h"
#include "formats/callgrind/import.h"

#define HEAD "# callgrind format\nevents: Ir\n"

static struct error *load_bytes(struct fixture *fixture, struct bytes bytes)
{
    *fixture = (struct fixture){.builder = {&fixture->profile}};
    profile_init(&fixture->profile);
    return foreign_read_bytes(bytes, "test.out", &fixture->profile);
}

static struct bytes bytes_of(const char *text)
{
    return (struct bytes){(const uint8_t *)text, strlen(text)};
}

static void load(struct fixture *fixture, const char *text)
{
    assert_ok(load_bytes(fixture, bytes_of(text)));
}

static void expect_folded(const char *text, const char *options, const char *expected)
{
    AUTO_FIXTURE struct fixture fixture;
    load(&fixture, text);
    assert_string_equal(fixture_folded(&fixture, options), expected);
}

static void expect_error(const char *text, const char *part)
{
    AUTO_FIXTURE struct fixture fixture;
    assert_error(load_bytes(&fixture, bytes_of(text)), part);
}

static const char rich[] = "version: 1\ncreator: callgrind-3.19.0\npid: 7\ncmd:  ./app x\n"
                           "part: 1\nthread: 1\ndesc: D1 cache: 32768 B\n"
                           "positions: instr line\nevent: Ir : Instructions\n"
                           "event: Cost = Ir + 10 * Bcm + 2 Bim\nevents: Ir Bcm Bim\n\n"
                           "ob=(1) /bin/app\nfl=(1) a.c\nfn=(1) main\n"
                           "0x1000 10 5 1\n+4 +1 0x10\n"
                           "jfi=(2) a.h\njfn=(2) Shape::area(int) const\njcnd=1/2 +80 -3\n* *\n"
                           "fi=(2)\n+4 90 3 0 1\n"
                           "cob=(2) /lib/libx.so\ncfi=(3) x.c\ncfn=(2)\ncalls=2 0x500 -60\n* * 30\n"
                           "fe=(1)\n-2 -78 1\n"
                           "ob=(2)\nfl=(3)\nfn=(2)\n0x500 30 10\n"
                           "cfn=(3) Shape::area(int) const'2\ncalls=4 * *\n+1 +1 20\n"
                           "fn=(3)\n-1 -1 20\ncfn=(3)\ncalls=6 * *\n+1 +1 45\n"
                           "totals: 55 1 1\n\n"
                           "part: 2\nthread: 2\npositions: line\nevents: Bim Ir\n"
                           "ob=(1)\nfl=(1)\nfn=(4) worker\n40 2 7\ntotals: 2 7\n";

TEST(every_kind_of_line_is_read)
{
    AUTO_FIXTURE struct fixture fixture;
    load(&fixture, rich);
    const struct profile *profile = &fixture.profile;
    assert_null(profile->damage);
    assert_string_equal(profile->run.title, "app");
    assert_string_equal(fixture_folded(&fixture, ""),
                        "main 25\nmain;Shape::area 10\n"
                        "main;Shape::area;Shape::area 20\nworker 7\n");
    assert_string_equal(fixture_folded(&fixture, "--thread=2"), "worker 7\n");
    assert_string_equal(fixture_folded(&fixture, "--metric=branch-misses"), "main 2\nworker 2\n");
    assert_int_equal(profile_find_counted(profile, "Cost")->weight, 62 + 10 + 2 * 3);
    assert_null(profile_find_counted(profile, "cache-misses"));
    assert_string_equal(profile_find_counted(profile, "instructions")->name, "Ir");

    AUTO_BUFFER struct buffer places = {0};
    for (frame_id id = 1; id < arrlenu(profile->frames); id++) {
        struct location at = profile->names.locations[profile->names.frame_locations[id]];
        buffer_format(
            &places, "%s+%x=%s:%u ", module_name(&profile->modules[profile->frames[id].module]),
            (unsigned)profile->frames[id].address, names_text(&profile->names, at.file), at.line);
    }
    assert_string_equal(buffer_text(&places),
                        "app+1000=a.c:10 app+1004=a.c:11 app+1008=a.h:90 libx.so+500=x.c:30 "
                        "app+1006=a.c:12 libx.so+501=x.c:31 app+0=a.c:40 ");
    uint64_t calls = 0;
    array_each (row, profile->call_counts)
        calls += row->count;
    assert_int_equal(calls, 2 + 4 + 6);
}

static void expect_legend(const char *text, bool is_needed)
{
    AUTO_FIXTURE struct fixture fixture;
    load(&fixture, text);
    assert_ok(fixture_query(&fixture, ""));
    assert_ok(fixture_view(&fixture, "heavy", (struct view_request){.limit = 1}));
    bool has_legend = false;
    array_each (notice, fixture.table.notices)
        has_legend |= strcmp(notice->id, "calls-legend") == 0;
    assert_int_equal(has_legend, is_needed);
}

TEST(the_legend_of_calls_comes_only_with_its_marks)
{
    expect_legend(HEAD "fn=main\n1 1\ncfn=f\ncalls=2 1\n1 9\nfn=f\n1 9\n", false);
    expect_legend(HEAD "fn=main\n1 50\ncfn=f\ncalls=2 1\n1 9\nfn=f\n1 9\n", true);
}

TEST(an_untidy_file_reads_like_a_clean_one)
{
    expect_folded("\xef\xbb\xbf\r\n# a remark\r\nEVENTS:\tIr \r\n\r\nFL=a.c\r\nFn= main \r\n 1\t5 ",
                  "", "main 5\n");
}

TEST(the_files_of_cachegrind_and_xdebug)
{
    AUTO_FIXTURE struct fixture fixture;
    load(&fixture, "desc: I1 cache: 1\ncmd: a\nevents: Ir Dr\nfl=a.c\nfn=f\n1 . 2\n2 3 .\n"
                   "summary: 3 2\n");
    assert_string_equal(fixture_folded(&fixture, "--metric=Dr"), "f 2\n");
    fixture_expect_notices(&fixture, "simulated no-callers", "just the self cost");

    // Callees come first, once for each call, and an old one does not say which file they are in.
    AUTO_FIXTURE struct fixture php;
    load(&php, "version: 1\ncreator: xdebug 2\nevents: Time Memory\n\n"
               "fl=php:internal\nfn=php::it's\n3 4 -64\n\nfl=php:internal\nfn=php::it's\n3 5 8\n\n"
               "fl=a.php\nfn={main}\n\nsummary: 10\n\n1 1 0\n"
               "cfn=php::it's\ncalls=1 0 0\n3 4 -64\ncfn=php::it's\ncalls=1 0 0\n3 5 8\n");
    assert_string_equal(fixture_folded(&php, ""), "{main} 1\n{main};php::it's 9\n");
    fixture_expect_notices(&php, "negative-costs apportioned", "1 cost below zero");
}

TEST(contexts_and_parameters_leave_the_names)
{
    expect_folded("creator: callgrind-3\nevents: Ir\nfn=A::operator<(A)'sort'main\n1 1\n"
                  "fn=A::operator<(A)'2\n1 2\nfn=f<'a>'2\n1 4\nfn=(below main)\n1 8\n",
                  "", "(below main) 8\nA::operator< 3\nf<'a> 4\n");
}

TEST(a_shared_callee_is_apportioned)
{
    expect_folded(HEAD "fn=a\ncfn=c\ncalls=1 1\n1 300\nfn=b\ncfn=c\ncalls=1 1\n1 100\n"
                       "fn=c\n1 200\ncfn=d\ncalls=1 1\n1 200\nfn=d\n1 200\n",
                  "", "a;c 150\na;c;d 150\nb;c 50\nb;c;d 50\n");
}

TEST(calls_that_do_not_add_up_change_no_self_cost)
{
    expect_folded(HEAD "fn=main\ncfn=f\ncalls=0 1\n1 30\nfn=f\n1 20\ncfn=fork\ncalls=1 1\n1 9000\n"
                       "fn=fork\n1 10\n",
                  "", "main;f 20\nmain;f;fork 10\n");
    expect_folded(HEAD "fn=main\ncfn=f\ncalls=1 1\n1 30\nfn=f\n1 50\n", "", "f 20\nmain;f 30\n");
}

TEST(a_cycle_is_counted_once_and_says_so)
{
    AUTO_FIXTURE struct fixture fixture;
    load(&fixture, HEAD "fn=main\ncfn=a\ncalls=1 1\n1 100\n"
                        "fn=a\n1 10\ncfn=b\ncalls=9 1\n1 700\n"
                        "fn=b\n1 20\ncfn=a\ncalls=8 1\n1 600\ncfn=leaf\ncalls=9 1\n1 70\n"
                        "fn=leaf\n1 70\n");
    assert_string_equal(fixture_folded(&fixture, ""),
                        "main;a 10\nmain;a;[cycle];b 20\nmain;a;[cycle];b;leaf 70\n");
    fixture_expect_notices(&fixture, "simulated apportioned cycles", "90.0% stands under [cycle]");
}

static struct cost cost_of(const struct fixture *fixture, const struct cost *costs, size_t number)
{
    AUTO_FREE char *name = memory_format("f%zu", number);
    return costs[fixture_function(fixture, name)];
}

// Each function calls the next few, so there are some 2^COUNT paths.
TEST(totals_are_exact_in_a_graph_of_countless_paths)
{
    enum { COUNT = 60, FAN = 4 };
    uint64_t seed = 1;
    uint64_t totals[COUNT] = {UINT64_C(1) << 60};
    uint64_t selves[COUNT];
    AUTO_BUFFER struct buffer text = {0};
    buffer_append_string(&text, HEAD);
    for (size_t i = 0; i < COUNT; i++) {
        selves[i] = totals[i];
        buffer_format(&text, "fn=f%zu\n", i);
        for (size_t callee = i + 1; callee <= i + FAN && callee < COUNT; callee++) {
            uint64_t cost = selves[i] / (2 + random_below(&seed, 3));
            selves[i] -= cost;
            totals[callee] += cost;
            buffer_format(&text, "cfn=f%zu\ncalls=1 1\n1 %llu\n", callee, (unsigned long long)cost);
        }
        buffer_format(&text, "1 %llu\n", (unsigned long long)selves[i]);
    }
    AUTO_FIXTURE struct fixture fixture;
    load(&fixture, buffer_text(&text));
    assert_ok(fixture_query(&fixture, ""));
    AUTO_FREE struct cost *costs = analysis_costs(&fixture.analysis, &fixture.index.by_function);
    for (size_t i = 0; i < COUNT; i++) {
        assert_int_equal(cost_of(&fixture, costs, i).self, selves[i]);
        assert_int_equal(cost_of(&fixture, costs, i).total, totals[i]);
    }
}

// Unfolded, this would have WIDTH times DEPTH calls.
TEST(a_wide_and_deep_graph_is_truncated)
{
    enum { WIDTH = 5000, DEPTH = 5000 };
    AUTO_BUFFER struct buffer text = {0};
    buffer_append_string(&text, HEAD);
    for (int i = 0; i < WIDTH; i++)
        buffer_format(&text, "fn=root%d\ncfn=f0\ncalls=1 1\n1 1\n", i);
    for (int i = 0; i < DEPTH; i++)
        buffer_format(&text, "fn=f%d\ncfn=f%d\ncalls=1 1\n1 %d\n", i, i + 1, WIDTH);
    buffer_format(&text, "fn=f%d\n1 %d\n", DEPTH, WIDTH);
    AUTO_FIXTURE struct fixture fixture;
    load(&fixture, buffer_text(&text));
    assert_in_range(arrlenu(fixture.profile.nodes), DEPTH, WIDTH * DEPTH / 8);
    assert_ok(fixture_query(&fixture, ""));
    assert_int_equal(fixture.analysis.total, WIDTH);
    fixture_expect_notices(&fixture, "simulated apportioned truncated", "too deep");
}

TEST(bad_files_are_refused_by_line)
{
    expect_error("# callgrind format\nfn=f\n1 2\n", "line 3: a cost comes before");
    expect_error(HEAD "fn=(4)\n", "line 3: a function has a number");
    expect_error(HEAD "fn=f\n1 2 3\n", "more costs than events");
    expect_error(HEAD "fn=f\n1 99999999999999999999\n", "64 bits");
    expect_error(HEAD "fn=f\ncfn=g\ncalls=1 1\nfn=g\n", "after calls=");
    expect_error("version: 2\nevents: Ir\n", "version");
    expect_error(HEAD "fn=f\n", "without any cost");
    assert_false(callgrind_format.recognizes(bytes_of("name: x\nevents:\n  - a\n")));
    assert_false(callgrind_format.recognizes(bytes_of("main;f 3\n")));
}

static void expect_loss(const char *text, const char *stacks, const char *words)
{
    AUTO_FIXTURE struct fixture fixture;
    load(&fixture, text);
    assert_string_equal(fixture_folded(&fixture, ""), stacks);
    assert_false(fixture.profile.run.complete);
    const struct remark *remarks = fixture.profile.remarks;
    assert_contains(remarks ? remarks->message : fixture.profile.damage, words);
}

TEST(an_unreadable_line_takes_only_what_depends_on_it)
{
    expect_loss(HEAD "fn=f\n1 2\n2 x\n+1 30\n7 400\n+1 5000\n", "f 5402\n", "2 lines cannot");
    expect_loss(HEAD "fn=f\n1 2\n?n=g\n1 30\nfn=h\n1 400\n", "f 2\nh 400\n", "first is line 5");
    expect_loss(HEAD "fn=f\n1 2\ncfn=g\ncalls=x\n1 30\nfn=g\n1 30\n", "f 2\ng 30\n", "2 lines");
    expect_loss(HEAD "fn=f\n1 2\npositions: x\n1 30\n", "f 2\n", "only up to line 5");
    expect_loss(HEAD "fn=f\n1 0x4000000000000000\n1 1\n", "f 4611686018427387904\n", "than 2^62");
}

TEST(a_file_that_lacks_costs_says_so)
{
    AUTO_FIXTURE struct fixture cut, wrong;
    assert_ok(
        load_bytes(&cut, bytes_slice(bytes_of(rich), 0, strlen(rich) - strlen("totals: 2 7\n"))));
    assert_contains(cut.profile.damage, "cut off");
    load(&wrong, HEAD "fn=f\n1 2\ntotals: 3\n");
    assert_contains(wrong.profile.damage, "do not add up");
}

TEST(mutated_files_fail_or_keep_their_sums)
{
    static const char alphabet[] = "0123456789+-*()=:' \nxfc";
    uint64_t seed = 7;
    size_t read_count = 0;
    for (int round = 0; round < 3000; round++) {
        size_t size = sizeof rich - 1 - (round % 4 ? 0 : random_below(&seed, sizeof rich - 1));
        AUTO_FREE uint8_t *data = memory_resize(NULL, size);
        memcpy(data, rich, size);
        if (round % 3 == 0)
            random_mutate(&seed, data, size);
        for (int i = 0; i < round % 3; i++)
            data[random_below(&seed, size)] =
                (uint8_t)alphabet[random_below(&seed, sizeof alphabet - 1)];
        struct bytes bytes = {data, size};
        AUTO_FIXTURE struct fixture fixture;
        struct error *error = load_bytes(&fixture, bytes);
        if (error || fixture.profile.foreign_format != callgrind_format.name) {
            error_free(error);
            continue;
        }
        CLEANUP(graph_deinit) struct call_graph graph = {0};
        CLEANUP(input_deinit) struct input_stream input;
        input_init_bytes(&input, bytes, "test.out");
        assert_ok(graph_parse(&graph, &input));
        for (size_t i = 0; i < arrlenu(graph.events); i++)
            assert_int_equal(fixture.profile.series[i + 1].weight, graph.events[i].total);
        assert_ok(fixture_query(&fixture, ""));
        assert_ok(fixture_view(&fixture, "tree", (struct view_request){0}));
        read_count++;
    }
    assert_in_range(read_count, 500, 2900);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_line_is_read),
        cmocka_unit_test(the_legend_of_calls_comes_only_with_its_marks),
        cmocka_unit_test(an_untidy_file_reads_like_a_clean_one),
        cmocka_unit_test(the_files_of_cachegrind_and_xdebug),
        cmocka_unit_test(contexts_and_parameters_leave_the_names),
        cmocka_unit_test(a_shared_callee_is_apportioned),
        cmocka_unit_test(calls_that_do_not_add_up_change_no_self_cost),
        cmocka_unit_test(a_cycle_is_counted_once_and_says_so),
        cmocka_unit_test(totals_are_exact_in_a_graph_of_countless_paths),
        cmocka_unit_test(a_wide_and_deep_graph_is_truncated),
        cmocka_unit_test(bad_files_are_refused_by_line),
        cmocka_unit_test(an_unreadable_line_takes_only_what_depends_on_it),
        cmocka_unit_test(a_file_that_lacks_costs_says_so),
        cmocka_unit_test(mutated_files_fail_or_keep_their_sums),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

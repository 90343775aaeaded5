// Tables as text fit any terminal, and colour changes nothing else.
#include "base/text.h"
#include "views/render.h"
#include "zone_fixture.h"

static void add_awkward_readings(struct readings *readings)
{
    static const char *const events[][2] = {{"cycles", "it is\033[2J refused"},
                                            {"instructions"},
                                            {"関数\033[2J\xff/a=long,list=of,terms=too/"}};
    for (size_t i = 0; i < COUNT_OF(events); i++)
        arrput(readings->events,
               ((struct read_event){memory_copy_string(events[i][0]), memory_copy_string(""),
                                    memory_copy_string(""),
                                    events[i][1] ? memory_copy_string(events[i][1]) : NULL, 1}));
    readings_add(readings, (struct reading){0, 1000, .cpu = READING_NO_CPU})[2] =
        (struct reading_cell){UINT64_MAX, 1000, 1};
}

static void make_awkward_profile(struct fixture *fixture)
{
    trace_init(fixture, "run 0 2000000000 exit\nrun 0 90000000 blocked thread=2 peer=3\n"
                        "run 0 300000000 blocked thread=3 cpu=3 detail=\033[2J\n"
                        "wait 90000000 99000000 io thread=2 stack=main;\033[2J;[markers]![io]\n"
                        "syscall 5 900 read value=-2\nfault 6 7 page-in");
    fixture_add(fixture, "main;関数関数関数関数関数関数関数関数関数関数関数関数 70 thread=2\n"
                         "main;solve;\033[2J\xff\r;[kernel]!copy 200 cpu=3 thread=3\n");
    AUTO_BUFFER struct buffer stacks = {0};
    buffer_append_string(&stacks, "main;solve;libwith-a-very-long-name-indeed.so.1!");
    buffer_repeat(&stacks, 'x', 300);
    buffer_append_string(&stacks, " 100\nmain;");
    for (int depth = 0; depth < 35; depth++)
        buffer_append_string(&stacks, "solve;");
    buffer_append_string(&stacks, "leaf 1234\n");
    fixture_add(fixture, buffer_text(&stacks));
    memory_replace_string(&fixture->profile.threads[2].name, memory_copy_string("\033]0;🦈\a\n"));
    zone_fixture_add(fixture, "0 frame -, 1 begin \033[2J関数\xff, 9 frame -, 20 frame -,"
                              "21 value \033[2J is=-1e300, 1900000000 frame -");
    add_awkward_readings(&fixture->profile.readings);
    for (process_id id = 1; id < arrlenu(fixture->profile.processes); id++) {
        fixture->profile.processes[id].has_rank = true;
        fixture->profile.processes[id].rank = id;
    }
    fixture->profile.run.counts_calls = fixture->profile.run.counts_callers = true;
    for (frame_id frame = 1; frame < arrlenu(fixture->profile.frames); frame++) {
        arrput(fixture->profile.call_entries, ((struct call_entry){frame, frame % 3}));
        arrput(fixture->profile.call_counts,
               ((struct call_count){frame - 1, frame - 1, UINT64_C(123456789) * frame, frame % 2}));
    }
    assert_ok(fixture_query(fixture, ""));
}

static void make_awkward_heaps(struct fixture *fixture)
{
    heap_fixture_init(fixture,
                      "1 malloc 5000000000 stack=main;solve;関数関数関数関数;\033[2J\xff_alloc\n"
                      "2 malloc 3 thread=2 stack=main;solve;solve;a_wrapper_that_allocates\n"
                      "3 pool 7 heap=2 stack=main\n2000000000 free 1 stack=main");
    memory_replace_string(&fixture->profile.heaps[HEAP_FIRST_POOL].name,
                          memory_copy_string("\033]0;🦈\a\n"));
    assert_ok(fixture_query(fixture, ""));
}

// Each view suits one of the profiles at least.
static void check_every_view(void (*check)(const char *view, const struct table *table))
{
    AUTO_FIXTURE struct fixture trace;
    AUTO_FIXTURE struct fixture heaps;
    make_awkward_profile(&trace);
    make_awkward_heaps(&heaps);
    struct fixture *fixtures[] = {&trace, &heaps};
    for (const struct view *view = views; view < views + view_count; view++) {
        struct view_request request = {.limit = view->build == view_trace ? 20 : 0,
                                       .function = view->takes_function ? "solve" : NULL,
                                       .is_for_people = true};
        size_t refusals = 0;
        for (size_t i = 0; i < COUNT_OF(fixtures); i++) {
            struct error *error = fixture_view(fixtures[i], view->name, request);
            refusals += error != NULL;
            if (error)
                assert_error(error, view->is_of_marks ? "dogfish.h" : "--preset");
            else
                check(view->name, &fixtures[i]->table);
        }
        assert_true(refusals < COUNT_OF(fixtures));
    }
}

// For free().
static char *render(const struct table *table, struct terminal terminal)
{
    AUTO_FREE char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    render_table_text(table, terminal, out);
    assert_int_equal(fclose(out), 0);
    return memory_copy_string(text);
}

static void check_widths(const char *view, const struct table *table)
{
    for (size_t width = 20; width <= 130; width++) {
        AUTO_FREE char *text = render(table, (struct terminal){width});
        size_t count = 0;
        const char *legend = strstr(text, "\n\n");
        size_t table_size = legend ? (size_t)(legend - text) : SIZE_MAX;
        for (char *rest = text, *line; (line = strtok_r(rest, "\n", &rest));) {
            count += (size_t)(line - text) < table_size;
            if (text_width(line) > width || text_ends_with(line, " ") ||
                strpbrk(line, "\033\r\a\xff"))
                fail_msg("%s in %zu columns has the line \"%s\"", view, width, line);
        }
        if (!table->write_text)
            assert_int_equal(count, table_row_count(table) + 1);
    }
}

TEST(every_view_fits_every_width)
{
    check_every_view(check_widths);
}

TEST(without_a_width_no_name_is_cut)
{
    AUTO_FIXTURE struct fixture fixture;
    make_awkward_profile(&fixture);
    assert_ok(fixture_view(&fixture, "heavy", (struct view_request){0}));
    AUTO_FREE char *text = render(&fixture.table, (struct terminal){0});
    assert_null(strstr(text, "…"));
    assert_contains(text, "\\x1b[2J\\xff\\x0d");
}

TEST(kernel_code_stands_out)
{
    AUTO_FIXTURE struct fixture fixture;
    make_awkward_profile(&fixture);
    assert_ok(fixture_view(&fixture, "heavy", (struct view_request){0}));
    struct terminal terminal = {80, .has_colour = true};
    AUTO_FREE char *text = render(&fixture.table, terminal);
    const char *colour = render_colour(terminal, COLOUR_KERNEL);
    const char *found = strstr(text, colour);
    assert_non_null(found);
    assert_true(text_starts_with(found + strlen(colour), "copy"));
    assert_null(strstr(found + 1, colour));
}

static void check_colour(UNUSED const char *view, const struct table *table)
{
    AUTO_FREE char *plain = render(table, (struct terminal){60});
    AUTO_FREE char *coloured = render(table, (struct terminal){60, true});
    AUTO_BUFFER struct buffer stripped = {0};
    for (const char *at = coloured; *at; at++) {
        if (*at == '\033')
            at += strcspn(at, "m");
        else
            buffer_append(&stripped, at, 1);
    }
    assert_string_equal(buffer_text(&stripped), plain);
}

TEST(colour_does_not_move_the_text)
{
    check_every_view(check_colour);
}

// For free().
static char *render_view(const char *stacks, const char *view, struct view_request request,
                         size_t width)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, stacks);
    assert_ok(fixture_query(&fixture, ""));
    assert_ok(fixture_view(&fixture, view, request));
    return render(&fixture.table, (struct terminal){width});
}

TEST(only_forks_are_indented)
{
    AUTO_FREE char *text = render_view("a;b;c;d;e;f 5\na;b;c;d;e;g 3\na;b;h 1\ni 1", "tree",
                                       (struct view_request){0}, 80);
    assert_string_equal(text,
                        "  total   self     time  function   defined at\n"
                        "  90.0%   0.0%  9.00 ms  a          app.c:1\n"
                        "  90.0%   0.0%  9.00 ms  ↳ b        app.c:1\n"
                        "  80.0%   0.0%  8.00 ms    ├ c      app.c:1\n"
                        "  80.0%   0.0%  8.00 ms    │ ↳ d    app.c:1\n"
                        "  80.0%   0.0%  8.00 ms    │ ↳ e    app.c:1\n"
                        "  50.0%  50.0%  5.00 ms    │   ├ f  app.c:1\n"
                        "  30.0%  30.0%  3.00 ms    │   └ g  app.c:1\n"
                        "  10.0%  10.0%  1.00 ms    └ h      app.c:1\n"
                        "  10.0%  10.0%  1.00 ms  i          app.c:1\n\n"
                        "  ↳ is one level under the row above it; only forks are indented.\n");
}

TEST(rows_too_deep_to_indent_have_their_depth_and_a_legend)
{
    AUTO_BUFFER struct buffer path = {0};
    AUTO_BUFFER struct buffer stacks = {0};
    for (int depth = 0; depth < 80; depth++) {
        buffer_append_string(&path, "a;");
        buffer_format(&stacks, "%sb 1\n", buffer_text(&path));
    }
    static const size_t widths[] = {0, 60, 1000};
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        AUTO_FREE char *text =
            render_view(buffer_text(&stacks), "tree", (struct view_request){0}, widths[i]);
        assert_contains(text, "[80] b");
        assert_contains(text, "[N] is N levels");
    }
}

TEST(the_title_of_a_place_says_what_it_is)
{
    static const char stacks[] = "main:5;solve:7 1\nmain:5;solve:9 2";
    static const char *const cases[][4] = {
        {"summary", NULL, "hottest line\n", "app.c:9\n"},
        {"heavy", NULL, "hottest line\n", "main      app.c\n"},
        {"tree", NULL, "defined at\n", "solve   app.c:1\n"},
        {"callers", "solve", "own code     time  caller  defined at\n", "app.c:1\n"},
        {"lines", NULL, "function  line\n", "app.c:7\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_FREE char *text =
            render_view(stacks, cases[i][0], (struct view_request){.function = cases[i][1]}, 80);
        assert_contains(text, cases[i][2]);
        assert_contains(text, cases[i][3]);
    }
    AUTO_FREE char *text = render_view("libz.so!deflate 1", "heavy", (struct view_request){0}, 80);
    assert_contains(text, "function  library\n");
}

TEST(a_caller_under_a_heavy_function_has_one_share)
{
    AUTO_FREE char *text =
        render_view("main;solve:7 1\nsolve:7 1", "summary", (struct view_request){.depth = 2}, 80);
    assert_contains(text, "\n   50.0%          1.00 ms  ↳ main    app.c\n");
}

TEST(a_line_number_is_never_cut)
{
    for (size_t width = 45; width < 60; width++) {
        AUTO_FREE char *text =
            render_view("solve_the_system:1234567 1", "heavy", (struct view_request){0}, width);
        assert_true(!strchr(text, '7') || strstr(text, ":1234567\n"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_view_fits_every_width),
        cmocka_unit_test(without_a_width_no_name_is_cut),
        cmocka_unit_test(kernel_code_stands_out),
        cmocka_unit_test(colour_does_not_move_the_text),
        cmocka_unit_test(only_forks_are_indented),
        cmocka_unit_test(rows_too_deep_to_indent_have_their_depth_and_a_legend),
        cmocka_unit_test(the_title_of_a_place_says_what_it_is),
        cmocka_unit_test(a_caller_under_a_heavy_function_has_one_share),
        cmocka_unit_test(a_line_number_is_never_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// The views and notices of small malloc traces whose answers are plain to see.
#include <signal.h>

#include "heap_fixture.h"
#include "views/headline.h"
#include "views/render.h"

#define ALL ((struct view_request){0})

static const char STORY[] = "100 mmap 8192 heap=1 stack=main;map\n"
                            "1000 malloc 4000 stack=main;load:7;xmalloc\n"
                            "2000 calloc 100 thread=2 cpu=1 stack=work;temporary\n"
                            "2500 free 1 thread=2 stack=work;tidy\n"
                            "3000 malloc 16 stack=main;name:9;libc.so.6!strdup\n"
                            "4000 pool 32 heap=2 stack=main;node\n"
                            "5000 trimmed 0 heap=1 stack=main;trim\n"
                            "5001 remainder 4096 heap=1 stack=main;map\n"
                            "3001000 free 0 thread=2 stack=work;tidy\n";
static const char EXIT[] = "4000000 exit 0";

static void tell_story(struct fixture *fixture)
{
    heap_fixture_init(fixture, STORY);
    heap_fixture_add(fixture, EXIT);
}

static const char *render(struct fixture *fixture, const char *options, const char *format)
{
    bool is_text = strcmp(format, "text") == 0;
    assert_ok(fixture_query(fixture, options));
    assert_ok(fixture_view(fixture, "summary",
                           (struct view_request){.is_brief = is_text, .is_for_people = is_text}));
    memory_replace_string(&fixture->text, NULL);
    size_t size;
    FILE *out = open_memstream(&fixture->text, &size);
    (is_text ? render_text : render_json)(
        &(struct report){views, &fixture->analysis, &fixture->table}, (struct terminal){0}, out);
    assert_int_equal(fclose(out), 0);
    return fixture->text;
}

TEST(each_metric_weighs_its_blocks)
{
    static const char *const cases[][2] = {
        {"", "main;load;xmalloc 4000\nmain;name;strdup 16\nwork;temporary 100\n"},
        {"--metric=peak-bytes --charge=xmalloc", "main;load 4000\nwork;temporary 100\n"},
        {"--metric=peak-bytes --thread=main", "main;load;xmalloc 4000\nmain;name;strdup 16\n"},
        {"--metric=leaked-bytes --charge-library=libc", "main;name 16\n"},
        {"--metric=short-lived", "work;temporary 1\n"},
        {"--metric=live-bytes --from=0.0000015 --to=0.001", "main;name;strdup 16\n"},
        {"--metric=frees", "work;tidy 2\n"},
        {"--metric=frees --kind=calloc", "work;tidy 1\n"},
        {"--metric=allocs --heap=mappings", "main;map 1\n"},
        {"--metric=leaked-bytes --heap=mappings --kind=mmap", "main;map 4096\n"},
        {"--heap=arena --focus=node", "node 32\n"},
    };
    AUTO_FIXTURE struct fixture fixture;
    tell_story(&fixture);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(fixture_folded(&fixture, cases[i][0]), cases[i][1]);
}

TEST(what_another_preset_records_is_refused_with_that_preset)
{
    AUTO_FIXTURE struct fixture heap;
    tell_story(&heap);
    assert_error(fixture_query(&heap, "--metric=cpu-ns"), "`dogfish record -- COMMAND`");
    assert_error(fixture_query(&heap, "--metric=faults"), "--preset system");
    assert_error(fixture_query(&heap, "--heap=arina"), "Did you mean");
    assert_error(fixture_query(&heap, "--kind=read"), "calloc");
    assert_ok(fixture_query(&heap, ""));
    static const char *const trace_views[] = {"time",   "waits", "scheduler", "syscalls",
                                              "faults", "trace", "timeline"};
    for (size_t i = 0; i < COUNT_OF(trace_views); i++)
        assert_error(fixture_view(&heap, trace_views[i], ALL), "--preset system");

    AUTO_FIXTURE struct fixture time;
    fixture_init(&time, "main 5");
    assert_error(fixture_query(&time, "--metric=allocs"), "--preset malloc");
    assert_error(fixture_query(&time, "--heap=malloc"), "--preset malloc");
}

TEST(the_cost_of_new_lands_on_its_caller)
{
    AUTO_FIXTURE struct fixture fixture;
    heap_fixture_init(
        &fixture,
        "1 malloc 1 stack=main;one;libstdc++.so.6!operator new[];libstdc++.so.6!operator new\n"
        "2 aligned 2 stack=main;two>operator new>helper\n"
        "3 malloc 4 stack=main;libstdc++.so.6!operator new;handler\n"
        "4 malloc 8 stack=main;Pool.operator new\n"
        "5 free 0 stack=main;end;operator delete");
    assert_string_equal(fixture_folded(&fixture, "--kind=new"), "main;one 1\nmain;two 2\n");
    assert_string_equal(fixture_folded(&fixture, "--kind=malloc"),
                        "main;Pool.operator new 8\nmain;operator new;handler 4\n");
    assert_string_equal(fixture_folded(&fixture, "--metric=frees"), "main;end 1\n");
}

TEST(tables_add_up_the_story)
{
    AUTO_FIXTURE struct fixture fixture;
    tell_story(&fixture);
    const char *totals =
        "name allocs alloc_bytes peak_bytes peak_ns leaked_bytes leaked_blocks short_lived";
    assert_ok(fixture_query(&fixture, ""));
    assert_string_equal(trace_rows(&fixture, "heaps", ALL, totals),
                        "malloc,3,4116,4100,2000,16,1,1\nmappings,1,8192,8192,100,4096,1,0\n"
                        "arena,1,32,32,4000,32,1,0\n");
    assert_string_equal(trace_rows(&fixture, "lifetimes", ALL, "name count bytes"),
                        "100 ns to 1 µs,1,100\n1 µs to 10 µs,0,0\n10 µs to 100 µs,0,0\n"
                        "100 µs to 1 ms,0,0\n1 ms to 10 ms,1,4000\nnever freed,1,16\n");
    assert_string_equal(trace_rows(&fixture, "threads", ALL, "name self"),
                        "main,4016\nworker,100\n");
    assert_string_equal(trace_rows(&fixture, "cpus", ALL, "cpu self"), "0,4016\n1,100\n");
    assert_ok(fixture_query(&fixture, "--focus=load"));
    assert_string_equal(trace_rows(&fixture, "sizes", ALL, "name from to count bytes"),
                        "2 KiB to 4 KiB,2048,4096,1,4000\n");
    assert_string_equal(trace_rows(&fixture, "heaps", (struct view_request){.limit = 1}, totals),
                        "malloc,1,4000,4000,2000,0,0,0\n");
    assert_ok(fixture_query(&fixture, "--metric=leaked-bytes"));
    assert_string_equal(trace_rows(&fixture, "sizes", ALL, "from to count"), "16,32,1\n");
}

TEST(the_summary_leads_with_peak_leaks_and_churn)
{
    AUTO_FIXTURE struct fixture fixture;
    tell_story(&fixture);
    const char *text = render(&fixture, "", "text");
    static const char *const parts[] = {
        ("app ran 4.00 ms under tracing. Its heap peaked at 4.10 KB after 2.00 µs, and 16 B in 1 "
         "block was never freed. It made 3 allocations of 4.12 KB in all, and freed 33.3% of them "
         "within 1 ms. The pool 'arena' left 32 B unfreed. 9 events, none lost, all stacks "
         "complete.\n"),
        "Peak: 4.10 KB",
        "97.6%  4.00 KB       1  load       app.c:7  xmalloc\n",
        "Leaks: 16 B in 1 block",
        "name      app.c:9  strdup\n",
        "Churn: 3 allocations",
        "Bytes allocated: 4.12 KB",
        "\n  mappings",
        "\n  arena",
        "--charge SYMBOL",
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        assert_contains(text, parts[i]);
        text = strstr(text, parts[i]);
    }
    text = render(&fixture, "--thread=worker", "json");
    assert_contains(text, "\"heap\":{\"name\":\"malloc\",\"peak_bytes\":100,");
    assert_contains(text, "\"leaks\":[]");
    assert_contains(text, "\"unit\":\"bytes\"");
}

TEST(the_summary_looks_through_wrappers_only)
{
    AUTO_FIXTURE struct fixture fixture;
    heap_fixture_init(&fixture, "1 malloc 60 stack=main;grow;my_alloc\n"
                                "2 malloc 50 stack=main;dealloc_all\n"
                                "3 malloc 40 stack=main;libz.so!deflate;libz.so!libz.so+0x10\n"
                                "4 malloc 30 stack=main;libz.so!libz.so+0x20;libz.so!libz.so+0x10\n"
                                "5 malloc 20 stack=ld-linux.so!start;libstdc++.so.6!reserve\n"
                                "6 malloc 10 stack=[truncated];libc.so.6!strdup");
    assert_ok(fixture_query(&fixture, ""));
    assert_string_equal(trace_rows(&fixture, "summary", ALL, "name through self"),
                        "grow,my_alloc,60\ndealloc_all,,50\ndeflate,libz.so+0x10,40\n"
                        "libz.so+0x10,,30\nreserve,,20\nstrdup,,10\n");
    assert_contains(render(&fixture, "", "text"), "20 B of it the C and C++ libraries' own");
    assert_ok(fixture_query(&fixture, "--metric=leaked-bytes"));
    fixture_expect_notices(&fixture, "not-leaks runtime-leaks truncated no-names",
                           "20 B of this is the C");
}

// There must be just these notices, with `part` in a message or remedy.
static void expect_only(struct fixture *fixture, const char *options, const char *ids,
                        const char *part)
{
    assert_ok(fixture_query(fixture, options));
    fixture_expect_notices(fixture, ids, part);
}

TEST(each_fact_of_the_run_has_its_notice)
{
    static const struct {
        size_t offset;
        uint64_t value;
        const char *ids;
        const char *part;
    } cases[] = {
        {offsetof(struct run, cpu_ns), 1, "", ""},
        {offsetof(struct run, cpu_ns), 9000000000, "", ""},
        {offsetof(struct run, held_ns), 2000000, "", ""},
        {offsetof(struct run, held_ns), 200000000, "stretched", "waited 200 ms"},
        {offsetof(struct run, lost), 1, "lost", "passes for a leak"},
        {offsetof(struct run, is_full), 1, "full", "--max-events"},
        {offsetof(struct run, untraced_count), 2, "untraced", "2 programs"},
        {offsetof(struct run, unknown_frees), 3, "unseen-calls",
         "3 freed blocks. Either that is a double"},
        {offsetof(struct run, left_running), 1, "left-running", "in the foreground."},
        {offsetof(struct run, elapsed_ns), 900000000, "paused", "allocated then are missing"},
        {offsetof(struct run, ending.signal), SIGSEGV, "signalled not-leaks",
         "16 B was live when the signal came"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_FIXTURE struct fixture fixture;
        tell_story(&fixture);
        memcpy((char *)&fixture.profile.run + cases[i].offset, &cases[i].value, sizeof(uint64_t));
        expect_only(&fixture, "", cases[i].ids, cases[i].part);
    }
}

TEST(so_has_each_way_to_end_and_each_query)
{
    static const char *const cases[][4] = {
        {"", "", "not-leaks", "16 B was live when the recording ended"},
        {"4000000 exec 0", "", "not-leaks", "ran another program"},
        {"3500000 unseen_free 2 stack=main", "", "unseen-calls", "may be overstated"},
        {"3500000 malloc 0 stack=[truncated];deep\n4000000 exit 0", "", "truncated",
         "1 stack (10.0%)"},
        {EXIT, "--metric=short-lived", "stretched", "too few blocks"},
        {EXIT, "--heap=mappings", "heap", "not resident memory"},
        {EXIT, "--heap=arena", "heap", "the pool 'arena'"},
        {EXIT, "--thread=worker", "query", "these 100 B, 2.4% of the recording's alloc-bytes"},
        {EXIT, "--thread=main --metric=peak-bytes", "query",
         "4.02 KB live at their own peak, after 3.00 µs"},
        {EXIT, "--cpu=7", "query no-match", "Nothing on the chosen CPUs"},
        {EXIT, "--charge=malloc", "query no-match", "stacks end at the allocator's caller"},
        {EXIT, "--kind=mmap", "query no-match", "--heap mappings"},
        {EXIT, "--metric=live-bytes --to=1", "query no-match", "Leave out --to"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_FIXTURE struct fixture fixture;
        heap_fixture_init(&fixture, STORY);
        heap_fixture_add(&fixture, cases[i][0]);
        expect_only(&fixture, cases[i][1], cases[i][2], cases[i][3]);
    }
}

TEST(a_program_that_was_not_reached_is_named)
{
    AUTO_FIXTURE struct fixture fixture;
    heap_fixture_init(&fixture, EXIT);
    fixture.profile.run.untraced_count = 2;
    fixture.profile.run.untraced = memory_copy_string("a: static\nb: setuid\n");
    fixture.profile.run.own_allocator = memory_copy_string("c\n");
    expect_only(&fixture, "", "untraced own-allocator", "a: static; b: setuid.");
    assert_contains(render(&fixture, "", "text"), "No call of malloc was seen.");
}

TEST(a_partial_trace_claims_nothing_of_the_rest)
{
    AUTO_FIXTURE struct fixture fixture;
    heap_fixture_init(&fixture, "1 malloc 5 stack=a\n2 free 0 stack=a");
    fixture.profile.run.is_whole_run = false;
    assert_contains(render(&fixture, "", "text"), "every traced block of it was freed");
}

static void init_sampled(struct fixture *fixture, uint64_t sample_bytes, uint64_t count,
                         uint64_t first_size, uint64_t size)
{
    heap_fixture_init(fixture, "");
    fixture->profile.heaps->sample_bytes = sample_bytes;
    origin_id origin =
        heap_fixture_origin(fixture, (struct origin){fixture_stack(fixture, "a"), 1});
    for (uint64_t time_ns = 1; time_ns <= count; time_ns++)
        assert_true(heap_fixture_apply(fixture, time_ns, origin, time_ns > 1 ? size : first_size));
}

TEST(an_estimate_says_so_and_gives_its_error)
{
    AUTO_FIXTURE struct fixture fixture;
    init_sampled(&fixture, 500000, 100, 999, 999);
    heap_fixture_add(&fixture, EXIT);
    // Twice the standard error, which is a tenth for a hundred small blocks.
    expect_only(&fixture, "", "sampled", "100 samples, and may be off by 20%");
    expect_only(&fixture, "--metric=frees", "sampled", "No sampled block adds to frees");
    assert_contains(render(&fixture, "", "text"), "It made about 50,100 allocations");
}

TEST(a_partly_unmapped_block_is_not_short_lived)
{
    AUTO_FIXTURE struct fixture fixture;
    tell_story(&fixture);
    assert_string_equal(fixture_folded(&fixture, "--heap=mappings --metric=short-lived"), "");
    assert_ok(fixture_query(&fixture, "--heap=mappings"));
    assert_string_equal(trace_rows(&fixture, "lifetimes", ALL, "name count bytes"),
                        "unmapped in parts,1,4096\nnever freed,1,4096\n");
}

TEST(each_estimate_gives_its_own_samples_and_is_rounded_alike)
{
    AUTO_FIXTURE struct fixture fixture;
    heap_fixture_init(&fixture, "");
    fixture.profile.heaps->sample_bytes = 512 << 10;
    heap_fixture_add(&fixture, "1 malloc 9 stack=a\n2 malloc 9 stack=b\n3 free 1 stack=b\n"
                               "4 malloc 9 stack=b\n5 free 2 stack=b\n6 exit 0");
    static const char *const parts[] = {
        "peaked at about 944 KB (2 samples, ±180%)",
        "472 KB in 52,400 blocks (1 sample, ±299%) was never freed",
        "157,000 allocations (3 samples, ±115%)",
        "Peak: about 944 KB (2 samples, ±180%)",
        "Leaks: about 472 KB in 52,400 blocks (1 sample, ±299%)",
        "472 KB  52,400  a",
        "Churn: about 157,000 allocations (3 samples, ±115%)",
    };
    const char *text = render(&fixture, "", "text");
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_contains(text, parts[i]);
    assert_contains(render(&fixture, "--focus=b", "text"),
                    "Churn: about 105,000 allocations (2 samples, ±141%)");
    expect_only(&fixture, "", "sampled", "in every 512 KiB");
}

TEST(the_summary_counts_the_rows_that_it_leaves_out)
{
    AUTO_FIXTURE struct fixture fixture;
    heap_fixture_init(&fixture,
                      "1 malloc 9000 stack=a\n2 malloc 1 stack=b\n3 pool 1 heap=2 stack=c");
    assert_contains(render(&fixture, "", "text"), "1 more: `--metric alloc-bytes --limit 0`");
    const char *text = render(&fixture, "--metric=peak-bytes", "text");
    assert_contains(text, "1 more: `--metric peak-bytes --limit 0`");
    assert_null(strstr(text, "Heaps overlap"));
}

TEST(the_headline_explains_what_would_pass_for_clean_or_wrong)
{
    static const char *const cases[][2] = {
        {"1 malloc 5 thread=3 stack=a\n2 exit 0 thread=3\n3 malloc 5 stack=a",
         "10 B in 2 blocks was never freed. That is more than the peak"},
        {"1 mmap 8192 heap=1 stack=a",
         "seen. Its anonymous mappings peaked at 8.19 KB, and 8.19 KB stayed mapped."},
        {"1 pool 8 heap=2 stack=a\n2 free 0 heap=2 stack=a", "seen. It used 1 pool."},
        {"1 malloc 9 stack=a\n2 pool 8 heap=2 stack=a\n3 free 0 stack=a",
         "The pool 'arena' left 8 B unfreed."},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_FIXTURE struct fixture fixture;
        heap_fixture_init(&fixture, cases[i][0]);
        assert_contains(render(&fixture, "", "text"), cases[i][1]);
    }
}

TEST(a_wrapper_is_named_like_an_allocator)
{
    AUTO_FIXTURE struct fixture fixture;
    heap_fixture_init(
        &fixture,
        "1 malloc 9 stack=main;load_allocation_table\n"
        "2 malloc 8 stack=main;numAllocated\n"
        "3 malloc 7 stack=main;a;g_malloc0;PyObject_Malloc;do_allocate;alloc\n"
        "4 calloc 6 stack=main;b;libstdc++.so.6!emplace;libc.so.6!pthread_create;ld-linux.so!tls\n"
        "5 malloc 5 stack=main;c;xstrdup;libc.so.6!strdup");
    assert_ok(fixture_query(&fixture, ""));
    assert_string_equal(
        trace_rows(&fixture, "summary", ALL, "name through"),
        "load_allocation_table,\nnumAllocated,\na,g_malloc0\nb,pthread_create\nc,xstrdup\n");
}

TEST(a_count_of_large_blocks_allows_for_small_ones_that_were_passed_over)
{
    AUTO_FIXTURE struct fixture fixture;
    init_sampled(&fixture, 320000, 10, 100000000, 100000000);
    assert_contains(render(&fixture, "", "text"), "(10 samples, or up to 2,000 times that)");
}

TEST(a_count_that_few_of_its_samples_make_up_has_a_wide_margin)
{
    AUTO_FIXTURE struct fixture fixture;
    init_sampled(&fixture, 1000, 100, 0, 1000000);
    assert_contains(render(&fixture, "", "text"), "1,100 allocations (100 samples, ±182%)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_metric_weighs_its_blocks),
        cmocka_unit_test(what_another_preset_records_is_refused_with_that_preset),
        cmocka_unit_test(the_cost_of_new_lands_on_its_caller),
        cmocka_unit_test(tables_add_up_the_story),
        cmocka_unit_test(the_summary_leads_with_peak_leaks_and_churn),
        cmocka_unit_test(the_summary_looks_through_wrappers_only),
        cmocka_unit_test(each_fact_of_the_run_has_its_notice),
        cmocka_unit_test(so_has_each_way_to_end_and_each_query),
        cmocka_unit_test(a_program_that_was_not_reached_is_named),
        cmocka_unit_test(a_partial_trace_claims_nothing_of_the_rest),
        cmocka_unit_test(an_estimate_says_so_and_gives_its_error),
        cmocka_unit_test(a_partly_unmapped_block_is_not_short_lived),
        cmocka_unit_test(each_estimate_gives_its_own_samples_and_is_rounded_alike),
        cmocka_unit_test(the_summary_counts_the_rows_that_it_leaves_out),
        cmocka_unit_test(the_headline_explains_what_would_pass_for_clean_or_wrong),
        cmocka_unit_test(a_wrapper_is_named_like_an_allocator),
        cmocka_unit_test(a_count_of_large_blocks_allows_for_small_ones_that_were_passed_over),
        cmocka_unit_test(a_count_that_few_of_its_samples_make_up_has_a_wide_margin),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

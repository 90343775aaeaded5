// Merging by time: clocks, filters, refusals and notices.
#include "merge_fixture.h"
#include "query/activity.h"
#include "views/cluster_words.h"
#include "views/headline.h"

static const char stacks[] = "main;solve 120\nmain;pack 30 thread=2 cpu=1\n";

// Changes the facts of the rank with that number.
typedef void fact_changer(struct profile *profile, unsigned rank);

// Ranks 0 and 1 are on node0, and 2 is on node1. Each starts 1 ms after the one before.
static struct error *merge_three(struct job_fixture *job, fact_changer *change)
{
    job_fixture_init(job);
    for (unsigned rank = 0; rank < 3; rank++) {
        struct fixture part;
        fixture_init(&part, stacks);
        job_fixture_place(&part, rank, rank / 2, UINT64_C(1000000) * rank);
        part.profile.modules[1].build_id = (struct build_id){0};
        part.profile.run.job_size = 3;
        if (change)
            change(&part.profile, rank);
        job_fixture_add(job, &part);
    }
    TRY(job_fixture_finish(job));
    return fixture_query(&job->whole, "");
}

static void check_clocks(fact_changer *change, uint64_t second_ns, uint64_t third_ns,
                         const char *words)
{
    AUTO_JOB struct job_fixture job;
    assert_ok(merge_three(&job, change));
    const struct rank *ranks = job.whole.profile.cluster.ranks;
    assert_int_equal(ranks[1].start_ns - ranks[0].start_ns, second_ns);
    assert_int_equal(ranks[2].start_ns - ranks[0].start_ns, third_ns);
    assert_int_equal(MINIMUM(ranks[0].start_ns, ranks[2].start_ns), 0);
    fixture_expect_notices(&job.whole, words ? "clocks" : "", words ? words : "");
}

static void step_wall_clock(struct profile *profile, unsigned rank)
{
    profile->run.started_unix_ns -= rank ? 7000000 : 0;
    profile->run.knows_clock_error = rank != 2;
}

static void measure_over_ssh(struct profile *profile, unsigned rank)
{
    profile->run.desk_id = memory_copy_string("desk");
    profile->run.desk_offset_ns = rank == 2 ? -1000000000 + 500 : 0;
    profile->run.desk_error_ns = 40000;
    profile->run.started_unix_ns += rank == 2 ? 3600000000000 : 0;
}

static void share_kernel(struct profile *profile, unsigned rank)
{
    memory_replace_string(&profile->run.boot_id, memory_copy_string("one"));
    profile->run.time_offset_ns = rank == 2 ? 1000000000 : 0;
    profile->run.started_unix_ns += rank;
}

TEST(the_best_clock_that_all_have_aligns_them)
{
    check_clocks(NULL, 1000000, 2000000, "within 3.00 µs, by their synchronised");
    check_clocks(step_wall_clock, 1000000, (uint64_t)-5000000, "any amount");
    check_clocks(measure_over_ssh, 1000000, 2000500, "within 80.0 µs, as measured");
    check_clocks(share_kernel, 1000000, 2000000, NULL);
}

static uint64_t total_of(struct job_fixture *job, const char *query)
{
    assert_ok(fixture_query(&job->whole, query));
    return job->whole.analysis.total / job->whole.analysis.metric.per_event;
}

TEST(filters_choose_hosts_ranks_and_their_tasks)
{
    AUTO_JOB struct job_fixture job;
    assert_ok(merge_three(&job, NULL));
    assert_int_equal(total_of(&job, "--host=node0"), 300);
    assert_int_equal(total_of(&job, "--host=node[1-7,9]"), 150);
    assert_int_equal(total_of(&job, "--host=node1,node0 --rank=0,2-99"), 300);
    assert_int_equal(total_of(&job, "--host=node1 --rank=0"), 0);
    assert_int_equal(total_of(&job, "--thread=102"), 90);
    assert_int_equal(total_of(&job, "--cpu=1"), 90);
    assert_error(fixture_query(&job.whole, "--host=nod1"), "node1");
    assert_error(fixture_query(&job.whole, "--rank=3-5"), "no rank from 3 to 5");
    assert_error(fixture_query(&job.whole, "--rank=2-1"), "not a list of ranks");
}

TEST(equal_ids_stay_apart)
{
    AUTO_JOB struct job_fixture job;
    assert_ok(merge_three(&job, NULL));
    struct view_request all = {0};
    assert_string_equal(trace_rows(&job.whole, "processes", all, "rank host pid"),
                        "0,node0,101\n1,node0,101\n2,node1,101\n");
    assert_string_equal(trace_rows(&job.whole, "cpus", all, "host cpu"),
                        "node0,0\nnode1,0\nnode0,1\nnode1,1\n");
    const struct profile *profile = &job.whole.profile;
    AUTO_FREE uint64_t *counts = activity_count_by_thread(profile, &job.whole.analysis.filter);
    CLEANUP(task_groups_deinit)
    struct task_groups groups = task_groups_make(profile, counts, false);
    assert_int_equal(arrlenu(groups.groups), 6);
    AUTO_FREE char *headline = headline_make(&job.whole.index);
    assert_contains(headline, "(3 ranks on 2 hosts)");
    assert_contains(headline, "of 8 cores");
}

static void check_notice(fact_changer *change, const char *ids, const char *words, uint64_t total)
{
    AUTO_JOB struct job_fixture job;
    assert_ok(merge_three(&job, change));
    fixture_expect_notices(&job.whole, ids, words);
    assert_int_equal(total_of(&job, ""), total);
}

static void skip_rank(struct profile *profile, unsigned rank)
{
    profile->run.rank = UINT64_C(2) * rank;
    profile->run.job_size = 7;
    profile->run.job_hosts = memory_copy_string("node0\nnode1\nnode2\n");
}

TEST(a_missing_rank_is_told_from_one_that_never_was)
{
    AUTO_JOB struct job_fixture job;
    assert_ok(merge_three(&job, skip_rank));
    assert_error(fixture_query(&job.whole, "--rank=1"), "rank 1, but its file is missing");
    assert_error(fixture_query(&job.whole, "--rank=7"), "no rank 7");
}

static void cut_short(struct profile *profile, unsigned rank)
{
    profile->run.complete = rank != 1;
}

static void sample_faster(struct profile *profile, unsigned rank)
{
    profile->series->period_ns /= rank == 2 ? 2 : 1;
    profile->run.cpu_ns /= rank == 2 ? 2 : 1;
}

static void build_again(struct profile *profile, unsigned rank)
{
    profile->modules[1].size = rank;
    profile->run.cpu_model = memory_copy_string(rank ? "fast" : "slow");
}

TEST(what_is_missing_or_differs_is_said)
{
    check_notice(skip_rank, "missing-ranks missing-hosts clocks", "Ranks 1,3,5-6 of", 450);
    check_notice(cut_short, "incomplete clocks", "damaged: 1.", 450);
    check_notice(sample_faster, "thinned clocks", "others: 2.", 375);
    check_notice(build_again, "mixed-cpus mixed-builds clocks", "slow (0), fast (1)", 450);
}

static void run_another_program(struct profile *profile, unsigned rank)
{
    memory_replace_string(&profile->run.title, memory_copy_string(rank ? "server" : "client"));
    profile->run.cpu_ns /= 3;
}

TEST(the_headline_is_of_all_programs_and_of_the_mean_wait)
{
    AUTO_JOB struct job_fixture job;
    assert_ok(merge_three(&job, run_another_program));
    AUTO_FREE char *headline = headline_make(&job.whole.index);
    assert_contains(headline, "client + server (3 ranks on 2 hosts) was mostly");
}

static void queue_in_turn(struct profile *profile, unsigned rank)
{
    struct run *run = &profile->run;
    run->started_unix_ns += UINT64_C(60000000000) * rank;
    run->started_monotonic_ns += UINT64_C(60000000000) * rank;
    run->elapsed_ns = run->recorded_ns = UINT64_C(10000000000);
    run->queued_ns = UINT64_C(8000000000);
    run->queue_seen_cpu_ns = run->cpu_ns;
}

TEST(members_that_ran_in_turn_add_up_their_time_in_the_queue)
{
    AUTO_JOB struct job_fixture job;
    assert_ok(merge_three(&job, queue_in_turn));
    AUTO_FREE char *headline = headline_make(&job.whole.index);
    assert_contains(headline, "had no CPU for about 24.0 s of");
}

static void mix_engines(struct profile *profile, unsigned rank)
{
    memory_replace_string(&profile->run.engine, memory_copy_string(rank ? "perf" : "bpf"));
    profile->run.sees_kernel = !rank;
    profile->series->period_ns -= rank ? 0 : profile->series->period_ns * 3 / 1000;
}

TEST(engines_at_one_rate_differ_only_as_engines)
{
    AUTO_JOB struct job_fixture job;
    assert_ok(merge_three(&job, mix_engines));
    CLEANUP(notices_free) struct notice *notices = NULL;
    cluster_words_add_notices(&job.whole.profile, &notices);
    assert_int_equal(arrlenu(notices), 2);
    assert_string_equal(notices[0].id, "mixed-engines");
    assert_string_equal(notices[1].id, "clocks");
    AUTO_FREE char *footer = headline_engine(&job.whole.profile);
    assert_contains(footer, "several engines, in part by the perf engine; only some");
}

TEST(a_function_is_one_in_all_builds)
{
    AUTO_JOB struct job_fixture job;
    assert_ok(merge_three(&job, build_again));
    assert_string_equal(trace_rows(&job.whole, "heavy", (struct view_request){.depth = 1}, "name"),
                        "solve\npack\nmain\n");
}

static void check_refusal(fact_changer *change, const char *words)
{
    AUTO_JOB struct job_fixture job;
    assert_error(merge_three(&job, change), words);
}

static void repeat_rank(struct profile *profile, unsigned rank)
{
    profile->run.rank = rank % 2;
}

static void drop_ranks(struct profile *profile, UNUSED unsigned rank)
{
    profile->run.has_rank = false;
}

static void add_event(struct profile *profile, unsigned rank)
{
    if (rank == 1)
        profile_add_counted(profile, "cycles", (struct counting){0});
}

static void break_clock(struct profile *profile, unsigned rank)
{
    profile->run.started_unix_ns = rank == 2 ? 1 : profile->run.started_unix_ns;
}

TEST(mixes_without_meaning_are_refused)
{
    check_refusal(repeat_rank, "0 and 2 are both of rank 0");
    check_refusal(drop_ranks, "0 and 1 both hold pid 101 of node0");
    check_refusal(add_event, "different events");
    check_refusal(break_clock, "decades apart");
}

TEST(the_peak_is_of_all_at_one_time)
{
    AUTO_JOB struct job_fixture job;
    job_fixture_init(&job);
    static const uint64_t starts_ns[] = {0, 0, 100};
    for (unsigned rank = 0; rank < COUNT_OF(starts_ns); rank++) {
        struct fixture part;
        heap_fixture_init(&part, "10 malloc 64 stack=main\n20 free 0 stack=main\n");
        job_fixture_place(&part, rank, 0, starts_ns[rank]);
        job_fixture_add(&job, &part);
    }
    assert_ok(job_fixture_finish(&job));
    assert_int_equal(job.whole.profile.heaps->peak_bytes, 128);
    assert_int_equal(job.whole.profile.heaps->ended_count, 3);
}

// Two intervals of 100 ns, in each of which its thread counts 10, and the machine 6.
static void add_readings(struct profile *profile)
{
    struct readings *readings = &profile->readings;
    profile->run.interval_ns = 100;
    for (size_t i = 0; i < 2; i++)
        arrput(readings->events,
               ((struct read_event){memory_format("event%zu", i), memory_copy_string(""),
                                    memory_copy_string(""), .scale = 1, .is_of_machine = i}));
    for (uint64_t start_ns = 0; start_ns < 200; start_ns += 100) {
        struct reading row = {start_ns, start_ns + 100, 0, READING_NO_CPU};
        readings_add(readings, row)[1] = (struct reading_cell){6, 100, 100};
        row.thread = 1;
        readings_add(readings, row)[0] = (struct reading_cell){10, 100, 100};
    }
}

TEST(readings_are_shared_out_among_common_intervals)
{
    AUTO_JOB struct job_fixture job;
    job_fixture_init(&job);
    for (unsigned rank = 0; rank < 2; rank++) {
        struct fixture part;
        fixture_init(&part, stacks);
        add_readings(&part.profile);
        job_fixture_place(&part, rank, 0, UINT64_C(30) * rank);
        job_fixture_add(&job, &part);
    }
    AUTO_BUFFER struct buffer file = job_fixture_write(&job);
    AUTO_FIXTURE struct fixture read = {0};
    assert_ok(load(buffer_bytes(&file), &read.profile));
    assert_ok(fixture_query(&read, ""));
    CLEANUP(sheet_deinit) struct sheet sheet;
    assert_ok(sheet_init(&sheet, &read.profile, &read.query, (struct sheet_layout){BY_INTERVAL}));
    AUTO_BUFFER struct buffer text = {0};
    array_each (row, sheet.rows) {
        AUTO_FREE struct formula_value *values = sheet_values(&sheet, row);
        buffer_format(&text, "%u: %g %g\n", (unsigned)row->end_ns, values[0].number,
                      values[1].number);
    }
    assert_string_equal(buffer_text(&text), "100: 17 6\n200: 20 6\n230: 3 0\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_best_clock_that_all_have_aligns_them),
        cmocka_unit_test(filters_choose_hosts_ranks_and_their_tasks),
        cmocka_unit_test(equal_ids_stay_apart),
        cmocka_unit_test(a_missing_rank_is_told_from_one_that_never_was),
        cmocka_unit_test(what_is_missing_or_differs_is_said),
        cmocka_unit_test(the_headline_is_of_all_programs_and_of_the_mean_wait),
        cmocka_unit_test(members_that_ran_in_turn_add_up_their_time_in_the_queue),
        cmocka_unit_test(engines_at_one_rate_differ_only_as_engines),
        cmocka_unit_test(a_function_is_one_in_all_builds),
        cmocka_unit_test(mixes_without_meaning_are_refused),
        cmocka_unit_test(the_peak_is_of_all_at_one_time),
        cmocka_unit_test(readings_are_shared_out_among_common_intervals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

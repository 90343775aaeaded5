// The split of time by effort, the balance of ranks, and scaling. In the stacks, thread N + 10 is
// rank N, on a CPU of its own.
#include <math.h>

#include "advice/rule.h"
#include "diff_fixture.h"
#include "model/members.h"
#include "query/rank_spread.h"
#include "trace_fixture.h"
#include "views/advice_rows.h"

enum { FIRST_RANK_THREAD = 10 };

#define WAIT "main:9;libmpi.so.40!PMPI_Barrier;libopen-pal.so.40!opal_progress"

// `hosts` has a digit for each rank. No stacks may be added afterwards.
static void add_ranks(struct fixture *fixture, const char *hosts)
{
    struct profile *profile = &fixture->profile;
    while (arrlenu(profile->threads) < FIRST_RANK_THREAD)
        arrput(profile->threads, ((struct thread){1, 104, memory_copy_string("unused")}));
    for (uint32_t rank = 0; hosts[rank]; rank++) {
        host_id host = (host_id)(hosts[rank] - '0');
        if (host == arrlenu(profile->cluster.hosts))
            arrput(profile->cluster.hosts,
                   ((struct host){memory_format("node%u", host), .first_cpu = rank}));
        arrput(profile->threads, ((struct thread){(process_id)arrlenu(profile->processes),
                                                  200 + rank, memory_copy_string("app")}));
        arrput(profile->processes, ((struct process){200 + rank, memory_copy_string("app"),
                                                     .has_rank = true, rank, host}));
    }
    for (size_t row = 0; row < series_count(profile->series); row++)
        if (profile->series->thread[row] >= FIRST_RANK_THREAD)
            profile->series->cpu[row] =
                (uint16_t)(profile->series->thread[row] - FIRST_RANK_THREAD);
    // The first query puts all processes of one recording on one host.
    assert_ok(fixture_query(fixture, ""));
    array_each (rank, profile->cluster.ranks)
        rank->host = profile->processes[rank->process].host = (host_id)(hosts[rank->number] - '0');
}

// Each rank sets up for 100 ms, solves for its `work`, and waits for the last.
static void init_job(struct fixture *fixture, const char *hosts, const unsigned *work)
{
    unsigned most = 0;
    for (size_t rank = 0; hosts[rank]; rank++)
        most = MAXIMUM(most, work[rank]);
    AUTO_BUFFER struct buffer stacks = {0};
    for (size_t rank = 0, thread = FIRST_RANK_THREAD; hosts[rank]; rank++, thread++)
        buffer_format(
            &stacks,
            "main:3;setup:20 %u thread=%zu\nmain:5;solve:31;libm.so.6!cos %u thread=%zu\n" WAIT
            " %u thread=%zu\n",
            work[rank] ? 100 : 0, thread, work[rank], thread,
            most - work[rank] + (work[rank] ? 0 : 100), thread);
    buffer_append_string(&stacks, "launcher 50\n");
    fixture_init(fixture, buffer_text(&stacks));
    add_ranks(fixture, hosts);
    fixture->profile.run.elapsed_ns = fixture->profile.run.recorded_ns =
        (uint64_t)(most + 100) * FIXTURE_PERIOD_NS;
}

#define INIT_JOB(fixture, hosts, ...) init_job(fixture, hosts, (const unsigned[]){__VA_ARGS__})

static const char *rows_of(struct fixture *fixture, const char *options, const char *view,
                           const char *keys)
{
    assert_ok(fixture_query(fixture, options));
    return trace_rows(fixture, view, (struct view_request){0}, keys);
}

static const char *verdict_of(struct fixture *fixture, const char *options, const char *verdict)
{
    assert_ok(fixture_query(fixture, options));
    assert_ok(fixture_view(fixture, "ranks", (struct view_request){0}));
    assert_string_equal(*(const char *const *)table_cell(fixture->table.sections, 0, "verdict"),
                        verdict);
    return fixture->table.caption;
}

TEST(each_stack_has_its_effort)
{
    static const char *const cases[][2] = {
        {"main;solve;libm.so.6!cos", "compute"},
        {WAIT ";libc.so.6!sched_yield;[kernel]!schedule", "mpi MPI_Barrier"},
        {"main;libmpi.so.40!MPI_Allreduce;libmpi.so.40!PMPI_Send;libc.so.6!write",
         "mpi MPI_Allreduce"},
        {"main;libmpi_mpifh.so.40!pmpi_comm_rank__", "mpi MPI_Comm_rank"},
        {"main;libmpi_mpifh.so.40!MPI_WAITALL", "mpi MPI_Waitall"},
        {"main;libmpi_mpifh.so.40!ompi_recv_f", "mpi MPI_Recv"},
        {"main;libmpi_usempif08.so.40!mpi_bcast_f08_", "mpi MPI_Bcast"},
        {"main;libmpi.so.40!ompi_mpi_finalize", "mpi MPI_Finalize"},
        {"main;MPI_Send@plt", "mpi MPI_Send"},
        {"main;mpi_setup_", "compute"},
        {"main;MPI_SETUP", "compute"},
        {"main;libmpir.so.3!mpn_mul", "compute"},
        {"main;PMPI_Wait;linked_in_progress", "mpi MPI_Wait"},
        {"main;libmpi.so.40!PMPI_Reduce;my_sum;libm.so.6!cos", "compute"},
        {"main;libmpi.so.40!PMPI_Reduce;libevent.so!event_base_loop", "mpi MPI_Reduce"},
        {"[truncated];mca_btl_vader.so!poll", "mpi [unknown MPI call]"},
        {"[truncated];libc.so.6!sched_yield", "compute unsure"},
        {"[truncated];[markers]![blocked]", "other unsure"},
        {"libc.so.6!start_thread;libpmix.so.2!run;libc.so.6!epoll_wait",
         "mpi [MPI progress thread]"},
        {"libc.so.6!start_thread;libpmix.so.2!run;[markers]![blocked]",
         "none [MPI progress thread]"},
        {"main;libmpi.so.40!PMPI_File_write_all;libmpi.so.40!PMPI_Bcast", "io MPI_File_write_all"},
        {"main;libhdf5.so.103!H5Dwrite;libmpi.so.40!PMPI_Bcast", "io MPI_Bcast"},
        {"main;libc.so.6!__libc_write;[kernel]!copy", "io"},
        {"main;libgfortran.so.5!_gfortran_st_write", "io"},
        {"main;write", "compute"},
        {"main;solve;[markers]![blocked]", "other"},
        {WAIT ";[markers]![blocked]", "mpi MPI_Barrier"},
        {"main;libgomp.so.1!GOMP_parallel;region", "compute"},
        {"main;libgomp.so.1!GOMP_parallel;libc.so.6!__memset_avx2", "compute"},
        {"main;libgomp.so.1!GOMP_parallel;libgomp.so.1!libgomp+0x1f", "openmp unsure"},
        {"region;libgomp.so.1!GOMP_barrier;libgomp.so.1!libgomp+0x1f;libc.so.6!syscall", "openmp"},
        {"region;libgomp.so.1!GOMP_loop_dynamic_next;libgomp.so.1!libgomp+0x2f", "compute"},
        {"libomp.so.5!__kmp_launch_thread;libomp.so.5!__kmp_fork_barrier", "openmp"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_FIXTURE struct fixture fixture;
        fixture_init(&fixture, "");
        stack_id stack = fixture_stack(&fixture, cases[i][0]);
        assert_ok(fixture_query(&fixture, ""));
        CLEANUP(efforts_deinit) struct efforts efforts;
        efforts_init(&efforts, &fixture.index);
        struct stack_effort of = efforts.of_stack[stack];
        AUTO_FREE char *found = memory_format(
            "%s%s%s%s", of.effort == EFFORT_NONE ? "none" : effort_key(of.effort),
            of.mpi_call ? " " : "", of.mpi_call ? efforts_call_name(&efforts, of.mpi_call) : "",
            of.is_unsure ? " unsure" : "");
        if (strcmp(found, cases[i][1]) != 0)
            fail_msg("%s is '%s', and not '%s'", cases[i][0], found, cases[i][1]);
    }
}

TEST(the_views_obey_the_query_and_leave_out_the_launcher)
{
    AUTO_FIXTURE struct fixture fixture;
    INIT_JOB(&fixture, "001", 100, 100, 400);
    const char *keys = "rank host compute mpi";
    assert_string_equal(rows_of(&fixture, "", "ranks", keys),
                        "0,node0,200,300\n1,node0,200,300\n2,node1,500,0\n");
    assert_true(*(const bool *)table_cell(&fixture.table, 2, "is_straggler"));
    assert_string_equal(arrlast(fixture.table.notices).id, "split-unranked");
    assert_string_equal(rows_of(&fixture, "--rank=1 --charge-library=libmpi", "ranks", keys),
                        "1,node0,200,300\n");
    assert_string_equal(rows_of(&fixture, "--focus=setup", "ranks", "compute mpi"),
                        "100,0\n100,0\n100,0\n");
    assert_string_equal(rows_of(&fixture, "", "rank-lines", "compute mpi name line mpi_call"),
                        "600,0,solve,31,\n0,600,main,9,MPI_Barrier\n300,0,setup,20,\n");
    assert_ok(fixture_query(&fixture, "--from=0.1 --to=0.5"));
    assert_string_equal(
        trace_rows(&fixture, "rank-time", (struct view_request){.limit = 2}, "from_ns compute mpi"),
        "100000000,100,100\n300000000,0,200\n");
}

TEST(without_code_of_the_users_a_line_is_the_last_outside_the_kernel)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "libc.so.6!start_thread;libc.so.6!read;[kernel]!copy 5");
    assert_string_equal(rows_of(&fixture, "", "rank-lines", "io name"), "5,read\n");
}

TEST(a_wait_is_shared_out_among_the_steps_that_it_touches)
{
    AUTO_FIXTURE struct fixture fixture;
    trace_init(&fixture, "wait 500000 2250000 asleep stack=" WAIT ";[markers]![blocked]\n"
                         "wait 0 1500000 asleep thread=2 stack=main;[markers]![blocked]");
    fixture.profile.run.elapsed_ns = 2250000;
    assert_string_equal(rows_of(&fixture, "--metric=wall-ns", "rank-time", "mpi other"),
                        "500000,1000000\n1000000,500000\n250000,0\n");
    assert_error(fixture_view(&fixture, "ranks", (struct view_request){0}), "no ranks");
}

TEST(the_straggler_is_the_rank_that_computes_most)
{
    AUTO_FIXTURE struct fixture fixture;
    INIT_JOB(&fixture, "0011", 100, 100, 500, 100);
    const char *words = verdict_of(&fixture, "", "uneven");
    assert_contains(
        words, "Rank 2 on node1 is the straggler: it computes for 600 ms, 2.0x the mean "
               "of 4 ranks. 100% of its excess is in solve, with the most at app.c:31. The others "
               "spend 67% of their CPU time in MPI, start-up and shutdown aside. Even shares would "
               "save at most 300 "
               "ms of 600 ms.");
    CLEANUP(advice_free) struct advice *list = advice_make(&fixture.analysis);
    assert_int_equal(arrlenu(list), 1);
    assert_string_equal(list->rule->id, "rank-imbalance");
    assert_int_equal(fixture.profile.names.locations[list->place.location].line, 31);
    assert_int_equal(lround(100 * list->saving), 50);
    assert_ok(fixture_view(&fixture, "summary", (struct view_request){0}));
    assert_string_equal(fixture.table.sections->key, "ranks");
    assert_string_equal(
        *(const char *const *)table_cell(&arrlast(fixture.table.sections), 0, "rule"),
        "rank-imbalance");
    verdict_of(&fixture, "--host=node0", "even");
}

TEST(noise_and_masters_make_no_straggler)
{
    AUTO_FIXTURE struct fixture noisy;
    INIT_JOB(&noisy, "0000", 20, 25, 45, 15);
    assert_null(strstr(verdict_of(&noisy, "", "noise"), "straggler"));
    AUTO_FIXTURE struct fixture farm;
    INIT_JOB(&farm, "0000", 0, 900, 905, 895);
    assert_contains(verdict_of(&farm, "", "even"), "Rank 0 hardly computes");
    verdict_of(&farm, "--rank=0-1", "unjudged");
    AUTO_FIXTURE struct fixture serial;
    INIT_JOB(&serial, "000", 900, 0, 0);
    assert_contains(verdict_of(&serial, "", "uneven"), "Rank 0 is the straggler");
}

static void cut_rank(struct fixture *fixture, uint32_t number, uint64_t end_ms)
{
    struct cluster *cluster = &fixture->profile.cluster;
    if (!cluster->members) {
        arrput(cluster->members, ((struct cluster_member){memory_copy_string("part")}));
        array_each (rank, cluster->ranks)
            rank->is_complete = true;
    }
    cluster->ranks[number].is_complete = false;
    cluster->ranks[number].end_ns = end_ms * 1000000;
}

TEST(cut_and_missing_ranks_are_said_and_not_compared)
{
    AUTO_FIXTURE struct fixture cut;
    INIT_JOB(&cut, "000", 400, 10, 400);
    cut_rank(&cut, 1, 100);
    assert_contains(verdict_of(&cut, "", "even"), "Rank 1 was cut short and is left out.");
    assert_true(*(const bool *)table_cell(&cut.table, 1, "is_cut"));
    assert_contains(verdict_of(&cut, "--rank=0-1", "unjudged"), "cannot be judged");
    AUTO_FIXTURE struct fixture missing;
    INIT_JOB(&missing, "00", 400, 400);
    missing.profile.run.job_size = 3;
    assert_contains(verdict_of(&missing, "", "even"), "1 rank of the job is missing.");
    AUTO_DIFF struct diff_fixture diff = {0};
    INIT_JOB(&diff.sides[diff.count++], "00", 400, 400);
    INIT_JOB(&diff.sides[diff.count++], "000", 200, 10, 200);
    cut_rank(&diff.sides[1], 1, 100);
    diff_fixture_compare(&diff, "");
    CLEANUP(table_deinit) struct table table = {0};
    assert_error(diff_strong_scaling(&diff.request, &table), "1 rank was cut short");
}

TEST(a_killed_job_is_judged_over_the_time_that_all_ranks_have)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "solve 200 thread=10\nsolve 200 thread=11\nsolve 500 thread=10");
    add_ranks(&fixture, "00");
    cut_rank(&fixture, 0, 900);
    cut_rank(&fixture, 1, 400);
    assert_contains(verdict_of(&fixture, "", "even"), "compared only up to 400 ms");
}

TEST(a_rank_that_others_wait_for_is_named_for_its_io_or_sleep)
{
    static const char *const cases[][4] = {
        {"libc.so.6!write", WAIT, "delayed", "Rank 1 is the straggler: it does I/O for 400 ms"},
        {"[markers]![blocked]", WAIT, "delayed", "it sleeps or is blocked outside MPI for 400 ms"},
        {"[markers]![blocked]", "[markers]![waiting for a CPU]", "even", "compute evenly"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_FREE char *stacks = memory_format(
            "solve 200 thread=10\nsolve 200 thread=11\nmain;%s 400 thread=11\n%s 400 thread=10",
            cases[i][0], cases[i][1]);
        AUTO_FIXTURE struct fixture fixture;
        fixture_init(&fixture, stacks);
        add_ranks(&fixture, "00");
        assert_contains(verdict_of(&fixture, "", cases[i][2]), cases[i][3]);
    }
}

TEST(starting_and_ending_mpi_is_not_waiting)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "solve 300 thread=10\nsolve 900 thread=11\n" WAIT " 100 thread=10\n"
                           "main;libmpi.so.40!PMPI_Init 500 thread=10\n"
                           "main;libmpi.so.40!PMPI_Finalize 50 thread=10");
    add_ranks(&fixture, "00");
    assert_contains(verdict_of(&fixture, "", "uneven"), "The others spend 25% of");
}

TEST(the_next_command_names_the_recording)
{
    AUTO_FIXTURE struct fixture fixture;
    INIT_JOB(&fixture, "0000", 100, 100, 500, 100);
    assert_ok(fixture_query(&fixture, ""));
    assert_ok(fixture_view(&fixture, "summary", (struct view_request){0}));
    advice_rows_name_recording(&fixture.table, "my run");
    assert_string_equal(
        *(const char *const *)table_cell(&arrlast(fixture.table.sections), 0, "command"),
        "dogfish report 'my run' --view rank-functions");
}

TEST(a_slow_host_is_told_from_a_ramp)
{
    AUTO_FIXTURE struct fixture slow;
    INIT_JOB(&slow, "0011", 400, 410, 900, 910);
    assert_contains(verdict_of(&slow, "", "uneven"), "All 2 ranks on node1 lag, at 2.0x the rest");
    AUTO_FIXTURE struct fixture ramp;
    INIT_JOB(&ramp, "0011", 200, 400, 600, 800);
    assert_null(strstr(verdict_of(&ramp, "", "uneven"), " lag"));
}

TEST(shared_cpus_bound_the_gain)
{
    AUTO_FIXTURE struct fixture fixture;
    INIT_JOB(&fixture, "0000", 100, 100, 500, 100);
    for (size_t row = 0; row < series_count(fixture.profile.series); row++)
        fixture.profile.series->cpu[row] %= 2;
    fixture.profile.run.elapsed_ns = UINT64_C(700) * FIXTURE_PERIOD_NS;
    const char *words = verdict_of(&fixture, "", "uneven");
    assert_contains(words, "4 ranks share 2 CPUs");
    assert_contains(words, "at most 100 ms of 700 ms");
}

TEST(on_a_busy_machine_the_excess_takes_longer_than_its_cpu_time)
{
    AUTO_FIXTURE struct fixture fixture;
    INIT_JOB(&fixture, "0000", 100, 100, 500, 100);
    struct run *run = &fixture.profile.run;
    run->queued_ns = run->cpu_ns = run->elapsed_ns;
    run->recorded_ns = run->elapsed_ns *= 2;
    assert_contains(verdict_of(&fixture, "", "uneven"), "at most 600 ms of 1.20 s, on a machine");
}

TEST(polling_is_not_blamed_on_the_user)
{
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "");
    for (int thread = FIRST_RANK_THREAD; thread < FIRST_RANK_THREAD + 2; thread++) {
        AUTO_FREE char *stacks = memory_format(
            "main;solve 100 thread=%d\n" WAIT
            ";libc.so.6!sched_yield;[kernel]!__x64_sys_sched_yield 400 thread=%d\n" WAIT
            ";libc.so.6!pthread_mutex_lock;libc.so.6!__lll_lock_wait 200 thread=%d\n" WAIT
            ";libc.so.6!read;[kernel]!__x64_sys_read 200 thread=%d\n",
            thread, thread, thread, thread);
        fixture_add(&fixture, stacks);
    }
    add_ranks(&fixture, "00");
    assert_string_equal(rows_of(&fixture, "", "advice", "rule"), "");
}

static void check_extremes(const struct rank_extremes *found, const uint64_t *values, size_t count)
{
    size_t least = 0, most = 0;
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        least = values[i] < values[least] ? i : least;
        most = values[i] > values[most] ? i : most;
        sum += values[i];
    }
    assert_int_equal(found->least, values[least]);
    assert_int_equal(found->least_rank, least);
    assert_int_equal(found->most, values[most]);
    assert_int_equal(found->most_rank, most);
    assert_int_equal(found->sum, sum);
}

TEST(the_spread_agrees_with_a_query_of_each_rank)
{
    enum { RANKS = FIXTURE_THREADS + 1 };
    for (uint64_t seed = 0; seed < 30; seed++) {
        AUTO_FREE char *stacks = fixture_random_stacks(seed);
        AUTO_FIXTURE struct fixture fixture;
        fixture_init(&fixture, stacks);
        // One of the ranks has no samples.
        for (size_t row = 0; row < series_count(fixture.profile.series); row++) {
            thread_id *thread = &fixture.profile.series->thread[row];
            *thread = FIRST_RANK_THREAD + (thread_id)((*thread + seed) % RANKS);
        }
        add_ranks(&fixture, "0000");
        struct cost *costs[RANKS];
        for (int rank = 0; rank < RANKS; rank++) {
            AUTO_FREE char *options = memory_format("--rank=%d", rank);
            assert_ok(fixture_query(&fixture, options));
            costs[rank] = analysis_costs(&fixture.analysis, &fixture.index.by_function);
        }
        assert_ok(fixture_query(&fixture, ""));
        CLEANUP(rank_tally_deinit) struct rank_tally tally;
        rank_tally_init(&tally, &fixture.analysis);
        AUTO_FREE struct rank_spread *spreads = rank_spread_find(&tally);
        for (function_id id = 0; id < fixture.index.by_function.count; id++) {
            uint64_t self[RANKS], total[RANKS];
            for (int rank = 0; rank < RANKS; rank++) {
                self[rank] = costs[rank][id].self;
                total[rank] = costs[rank][id].total;
            }
            check_extremes(&spreads[id].self, self, RANKS);
            check_extremes(&spreads[id].total, total, RANKS);
        }
        for (int rank = 0; rank < RANKS; rank++)
            free(costs[rank]);
    }
}

TEST(scaling_is_against_the_smallest_run)
{
    AUTO_DIFF struct diff_fixture diff = {0};
    INIT_JOB(&diff.sides[diff.count++], "0000", 200, 200, 200, 200);
    INIT_JOB(&diff.sides[diff.count++], "00", 400, 400);
    diff_fixture_compare(&diff, "");
    const char *text = diff_fixture_write(&diff, "scaling", "csv");
    assert_contains(text, ",a,strong,rank,4,100000000,100000000,1,0.5,");
    assert_contains(text, ",a,strong,rank,4,400000000,200000000,2,1,");
    assert_true(strstr(text, "setup") < strstr(text, "cos"));
    assert_contains(diff_fixture_write(&diff, "scaling", "json"),
                    "From 2 ranks to 4, the speed-up is 1.67× and the efficiency 83%. That assumes "
                    "strong scaling");
    assert_contains(diff_fixture_write(&diff, "weak-scaling", "csv"),
                    ",a,weak,rank,4,100000000,100000000,2,1,");
}

TEST(without_ranks_scaling_counts_busy_threads)
{
    AUTO_DIFF struct diff_fixture diff = {0};
    diff_fixture_pair(&diff, "solve 400\nidle 1 thread=2", "solve 250\nsolve 250 thread=2");
    assert_contains(diff_fixture_write(&diff, "scaling", "csv"),
                    ",b,strong,thread,2,400000000,250000000,1.6");
    assert_contains(diff_fixture_write(&diff, "scaling", "json"), "had fewer CPUs");
    AUTO_DIFF struct diff_fixture alike = {0};
    diff_fixture_pair(&alike, "solve 400", "solve 300");
    CLEANUP(table_deinit) struct table table = {0};
    assert_error(diff_strong_scaling(&alike.request, &table), "the same number");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_stack_has_its_effort),
        cmocka_unit_test(the_views_obey_the_query_and_leave_out_the_launcher),
        cmocka_unit_test(without_code_of_the_users_a_line_is_the_last_outside_the_kernel),
        cmocka_unit_test(a_wait_is_shared_out_among_the_steps_that_it_touches),
        cmocka_unit_test(the_straggler_is_the_rank_that_computes_most),
        cmocka_unit_test(noise_and_masters_make_no_straggler),
        cmocka_unit_test(cut_and_missing_ranks_are_said_and_not_compared),
        cmocka_unit_test(a_killed_job_is_judged_over_the_time_that_all_ranks_have),
        cmocka_unit_test(a_rank_that_others_wait_for_is_named_for_its_io_or_sleep),
        cmocka_unit_test(starting_and_ending_mpi_is_not_waiting),
        cmocka_unit_test(the_next_command_names_the_recording),
        cmocka_unit_test(a_slow_host_is_told_from_a_ramp),
        cmocka_unit_test(shared_cpus_bound_the_gain),
        cmocka_unit_test(on_a_busy_machine_the_excess_takes_longer_than_its_cpu_time),
        cmocka_unit_test(polling_is_not_blamed_on_the_user),
        cmocka_unit_test(the_spread_agrees_with_a_query_of_each_rank),
        cmocka_unit_test(scaling_is_against_the_smallest_run),
        cmocka_unit_test(without_ranks_scaling_counts_busy_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

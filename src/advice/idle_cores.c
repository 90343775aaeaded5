// One thread works while the other cores have none of the work. That is so in every serial program,
// so this speaks only where it can say what to share out.
#include <math.h>

#include "advice/serial_search.h"
#include "advice/user_code.h"
#include "base/buffer.h"
#include "base/clock.h"

#define LEAST_SERIAL_NS (200.0 * NS_PER_MS)
// Of the elapsed time, for a function's own code where no loop will do.
#define LEAST_KERNEL_SHARE 0.8
#define LEAST_RIVAL_SAVING 0.1

// The nearest call from `call` up that is in a function which is counted, and if `must_be_long`
// takes long enough for threads; or 0.
static call_id find_counted(const struct serial_search *search, call_id call, bool must_be_long)
{
    const struct analysis *time = search->serial.analysis;
    while (call && serial_ns_per_call(search, analysis_function(time, call)) <=
                       (must_be_long ? SERIAL_LEAST_GRAIN_NS : 0))
        call = time->calls->parent[call];
    return call;
}

static void append_calls(const struct serial_search *search, function_id function,
                         struct buffer *text)
{
    const struct function_calls *calls = &search->counts.functions[function];
    buffer_format(
        text, "%s has %s%s of %s%s", review_name_of(search->review, function),
        calls->margin ? "about " : "",
        quantity_of(calls->margin ? quantity_round(calls->count) : calls->count, "call").text,
        quantity_duration((uint64_t)ceil(serial_ns_per_call(search, function))).text,
        calls->count > 1 ? " each" : "");
}

// Inside the hottest function, or higher up? NULL without call counts.
static char *describe_grain(const struct serial_search *search, call_id hottest)
{
    const struct analysis *time = search->serial.analysis;
    call_id inner = find_counted(search, hottest, false);
    call_id outer = find_counted(search, hottest, true);
    if (!outer)
        return NULL;
    struct buffer text = {0};
    append_calls(search, analysis_function(time, inner), &text);
    if (inner == outer) {
        buffer_append_string(&text, ": long enough to parallelise inside it.");
    } else {
        buffer_append_string(&text, ": too brief for threads, so parallelise higher up. ");
        append_calls(search, analysis_function(time, outer), &text);
        buffer_append_string(&text, ".");
    }
    return buffer_take_text(&text);
}

static const char *describe_means(enum language language)
{
    return language == LANGUAGE_FORTRAN ? "as with `!$omp parallel do` and -fopenmp"
           : language == LANGUAGE_RUST  ? "as with rayon's par_iter"
                                        : "as with `#pragma omp parallel for` and -fopenmp";
}

static void advise(struct serial_search *search, double serial_ns, call_id hottest,
                   struct advice advice)
{
    struct review *review = search->review;
    char *grain = describe_grain(search, hottest);
    if (grain)
        memory_replace_string(&advice.evidence, grain);
    if (!advice.evidence && search->serial.threads < 2) {
        advice.evidence =
            memory_copy_string("Only one thread works. Call counts would show which functions run "
                               "long enough for threads: 100 µs a call or more.");
        advice.command = review->profile->run.counts_calls ? NULL : whole_command(review, "calls");
    }
    double cores = (double)review->whole_run->cores;
    whole_weigh_elapsed(review, serial_ns * (1 - 1 / cores), &advice);
    review_advise(review, advice);
}

static char *describe_finding(struct review *review, const char *what, const char *name,
                              double serial_ns, const char *more)
{
    const struct whole_run *whole = review->whole_run;
    return memory_format("%s%s runs on one of %s for %s, %.0f%% of the run%s.", what, name,
                         quantity_of(whole->cores, "core").text,
                         quantity_duration((uint64_t)serial_ns).text,
                         fmin(100 * serial_ns / whole->elapsed_ns, 100), more);
}

static void advise_on_loop(struct serial_search *search, const struct serial_loop *found,
                           call_id hottest)
{
    struct review *review = search->review;
    struct advice advice = {.place = review_place_of_loop(review, found->loop)};
    advice.finding = describe_finding(review, "A loop of ", review_name_at(review, advice.place),
                                      found->serial_ns, ", and its rounds are likely independent");
    advice.is_likely = true;
    advice.evidence =
        memory_copy_string("Only one thread works. The loop is counted, no round is seen to use "
                           "what another stores, and each run of it is long enough for threads.");
    advice.fix = memory_format(
        "Check that they are, and share them among threads, %s. Give "
        "each thread its own temporaries and sums, and work out positions from the counter.",
        describe_means(found->loop->function->language));
    advise(search, found->serial_ns, hottest, advice);
}

// With no loop to name: where calls are counted, where the program has threads that could help, or
// where nearly all is one function.
static void advise_on_function(struct serial_search *search, call_id hottest)
{
    struct review *review = search->review;
    const struct whole_run *whole = review->whole_run;
    const struct serial_time *serial = &search->serial;
    call_id counted = find_counted(search, hottest, true);
    call_id call = counted ? counted : hottest;
    double own_ns = (double)search->costs[analysis_function(review->time, hottest)].self;
    double serial_ns = (double)search->costs[analysis_function(review->time, call)].total;
    bool has_threads = serial->threads > 1 || serial->working_ns > 1.2 * serial->total_ns;
    if (own_ns <
        (counted || has_threads ? SERIAL_LEAST_LOOP_SHARE : LEAST_KERNEL_SHARE) * whole->elapsed_ns)
        return;
    // With so little to say, it gives way to any rule that has more.
    array_each (other, review->list)
        if (!counted && !has_threads && other->saving >= LEAST_RIVAL_SAVING)
            return;
    struct advice advice = {
        .place = whole_place(review, review->time, call),
        .finding =
            describe_finding(review, "", whole_name(review, review->time, call), serial_ns, ""),
    };
    if (serial->threads > 1) {
        advice.fix = memory_copy_string("Several threads take turns at it. Let them work at the "
                                        "same time: a wall trace shows what the others wait for.");
        advice.command = profile_find_series(review->profile, SERIES_WAITS)
                             ? memory_copy_string("report --view waits")
                             : whole_command(review, "wall");
    } else if (!counted) {
        advice.fix = memory_copy_string(
            "Dogfish could not confirm any loop here as safe for threads. If you know that one is, "
            "or that the job has independent parts higher up, share those among threads.");
    } else {
        advice.fix =
            memory_copy_string("If its work falls into independent parts, or it is run for "
                               "several inputs, share those among threads.");
    }
    advise(search, serial_ns, hottest, advice);
}

// More cores would only share out the waste that these have found, or they tell why cores idle.
static bool has_better_advice(const struct review *review)
{
    static const char *const rules[] = {"unoptimised-build",   "allocation-churn", "small-io",
                                        "short-lived-threads", "lock-contention",  "imbalance",
                                        "kernel-time"};
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (whole_saving_of(review, rules[i]) >= 0.2)
            return true;
    return false;
}

void check_idle_cores(struct review *review)
{
    const struct whole_run *whole = review->whole_run;
    const struct run *run = &review->profile->run;
    double least_ns = LEAST_SERIAL_NS * (double)whole->runs;
    if (!review->time || !whole->ns_per_unit || whole->cores < 2 || whole->elapsed_ns < least_ns ||
        review->profile->cluster.ranks || has_better_advice(review) || whole_was_crowded(run))
        return;
    struct serial_search search = {review};
    serial_time_init(&search.serial, review);
    if (search.serial.total_ns >= fmax(least_ns, SERIAL_LEAST_LOOP_SHARE * whole->elapsed_ns)) {
        if (review->profile->call_entries && !call_counts_are_wider(review->time))
            call_counts_init(&search.counts, review->time);
        serial_weigh_functions(&search);
        call_id hottest = serial_find_hottest(&search);
        const struct serial_loop *loop =
            search.serial.threads < 2 ? serial_find_loop(&search) : NULL;
        if (loop)
            advise_on_loop(&search, loop, hottest);
        else if (hottest)
            advise_on_function(&search, hottest);
    }
    arrfree(search.candidates);
    free(search.costs);
    call_counts_deinit(&search.counts);
    serial_time_deinit(&search.serial);
}

#include "advice/whole_run.h"

#include <math.h>
#include <stdio.h>

#include "advice/hot_code.h"
#include "base/buffer.h"

static double find_elapsed_ns(const struct review *review)
{
    const struct run *run = &review->profile->run;
    struct time_range range = filter_range(review->profile, review->query);
    uint64_t end_ns = MINIMUM(range.to_ns, run->elapsed_ns);
    return (double)MINIMUM(end_ns - MINIMUM(end_ns, range.from_ns), run->recorded_ns);
}

static size_t count_ranks(const struct review *review)
{
    const struct profile *profile = review->profile;
    CLEANUP(map_deinit) struct map ranks = {0};
    for (thread_id id = 1; profile->cluster.ranks && id < arrlenu(profile->threads); id++) {
        const struct process *process = &profile->processes[profile->threads[id].process];
        if (process->has_rank && review->asked->filter.threads[id])
            map_put(&ranks, process->rank, 1);
    }
    return MAXIMUM(ranks.count, 1U);
}

// An OpenMP lock jumps on to a function without a name, which looks like any other wait.
void whole_charge(struct review *review, const struct analysis *analysis, struct charges *charges)
{
    enum { LEAST_PART = 200 };
    charges_init(charges, review->whole_run->roles, analysis);
    array_each (charge, charges->list) {
        if (charge->purpose != PURPOSE_IDLE || !charge->payer ||
            charge->weight < analysis->total / LEAST_PART)
            continue;
        uint32_t step;
        const struct hot_function *function = review_function_at(
            review, review->index->site_frames[analysis->calls->site[charge->payer]], &step);
        enum purpose called = purpose_of_name(
            function && step != NO_STEP ? function->routine.steps[step].callee : NULL);
        if (called == PURPOSE_LOCK || called == PURPOSE_UNLOCK)
            charge->purpose = called;
    }
}

static void weigh_time(struct review *review, struct whole_run *whole)
{
    const struct analysis *time = review->time;
    const struct run *run = &review->profile->run;
    whole_charge(review, time, &whole->charges);
    const struct counting *counting = time->metric.counting;
    whole->sample =
        counting && counting_has_sums(counting) ? 1 : (double)analysis_sample_weight(time);
    whole->ns_per_unit = (double)time->metric.ns_per_unit;
    review->total = time->total - charges_sum(&whole->charges, PURPOSE_TRACING).weight;
    if (run->sees_kernel || !whole->ns_per_unit || query_has_filters(review->query) ||
        review->query->mining)
        return;
    double unsampled = fmax((double)run->cpu_ns / whole->ns_per_unit - (double)time->total, 0);
    double kernel = (double)run->kernel_ns / whole->ns_per_unit;
    if (run_stops_threads(run))
        whole->in_callers = fmin(kernel, (double)time->total);
    else
        whole->hidden = fmin(kernel, unsampled);
    review->total += (uint64_t)unsampled;
}

void whole_run_begin(struct review *review)
{
    const struct run *run = &review->profile->run;
    struct whole_run *whole = review->whole_run = ALLOCATE(struct whole_run, 1);
    whole->roles = purpose_find_roles(review);
    whole->elapsed_ns = find_elapsed_ns(review);
    whole->runs = review->query->run ? 1 : repeats_count(review->profile);
    whole->ranks = count_ranks(review);
    whole->cores = run->usable_cpus ? run->usable_cpus : run->cpu_count;
    if (review->time)
        weigh_time(review, whole);
}

void whole_run_free(struct whole_run *whole)
{
    if (!whole)
        return;
    free(whole->roles);
    charges_deinit(&whole->charges);
    free(whole);
}

void whole_weigh_elapsed(struct review *review, double saved_ns, struct advice *advice)
{
    double elapsed_ns = review->whole_run->elapsed_ns;
    advice->basis = ADVICE_OF_ELAPSED_TIME;
    advice->saving = elapsed_ns ? saved_ns / (double)review->whole_run->ranks / elapsed_ns : 0;
}

struct quantity whole_share(struct review *review, double weight)
{
    double total = (double)review->total;
    struct quantity share = {""};
    snprintf(share.text, sizeof share.text, "%.0f%%", total ? fmin(100 * weight / total, 100) : 0);
    return share;
}

bool whole_matters(struct review *review, double weight)
{
    const struct whole_run *whole = review->whole_run;
    return weight > 0 && weight >= ADVICE_LEAST_SAVING * (double)review->total &&
           weight >= ADVICE_LEAST_SAMPLES * whole->sample;
}

double whole_kernel_of(const struct whole_run *whole, const struct charge *charge)
{
    return (double)(whole->in_callers ? charge->gate : charge->kernel);
}

double whole_hidden_behind(struct review *review, uint64_t gate)
{
    const struct whole_run *whole = review->whole_run;
    uint64_t all = 0;
    array_each (charge, whole->charges.list)
        all += charge->gate;
    return all ? whole->hidden * (double)gate / (double)all : 0;
}

double whole_saving_of(const struct review *review, const char *rule)
{
    double saving = 0;
    array_each (advice, review->list)
        if (strcmp(advice->rule->id, rule) == 0)
            saving = fmax(saving, advice->saving);
    return saving;
}

struct advice_place whole_place(const struct review *review, const struct analysis *analysis,
                                call_id payer)
{
    return payer ? review_place_of_site(review, analysis->calls->site[payer])
                 : (struct advice_place){0};
}

const char *whole_name(const struct review *review, const struct analysis *analysis, call_id payer)
{
    return payer ? review_name_of(review, analysis_function(analysis, payer)) : "the program";
}

static void append_pids(const struct run *run, struct buffer *command)
{
    const char *separator = " -p ";
    for (const char *at = run->command; (at = strstr(at, " (pid ")); separator = ",") {
        at += strlen(" (pid ");
        buffer_format(command, "%s%lu", separator, strtoul(at, NULL, 10));
    }
}

char *whole_command(const struct review *review, const char *preset)
{
    const struct run *run = &review->profile->run;
    // Another tool's command line is not quoted, and may be that of the tool itself.
    // That of a rank lacks its launcher.
    if (!run->command || review->profile->foreign_format || run->target == RUN_MACHINE ||
        run->has_rank || review->profile->cluster.members)
        return NULL;
    if (run->target == RUN_LAUNCHED)
        return memory_format("--preset %s -- %s", preset, run->command);
    struct buffer command = {0};
    buffer_format(&command, "record --preset %s --duration 5", preset);
    append_pids(run, &command);
    return buffer_take_text(&command);
}

bool whole_is_system_trace(const struct review *review)
{
    return series_count(profile_find_series(review->profile, SERIES_SYSCALLS));
}

char *whole_trace_command(const struct review *review)
{
    return whole_is_system_trace(review) ? NULL : whole_command(review, "system");
}

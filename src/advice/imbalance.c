// Threads that share a task unevenly. A task is a function that threads start in, or a parallel
// region, and a team is the threads of one process that work at it in the same stretch of time.
#include <math.h>

#include "advice/whole_run.h"
#include "base/map.h"

enum { LEAST_LOST_SAMPLES = 20 };
// The busiest thread must do so many times the mean.
#define LEAST_RATIO 1.2
#define LEAST_BARRIER_SHARE 0.1

struct task {
    bool is_task;
    call_id start;  // a call in it
    call_id region; // the user's call that opens it, if it is an OpenMP region
    bool is_openmp;
    // In samples: what even shares would save, and the team in which that is most.
    double lost;
    double most_lost;
    double busiest;
    double lightest;
    size_t threads;
};

struct worker {
    function_id task;
    process_id process;
    uint64_t first_ns;
    uint64_t last_ns;
    double samples;
};

static void add_task(const struct analysis *time, call_id call, call_id region, bool is_openmp,
                     struct task *tasks)
{
    struct task *task = &tasks[analysis_function(time, call)];
    if (!task->is_task || analysis_total(time, call) > analysis_total(time, task->start))
        task->start = call;
    task->is_task = true;
    task->is_openmp |= is_openmp;
    task->region = region ? region : task->region;
}

static void find_tasks(struct review *review, struct task *tasks)
{
    const struct analysis *time = review->time;
    const struct call_table *calls = time->calls;
    const struct role *roles = review->whole_run->roles;
    for (call_id call = 1; call < calls->count; call++) {
        bool is_users = roles[calls->site[call]].traits & TRAIT_USERS;
        if (is_users && analysis_total(time, call))
            add_task(time, call, 0, false, tasks);
        if (is_users || calls->site[call] == SITE_TRUNCATED)
            call = calls->end[call] - 1;
    }
    bool has_openmp = false;
    for (site_id site = 0; site < arrlenu(review->index->site_frames); site++)
        has_openmp |= roles[site].traits & TRAIT_OPENMP;
    for (call_id call = 1; has_openmp && call < calls->count; call++) {
        if (!(roles[calls->site[call]].traits & TRAIT_OPENMP))
            continue;
        call_id region = charges_find_payer(roles, time, call);
        for (call_id child = call + 1; child < calls->end[call]; child = calls->end[child])
            if (roles[calls->site[child]].traits & TRAIT_USERS && analysis_total(time, child))
                add_task(time, child, region, true, tasks);
    }
}

// The innermost, as the main thread may join in; or 0.
static function_id task_of(const struct analysis *time, const struct task *tasks, call_id call)
{
    while (call && !tasks[analysis_function(time, call)].is_task)
        call = time->calls->parent[call];
    return call ? analysis_function(time, call) : 0;
}

static int compare_workers(const void *left, const void *right)
{
    const struct worker *a = left;
    const struct worker *b = right;
    if (a->task != b->task)
        return COMPARE(a->task, b->task);
    return a->process != b->process ? COMPARE(a->process, b->process)
                                    : COMPARE(a->first_ns, b->first_ns);
}

static struct worker *find_workers(struct review *review, const struct task *tasks, size_t stride)
{
    const struct analysis *time = review->time;
    const struct charges *charges = &review->whole_run->charges;
    const struct series *samples = time->filter.series;
    struct worker *workers = NULL;
    CLEANUP(map_deinit) struct map numbers = {0};
    for (size_t row = time->filter.first; row < time->filter.end; row += stride) {
        if (!analysis_weight(time, row))
            continue;
        const struct charge *charge = charges_of_row(charges, row);
        function_id task = task_of(time, tasks, time->calls->leaf[samples->stack[row]]);
        if (!task ||
            (charge && (charge->purpose == PURPOSE_IDLE || charge->purpose == PURPOSE_MPI)))
            continue;
        thread_id thread = samples->thread[row];
        uint64_t *number = map_slot(&numbers, map_pair(task, thread));
        if (!*number || !workers) {
            arrput(workers, ((struct worker){task, review->profile->threads[thread].process,
                                             samples->time_ns[row]}));
            *number = arrlenu(workers);
        }
        workers[*number - 1].last_ns = samples->time_ns[row];
        workers[*number - 1].samples += (double)stride;
    }
    array_sort(workers, compare_workers);
    return workers;
}

// A thread may also do less because it got less of a CPU. So the difference counts only as far as
// the others had finished, or beyond all the time that threads queued.
static void judge_team(struct review *review, const struct worker *team, size_t count,
                       struct task *task)
{
    const struct whole_run *whole = review->whole_run;
    const struct worker *busiest = team, *lightest = team;
    double sum = 0;
    for (const struct worker *worker = team; worker < team + count; worker++) {
        busiest = worker->samples > busiest->samples ? worker : busiest;
        lightest = worker->samples < lightest->samples ? worker : lightest;
        sum += worker->samples;
    }
    double sharers = (double)MINIMUM(count, whole->cores);
    double period_ns = whole->sample * whole->ns_per_unit;
    double lost = busiest->samples - sum / sharers;
    double tail = 0;
    for (const struct worker *worker = team; worker < team + count; worker++)
        tail += (double)(busiest->last_ns - MINIMUM(busiest->last_ns, worker->last_ns));
    tail /= period_ns * sharers;
    double queued = (double)review->profile->run.queued_ns / period_ns;
    double span = (double)(busiest->last_ns - busiest->first_ns) / period_ns;
    // Threads that mostly wait for work do not hold the run up. A region lies among other work.
    bool is_busy = task->is_openmp || busiest->samples + queued >= 0.7 * span;
    if (!is_busy || busiest->samples < LEAST_RATIO * sum / sharers ||
        fmax(tail, lost - queued) < lost / 2 ||
        lost <
            sqrt(sum * (double)whole_stride(review->time->filter.end - review->time->filter.first)))
        return;
    task->lost += lost;
    if (lost > task->most_lost) {
        task->most_lost = lost;
        task->busiest = busiest->samples;
        task->lightest = lightest->samples;
        task->threads = count;
    }
}

static void judge_teams(struct review *review, const struct worker *workers, struct task *tasks)
{
    for (size_t first = 0, end; first < arrlenu(workers); first = end) {
        const struct worker *team = &workers[first];
        uint64_t until_ns = team->last_ns;
        for (end = first + 1; end < arrlenu(workers) && workers[end].task == team->task &&
                              workers[end].process == team->process &&
                              (workers[end].first_ns <= until_ns || tasks[team->task].is_openmp);
             end++)
            until_ns = MAXIMUM(until_ns, workers[end].last_ns);
        if (end - first > 1)
            judge_team(review, team, end - first, &tasks[team->task]);
    }
}

// A lock is not fair, and so makes the threads that contend for it look uneven.
static void excuse_contended(const struct review *review, struct task *tasks)
{
    const struct call_table *calls = review->time->calls;
    array_each (advice, review->list) {
        if (strcmp(advice->rule->id, "lock-contention") != 0)
            continue;
        function_id locker = review->profile->names.locations[advice->place.location].function;
        for (call_id call = 1; call < calls->count; call++)
            if (analysis_function(review->time, call) == locker)
                tasks[task_of(review->time, tasks, call)].lost = 0;
    }
}

static void advise(struct review *review, const struct task *task)
{
    const struct whole_run *whole = review->whole_run;
    double period_ns = whole->sample * whole->ns_per_unit;
    call_id call = task->region ? task->region : task->start;
    struct advice advice = {
        .place = whole_place(review, review->time, call),
        .finding =
            memory_format("%s share %s%s unevenly: one works for %s, and another for only %s.",
                          quantity_of(task->threads, "thread").text,
                          task->region ? "a parallel region of " : "the work of ",
                          whole_name(review, review->time, call),
                          quantity_duration((uint64_t)(task->busiest * period_ns)).text,
                          quantity_duration((uint64_t)(task->lightest * period_ns)).text),
        .evidence = memory_format(
            "With even shares it would end %s sooner. Time spent spinning "
            "for the others is not counted as work.",
            quantity_duration((uint64_t)(task->lost * period_ns) / whole->ranks).text),
        .fix = memory_copy_string(task->is_openmp
                                      ? "Deal the rounds out as threads come free, with "
                                        "schedule(dynamic) or schedule(guided)."
                                      : "Cut the work into many small pieces, and let each thread "
                                        "take the next from a shared counter or a queue."),
    };
    whole_weigh_elapsed(review, task->lost * period_ns, &advice);
    review_advise(review, advice);
}

// Where the slowest thread is another each time, sums are even, and only the waiting shows.
static void check_barriers(struct review *review)
{
    struct whole_run *whole = review->whole_run;
    const struct run *run = &review->profile->run;
    AUTO_ARRAY struct charge *lines = charges_by_line(&whole->charges, PURPOSE_IDLE);
    struct charge paid = {0};
    // With no call of the user's above it, a thread may just be waiting for the next region.
    array_each (line, lines) {
        line->heaviest = line->weight;
        if (line->payer)
            charge_add(&paid, line);
    }
    if (!whole_matters(review, (double)paid.weight) ||
        (double)paid.weight < LEAST_BARRIER_SHARE * (double)review->total)
        return;
    bool lacks_cores = (double)run->queued_ns > (double)paid.weight * whole->ns_per_unit / 2;
    bool is_openmp = paid.is_openmp;
    struct advice advice = {
        .place = whole_place(review, review->time, paid.payer),
        .finding = memory_format("Waiting for other threads at barriers takes %s of the CPU time, "
                                 "likely because %s.",
                                 whole_share(review, (double)paid.weight).text,
                                 lacks_cores ? "one of them has no core at the time"
                                             : "the steps between are uneven or too small"),
        .evidence = memory_format(
            "%s is at this one, in %s. Threads queued for a CPU for about %s.",
            whole_share(review, (double)paid.heaviest).text,
            whole_name(review, review->time, paid.payer), quantity_duration(run->queued_ns).text),
        .fix =
            memory_format("%s%s.",
                          lacks_cores ? "Run no more threads than there are free cores"
                                      : "Give the threads more work between barriers",
                          !is_openmp    ? ""
                          : lacks_cores ? ", or set OMP_WAIT_POLICY=passive"
                                        : ": merge regions, use nowait, or try schedule(dynamic)"),
        .is_likely = true,
    };
    review_weigh(review, (double)paid.weight, &advice);
    review_advise(review, advice);
}

void check_imbalance(struct review *review)
{
    const struct whole_run *whole = review->whole_run;
    if (!review->time || !whole->ns_per_unit || whole->cores < 2 ||
        arrlenu(review->profile->threads) < 3)
        return;
    const struct sample_filter *filter = &review->time->filter;
    size_t stride = whole_stride(filter->end - filter->first);
    AUTO_FREE struct task *tasks = ALLOCATE(struct task, review->index->by_function.count);
    find_tasks(review, tasks);
    AUTO_ARRAY struct worker *workers = find_workers(review, tasks, stride);
    judge_teams(review, workers, tasks);
    excuse_contended(review, tasks);
    for (size_t i = 0; i < review->index->by_function.count; i++)
        if (tasks[i].lost >= LEAST_LOST_SAMPLES)
            advise(review, &tasks[i]);
    if (!whole_saving_of(review, "imbalance"))
        check_barriers(review);
}

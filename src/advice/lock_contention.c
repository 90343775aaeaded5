// Threads that wait for each other's locks. Samples show what it costs to sleep, wake and spin, and
// a trace also shows how long they slept.
#include <math.h>

#include "advice/whole_run.h"

#include "base/map.h"

enum { MOST_PIECES = 3 };

// Functions of the C library whose lock the user does not see.
static const struct hidden_lock {
    const char *names; // between spaces
    const char *fix;
} hidden_locks[] = {
    {" rand random __random ",
     "Give each thread a generator of its own, such as rand_r or random_r."},
    {" putc fputc putchar getc fgetc getchar _IO_putc _IO_getc fputs puts fwrite fread fgets "
     "printf "
     "fprintf __printf_chk __fprintf_chk ",
     "Give each thread a stream or a buffer of its own, and join their output at the end."},
    {" localtime localtime_r gmtime gmtime_r mktime ",
     "Convert times less often: keep the last result in each thread."},
};

static char *describe_fix(const struct review *review, const struct charge *lock)
{
    const char *entry = review->index->function_names[lock->entry];
    AUTO_FREE char *word = memory_format(" %s ", entry);
    for (size_t i = 0; i < COUNT_OF(hidden_locks); i++)
        if (strstr(hidden_locks[i].names, word))
            return memory_format("The lock is inside %s. %s", entry, hidden_locks[i].fix);
    return memory_copy_string(
        lock->is_openmp
            ? "Use a reduction clause or data private to each thread, and merge it once; or move "
              "work out of the critical section."
            : "Take it less often, by collecting results in each thread and merging them once; or "
              "move work out from under it, or split it into several locks.");
}

// The threads that waited at one line.
static size_t count_waiters(const struct charges *charges, uint32_t line)
{
    const struct sample_filter *filter = &charges->analysis->filter;
    CLEANUP(map_deinit) struct map threads = {0};
    size_t stride = whole_stride(filter->end - filter->first);
    for (size_t row = filter->first; row < filter->end; row += stride) {
        const struct charge *charge = charges_of_row(charges, row);
        if (charge && charge->purpose == PURPOSE_LOCK && filter_weight(filter, row) &&
            charges_line(charges->analysis, charge->payer) == line)
            map_put(&threads, filter->series->thread[row], 1);
    }
    return threads.count;
}

// Returns whether it spoke. The waits can shorten the run only as far as cores were free.
static bool advise_on_waits(struct review *review, const struct charges *charges,
                            const struct charge *lock)
{
    const struct whole_run *whole = review->whole_run;
    const struct analysis *wall = charges->analysis;
    if (!lock->payer || !lock->blocked ||
        (double)lock->contended < ADVICE_LEAST_SAVING * whole->elapsed_ns)
        return false;
    size_t waiters = count_waiters(charges, charges_line(wall, lock->payer)) / whole->runs;
    double threads = (double)MAXIMUM(waiters, 2U);
    double locking = (double)(charges_sum(&whole->charges, PURPOSE_LOCK).weight +
                              charges_sum(&whole->charges, PURPOSE_UNLOCK).weight);
    double work_ns = ((double)review->total - locking) * whole->ns_per_unit;
    double unlocking = (double)charges_sum(charges, PURPOSE_UNLOCK).weight * (double)lock->weight /
                       (double)charges_sum(charges, PURPOSE_LOCK).weight;
    double saved_ns = fmin(((double)lock->weight + unlocking) / threads,
                           whole->elapsed_ns - work_ns / (double)MAXIMUM(whole->cores, 1U));
    if (saved_ns < ADVICE_LEAST_SAVING * whole->elapsed_ns)
        return false;
    struct advice advice = {
        .place = whole_place(review, wall, lock->payer),
        .finding =
            memory_format("Threads spend %s in all on getting a lock in %s, in %s of %s.",
                          quantity_duration(lock->weight).text,
                          whole_name(review, wall, lock->payer), whole->runs > 1 ? "runs" : "a run",
                          quantity_duration((uint64_t)whole->elapsed_ns).text),
        .evidence = memory_format(
            "%s waited here: %s asleep, and the rest trying for it or waiting for a CPU.",
            quantity_of(MAXIMUM(waiters, 1U), "thread").text,
            quantity_duration(lock->blocked).text),
        .fix = describe_fix(review, lock),
    };
    whole_weigh_elapsed(review, saved_ns, &advice);
    review_advise(review, advice);
    return true;
}

// Locks have no names, so what all unlocking costs is shared out by what the locking does.
static void advise_on_samples(struct review *review, const struct charge *lock)
{
    struct whole_run *whole = review->whole_run;
    struct charge locks = charges_sum(&whole->charges, PURPOSE_LOCK);
    struct charge unlocks = charges_sum(&whole->charges, PURPOSE_UNLOCK);
    double part = (double)lock->weight / (double)locks.weight;
    double contended = (double)lock->contended + part * (double)unlocks.contended;
    // Each visit to the kernel takes several times as long there as in the library.
    double hidden = fmin(part * fmax(whole->hidden - whole->explained, 0), 10 * contended);
    double weight = (double)lock->weight + part * (double)unlocks.weight + hidden;
    // An OpenMP lock spins first, and the functions in which it does have no names.
    bool is_openmp = lock->is_openmp;
    if (is_openmp)
        contended = weight;
    if (!lock->payer || !whole_matters(review, weight) || contended < 3 * whole->sample ||
        contended + hidden < weight / 5 ||
        count_waiters(&whole->charges, charges_line(review->time, lock->payer)) < 2)
        return;
    bool is_likely = hidden > 0 || is_openmp;
    struct advice advice = {
        .place = whole_place(review, review->time, lock->payer),
        .finding =
            memory_format("Threads %scontend for a lock in %s: taking it and handing it "
                          "over costs %s of the CPU time.",
                          is_likely ? "likely " : "", whole_name(review, review->time, lock->payer),
                          whole_share(review, weight).text),
        .evidence = memory_copy_string("Time asleep comes on top of that, and may be far more. A "
                                       "wall trace has the waits with their stacks."),
        .fix = describe_fix(review, lock),
        .is_likely = is_likely,
    };
    const struct run *run = &review->profile->run;
    if ((run_traces_kernel(run) || run_samples_waits(run)) &&
        profile_find_series(review->profile, SERIES_WAITS))
        memory_replace_string(&advice.evidence, NULL);
    else
        advice.command = whole_command(review, "wall");
    whole->explained +=
        whole_kernel_of(whole, lock) + part * whole_kernel_of(whole, &unlocks) + hidden;
    review_weigh(review, weight, &advice);
    review_advise(review, advice);
}

static bool check_waits(struct review *review, const struct analysis *wall)
{
    struct whole_run *whole = review->whole_run;
    CLEANUP(charges_deinit) struct charges charges;
    whole_charge(review, wall, &charges);
    AUTO_ARRAY struct charge *locks = charges_by_line(&charges, PURPOSE_LOCK);
    bool has_spoken = false;
    for (size_t i = 0; i < MINIMUM(arrlenu(locks), (size_t)MOST_PIECES); i++)
        has_spoken |= advise_on_waits(review, &charges, &locks[i]);
    if (has_spoken)
        whole->explained += (double)(charges_sum(&whole->charges, PURPOSE_LOCK).kernel +
                                     charges_sum(&whole->charges, PURPOSE_UNLOCK).kernel);
    return has_spoken;
}

void check_lock_contention(struct review *review)
{
    // The placeholder is no thread.
    if (!review->time || arrlenu(review->profile->threads) < 3)
        return;
    const struct analysis *wall = review_by_metric(review, "wall-ns");
    if (wall && check_waits(review, wall))
        return;
    AUTO_ARRAY struct charge *locks = charges_by_line(&review->whole_run->charges, PURPOSE_LOCK);
    for (size_t i = 0; i < MINIMUM(arrlenu(locks), (size_t)MOST_PIECES); i++)
        advise_on_samples(review, &locks[i]);
}

// Much time in the kernel that no other rule has explained.
#include <math.h>

#include "advice/whole_run.h"
#include "base/buffer.h"
#include "base/clock.h"

#define LEAST_SHARE 0.2
// Below this, it is mostly the start and the end of the process.
#define LEAST_KERNEL_NS (50 * NS_PER_MS)

static double sampled_in_kernel(const struct review *review)
{
    const struct profile_index *index = review->index;
    uint64_t weight = 0;
    for (site_id site = 0; site < arrlenu(index->site_frames); site++)
        if (review->profile->modules[index->by_module.of_site[site]].kind == MODULE_KERNEL)
            weight += review->time->site_self[site];
    return (double)weight;
}

static const struct charge *find_heaviest(const struct charges *charges)
{
    const struct charge *best = NULL;
    array_each (charge, charges->list)
        if (charge->kernel && charge->purpose != PURPOSE_TRACING &&
            charge->purpose != PURPOSE_MPI && (!best || charge->kernel > best->kernel))
            best = charge;
    return best;
}

static void describe_cause(struct review *review, const struct charge *charge, double kernel,
                           struct advice *advice)
{
    const char *what = charge->purpose == PURPOSE_FAULT ? "page faults"
                       : charge->purpose == PURPOSE_ALLOCATE
                           ? "fresh memory that is allocated"
                           : purpose_plain_name(review->index->function_names[charge->function]);
    advice->evidence = memory_format("The largest part, %s of the CPU time, is for %s in %s.",
                                     whole_share(review, (double)charge->kernel).text, what,
                                     whole_name(review, review->time, charge->payer));
    if ((double)charge->kernel >= kernel / 2)
        advice->place = whole_place(review, review->time, charge->payer);
}

static const char *first_step(const struct charge *heaviest)
{
    if (!heaviest || heaviest->file_pages > heaviest->kernel / 2 ||
        (heaviest->purpose != PURPOSE_FAULT && heaviest->purpose != PURPOSE_ALLOCATE))
        return "";
    return "Each fresh page costs a fault: use less memory, reuse it, or ask for huge pages, as "
           "GLIBC_TUNABLES=glibc.malloc.hugetlb=1 does for malloc. ";
}

static void point_into_trace(struct review *review, double kernel, struct advice *advice)
{
    struct charge faults = charges_sum(&review->whole_run->charges, PURPOSE_FAULT);
    bool is_of_faults = (double)faults.kernel >= kernel / 2;
    advice->fix = memory_copy_string(
        is_of_faults ? "Most of it is page faults: touch less fresh memory, reuse it, or ask for "
                       "huge pages with madvise(MADV_HUGEPAGE). This trace has each fault's kind."
                     : "Make fewer system calls, or have them move less data. This trace has the "
                       "count, the time and the errors of each.");
    advice->command = memory_format("report --view %s", is_of_faults ? "faults" : "syscalls");
}

// Where the kernel's time counts for its callers, that of system calls lies in their wrappers.
static void infer_cause(struct review *review, double kernel, struct advice *advice)
{
    double gates = 0;
    array_each (charge, review->whole_run->charges.list)
        gates += charge->purpose == PURPOSE_MPI ? 0 : (double)charge->gate;
    advice->evidence =
        memory_format("The functions that make system calls have %s of the CPU time.",
                      whole_share(review, gates).text);
    // Some programs make their calls from code that has no such name.
    advice->fix = memory_copy_string(
        gates < kernel / 2
            ? "Unless `--preset system` shows many system calls, it is page faults: touch less "
              "fresh memory, reuse it, or ask for huge pages with madvise(MADV_HUGEPAGE)."
            : "Make fewer system calls. `--preset system` has each with its stack.");
    advice->command = whole_command(review, "system");
}

void check_kernel_time(struct review *review)
{
    const struct whole_run *whole = review->whole_run;
    if (!review->time)
        return;
    double kernel = sampled_in_kernel(review) + whole->hidden + whole->in_callers;
    // MPI polls through the kernel while it waits, and fewer calls would not end the wait sooner.
    struct charge mpi = charges_sum(&whole->charges, PURPOSE_MPI);
    double polling = whole_kernel_of(whole, &mpi) + whole_hidden_behind(review, mpi.gate);
    kernel -= polling;
    double rest = kernel - whole->explained;
    if (rest < LEAST_SHARE * (double)review->total || rest < kernel / 2 ||
        !whole_matters(review, rest) ||
        (whole->ns_per_unit && rest * whole->ns_per_unit < LEAST_KERNEL_NS))
        return;
    // The way into the kernel and back is sampled in the function that makes the call.
    double gates = 0;
    array_each (charge, whole->charges.list)
        gates += whole->in_callers || charge->purpose == PURPOSE_MPI ? 0 : (double)charge->gate;
    AUTO_FREE char *way_in =
        memory_format(" (%s with the way in and back)", whole_share(review, kernel + gates).text);
    struct advice advice = {
        .finding = memory_format(
            "%s kernel takes %s of the CPU time%s%s.", polling > 0 ? "Outside MPI, the" : "The",
            whole_share(review, kernel).text, gates * 100 >= (double)review->total ? way_in : "",
            whole->hidden ? ", and this user may not sample it" : ""),
    };
    const struct charge *heaviest = find_heaviest(&whole->charges);
    if (heaviest)
        describe_cause(review, heaviest, kernel, &advice);
    if (whole_is_system_trace(review)) {
        point_into_trace(review, kernel, &advice);
    } else if (whole->in_callers) {
        infer_cause(review, kernel, &advice);
    } else {
        advice.fix = memory_format("%sTake a system trace with `--preset system`: it "
                                   "has every system call and page fault with its stack.",
                                   first_step(heaviest));
        advice.command = whole_command(review, "system");
    }
    review_weigh(review, kernel + gates, &advice);
    review_advise(review, advice);
}

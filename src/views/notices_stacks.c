// The notices about stacks that are cut, or that may skip a caller.
#include "base/array.h"
#include "base/buffer.h"
#include "base/quantity.h"
#include "views/notices.h"
#include "views/notices_runtimes.h"

enum { FULL_STACK_COPY = 65000 };

struct cause {
    uint64_t count;
    const char *text;
    const char *remedy; // may be NULL
};

static int compare_causes(const void *left, const void *right)
{
    const struct cause *a = left;
    const struct cause *b = right;
    return a->count != b->count ? COMPARE(b->count, a->count) : strcmp(a->text, b->text);
}

static struct cause other_cause(const struct profile *profile, uint64_t count)
{
    if (profile->is_only_names)
        return (struct cause){count, "the file lacks their outer frames"};
    if (profile->run.lost_privileges)
        return (struct cause){count,
                              "the memory could not be read, or the code had no unwind data"};
    const char *remedy = notices_runtime_remedy(&profile->run, RUNTIME_LACKS_CALLERS);
    if (remedy)
        return (struct cause){count, "the code had neither frame pointers nor unwind data", remedy};
    return (struct cause){count, "the code had no unwind data, or its memory could not be read",
                          profile->foreign_format
                              ? "Unwinding needs the very files that were recorded: give "
                                "--debug-dir a folder that holds them."
                              : "If that is much, build with -fasynchronous-unwind-tables, and "
                                "keep frame pointers in generated code."};
}

// Appends each cause that has a tenth of the cut stacks, and returns the remedy for the first.
static const char *describe_causes(const struct profile *profile, uint64_t truncated,
                                   struct buffer *text)
{
    const struct run *run = &profile->run;
    bool has_small_copies = !run_traces_kernel(run) && profile_find_series(profile, SERIES_FAULTS);
    AUTO_FREE char *depth =
        profile->heaps
            ? memory_copy_string("the stack is deeper than the 16,384 frames that are kept")
        : run_stops_threads(run)
            ? memory_copy_string("a coroutine's stack was deeper than any that had been met")
            : memory_format("the stack is deeper than the %llu KiB that %s%s",
                            (unsigned long long)(run->stack_copy_bytes + 512) / 1024,
                            run_traces_kernel(run) ? "are copied when code is first met"
                                                   : "a sample can copy",
                            has_small_copies ? ", or a fault's 16 KiB" : "");
    AUTO_FREE char *limit = memory_format("the stack is deeper than the %s that stack-depth keeps",
                                          quantity_of(run->stack_depth, "frame").text);
    uint64_t explained = run->too_deep + run->over_depth + run->unmapped_stack + run->dropped_copy +
                         run->other_stack + run->mid_jump + run->lost_stacks + run->at_depth_limit +
                         run->foreign_copies;
    struct cause causes[] = {
        {run->too_deep, depth,
         profile->heaps           ? "--focus on a function below the cut still adds up."
         : run_stops_threads(run) ? "Record for longer: dogfish copies more from then on."
         : run->stack_copy_bytes < FULL_STACK_COPY
             ? profile->foreign_format ? "Have perf copy more: `--call-graph dwarf,65528`."
                                       : "Locked memory was short: raise `ulimit -l`."
             : "Large local arrays and deep recursion do this; --focus on a function below the "
               "cut still adds up."},
        {run->over_depth, limit,
         "Record with a larger --stack-depth, or with none; a preset's goes with `--without "
         "stack-depth`."},
        {run->unmapped_stack,
         "the kernel's copy stopped at an untouched page of the stack, as in a partly used local "
         "array",
         profile->foreign_format
             ? NULL
             : "Record for longer: dogfish maps such pages as it meets them, if it may read the "
               "process's memory."},
        {run->at_depth_limit,
         "the stack is deeper than the kernel's call chain or the processor's record may be",
         "`dogfish record` keeps deep stacks."},
        {run->foreign_copies, "copies of the stack are unwound only on their own architecture",
         "Record with `perf record -g`, which follows frame pointers."},
        {run->dropped_copy,
         "the recorder had fallen behind, and the kernel kept what was left of its buffer for "
         "events",
         "Trace fewer processes, or leave the recorder a free core."},
        {run->other_stack,
         "the callers are on another stack, as under a signal handler on a sigaltstack or on "
         "Go's system stack, and a sample copies only one",
         "A handler without SA_ONSTACK gets its callers. Most of Go's need Go 1.21 or later, and "
         "the bpf engine."},
        {run->lost_stacks,
         "faults came too fast for their stacks and durations to be kept, though all are counted",
         "Run dogfish with sudo, or raise `ulimit -l`."},
        {run->mid_jump, "an exception or a longjmp had already replaced the callers with its goal",
         NULL},
        other_cause(profile, truncated - MINIMUM(truncated, explained)),
    };
    qsort(causes, COUNT_OF(causes), sizeof *causes, compare_causes);
    if (causes[0].count >= truncated)
        buffer_append_string(text, causes[0].text);
    else
        for (size_t i = 0; i < COUNT_OF(causes) && causes[i].count * 10 >= truncated; i++)
            buffer_format(text, "%sin %s, %s", i ? "; " : "", quantity_count(causes[i].count).text,
                          causes[i].text);
    return causes[0].remedy;
}

uint64_t notices_weigh_truncated(const struct analysis *analysis)
{
    const struct call_table *calls = analysis->calls;
    uint64_t weight = 0;
    for (call_id root = 1; root < calls->count; root = calls->end[root])
        weight += calls->site[root] == SITE_TRUNCATED ? analysis_total(analysis, root) : 0;
    return weight;
}

static void note_truncation(const struct analysis *analysis, struct notice **notices)
{
    const struct profile_index *index = analysis->index;
    bool is_of_spans = analysis->filter.series->type != SERIES_SAMPLES;
    uint64_t weight = is_of_spans ? notices_weigh_truncated(analysis) : 0;
    uint64_t samples = index->stacked_count;
    uint64_t truncated = index->truncated_count;
    // The headline has the count, and under a thousandth it changes no share that is printed.
    if (!truncated || (truncated < samples / 1000 && weight <= analysis->total / 1000))
        return;
    struct buffer text = {0};
    buffer_format(&text, "%s (%s) truncated: ", quantity_of(truncated, "stack").text,
                  quantity_share(truncated, samples).text);
    const char *remedy = describe_causes(index->profile, truncated, &text);
    if (index->profile->run.lost_stacks)
        buffer_append_string(
            &text, ". Totals near the root are too low, and so are each function's faults.");
    else
        buffer_format(&text, ". Self %s are right, but totals near the root are too low.",
                      analysis->heap || analysis->metric.counting ? "costs" : "times");
    // Waits without a stack stand there too, and have a notice of their own.
    bool holds_waits = analysis->filter.series->type == SERIES_WALL && index->stackless_count;
    if (weight && !holds_waits)
        buffer_format(&text, " By %s, %s stands under [truncated].", analysis->metric.name,
                      quantity_share(weight, analysis->total).text);
    notices_add(notices, "truncated", buffer_take_text(&text),
                remedy ? memory_copy_string(remedy) : NULL);
}

void notices_add_stacks(const struct analysis *analysis, struct notice **notices)
{
    const struct run *run = &analysis->index->profile->run;
    uint64_t samples = analysis->index->stacked_count;
    if (run->samples_32_bit)
        notices_add(
            notices, "32-bit",
            memory_format("%s of the samples are of 32-bit code. Its stacks need unwind data, "
                          "and end at system calls; its machine code is not kept.",
                          quantity_share(run->samples_32_bit, samples).text),
            memory_copy_string("A 64-bit build gets everything."));
    if (!profile_has_sums(analysis->index->profile))
        note_truncation(analysis, notices);
    if (run->unverified)
        notices_add(
            notices, "unverified",
            memory_format("%s of the stacks pass through generated code by its frame pointers, "
                          "and may skip a caller there.",
                          quantity_share(run->unverified, samples).text),
            NULL);
}

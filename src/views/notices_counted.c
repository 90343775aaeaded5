// The notices about counted events: what their numbers rest on, and what they lack.
#include <math.h>

#include "base/quantity.h"
#include "views/notices.h"

#define TEXT memory_copy_string

enum { FEW_SAMPLES = 100 };

static void note_lost(const struct series *series, uint64_t count, const char *fate,
                      const char *remedy, struct notice **notices)
{
    if (count)
        notices_add(
            notices, "lost",
            memory_format("%s (%s) of %s %s, so its counts are too low.",
                          quantity_of(count, "sample").text,
                          quantity_share(count, series->counting.lost + series_count(series)).text,
                          series->name, fate),
            remedy ? TEXT(remedy) : NULL);
}

static void note_losses(const struct series *series, struct notice **notices)
{
    const struct counting *counting = &series->counting;
    const char *remedy = "Take fewer samples, with a larger --period or a lower -F.";
    note_lost(series, counting->lost - counting->dropped, "lost to full buffers", remedy, notices);
    note_lost(series, counting->dropped, "dropped by the processor", NULL, notices);
    if (counting->throttles)
        notices_add(notices, "throttled",
                    memory_format("The kernel throttled the sampling of %s %s, so its counts are "
                                  "too low.",
                                  series->name, quantity_of(counting->throttles, "time").text),
                    TEXT(remedy));
    if (counting->running_ns < counting->enabled_ns - counting->enabled_ns / 100)
        notices_add(notices, "multiplexed",
                    memory_format("%s shared a counter, and had it for %s of the time. Its counts "
                                  "are of that part; ratios are scaled to the whole.",
                                  series->name,
                                  quantity_share(counting->running_ns, counting->enabled_ns).text),
                    TEXT("Record fewer events at once."));
}

// Each thread leaves a period unfinished on each CPU, and a varying period takes time to settle.
static void note_unsampled(const struct series *series, struct notice **notices)
{
    const struct counting *counting = &series->counting;
    bool is_over =
        counting->basis == COUNTING_SAMPLED && counting->total && series->weight > counting->total;
    uint64_t gap = is_over ? series->weight - counting->total
                           : counting->total - MINIMUM(counting->total, series->weight);
    if (gap <= (counting->basis == COUNTING_EXACT ? 0 : counting->total / 20) ||
        (counting->basis == COUNTING_EXACT && gap <= counting->lost))
        return;
    struct quantity (*words)(uint64_t) = counting->is_time ? quantity_duration : quantity_count;
    notices_add(notices, "unsampled-events",
                memory_format("The counter of %s reached %s, and samples account for %s (%s).",
                              series->name, words(counting->total).text, words(series->weight).text,
                              quantity_share(series->weight, counting->total).text),
                counting->lost || counting->throttles || counting->basis == COUNTING_EXACT
                    ? NULL
                    : TEXT(is_over ? "A fixed --period is nearer the truth."
                                   : "A smaller --period leaves less out."));
}

static void note_few_samples(const struct analysis *analysis, struct notice **notices)
{
    const struct series *series = analysis->filter.series;
    if (!series_count(series)) {
        if (!series->counting.total && !series->counting.lost)
            notices_add(notices, "no-events",
                        strcmp(series->name, "samples") == 0
                            ? TEXT("There are no samples.")
                            : memory_format("There are no samples of %s.", series->name),
                        NULL);
        return;
    }
    if (series->counting.basis != COUNTING_SAMPLED || !analysis->total)
        return;
    // Where weights differ, a few heavy samples can outweigh many light ones.
    double squares = 0;
    uint64_t count = 0;
    for (size_t row = analysis->filter.first; row < analysis->filter.end; row++) {
        double weight = (double)analysis_weight(analysis, row);
        squares += weight * weight;
        count += weight > 0;
    }
    double worth = (double)analysis->total * (double)analysis->total / squares;
    if (worth + 0.5 >= FEW_SAMPLES)
        return;
    struct quantity samples = quantity_of(count, "sample");
    const char *uneven = worth < (double)count / 2 ? " of very uneven weight" : "";
    notices_add(notices, "few-samples",
                worth < 10
                    ? memory_format("With %s%s there is too little to go by.", samples.text, uneven)
                    : memory_format("With only %s%s, a share may be off by %.0f points.",
                                    samples.text, uneven, 100 / sqrt(worth)),
                TEXT(series->counting.period ? "Record for longer, or with a smaller --period."
                                             : "Record for longer, or with a small --period."));
}

static void note_method(const struct analysis *analysis, struct notice **notices)
{
    const struct series *series = analysis->filter.series;
    const struct counting *counting = &series->counting;
    if (counting->basis == COUNTING_SIMULATED)
        notices_add(notices, "simulated",
                    TEXT("These counts are simulated, not measured: they come from a model of a "
                         "CPU, leave the kernel out, and say nothing of time."),
                    NULL);
    else if (counting_is_of_perf_event(counting) && counting->precision == PRECISION_ANY_SKID &&
             !counting->is_time)
        notices_add(notices, "skid",
                    memory_format("%s was sampled in no precise mode, so a sample may lie some "
                                  "instructions after its cause, even in the next function.",
                                  series->name),
                    NULL);
    if (counting->is_user_only && !counting_has_sums(counting) &&
        !analysis->index->profile->run.sees_kernel)
        notices_add(notices, "user-only",
                    memory_format("Only user space is counted: %s in the kernel are left out.",
                                  counting->is_time ? "stays" : "events"),
                    NULL);
}

// A watchpoint traps at every access. Other events of the kernel's cost little where a frequency
// bounds their samples.
static bool slows_its_cause(const struct series *series)
{
    const struct counting *counting = &series->counting;
    return series_count(series) && !counting->is_time && !counting_has_sums(counting) &&
           (counting->precision == PRECISION_AFTER_EVENT ||
            (counting->precision == PRECISION_AT_EVENT && counting->period));
}

static void note_cost(const struct analysis *analysis, struct notice **notices)
{
    const struct profile *profile = analysis->index->profile;
    const struct series *clock = profile_find_clock(profile);
    // A counted clock has a column beside any other event.
    if (!clock || clock->type != analysis->filter.series->type)
        return;
    AUTO_BUFFER struct buffer names = {0};
    counted_each (series, profile)
        if (slows_its_cause(series))
            buffer_format(&names, "%s%s", names.size ? ", " : "", series->name);
    if (!names.size)
        return;
    AUTO_FREE char *list = buffer_take_text(&names);
    notices_add(notices, "event-cost",
                memory_format("Times%s include the cost of sampling %s: up to microseconds for "
                              "each event, charged to the code that causes it.",
                              profile->run.counts_calls ? ", and times per call," : "", list),
                TEXT("For true times, record again without those events."));
}

void notices_add_counted(const struct analysis *analysis, struct notice **notices)
{
    counted_each (series, analysis->index->profile)
        note_losses(series, notices);
    note_cost(analysis, notices);
    if (analysis->filter.series->type != SERIES_COUNTED)
        return;
    note_method(analysis, notices);
    note_unsampled(analysis->filter.series, notices);
    note_few_samples(analysis, notices);
}

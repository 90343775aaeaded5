// What a reader must know before believing a comparison.
#include <math.h>

#include "base/text.h"
#include "views/diff/caveat.h"
#include "views/diff/series.h"

#define TEXT memory_copy_string
#define NOTABLE_LOAD 0.05

static const struct profile *profile_of(const struct diff_request *request, size_t side)
{
    return request->comparison->sides[side].analysis->index->profile;
}

static const char *host_of(const struct profile *profile)
{
    return profile->run.host;
}

static const char *cpu_of(const struct profile *profile)
{
    return profile->run.cpu_model;
}

static const char *kernel_of(const struct profile *profile)
{
    return profile->run.kernel;
}

// Of another tool's file, it is only the name of the format.
static const char *engine_of(const struct profile *profile)
{
    return profile->foreign_format ? NULL : profile->run.engine;
}

static const char *preset_of(const struct profile *profile)
{
    return profile->run.preset;
}

static const char *view_of(const struct profile *profile)
{
    const struct run *run = &profile->run;
    return !run->frequency_hz       ? NULL
           : run->sees_kernel       ? "sampled"
           : run_stops_threads(run) ? "counted for its callers"
                                    : "not sampled";
}

// The program itself is expected to differ. The command in perf's files is perf's own.
static const char *arguments_of(const struct profile *profile)
{
    const struct run *run = &profile->run;
    if (profile->foreign_format && text_starts_with(profile->foreign_format, "perf"))
        return NULL;
    const char *space = run->command ? strchr(run->command, ' ') : NULL;
    return !run->command || run->target != RUN_LAUNCHED ? NULL : space ? space + 1 : "";
}

static const struct circumstance {
    const char *id;
    const char *(*read)(const struct profile *profile); // NULL if it is unknown
    const char *lead;
    const char *remedy;
    bool is_of_time;   // it bears only on times
    bool may_be_meant; // in a comparison of sizes, or of two commands in turn
} circumstances[] = {
    {"other-cpu", cpu_of, "The processors differ",
     "Times from two machines say little of the code.", true},
    {"other-host", host_of, "The hosts differ",
     "The intervals do not allow for that: measure both on one machine.", true},
    {"other-kernel", kernel_of, "The kernels differ", NULL, true},
    {"other-engine", engine_of, "The engines differ",
     "Each slows a program in its own way: record both with the same --engine."},
    {"other-preset", preset_of, "The presets differ",
     "Each slows a program in its own way: record both with the same --preset."},
    {"other-kernel-view", view_of, "Time in the kernel is not treated alike",
     "Functions will seem new, gone or changed: record both as the same user, with one engine.",
     true},
    {"other-arguments", arguments_of, "The commands' arguments differ", NULL, .may_be_meant = true},
};

static void note_circumstance(const struct diff_request *request, const struct circumstance *row,
                              struct notice **notices)
{
    const struct comparison *comparison = request->comparison;
    if ((row->is_of_time && !comparison->is_timed) ||
        (row->may_be_meant && (request->sizes || request->is_scaling || comparison->is_paired)))
        return;
    const char *first = row->read(profile_of(request, 0));
    for (size_t side = 1; first && side < arrlenu(comparison->sides); side++) {
        const char *other = row->read(profile_of(request, side));
        if (!other || strcmp(first, other) == 0)
            continue;
        notices_add(notices, row->id,
                    memory_format("%s: '%.200s' in %s, and '%.200s' in %s.", row->lead, first,
                                  request->labels[0], other, request->labels[side]),
                    row->remedy ? TEXT(row->remedy) : NULL);
        return;
    }
}

static void note_failures(const struct diff_request *request, struct notice **notices)
{
    for (size_t side = 0; side < arrlenu(request->comparison->sides); side++) {
        const struct profile *profile = profile_of(request, side);
        size_t failed = 0;
        for (size_t run = 0; run < repeats_count(profile); run++)
            failed += ending_exit_status(repeats_get(profile, run).ending) != 0;
        if (failed)
            notices_add(notices, "failed-runs",
                        memory_format("%s of %s failed, and may not have done all of the work.",
                                      quantity_of(failed, "run").text, request->labels[side]),
                        NULL);
    }
}

static void note_shift(const struct diff_request *request, struct notice **notices)
{
    const struct comparison *comparison = request->comparison;
    if (!comparison->shifts_alike || request->sizes || request->is_scaling)
        return;
    if (comparison->is_paired)
        notices_add(notices, "shifts-alike",
                    TEXT("All the main functions changed by much the same factor. That points to "
                         "the input or to how the program was built, and not to one of them."),
                    NULL);
    else
        notices_add(notices, "shifts-alike",
                    TEXT("All the main functions changed by much the same factor. That points to "
                         "how the program was built, the input, or the machine's speed or load, "
                         "and not to one of them."),
                    TEXT("`dogfish compare` runs two commands in turn, so that both meet the same "
                         "machine."));
}

// Beside counts, there may be elapsed times and zones.
static bool shows_times(const struct comparison *comparison)
{
    return comparison->is_timed || comparison->elapsed.measure.values ||
           zones_exist(&comparison->sides->analysis->index->profile->zones);
}

static void note_load(const struct diff_request *request, struct notice **notices)
{
    const struct compared_side *sides = request->comparison->sides, *worst = sides;
    array_each (side, sides)
        worst = side->queued_share > worst->queued_share ? side : worst;
    if (worst->queued_share < NOTABLE_LOAD || !shows_times(request->comparison))
        return;
    notices_add(
        notices, "busy-machine",
        memory_format("The machine was busy: %s waited for a CPU for %.0f%% of its time. %s",
                      request->labels[worst - sides], 100 * worst->queued_share,
                      request->is_scaling ? "That bends the ratios of elapsed times."
                      : request->comparison->is_paired
                          ? "That makes elapsed times and zones noisy."
                          : "The intervals of times are widened for it."),
        TEXT("To time a program, give it a free core."));
}

static void note_basis(const struct diff_request *request, struct notice **notices)
{
    const struct comparison *comparison = request->comparison;
    const struct compared *subject = gate_compared(comparison, request->subject);
    bool has_single_run = false;
    array_each (side, comparison->sides)
        has_single_run |= side->run_count == 1;
    if (has_single_run && shows_times(comparison))
        notices_add(notices, "single-run",
                    memory_format(
                        "One run cannot show how much runs differ. The intervals of times rest on "
                        "counting error, and on an assumed noise of %g%% a run and %g%% "
                        "between recordings.",
                        100 * CHANGE_ASSUMED_NOISE, 100 * CHANGE_ASSUMED_DRIFT),
                    TEXT("To measure it, record with `--repeat 10`, or use `dogfish compare`."));
    else if (subject->change.assumes_drift)
        notices_add(notices, "assumed-drift",
                    memory_format("The recordings were not made in turn, so the intervals allow "
                                  "for an assumed drift of %g%% in the machine's speed.",
                                  100 * CHANGE_ASSUMED_DRIFT),
                    TEXT("A shared or virtual machine can drift ten times as far. There, use "
                         "`dogfish compare`."));
    if (has_single_run && !subject->measure.is_timed && subject->finding != FINDING_SAME &&
        !request->sizes)
        notices_add(notices, "assumed-work",
                    TEXT("The program is taken to do the same work in every run. If it may not, "
                         "--repeat shows how much runs differ."),
                    NULL);
}

static void note_sums(const struct diff_request *request, struct notice **notices)
{
    enum { MANY_SAMPLES = 10000000 };
    array_each (side, request->comparison->sides) {
        const struct counting *counting = side->analysis->metric.counting;
        if (!counting || counting->basis != COUNTING_SUMMED ||
            side->sample_size > side->unit_per_weight || side->whole < MANY_SAMPLES)
            continue;
        notices_add(notices, "unknown-samples",
                    TEXT("A file holds sums, and does not tell how many samples are behind them. "
                         "If there were few, the functions' intervals are too narrow."),
                    NULL);
        return;
    }
}

static void note_range(const struct diff_request *request, struct notice **notices)
{
    for (size_t i = 0; i < arrlenu(request->comparison->sides); i++) {
        const struct compared_side *side = &request->comparison->sides[i];
        if (side->analysis->query->run || side->run_count == repeats_count(profile_of(request, i)))
            continue;
        notices_add(notices, "range-of-runs",
                    TEXT("--from, --to and --frame count along all the runs of a recording, so "
                         "what they take is compared as one run."),
                    TEXT("--zone narrows each run."));
        return;
    }
}

static void note_inlining(const struct diff_request *request, struct notice **notices)
{
    const struct match_side *sides = request->comparison->match.sides;
    array_each (side, sides) {
        if (!side->lacks_inlined)
            continue;
        notices_add(notices, "outer-functions",
                    memory_format("%s shows no inlined calls, so in all the files inlined code "
                                  "counts as the function that it lies in.",
                                  request->labels[side - sides]),
                    NULL);
        return;
    }
}

// Such files may show inlined calls as plain ones, or leave them out.
static bool mixes_formats_of_names(const struct diff_request *request)
{
    const struct profile *first = profile_of(request, 0);
    const struct profile *last = profile_of(request, arrlenu(request->comparison->sides) - 1);
    return first->foreign_format != last->foreign_format &&
           (first->is_only_names || last->is_only_names);
}

static void note_trade(const struct diff_request *request, const struct compared_function *row,
                       bool is_first, struct notice **notices)
{
    const char *name = row->function->name, *caller = row->traded_with->name;
    if (mixes_formats_of_names(request))
        notices_add(notices, "inlined",
                    memory_format("%s is in only one of the files, and in the other its caller %s "
                                  "has its cost. Their formats may just differ in whether they "
                                  "show inlined calls.",
                                  name, caller),
                    is_first ? TEXT("`--view inclusive` is right either way.") : NULL);
    else
        notices_add(notices, "inlined",
                    memory_format(row->presence == PRESENT_GONE
                                      ? "%s is gone, and its caller %s gained its cost: it was "
                                        "probably inlined."
                                      : "%s is new, and its caller %s lost its cost: it was "
                                        "probably inlined before, or split off.",
                                  name, caller),
                    is_first ? TEXT("With debug info (-g), inlined functions keep their rows. "
                                    "`--view inclusive` is right either way.")
                             : NULL);
}

static void note_functions(const struct diff_request *request, struct notice **notices)
{
    enum { MOST_TRADES = 3 };
    const struct change *whole = &request->comparison->total.change;
    double notable = fmax(whole->before, whole->after) / 100;
    size_t trades = 0;
    bool has_lump = false;
    array_each (row, request->comparison->functions) {
        if (fmax(row->self.change.before, row->self.change.after) <= notable)
            continue;
        has_lump |= row->function->is_lump;
        if (row->traded_with && trades++ < MOST_TRADES)
            note_trade(request, row, trades == 1, notices);
    }
    if (has_lump)
        notices_add(notices, "unnamed-code",
                    TEXT("Code without names cannot be matched from one build to another, so each "
                         "module's is one row."),
                    TEXT("Keep the symbols, or name debug files with --debug-dir."));
}

struct notice *diff_notices(const struct diff_request *request)
{
    struct notice *notices = diff_caveats(request);
    diff_note_size_order(request, &notices);
    note_failures(request, &notices);
    for (size_t i = 0; i < COUNT_OF(circumstances); i++)
        note_circumstance(request, &circumstances[i], &notices);
    note_shift(request, &notices);
    note_load(request, &notices);
    if (!request->is_scaling)
        note_basis(request, &notices);
    note_sums(request, &notices);
    note_range(request, &notices);
    note_inlining(request, &notices);
    note_functions(request, &notices);
    diff_add_own_notices(request, &notices);
    return notices;
}

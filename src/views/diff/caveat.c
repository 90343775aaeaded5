#include "views/diff/caveat.h"

#include <math.h>

#include "base/quantity.h"
#include "query/compared_side.h"

#define TEXT memory_copy_string
#define SAME_RATE 0.01

static struct gauge gauge_of(const struct diff_request *request, size_t side)
{
    return compared_side_gauge(request->comparison->sides[side].analysis);
}

static void note_untold(const struct diff_request *request, struct notice **notices)
{
    const struct comparison *comparison = request->comparison;
    size_t count = arrlenu(comparison->sides), untold = count, told = count;
    for (size_t side = count; side-- > 0;) {
        struct gauge gauge = gauge_of(request, side);
        *(gauge_is_untold(&gauge) ? &untold : &told) = side;
    }
    if (untold == count || told == count)
        return;
    struct metric metric = gauge_of(request, told).metric;
    notices_add(notices, "assumed-unit",
                memory_format("%s does not say what its weights count: they are assumed to %s "
                              "%.200s%s, as in %s.",
                              request->labels[untold],
                              comparison->sides[untold].unit_per_weight < 1 ? "stand for" : "be",
                              comparison->counts_samples ? "samples" : metric.name,
                              comparison->unit == METRIC_NS ? " (nanoseconds)" : "",
                              request->labels[told]),
                TEXT("If they are something else, name that with --metric."));
}

static void note_rates(const struct diff_request *request, struct notice **notices)
{
    size_t count = arrlenu(request->comparison->sides), unknown = count, first = count;
    double first_ns = 0;
    for (size_t side = 0; side < count; side++) {
        struct gauge gauge = gauge_of(request, side);
        double period_ns = gauge_period_ns(&gauge);
        if (period_ns <= 0) {
            unknown = MINIMUM(unknown, side);
        } else if (first == count) {
            first = side;
            first_ns = period_ns;
        } else if (fabs(period_ns / first_ns - 1) > SAME_RATE) {
            notices_add(notices, "other-rate",
                        memory_format("The sampling rates differ, at %.0f Hz in %s and %.0f Hz in "
                                      "%s, so the counts of samples say nothing of speed.",
                                      1e9 / first_ns, request->labels[first], 1e9 / period_ns,
                                      request->labels[side]),
                        TEXT("Compare time, with `--metric cpu-ns`."));
            return;
        }
    }
    if (unknown < count)
        notices_add(notices, "unknown-rate",
                    memory_format("%s does not tell its sampling rate, so samples are compared as "
                                  "counts. That holds only if the rates were equal.",
                                  request->labels[unknown]),
                    NULL);
}

static void note_stretch(const struct diff_request *request, struct notice **notices)
{
    enum { MOST_NAMED = 3 };
    const struct comparison *comparison = request->comparison;
    AUTO_BUFFER struct buffer list = {0};
    size_t count = 0;
    array_each (side, comparison->sides)
        if (compared_side_is_stretch(side) && count++ < MOST_NAMED)
            buffer_format(&list, "%s%s of %s", count > 1 ? ", " : "",
                          quantity_duration(compared_side_recorded_ns(side)).text,
                          request->labels[side - comparison->sides]);
    if (count)
        notices_add(notices, "stretch",
                    memory_format("Only a stretch of a run is compared: %s%s. Totals then also "
                                  "differ with its length, and with how far the program got in it.",
                                  buffer_text(&list), count > MOST_NAMED ? ", and more" : ""),
                    comparison->has_same_work ? NULL : TEXT("Compare whole runs."));
}

static void say_stretches(const struct comparison *comparison, struct buffer *text)
{
    const struct compared_side *first = comparison->sides, *last = &arrlast(comparison->sides);
    if (compared_side_is_stretch(first) || compared_side_is_stretch(last))
        buffer_format(text,
                      " That is of stretches of runs, %s and %s long, and holds only if they did "
                      "the same work.",
                      quantity_duration(compared_side_recorded_ns(first)).text,
                      quantity_duration(compared_side_recorded_ns(last)).text);
}

struct notice *diff_caveats(const struct diff_request *request)
{
    struct notice *notices = NULL;
    note_stretch(request, &notices);
    note_untold(request, &notices);
    if (request->comparison->counts_samples)
        note_rates(request, &notices);
    return notices;
}

void diff_say_caveats(const struct diff_request *request, struct buffer *text)
{
    static const char *const sentences[][2] = {
        {"assumed-unit", "What one file's weights count is assumed."},
        {"other-rate", "The sampling rates differ, so that says nothing of speed."},
        {"unknown-rate", "That holds only if the sampling rates were equal."},
    };
    say_stretches(request->comparison, text);
    CLEANUP(notices_free) struct notice *caveats = diff_caveats(request);
    array_each (caveat, caveats)
        for (size_t i = 0; i < COUNT_OF(sentences); i++)
            if (strcmp(caveat->id, sentences[i][0]) == 0)
                buffer_format(text, " %s", sentences[i][1]);
    bool is_cut = false, is_outlived = false, is_estimate = false;
    array_each (side, request->comparison->sides) {
        is_cut |= compared_side_is_cut(side);
        is_outlived |= side->analysis->index->profile->run.left_running != 0;
        is_estimate |= side->analysis->metric.is_estimate;
    }
    if (is_cut)
        buffer_append_string(text, " One of the recordings lacks a part of its run.");
    if (is_outlived)
        buffer_append_string(
            text, " A process outlived its command, and the rest of its work is missing.");
    if (is_estimate)
        buffer_append_string(text, " These are estimates, from sampled allocations.");
}

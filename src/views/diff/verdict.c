// What the gate of a comparison decided, in words.
#include <math.h>

#include "query/compared_side.h"
#include "views/diff/cells.h"

static const char *const flaws[] = {
    [GATE_BROKEN_RUN] =
        "one of the runs failed or was cut off, so the two did not do the same work.",
    [GATE_STRETCH] = "a stretch of a run may hold any part of the work, so more in it need not be "
                     "worse, nor less better.",
    [GATE_UNSEEN] = "one of the recordings lost events, or did not see all of a program, and that "
                    "may be the whole difference.",
    [GATE_NOTHING_AT_ALL] =
        "neither recording has anything to judge by. Check the filters, or record a longer run.",
    [GATE_NOTHING_AFTER] = "the last recording has nothing to judge by. What a query picks may be "
                           "gone, or only have lost its name.",
};

static void describe_doubt(const struct diff_request *request, const struct change *change,
                           const char *name, const char *limit, struct buffer *text)
{
    buffer_format(text,
                  "Inconclusive: the data on %s is too noisy to show or rule out a rise of %s.",
                  name, limit);
    if (isfinite(change->ratio.high) && change->ratio.high > 1)
        buffer_format(text, " It allows up to %s.", diff_percent(change->ratio.high).text);
    if (!request->stop)
        buffer_append_string(text, change->assumes_noise
                                       ? " Record with `--repeat 10`, or use `dogfish compare`."
                                       : " Record more runs, or use `dogfish compare`.");
}

// It names what a reader may take to have passed too.
static void describe_pass(const struct diff_request *request, const char *name, const char *limit,
                          struct buffer *text)
{
    const struct analysis *analysis = request->comparison->sides->analysis;
    const struct profile *profile = analysis->index->profile;
    const char *const others[] = {
        request->gate->subject == GATE_ON_TOTAL && compared_side_is_cpu_time(analysis) ? "waiting"
                                                                                       : NULL,
        zones_exist(&profile->zones) ? "the times of zones and frames" : NULL,
        profile->run.counts_calls ? "counts of calls" : NULL,
        profile->readings.events ? "counters" : NULL,
    };
    buffer_format(text, "Passed: %s did not rise by more than the limit of %s.", name, limit);
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (others[i])
            buffer_format(text, "%s%s", count++ ? ", " : " Not judged: ", others[i]);
    buffer_append_string(text, count ? "." : "");
}

char *diff_verdict(const struct diff_request *request)
{
    const struct gate *gate = request->gate;
    if (!gate)
        return request->stop ? memory_copy_string(request->stop->message) : NULL;
    const struct change *change = &gate->change;
    AUTO_FREE char *name = diff_subject_name(request->comparison, gate->subject);
    AUTO_FREE char *limit = memory_format("%g%%", 100 * gate->limit);
    double ratio = change_ratio(change);
    AUTO_BUFFER struct buffer text = {0};
    if (gate->outcome == GATE_FAILED)
        buffer_format(&text,
                      "Regression: the rise in %s (%s) is significant, and above the limit of %s.",
                      name, isfinite(ratio) ? diff_percent(ratio).text : "from 0", limit);
    else if (gate->outcome == GATE_PASSED)
        describe_pass(request, name, limit, &text);
    else if (gate->flaw != GATE_SOUND)
        buffer_format(&text, "Inconclusive: %s", flaws[gate->flaw]);
    else
        describe_doubt(request, change, name, limit, &text);
    if (request->stop)
        buffer_format(&text, " %s", request->stop->message);
    return buffer_take_text(&text);
}

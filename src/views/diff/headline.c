// The answer of a comparison, in words.
#include <ctype.h>
#include <math.h>

#include "views/diff/caveat.h"
#include "views/diff/series.h"

enum { FEW_SAMPLES = 200 };

struct speech {
    const struct diff_request *request;
    const struct comparison *comparison;
    name_writer *write_name;
    struct buffer text;
};

// The name of a metric may come from a file.
static void say_subject(struct speech *speech, enum gate_subject subject, bool starts_sentence)
{
    AUTO_FREE char *name = diff_subject_name(speech->comparison, subject);
    if (subject == GATE_ON_TOTAL && speech->comparison->sides->analysis->metric.counting) {
        buffer_append_string(&speech->text, starts_sentence ? "The total of " : "the total of ");
        speech->write_name(&speech->text, name);
        return;
    }
    if (starts_sentence)
        name[0] = (char)toupper((unsigned char)name[0]);
    buffer_append_string(&speech->text, name);
}

static void say_values(struct speech *speech, enum metric_unit unit, const struct measure *measure,
                       const struct change *change)
{
    buffer_format(&speech->text, "%s → %s", diff_measured(unit, measure, change->before).text,
                  diff_measured(unit, measure, change->after).text);
}

// " rose by 21.3%, 1.02 s → 1.24 s (95% interval +12% to +31%)"
static void say_change(struct speech *speech, enum metric_unit unit,
                       const struct compared *compared)
{
    const struct change *change = &compared->change;
    enum finding finding = compared->finding;
    double ratio = change_ratio(change);
    struct buffer *text = &speech->text;
    if (finding == FINDING_SAME) {
        buffer_format(text, " stayed at %s",
                      diff_measured(unit, &compared->measure, change->after).text);
        return;
    }
    if (!finding_is_sure(finding))
        buffer_append_string(text, " did not change beyond noise: ");
    else if (!isfinite(ratio))
        buffer_append_string(text, " rose, ");
    else if (ratio >= 10)
        buffer_format(text, " rose %s, ", diff_percent(ratio).text);
    else
        buffer_format(text, " %s by %s, ", finding_name(finding), diff_percent(ratio).text + 1);
    say_values(speech, unit, &compared->measure, change);
    if (change->difference.low == change->difference.high)
        return;
    buffer_append_string(text, " (");
    if (!finding_is_sure(finding) && isfinite(ratio))
        buffer_format(text, "%s; ", diff_percent(ratio).text);
    buffer_format(text, "%s interval %s)", diff_confidence(speech->comparison).text,
                  diff_bounds(unit, change).text);
}

static void say_whole(struct speech *speech, enum gate_subject subject)
{
    const struct compared *compared = gate_compared(speech->comparison, subject);
    buffer_append_string(&speech->text, speech->text.size ? " " : "");
    say_subject(speech, subject, true);
    say_change(speech, diff_subject_unit(speech->comparison, subject), compared);
    buffer_append_string(&speech->text, ".");
}

static void say_function(struct speech *speech, const struct compared_function *function,
                         const struct compared *cost)
{
    speech->write_name(&speech->text, function->function->label);
    buffer_append_string(&speech->text, function->presence == PRESENT_NEW    ? " (new, "
                                        : function->presence == PRESENT_GONE ? " (gone, "
                                                                             : " (");
    say_values(speech, speech->comparison->unit, &cost->measure, &cost->change);
    buffer_append_string(&speech->text, ")");
}

// The change in the time for which other work kept the program from a CPU.
static double queued_difference(const struct comparison *comparison)
{
    const struct change *elapsed = &comparison->elapsed.change;
    return arrlast(comparison->sides).queued_share * elapsed->after -
           comparison->sides->queued_share * elapsed->before;
}

// Functions share out the metric's total, which may be a small part of the change that was told.
// This names what else there is, and returns whether there is anything.
static bool say_rest(struct speech *speech)
{
    const struct comparison *comparison = speech->comparison;
    if (speech->request->subject != GATE_ON_ELAPSED || comparison->total.measure.is_wall ||
        !comparison->cpu.measure.values)
        return false;
    double elapsed = compared_difference(&comparison->elapsed);
    double cpu = compared_difference(&comparison->cpu);
    double sampled = compared_difference(&comparison->total);
    bool waits = finding_is_sure(comparison->elapsed.finding) && cpu / elapsed < 0.5;
    double queued = queued_difference(comparison);
    if (waits && (cpu + queued) / elapsed >= 0.5)
        buffer_format(&speech->text,
                      " CPU time changed by %s, and the wait for a CPU on a busy machine by %s.",
                      diff_signed_amount(METRIC_NS, cpu).text,
                      diff_signed_amount(METRIC_NS, queued).text);
    else if (waits)
        buffer_format(
            &speech->text,
            " CPU time changed by %s, so most of that is in waiting, or in how much runs at once.",
            diff_signed_amount(METRIC_NS, cpu).text);
    bool is_unseen = finding_is_sure(comparison->cpu.finding) && sampled / cpu < 0.6 &&
                     !(comparison->total.change.difference.low <= cpu &&
                       cpu <= comparison->total.change.difference.high);
    if (is_unseen)
        buffer_format(&speech->text, " Samples show only %s of the change of %s in CPU time%s.",
                      diff_signed_amount(METRIC_NS, sampled).text,
                      diff_signed_amount(METRIC_NS, cpu).text,
                      !run_misses_kernel(&comparison->sides->analysis->index->profile->run)
                          ? ""
                          : ", as the kernel was not sampled");
    return waits || is_unseen;
}

static const char *describe_share(const struct comparison *comparison, const struct compared *part)
{
    double share = compared_difference(part) / compared_difference(&comparison->total);
    return share > 0.9 ? "All or nearly all" : share > 0.5 ? "Most" : "The largest part";
}

// A change may be worth telling though the whole hides it.
static void say_largest_change(struct speech *speech)
{
    const struct change *whole = &speech->comparison->total.change;
    array_each (function, speech->comparison->functions) {
        if (fabs(compared_difference(&function->self)) < fmax(whole->before, whole->after) / 50)
            break;
        if (!finding_is_sure(function->self.finding))
            continue;
        buffer_append_string(&speech->text, " The largest sure change of a function is in ");
        say_function(speech, function, &function->self);
        buffer_append_string(&speech->text, ".");
        return;
    }
    const struct comparison *comparison = speech->comparison;
    if (!finding_is_sure(comparison->total.finding) &&
        !(speech->request->subject == GATE_ON_ELAPSED && finding_is_sure(comparison->cpu.finding)))
        return;
    buffer_append_string(&speech->text,
                         comparison_samples(comparison, &comparison->total.measure, 0) < FEW_SAMPLES
                             ? " There are too few samples to tell in which function."
                             : " No one function stands out.");
}

static void say_cause(struct speech *speech)
{
    const struct comparison *comparison = speech->comparison;
    const struct compared_function *culprit = comparison->culprit, *carrier = comparison->carrier;
    const char *change = say_rest(speech) ? "the change in sampled CPU time" : "the change";
    if (comparison->shifts_alike) {
        buffer_append_string(&speech->text, " All the main functions changed alike.");
    } else if (carrier) {
        buffer_format(&speech->text, " %s of %s is under ",
                      describe_share(comparison, &carrier->total), change);
        say_function(speech, carrier, &carrier->total);
        if (culprit) {
            buffer_append_string(&speech->text, ", and the largest own part is that of ");
            say_function(speech, culprit, &culprit->self);
        }
        buffer_append_string(&speech->text, ".");
    } else if (culprit) {
        buffer_format(&speech->text, " %s of %s is in ", describe_share(comparison, &culprit->self),
                      change);
        say_function(speech, culprit, &culprit->self);
        buffer_append_string(&speech->text, ".");
    } else {
        say_largest_change(speech);
    }
}

// Elapsed time and CPU time may well part ways. What surely changed comes first.
static void say_wholes(struct speech *speech)
{
    const struct comparison *comparison = speech->comparison;
    const struct compared *elapsed = &comparison->elapsed, *cpu = &comparison->cpu;
    bool they_part = speech->request->subject == GATE_ON_ELAPSED && cpu->measure.values &&
                     cpu->finding != elapsed->finding;
    bool cpu_leads =
        they_part && finding_is_sure(cpu->finding) && !finding_is_sure(elapsed->finding);
    say_whole(speech, cpu_leads ? GATE_ON_CPU : speech->request->subject);
    if (they_part && finding_is_sure(cpu->finding))
        say_whole(speech, cpu_leads ? GATE_ON_ELAPSED : GATE_ON_CPU);
}

static void say_step(struct speech *speech)
{
    const struct diff_request *request = speech->request;
    const struct compared *whole = gate_compared(speech->comparison, request->subject);
    struct trend trend = trend_find(speech->comparison, whole);
    if (trend.shape == TREND_GRADUAL)
        buffer_append_string(&speech->text, " No single step makes most of that.");
    if (trend.shape != TREND_STEP && trend.shape != TREND_UNEVEN)
        return;
    buffer_append_string(&speech->text, trend.shape == TREND_STEP
                                            ? " The step came with "
                                            : " On the way there was a step, with ");
    speech->write_name(&speech->text, request->labels[trend.step]);
    buffer_append_string(&speech->text, " (");
    say_values(speech, diff_subject_unit(speech->comparison, request->subject), &whole->measure,
               &trend.change);
    buffer_append_string(&speech->text, ").");
}

char *diff_headline(const struct diff_request *request, name_writer *write_name)
{
    struct speech speech = {request, request->comparison, write_name};
    if (request->sizes) {
        if (diff_growth_needs_whole(request))
            say_subject(&speech, request->subject, true);
        diff_say_growth(request, write_name, &speech.text);
        diff_say_caveats(request, &speech.text);
        return buffer_take_text(&speech.text);
    }
    if (analysis_misses(arrlast(request->comparison->sides).analysis))
        buffer_append_string(&speech.text,
                             "The query picks nothing in the last recording, which is no sign of a "
                             "gain: a function may only have lost its name.");
    say_wholes(&speech);
    diff_say_caveats(request, &speech.text);
    if (arrlenu(request->comparison->sides) > 2)
        say_step(&speech);
    say_cause(&speech);
    return buffer_take_text(&speech.text);
}

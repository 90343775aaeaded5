// Tells the user what of a trace was left out or changed.
#include "base/quantity.h"
#include "formats/trace_event/trace.h"

static const struct {
    const char *id;
    const char *fate;
    const char *noun;
    const char *reason;
    const char *remedy;
} wordings[FLAW_COUNT] = {
    [FLAW_UNREADABLE] = {"unreadable", "Left out", "event", "that cannot be read"},
    [FLAW_UNMATCHED_END] = {"unmatched-ends", "Left out", "end", "with no open slice of that name"},
    [FLAW_NO_END] = {"unended-slices", "Drawn out as far as the trace allows", "slice",
                     "with no end"},
    [FLAW_OVERLAP] = {"overlapping-slices", "Cut short", "slice",
                      "overlapping another without lying inside it"},
    [FLAW_THREAD_DURATION] = {"thread-durations", "Timed by `tdur`, the thread's own clock",
                              "slice", "with no `dur`"},
    [FLAW_NO_STACK] = {"missing-frames", "Marked as truncated", "sample",
                       "whose stack frames are missing or form a loop"},
    [FLAW_TOO_MANY_NAMES] = {"too-many-names", "Left out of the zones and counters", "event",
                             "beyond their first 32,767 names",
                             "The stacks have every slice: try `--view heavy`."},
    [FLAW_UNUSED] = {"unused-events", "Not used", "event", "with no time spent or value counted"},
    [FLAW_TOTAL] = {"clang-totals", "Not used", "\"Total\" event",
                    "in which clang sums up the others"},
    [FLAW_DRAWING] = {"drawn-events", "Not read back", "event",
                      "such as system calls, faults, runs and waits",
                      "Open the recording itself for those."},
};

void trace_note(struct trace *trace, enum flaw flaw, struct place place, const char *why)
{
    struct flaws *flaws = &trace->flaws[flaw];
    if (!flaws->count || place.number < flaws->first.number)
        *flaws = (struct flaws){flaws->count, place, why};
    flaws->count++;
}

static void append_phases(const struct trace *trace, struct buffer *text)
{
    const char *lead = " (phase ";
    for (size_t phase = 0; phase < COUNT_OF(trace->unused_phases); phase++) {
        if (trace->unused_phases[phase]) {
            buffer_format(text, "%s%c", lead, (int)phase);
            lead = ", ";
        }
    }
    buffer_append_string(text, *lead == ',' ? ")" : "");
}

char *trace_describe_flaw(const struct trace *trace, enum flaw flaw)
{
    const struct flaws *flaws = &trace->flaws[flaw];
    if (!flaws->count)
        return NULL;
    struct buffer text = {0};
    buffer_format(&text, "%s: %s %s", wordings[flaw].fate,
                  quantity_of(flaws->count, wordings[flaw].noun).text, wordings[flaw].reason);
    if (flaw == FLAW_UNUSED)
        append_phases(trace, &text);
    if (flaw == FLAW_OVERLAP)
        buffer_format(&text, ", by %s in all", quantity_duration(trace->overlap_ns).text);
    buffer_format(&text, ". %s is on line %u (event %u)%s%s.",
                  flaws->count == 1 ? "It" : "The first", flaws->first.line, flaws->first.number,
                  flaws->why ? ": " : "", flaws->why ? flaws->why : "");
    return buffer_take_text(&text);
}

void trace_remark_flaws(struct trace *trace)
{
    for (enum flaw flaw = 0; flaw < FLAW_COUNT; flaw++)
        if (trace->flaws[flaw].count)
            importer_remark(&trace->importer, wordings[flaw].id, trace_describe_flaw(trace, flaw),
                            wordings[flaw].remedy);
}

#include "formats/trace_event/nesting.h"

// Times are written in decimals that were rounded.
enum { ROUNDING_NS = 1 };

_Static_assert(sizeof(struct nested_slice) == sizeof(struct slice), "one replaces the other");

struct level {
    struct slice *slice;
    int64_t end_ns;
    struct nested_slice nested; // until it is left, its `self_ns` is the time of the zones in it
};

struct sweep {
    struct trace *trace;
    struct level *levels;  // an array, the innermost last
    uint32_t *open_counts; // by the name of a zone
};

static void leave(struct sweep *sweep, int64_t time_ns)
{
    struct level level = arrpop(sweep->levels);
    struct nested_slice *nested = &level.nested;
    nested->duration_ns = (uint64_t)(time_ns - level.slice->start_ns);
    if (arrlenu(sweep->levels))
        arrlast(sweep->levels).nested.self_ns +=
            nested->zone ? nested->duration_ns : nested->self_ns;
    nested->self_ns = nested->duration_ns - nested->self_ns;
    sweep->open_counts[nested->zone]--;
    memcpy(level.slice, nested, sizeof *nested);
}

static void note_cut(struct sweep *sweep, const struct slice *slice, int64_t cut_ns)
{
    if (cut_ns <= ROUNDING_NS || slice->flags & SLICE_IS_OPEN)
        return;
    trace_note(sweep->trace, FLAW_OVERLAP, slice->place, NULL);
    sweep->trace->overlap_ns += (uint64_t)cut_ns;
}

// Leaves the slices that cannot hold this one, and returns its end. Of two that overlap, the one
// that loses less by it is cut.
static int64_t make_room(struct sweep *sweep, const struct slice *slice)
{
    while (arrlenu(sweep->levels)) {
        struct level outer = arrlast(sweep->levels);
        int64_t inside_ns = outer.end_ns - slice->start_ns;
        int64_t outside_ns = slice->end_ns - outer.end_ns;
        if (inside_ns > 0 &&
            (outside_ns < inside_ns || (slice->flags & SLICE_IS_OPEN && inside_ns > ROUNDING_NS))) {
            note_cut(sweep, slice, outside_ns);
            return MINIMUM(slice->end_ns, outer.end_ns);
        }
        note_cut(sweep, outer.slice, inside_ns);
        leave(sweep, MINIMUM(outer.end_ns, slice->start_ns));
    }
    return slice->end_ns;
}

static void enter(struct sweep *sweep, struct slice *slice)
{
    struct trace *trace = sweep->trace;
    struct label *label = &trace->labels[slice->label];
    if (!label->zone && !(label->zone = trace_mark(trace, MARK_ZONE, label->name)))
        trace_note(trace, FLAW_TOO_MANY_NAMES, slice->place, NULL);
    int64_t end_ns = make_room(sweep, slice);
    node_id parent = arrlenu(sweep->levels) ? arrlast(sweep->levels).nested.node : 0;
    *arraddnptr(sweep->levels, 1) = (struct level){
        slice,
        end_ns,
        {trace_since_start(trace, slice->start_ns),
         .node = end_ns > slice->start_ns
                     ? stack_builder_node(&trace->importer.stacks, parent, label->frame)
                     : 0,
         label->zone, slice->flags & (SLICE_IS_OPEN | SLICE_IS_UNFINISHED),
         sweep->open_counts[label->zone] > 0}};
    sweep->open_counts[label->zone]++;
    if (arrlenu(sweep->levels) > PROFILE_MAX_STACK_DEPTH)
        trace_refuse_depth(trace);
}

void nesting_settle(struct trace *trace)
{
    AUTO_FREE uint32_t *open_counts = ALLOCATE(uint32_t, MARK_MAX_NAMES);
    struct sweep sweep = {trace, .open_counts = open_counts};
    array_each (thread, trace->threads) {
        array_each (slice, thread->slices)
            if (!trace->importer.file->input->error)
                enter(&sweep, slice);
        while (arrlenu(sweep.levels))
            leave(&sweep, arrlast(sweep.levels).end_ns);
        thread->nested = (struct nested_slice *)thread->slices;
        thread->slices = NULL;
    }
    arrfree(sweep.levels);
}

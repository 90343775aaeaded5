// Slices become zones, and stacks that are weighed by the time in no slice further in.
#include "base/priority_queue.h"
#include "formats/trace_event/pairing.h"

// Times are written in decimals that were rounded.
enum { ROUNDING_NS = 1 };
// Lanes of asynchronous slices get tids from here on.
enum { FIRST_LANE_TID = 1000000000 };

struct level {
    const struct slice *slice;
    int64_t end_ns;
    node_id node;
    mark_name_id zone;
};

// Goes through the slices of one thread.
struct sweep {
    struct trace *trace;
    size_t metric; // 0 for none
    thread_id thread;
    struct level *levels; // an array, the innermost last
    int64_t now_ns;
};

// Gives the time since the last call to the innermost slice.
static void advance(struct sweep *sweep, int64_t time_ns)
{
    struct importer *importer = &sweep->trace->importer;
    if (sweep->metric && arrlenu(sweep->levels) && time_ns > sweep->now_ns) {
        struct imported_sample sample = {
            trace_since_start(sweep->trace, sweep->now_ns),
            stack_builder_stack(&importer->stacks, arrlast(sweep->levels).node), sweep->thread,
            IMPORTER_NO_CPU, (uint64_t)(time_ns - sweep->now_ns)};
        if (!importer_add_sample(importer, sweep->metric, sample))
            trace_note(sweep->trace, FLAW_UNREADABLE, arrlast(sweep->levels).slice->place,
                       "the slices last for over 292 years in all");
    }
    sweep->now_ns = time_ns;
}

static void add_mark(struct sweep *sweep, mark_name_id zone, bool is_end, bool is_unfinished)
{
    if (zone)
        mark_log_add(&sweep->trace->importer.profile->zones.marks,
                     &(struct raw_mark){trace_since_start(sweep->trace, sweep->now_ns), 0,
                                        sweep->thread, zone, is_end, is_unfinished});
}

static void leave(struct sweep *sweep, int64_t time_ns)
{
    advance(sweep, time_ns);
    add_mark(sweep, arrpop(sweep->levels).zone, true, false);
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

static void enter(struct sweep *sweep, const struct slice *slice)
{
    struct trace *trace = sweep->trace;
    struct label *label = &trace->labels[slice->label];
    int64_t end_ns = make_room(sweep, slice);
    advance(sweep, slice->start_ns);
    if (!label->zone && !(label->zone = trace_mark(trace, MARK_ZONE, label->name)))
        trace_note(trace, FLAW_TOO_MANY_NAMES, slice->place, NULL);
    add_mark(sweep, label->zone, false, slice->flags & (SLICE_IS_OPEN | SLICE_IS_UNFINISHED));
    node_id parent = arrlenu(sweep->levels) ? arrlast(sweep->levels).node : 0;
    node_id node = end_ns > slice->start_ns
                       ? stack_builder_node(&trace->importer.stacks, parent, label->frame)
                       : 0;
    arrput(sweep->levels, ((struct level){slice, end_ns, node, label->zone}));
    if (arrlenu(sweep->levels) > PROFILE_MAX_STACK_DEPTH)
        trace_refuse_depth(trace);
}

static void sweep_thread(struct trace *trace, uint32_t row, const char *metric)
{
    if (!trace->threads[row].slices)
        return;
    struct sweep sweep = {trace, .thread = trace_show_thread(trace, row)};
    // Sums cannot stand beside weights that have times.
    if (!trace->own.is_own || trace->own.has_times) {
        sweep.metric = importer_metric(&trace->importer, bytes_of_string(metric), COUNTING_OTHER_NS,
                                       COUNTING_EXACT);
        trace->importer.profile->series[sweep.metric].counting.is_of_spans = true;
    }
    array_each (slice, trace->threads[row].slices)
        if (!trace->importer.file->input->error)
            enter(&sweep, slice);
    while (arrlenu(sweep.levels))
        leave(&sweep, arrlast(sweep.levels).end_ns);
    arrfree(sweep.levels);
    arrfree(trace->threads[row].slices);
}

void trace_enter_slices(struct trace *trace)
{
    for (uint32_t row = 0; row < arrlenu(trace->threads); row++) {
        pairing_close(trace, &trace->threads[row], INT64_MIN);
        sweep_thread(trace, row, "slice-ns");
    }
}

// Slices of one operation that follow each other without a break.
struct burst {
    uint32_t pid;
    int64_t end_ns;
    const struct slice *slices;
    size_t count;
};

static int compare_bursts(const void *left, const void *right)
{
    const struct burst *a = left;
    const struct burst *b = right;
    return a->pid != b->pid ? COMPARE(a->pid, b->pid)
           : a->slices->start_ns != b->slices->start_ns
               ? COMPARE(a->slices->start_ns, b->slices->start_ns)
               : COMPARE(a->slices->place.number, b->slices->place.number);
}

static struct burst *find_bursts(struct trace *trace)
{
    struct burst *bursts = NULL;
    array_each (operation, trace->operations) {
        pairing_close(trace, operation, trace->last_ns);
        array_each (slice, operation->slices) {
            if (!bursts || slice == operation->slices || slice->start_ns >= arrlast(bursts).end_ns)
                arrput(bursts, ((struct burst){operation->pid, slice->end_ns, slice}));
            arrlast(bursts).end_ns = MAXIMUM(arrlast(bursts).end_ns, slice->end_ns);
            arrlast(bursts).count++;
        }
    }
    array_sort(bursts, compare_bursts);
    return bursts;
}

static uint32_t add_lane(struct trace *trace, uint32_t pid, size_t number, uint32_t *tid)
{
    while (map_get(&trace->tid_rows, *tid))
        ++*tid;
    uint32_t row = trace_thread(trace, pid, *tid);
    AUTO_FREE char *name = memory_format("async %zu", number);
    trace->threads[row].name = intern_string(&trace->texts, name);
    return row;
}

// They belong to no thread, and run side by side. Each process gets as few lanes as hold its own.
void trace_enter_operations(struct trace *trace)
{
    AUTO_ARRAY struct burst *bursts = find_bursts(trace);
    AUTO_ARRAY struct priority_item *lanes = NULL; // rows of threads, by when they are free
    uint32_t first_row = (uint32_t)arrlenu(trace->threads);
    uint32_t tid = FIRST_LANE_TID;
    array_each (burst, bursts) {
        if (burst > bursts && burst->pid != burst[-1].pid)
            array_clear(lanes);
        bool is_free =
            arrlenu(lanes) && lanes->key <= trace_since_start(trace, burst->slices->start_ns);
        uint64_t row = is_free ? priority_pop(lanes).value
                               : add_lane(trace, burst->pid, arrlenu(lanes) + 1, &tid);
        priority_push(&lanes, trace_since_start(trace, burst->end_ns), row);
        memcpy(arraddnptr(trace->threads[row].slices, burst->count), burst->slices,
               burst->count * sizeof *burst->slices);
    }
    for (uint32_t row = first_row; row < arrlenu(trace->threads); row++)
        sweep_thread(trace, row, "async-ns");
}

// The profile wants zones and weights in order of time, so the threads take turns.
#include "base/priority_queue.h"
#include "formats/trace_event/nesting.h"
#include "formats/trace_event/samples.h"

#define NEVER_NS UINT64_MAX

struct walk {
    const struct nested_slice *next;
    const struct nested_slice *end;
    const struct nested_slice **open; // an array, the innermost last
    thread_id thread;
    size_t metric; // 0 for none
};

static uint64_t end_of(const struct nested_slice *slice)
{
    return slice->start_ns + slice->duration_ns;
}

static void add_zone(struct zones *zones, const struct walk *walk, const struct nested_slice *slice)
{
    struct zone zone = {
        slice->start_ns,      slice->duration_ns,
        slice->self_ns,       walk->thread,
        slice->zone,          (uint16_t)MINIMUM(arrlenu(walk->open), (size_t)ZONE_DEEPEST_COUNTED),
        slice->is_unfinished, slice->is_recursive};
    zone_table_end(&zones->spans, zone_table_begin(&zones->spans, &zone), &zone);
    zones->unfinished_count += zone.is_unfinished;
}

static void add_weight(struct importer *importer, const struct walk *walk, uint64_t start_ns,
                       uint64_t end_ns)
{
    stack_id stack = stack_builder_stack(&importer->stacks, arrlast(walk->open)->node);
    struct imported_sample sample = {start_ns, stack, walk->thread, IMPORTER_NO_CPU,
                                     end_ns - start_ns};
    if (!importer_add_sample(importer, walk->metric, sample))
        input_fail(importer->file->input,
                   error_advise(error_new("the slices of %s last for over 292 years in all",
                                          importer->file->path),
                                "Check that its times are in microseconds."));
}

// Enters what happens on a thread at one time, and returns when something does next.
static uint64_t step(struct importer *importer, struct walk *walk, uint64_t now_ns)
{
    while (arrlenu(walk->open) && end_of(arrlast(walk->open)) <= now_ns)
        (void)arrpop(walk->open);
    for (; walk->next < walk->end && walk->next->start_ns == now_ns; walk->next++) {
        if (walk->next->zone)
            add_zone(&importer->profile->zones, walk, walk->next);
        if (walk->next->duration_ns)
            arrput(walk->open, walk->next);
    }
    uint64_t next_ns = walk->next < walk->end ? walk->next->start_ns : NEVER_NS;
    if (!arrlenu(walk->open))
        return next_ns;
    next_ns = MINIMUM(next_ns, end_of(arrlast(walk->open)));
    if (walk->metric)
        add_weight(importer, walk, now_ns, next_ns);
    return next_ns;
}

// An export may have this very metric among its samples, or sums, beside which no times can stand.
static size_t add_metric(struct trace *trace, const char *name)
{
    if (trace->own.is_own &&
        (!trace->own.has_times || strcmp(intern_text(&trace->texts, trace->own.metric), name) == 0))
        return 0;
    size_t metric =
        importer_metric(&trace->importer, bytes_of_string(name), COUNTING_OTHER_NS, COUNTING_EXACT);
    struct counting *counting = &trace->importer.profile->series[metric].counting;
    counting->is_of_spans = true;
    counting->is_restated = trace->samples->plain;
    return metric;
}

void nesting_enter(struct trace *trace, uint32_t first_lane)
{
    AUTO_FREE struct walk *walks = ALLOCATE(struct walk, arrlenu(trace->threads));
    AUTO_ARRAY struct priority_item *turns = NULL;
    for (uint32_t row = 0; row < arrlenu(trace->threads); row++) {
        const struct nested_slice *slices = trace->threads[row].nested;
        if (!slices)
            continue;
        walks[row] =
            (struct walk){slices, slices + arrlenu(slices), NULL, trace_show_thread(trace, row),
                          add_metric(trace, row < first_lane ? "slice-ns" : "async-ns")};
        priority_push(&turns, slices->start_ns, row);
    }
    while (arrlenu(turns)) {
        struct priority_item turn = priority_pop(turns);
        uint64_t until_ns = arrlenu(turns) ? turns->key : NEVER_NS - 1;
        while (turn.key <= until_ns)
            turn.key = step(&trace->importer, &walks[turn.value], turn.key);
        if (turn.key == NEVER_NS)
            arrfree(walks[turn.value].open);
        else
            priority_push(&turns, turn.key, turn.value);
    }
    array_each (thread, trace->threads)
        arrfree(thread->nested);
}

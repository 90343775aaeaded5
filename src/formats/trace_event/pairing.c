#include "formats/trace_event/pairing.h"

#include "query/order.h"

// Edges are named by 1 + their row, and none by 0.
struct pairing {
    struct trace *trace;
    struct slice *edges;
    uint32_t *open;       // an array of beginnings, the innermost last; some may have ended since
    struct map innermost; // by name: the open one
    uint32_t *outer;      // by row: the one of its name that was innermost before
    uint32_t *early;      // an array of the ends of this moment that have found no beginning
};

// These two are for those that start together.
static int compare_edges(const void *left, const void *right)
{
    return COMPARE(((const struct slice *)left)->place.number,
                   ((const struct slice *)right)->place.number);
}

static int64_t rank_of(const struct slice *slice)
{
    return slice->flags & SLICE_FOLLOWS_INNER ? INT64_MAX - slice->place.number
                                              : slice->place.number;
}

static int compare_slices(const void *left, const void *right)
{
    const struct slice *a = left;
    const struct slice *b = right;
    return a->end_ns != b->end_ns ? COMPARE(b->end_ns, a->end_ns) : COMPARE(rank_of(a), rank_of(b));
}

static void sort_by_start(struct slice *slices, size_t count)
{
    AUTO_FREE uint32_t *order = order_identity(count);
    AUTO_FREE uint64_t *keys = ALLOCATE(uint64_t, count);
    AUTO_FREE struct slice *unsorted = ALLOCATE(struct slice, count);
    memcpy(unsorted, slices, count * sizeof *slices);
    int64_t first_ns = INT64_MAX;
    for (size_t row = 0; row < count; row++)
        first_ns = MINIMUM(first_ns, slices[row].start_ns);
    for (size_t row = 0; row < count; row++)
        keys[row] = (uint64_t)(slices[row].start_ns - first_ns);
    order_by_keys(keys, order, count);
    for (size_t row = 0; row < count; row++)
        slices[row] = unsorted[order[row]];
}

// Of the millions that there may be, only those that start together are compared.
static void sort_slices(struct slice *slices, int (*compare)(const void *, const void *))
{
    size_t count = arrlenu(slices);
    size_t sorted = 1;
    while (sorted < count && slices[sorted - 1].start_ns <= slices[sorted].start_ns)
        sorted++;
    if (sorted < count)
        sort_by_start(slices, count);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && slices[end].start_ns == slices[first].start_ns)
            end++;
        if (end - first > 1)
            qsort(slices + first, end - first, sizeof *slices, compare);
    }
}

static uint32_t name_of(const struct pairing *pairing, uint32_t edge)
{
    return pairing->trace->labels[pairing->edges[edge - 1].label].name;
}

static void begin(struct pairing *pairing, uint32_t edge)
{
    uint64_t *innermost = map_slot(&pairing->innermost, name_of(pairing, edge));
    pairing->outer[edge - 1] = (uint32_t)*innermost;
    *innermost = edge;
    arrput(pairing->open, edge);
}

// It ends the innermost slice of its name, or without a name the innermost of all.
static bool end(struct pairing *pairing, uint32_t edge)
{
    while (arrlenu(pairing->open) &&
           !(pairing->edges[arrlast(pairing->open) - 1].flags & SLICE_IS_OPEN))
        (void)arrpop(pairing->open);
    if (!arrlenu(pairing->open))
        return false;
    uint32_t name = name_of(pairing, edge);
    name = name ? name : name_of(pairing, arrlast(pairing->open));
    uint32_t begun = (uint32_t)map_take(&pairing->innermost, name);
    if (!begun)
        return false;
    if (pairing->outer[begun - 1])
        map_put(&pairing->innermost, name, pairing->outer[begun - 1]);
    pairing->edges[begun - 1].end_ns = pairing->edges[edge - 1].start_ns;
    pairing->edges[begun - 1].flags = 0;
    return true;
}

// Of a slice with no duration, the end may be written first.
static void retry_early(struct pairing *pairing)
{
    array_each (edge, pairing->early)
        if (!name_of(pairing, *edge) || !end(pairing, *edge))
            trace_note(pairing->trace, FLAW_UNMATCHED_END, pairing->edges[*edge - 1].place, NULL);
    array_clear(pairing->early);
}

static void pair_edges(struct trace *trace, struct slice *edges)
{
    size_t count = arrlenu(edges);
    sort_slices(edges, compare_edges);
    struct pairing pairing = {trace, edges, .outer = ALLOCATE(uint32_t, count)};
    for (uint32_t edge = 1; edge <= count; edge++) {
        if (!(edges[edge - 1].flags & SLICE_IS_END))
            begin(&pairing, edge);
        else if (!end(&pairing, edge))
            arrput(pairing.early, edge);
        if (edge == count || edges[edge].start_ns > edges[edge - 1].start_ns)
            retry_early(&pairing);
    }
    arrfree(pairing.open);
    arrfree(pairing.early);
    map_deinit(&pairing.innermost);
    free(pairing.outer);
}

static bool holds(const struct slice *outer, const struct slice *inner)
{
    return outer->start_ns <= inner->start_ns && inner->end_ns <= outer->end_ns &&
           inner->start_ns < inner->end_ns;
}

// Of two slices with the same times, only the writer's habit tells which is the outer one.
static void learn_order(struct slice *slices)
{
    int64_t votes = 0;
    for (size_t i = 1; i < arrlenu(slices); i++)
        votes += holds(&slices[i], &slices[i - 1]) - holds(&slices[i - 1], &slices[i]);
    for (size_t i = 0; votes > 0 && i < arrlenu(slices); i++)
        slices[i].flags |= SLICE_FOLLOWS_INNER;
}

void pairing_close(struct trace *trace, struct strand *strand, int64_t last_ns)
{
    learn_order(strand->slices);
    if (strand->edges)
        pair_edges(trace, strand->edges);
    array_each (edge, strand->edges) {
        last_ns = MAXIMUM(last_ns, edge->end_ns);
        if (!(edge->flags & SLICE_IS_END))
            arrput(strand->slices, *edge);
    }
    arrfree(strand->edges);
    array_each (slice, strand->slices)
        last_ns = MAXIMUM(last_ns, slice->end_ns);
    array_each (slice, strand->slices) {
        if (slice->flags & SLICE_IS_OPEN) {
            slice->end_ns = last_ns;
            trace_note(trace, FLAW_NO_END, slice->place, NULL);
        }
    }
    sort_slices(strand->slices, compare_slices);
}

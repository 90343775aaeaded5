#include "query/spans.h"

#include "model/markers.h"
#include "query/order.h"

// A macro, so that each column is moved by its own type.
#define REORDER(column, order, count, spare)               \
    do {                                                   \
        __typeof__(column) moved = (void *)(spare);        \
        for (size_t row = 0; row < (count); row++)         \
            moved[row] = (column)[(order)[row]];           \
        memcpy(column, moved, (count) * sizeof *(column)); \
    } while (0)

static void sort_by_time(struct series *series)
{
    size_t count = series_count(series);
    if (!count)
        return;
    AUTO_FREE uint32_t *order = order_identity(count);
    order_by_keys(series->time_ns, order, count);
    AUTO_FREE uint64_t *spare = ALLOCATE(uint64_t, count);
    REORDER(series->stack, order, count, spare);
    REORDER(series->thread, order, count, spare);
    REORDER(series->cpu, order, count, spare);
    REORDER(series->duration_ns, order, count, spare);
    REORDER(series->kind, order, count, spare);
    REORDER(series->value, order, count, spare);
    REORDER(series->peer, order, count, spare);
    REORDER(series->detail, order, count, spare);
}

static void end_at_next_start(const struct profile *profile, struct series *series)
{
    AUTO_FREE size_t *latest = ALLOCATE(size_t, arrlenu(profile->threads)); // 1 + a row
    for (size_t row = 0; row < series_count(series); row++) {
        if (!series->duration_ns[row] || !series->thread[row])
            continue;
        size_t before = latest[series->thread[row]];
        if (before--)
            series->duration_ns[before] = MINIMUM(series->duration_ns[before],
                                                  series->time_ns[row] - series->time_ns[before]);
        latest[series->thread[row]] = row + 1;
    }
}

// An event without a stack still counts, as one whose stack is cut off altogether. `*unknown` is
// that stack, or 0 until one is needed.
static void supply_stacks(struct profile *profile, struct series *series, stack_id *unknown)
{
    array_each (stack, series->stack) {
        if (!*stack && !*unknown) {
            *unknown = (stack_id)arrlenu(profile->stacks);
            arrput(profile->stacks, (node_id)arrlenu(profile->nodes));
            arrput(profile->nodes, ((struct node){0, FRAME_TRUNCATED}));
        }
        *stack = *stack ? *stack : *unknown;
    }
}

static stack_id find_lone_marker(const struct profile *profile, uint64_t marker)
{
    for (stack_id stack = 1; stack < arrlenu(profile->stacks); stack++) {
        struct node node = profile->nodes[profile->stacks[stack]];
        struct frame leaf = profile->frames[node.frame];
        if (!node.parent && profile->modules[leaf.module].kind == MODULE_MARKERS &&
            leaf.address == marker)
            return stack;
    }
    return 0;
}

void spans_prepare(struct profile *profile)
{
    stack_id unknown = 0;
    array_each (series, profile->series) {
        if (!series_has_spans(series))
            continue;
        sort_by_time(series);
        end_at_next_start(profile, series);
        if (series->type <= SERIES_PAGE_OUTS)
            supply_stacks(profile, series, &unknown);
    }
    if (!profile_find_series(profile, SERIES_RUNS))
        return;
    struct series wall = {memory_copy_string(series_type_name(SERIES_WALL)), SERIES_WALL};
    struct wall_fillers fillers = {find_lone_marker(profile, MARKER_UNSAMPLED),
                                   find_lone_marker(profile, MARKER_TRACING)};
    wall_derive(profile, fillers, &wall);
    sort_by_time(&wall);
    supply_stacks(profile, &wall, &unknown);
    arrput(profile->series, wall);
}

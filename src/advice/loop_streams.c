#include "advice/loop_streams.h"

#include "advice/loop_shape.h"
#include "advice/observed.h"
#include "advice/streams.h"
#include "base/array.h"

enum {
    MOST_ACCESSES = 256,
    MOST_STRIDE_BYTES = 128,
    MOST_COPIES = 8,
    MOST_ROUND_BYTES = MOST_STRIDE_BYTES * MOST_COPIES,
    MOST_DEPTH = 5,
    SAFE_DISTANCE_BYTES = 256
};

// An access that moves, at base + index * scale + offset. Those that share the first three are one
// stream.
struct walk {
    const struct access *access;
    uint32_t step;
    value_id base;
    value_id index;
    int64_t offset;
    int64_t stride;
    uint64_t span_bytes;
    value_id *origins[2]; // arrays: of the base, and of an index that may be the pointer
};

// With a scale of 1, either term may be the pointer.
static bool has_two_pointers(const struct walk *walk)
{
    return walk->index && walk->access->scale == 1;
}

// Whether a branch picks a value from several counters, as in `a[up ? i + 1 : i - 1]`.
static bool is_picked(const struct hot_loop *loop, value_id value, int depth)
{
    struct dataflow *flow = loop->function->flow;
    if (!value || !depth || dataflow_trend(flow, loop->id, value).kind == TREND_INVARIANT)
        return false;
    uint32_t maker = dataflow_maker(flow, value);
    if (maker == NO_STEP)
        return !dataflow_is_handed_over(flow, loop->id, value);
    const struct operation *made = loop_operation(loop, maker);
    bool is_address = made->kind == OPERATION_ADDRESS;
    register_id terms[] = {is_address ? made->access.base : made->sources[0],
                           is_address ? made->access.index : made->sources[1]};
    return is_picked(loop, dataflow_operand(flow, maker, terms[0]), depth - 1) ||
           is_picked(loop, dataflow_operand(flow, maker, terms[1]), depth - 1);
}

static bool is_look_up(const struct hot_loop *loop, uint32_t step)
{
    const struct access *access = &loop_operation(loop, step)->access;
    struct dataflow *flow = loop->function->flow;
    uint32_t maker = dataflow_maker(flow, dataflow_operand(flow, step, access->index));
    return !access->writes && access->index && maker != NO_STEP &&
           loop_operation(loop, maker)->kind == OPERATION_MOVE &&
           loop_operation(loop, maker)->source_element.size == 1 &&
           (!access->base || loop_operand_trend(loop, step, access->base).kind == TREND_INVARIANT);
}

static void add_access(const struct review *review, const struct hot_loop *loop, uint32_t step,
                       struct loop_streams *streams, struct walk **walks)
{
    struct dataflow *flow = loop->function->flow;
    const struct access *access = &loop_operation(loop, step)->access;
    struct trend trend = dataflow_address_trend(flow, loop->id, step);
    if (trend.kind == TREND_INVARIANT) {
        streams->stores_in_place |= access->writes;
        return;
    }
    if (trend.kind == TREND_LOADED && is_look_up(loop, step)) {
        streams->looks_up = true;
        return;
    }
    const struct access_summary *seen = review_observed(review, loop->function, step);
    struct walk walk = {access, step, .offset = (int32_t)access->displacement, .stride = trend.step,
                        .span_bytes = seen ? seen->span_bytes : 0};
    if (trend.step_value || !trend.step) {
        bool is_dense = seen && seen->pace == PACE_STEADY && seen->stride_bytes == access->size;
        walk.stride = is_dense ? access->size : 0;
        streams->has_open_stride = true;
    }
    if (trend.kind != TREND_LINEAR || !walk.stride || walk.stride > MOST_ROUND_BYTES ||
        walk.stride < -MOST_ROUND_BYTES || arrlenu(*walks) == MOST_ACCESSES ||
        is_picked(loop, dataflow_operand(flow, step, access->base), MOST_DEPTH) ||
        is_picked(loop, dataflow_operand(flow, step, access->index), MOST_DEPTH)) {
        streams->is_regular = false;
        return;
    }
    if (access->base) {
        streams->reloads |= loop_operand_trend(loop, step, access->base).is_reloaded;
        walk.base = stream_undo_increments(loop, dataflow_operand(flow, step, access->base), 1,
                                           &walk.offset);
    }
    if (access->index) {
        streams->reloads |= loop_operand_trend(loop, step, access->index).is_reloaded;
        walk.index = stream_undo_increments(loop, dataflow_operand(flow, step, access->index),
                                            access->scale, &walk.offset);
    }
    dataflow_origins(flow, walk.base, &walk.origins[0]);
    if (has_two_pointers(&walk))
        dataflow_origins(flow, walk.index, &walk.origins[1]);
    arrput(*walks, walk);
}

static bool is_same_stream(const struct walk *a, const struct walk *b)
{
    return a->base == b->base && a->index == b->index && a->access->scale == b->access->scale;
}

static bool intersect(const value_id *left, const value_id *right)
{
    array_each (first, left)
        array_each (second, right)
            if (*first == *second)
                return true;
    return false;
}

// A term that both add to another is their counter.
static bool shares_origin(const struct walk *a, const struct walk *b)
{
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++) {
            bool is_counter = has_two_pointers(a) && has_two_pointers(b) &&
                              (i ? a->index : a->base) == (j ? b->index : b->base);
            if (!is_counter && intersect(a->origins[i], b->origins[j]))
                return true;
        }
    return false;
}

// A variable of the program's, which the compiler can tell from all others.
static bool is_named(const struct hot_loop *loop, const struct walk *walk)
{
    for (int i = 0; i < 2; i++)
        array_each (origin, walk->origins[i]) {
            uint32_t maker = dataflow_maker(loop->function->flow, *origin);
            if (maker == NO_STEP || loop_operation(loop, maker)->kind != OPERATION_ADDRESS)
                return false;
        }
    return walk->origins[0] || walk->origins[1] || !walk->base;
}

// In one array, accesses that an outer loop moves apart are in different rows.
static bool are_in_other_rows(const struct hot_loop *loop, const struct walk *a,
                              const struct walk *b)
{
    struct dataflow *flow = loop->function->flow;
    for (const struct hot_loop *outer = loop->parent; outer; outer = outer->parent) {
        enum trend_kind first = dataflow_address_trend(flow, outer->id, a->step).kind;
        enum trend_kind second = dataflow_address_trend(flow, outer->id, b->step).kind;
        if ((first == TREND_INVARIANT) != (second == TREND_INVARIANT))
            return true;
    }
    return false;
}

// C and C++ let the compiler assume that values of different types are apart, unless one is a char.
static bool differ_in_type(const struct walk *a, const struct walk *b)
{
    unsigned least = MINIMUM(a->access->size, b->access->size);
    unsigned most = MAXIMUM(a->access->size, b->access->size);
    return least > 1 && least < most && most <= sizeof(uint64_t);
}

static void compare_with_store(const struct hot_loop *loop, const struct walk *store,
                               const struct walk *other, struct loop_streams *streams)
{
    if (!is_same_stream(store, other)) {
        streams->may_overlap |=
            (!is_named(loop, store) || !is_named(loop, other)) && !differ_in_type(store, other);
        if (other->access->reads && shares_origin(store, other)) {
            streams->is_one_array = true;
            streams->feeds_itself |= !are_in_other_rows(loop, store, other);
        }
        return;
    }
    int64_t ahead = (store->offset - other->offset) * (store->stride < 0 ? -1 : 1);
    streams->feeds_itself |=
        other->access->reads && ahead >= llabs(store->stride) && ahead < SAFE_DISTANCE_BYTES;
}

// The bytes that a round takes of a stream, or 0 if `walk` is not the first of it.
static int64_t bytes_taken(const struct walk *walks, const struct walk *walk, uint64_t *span_bytes)
{
    int64_t bytes = 0;
    array_each (other, walks) {
        if (!is_same_stream(walk, other))
            continue;
        if (other < walk)
            return 0;
        const struct walk *same = walk;
        while (!is_same_stream(same, other) || same->offset != other->offset)
            same++;
        bytes += same == other ? other->access->size : 0;
        *span_bytes = MAXIMUM(*span_bytes, other->span_bytes);
    }
    return bytes;
}

static void judge_density(const struct walk *walks, struct loop_streams *streams)
{
    int64_t least = INT64_MAX;
    int64_t most = 1;
    array_each (walk, walks) {
        uint64_t span_bytes = 0;
        int64_t bytes = bytes_taken(walks, walk, &span_bytes);
        if (!bytes)
            continue;
        int64_t elements = MAXIMUM(llabs(walk->stride) / MAXIMUM(walk->access->size, 1), 1);
        if (!streams->count++ || (uint64_t)llabs(walk->stride) < streams->least_stride_bytes)
            streams->least_stride_bytes = (uint64_t)llabs(walk->stride);
        streams->round_bytes += (uint64_t)llabs(walk->stride);
        streams->span_bytes += MINIMUM(span_bytes, UINT64_MAX / MOST_ACCESSES);
        streams->is_interleaved |= 2 * bytes < llabs(walk->stride);
        streams->is_regular &= llabs(walk->stride) <= MAXIMUM(bytes, (int64_t)MOST_STRIDE_BYTES);
        least = MINIMUM(least, elements);
        most = MAXIMUM(most, elements);
    }
    // Loops are unrolled by powers of two, and pairs are cheap to take apart.
    bool is_unrolled = least <= MOST_COPIES && !(least & (least - 1)) && !streams->is_interleaved;
    streams->copies = is_unrolled ? (uint32_t)least : 1;
    streams->is_interleaved |= most > 2 * (int64_t)streams->copies;
}

struct loop_streams loop_streams_of(const struct review *review, const struct hot_loop *loop)
{
    struct loop_streams streams = {.is_regular = true};
    AUTO_ARRAY struct walk *walks = NULL;
    array_each (step, loop->steps)
        if (operation_touches_memory(loop_operation(loop, *step)) &&
            !dataflow_is_slot(loop->function->flow, *step))
            add_access(review, loop, *step, &streams, &walks);
    array_each (store, walks)
        array_each (other, walks)
            if (store->access->writes && other != store)
                compare_with_store(loop, store, other, &streams);
    judge_density(walks, &streams);
    array_each (walk, walks) {
        arrfree(walk->origins[0]);
        arrfree(walk->origins[1]);
    }
    return streams;
}

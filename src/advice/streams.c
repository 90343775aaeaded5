#include "advice/streams.h"

enum { MOST_INCREMENTS = 16 };

struct trend stream_trend(const struct hot_loop *loop, const struct stream *stream)
{
    struct dataflow *flow = loop->function->flow;
    if (!stream->column)
        return dataflow_address_trend(flow, loop->id, stream->step);
    struct trend trend = dataflow_trend(flow, loop->id, stream->column);
    trend.step = (int64_t)((uint64_t)trend.step * stream->column_scale);
    return trend;
}

static bool try_column(const struct hot_loop *loop, uint32_t step, register_id operand,
                       uint8_t scale, struct stream *stream)
{
    struct dataflow *flow = loop->function->flow;
    value_id value =
        operand && operand < REGISTER_COUNT ? dataflow_operand(flow, step, operand) : 0;
    if (!value || dataflow_trend(flow, loop->id, value).kind != TREND_INVARIANT)
        return false;
    stream->column = value;
    stream->column_scale = scale;
    return true;
}

// The column is added to the row's pointer by the access itself, or by a step before it.
static bool find_column(const struct hot_loop *loop, struct stream *stream)
{
    const struct hot_function *function = loop->function;
    const struct access *access = stream->access;
    if (access->index)
        return try_column(loop, stream->step, access->index, access->scale, stream) ||
               (access->scale == 1 && try_column(loop, stream->step, access->base, 1, stream));
    uint32_t maker = dataflow_maker(function->flow,
                                    dataflow_operand(function->flow, stream->step, access->base));
    if (maker == NO_STEP)
        return false;
    const struct operation *sum = &function->routine.steps[maker].operation;
    if (sum->kind == OPERATION_ADDRESS)
        return try_column(loop, maker, sum->access.index, sum->access.scale, stream);
    return sum->kind == OPERATION_ADD && (try_column(loop, maker, sum->sources[0], 1, stream) ||
                                          try_column(loop, maker, sum->sources[1], 1, stream));
}

// Returns false if it is no stream.
static bool find_stride(const struct review *review, const struct hot_loop *loop,
                        struct stream *stream)
{
    int64_t stride;
    if (review_stride(review, loop->function, stream->step, &stride)) {
        stream->stride_bytes = (uint64_t)llabs(stride);
        return stride;
    }
    struct dataflow *flow = loop->function->flow;
    struct trend trend = dataflow_address_trend(flow, loop->id, stream->step);
    // Each run of the loop has a stride of its own, as in an FFT.
    if (stream->observed && stream->observed->pace == PACE_VARIED) {
        stream->stride_bytes = (uint64_t)llabs(stream->observed->stride_bytes);
        return trend.kind == TREND_LINEAR && stream->stride_bytes;
    }
    if (trend.kind != TREND_LOADED)
        return trend.kind == TREND_LINEAR;
    const struct operation *load = &loop->function->routine.steps[trend.load].operation;
    if (load->access.size != sizeof(uint64_t) || !loop->parent ||
        dataflow_address_trend(flow, loop->id, trend.load).kind != TREND_LINEAR ||
        !find_column(loop, stream))
        return false;
    return stream_trend(loop->parent, stream).kind == TREND_LINEAR;
}

struct stream *review_streams(const struct review *review, const struct hot_loop *loop)
{
    const struct hot_function *function = loop->function;
    struct stream *streams = NULL;
    array_each (step, loop->steps) {
        const struct operation *operation = &function->routine.steps[*step].operation;
        if (!operation_touches_memory(operation) || register_is_vector(operation->access.index) ||
            dataflow_is_slot(function->flow, *step))
            continue;
        struct stream stream = {*step, &operation->access,
                                review_observed(review, function, *step)};
        if (find_stride(review, loop, &stream))
            arrput(streams, stream);
    }
    if (arrlenu(streams) > MOST_STREAMS)
        arrfree(streams);
    return streams;
}

value_id stream_undo_increments(const struct hot_loop *loop, value_id value, int64_t scale,
                                int64_t *offset)
{
    const struct dataflow *flow = loop->function->flow;
    for (int i = 0; i < MOST_INCREMENTS; i++) {
        uint32_t maker = dataflow_maker(flow, value);
        if (maker == NO_STEP || loop->function->routine.steps[maker].loop != loop->id)
            break;
        const struct operation *made = &loop->function->routine.steps[maker].operation;
        bool adds = made->kind == OPERATION_ADD || made->kind == OPERATION_SUBTRACT;
        if (adds && made->sources[1] == OPERAND_IMMEDIATE) {
            *offset += made->immediate * (made->kind == OPERATION_ADD ? scale : -scale);
            value = dataflow_operand(flow, maker, made->sources[0]);
        } else if (made->kind == OPERATION_ADDRESS && made->access.base && !made->access.index) {
            *offset += made->access.displacement * scale;
            value = dataflow_operand(flow, maker, made->access.base);
        } else {
            break;
        }
    }
    return value;
}

// Adds to `distance_bytes` how far the second register is ahead, times `scale`.
static bool hold_alike(const struct hot_function *function, uint32_t step_a, register_id a,
                       uint32_t step_b, register_id b, int64_t scale, int64_t *distance_bytes)
{
    if (!a || !b)
        return a == b;
    value_id first = dataflow_operand(function->flow, step_a, a);
    value_id second = dataflow_operand(function->flow, step_b, b);
    uint32_t loop = function->routine.steps[step_a].loop;
    if (loop && first != second) {
        first = stream_undo_increments(&function->loops[loop - 1], first, -scale, distance_bytes);
        second = stream_undo_increments(&function->loops[loop - 1], second, scale, distance_bytes);
    }
    return first && first == second;
}

bool streams_are_abreast(const struct hot_function *function, const struct stream *a,
                         const struct stream *b, int64_t *distance_bytes)
{
    *distance_bytes =
        (int64_t)((uint64_t)b->access->displacement - (uint64_t)a->access->displacement);
    return a->access->scale == b->access->scale &&
           hold_alike(function, a->step, a->access->base, b->step, b->access->base, 1,
                      distance_bytes) &&
           hold_alike(function, a->step, a->access->index, b->step, b->access->index,
                      a->access->scale, distance_bytes);
}

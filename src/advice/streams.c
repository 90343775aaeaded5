#include "advice/streams.h"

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

static bool hold_alike(const struct dataflow *flow, uint32_t step_a, register_id a, uint32_t step_b,
                       register_id b)
{
    if (!a || !b)
        return a == b;
    value_id value = dataflow_operand(flow, step_a, a);
    return value && value == dataflow_operand(flow, step_b, b);
}

bool streams_are_abreast(const struct hot_function *function, const struct stream *a,
                         const struct stream *b, int64_t *distance_bytes)
{
    *distance_bytes =
        (int64_t)((uint64_t)b->access->displacement - (uint64_t)a->access->displacement);
    return a->access->scale == b->access->scale &&
           hold_alike(function->flow, a->step, a->access->base, b->step, b->access->base) &&
           hold_alike(function->flow, a->step, a->access->index, b->step, b->access->index);
}

#include "advice/streams.h"

struct stream *review_streams(const struct review *review, const struct hot_loop *loop)
{
    const struct hot_function *function = loop->function;
    struct stream *streams = NULL;
    array_each (step, loop->steps) {
        const struct operation *operation = &function->routine.steps[*step].operation;
        if (!operation_touches_memory(operation) || register_is_vector(operation->access.index) ||
            dataflow_is_slot(function->flow, *step))
            continue;
        const struct access_summary *observed = review_observed(review, function, *step);
        int64_t stride;
        bool is_known = review_stride(review, function, *step, &stride);
        if (is_known
                ? !stride
                : (observed && observed->pace == PACE_VARIED) ||
                      dataflow_address_trend(function->flow, loop->id, *step).kind != TREND_LINEAR)
            continue;
        arrput(streams, ((struct stream){*step, &operation->access, observed,
                                         is_known ? (uint64_t)llabs(stride) : 0, stride < 0}));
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

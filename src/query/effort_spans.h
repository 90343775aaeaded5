// The time of a job as spans, each with what it went to: the wall time of a trace, or else the
// samples, each as the period around it. Where there are ranks, only their threads count. It
// borrows the efforts, the profile and the query. Once made, any number of threads may read it.
#pragma once

#include "query/efforts.h"
#include "query/filter.h"

struct effort_span {
    uint64_t start_ns;
    uint64_t end_ns;
    thread_id thread;
    uint16_t mpi_call;
    uint8_t effort;
};

struct effort_spans {
    const struct efforts *efforts;
    struct sample_filter filter;
};

// It follows the query's filters. Deinit it after an error too.
struct error *effort_spans_init(struct effort_spans *spans, const struct profile *profile,
                                const struct efforts *efforts, const struct query *query);
void effort_spans_deinit(struct effort_spans *spans);

// For a row from the filter's first to before its end. Returns whether it counts.
static inline bool effort_spans_get(const struct effort_spans *spans, size_t row,
                                    struct effort_span *span)
{
    const struct sample_filter *filter = &spans->filter;
    const struct series *series = filter->series;
    if (!filter_passes(filter, row))
        return false;
    struct stack_effort effort = spans->efforts->of_stack[series->stack[row]];
    uint64_t time_ns = series->time_ns[row];
    uint64_t before_ns = filter->is_timed ? 0 : series->period_ns / 2;
    uint64_t after_ns = filter->is_timed ? series->duration_ns[row] : series->period_ns - before_ns;
    *span = (struct effort_span){MAXIMUM(time_ns, filter->from_ns + before_ns) - before_ns,
                                 MINIMUM(time_ns + after_ns, filter->to_ns), series->thread[row],
                                 effort.mpi_call, effort.effort};
    return effort.effort != EFFORT_NONE && span->start_ns < span->end_ns;
}

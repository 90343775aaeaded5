#include "query/effort_chart.h"

enum { MOST_STEPS = 1 << 16 };

// Adds to the steps' own times a span's two ends. The steps that it fills are only noted in
// `changes`, as what each has more than the one before, so a long span costs no more than a short.
static void add_span(const struct effort_chart *chart, struct effort_span span,
                     struct effort_times *changes)
{
    struct effort_times *own = chart->before + 1;
    uint64_t step_ns = chart->step_ns;
    uint64_t first = span.start_ns / step_ns;
    uint64_t edge_ns = (first + 1) * step_ns;
    own[first].ns[span.effort] += MINIMUM(span.end_ns, edge_ns) - span.start_ns;
    if (span.end_ns <= edge_ns)
        return;
    uint64_t last = (span.end_ns - 1) / step_ns;
    own[last].ns[span.effort] += span.end_ns - last * step_ns;
    changes[first + 1].ns[span.effort] += step_ns;
    changes[last].ns[span.effort] -= step_ns;
}

void effort_chart_init(struct effort_chart *chart, const struct effort_spans *spans,
                       uint64_t end_ns)
{
    uint64_t period_ns = spans->filter.is_timed ? 1 : spans->filter.series->period_ns;
    uint64_t step_ns = (end_ns / period_ns / MOST_STEPS + 1) * period_ns;
    size_t count = end_ns / step_ns + 1;
    *chart = (struct effort_chart){step_ns, count, ALLOCATE(struct effort_times, count + 1)};
    AUTO_FREE struct effort_times *changes = ALLOCATE(struct effort_times, count);
    for (size_t row = spans->filter.first; row < spans->filter.end; row++) {
        struct effort_span span;
        if (!effort_spans_get(spans, row, &span) || span.start_ns >= end_ns)
            continue;
        span.end_ns = MINIMUM(span.end_ns, end_ns);
        add_span(chart, span, changes);
    }
    struct effort_times filled = {0};
    for (size_t step = 0; step < count; step++) {
        for (size_t effort = 0; effort < EFFORT_COUNT; effort++) {
            filled.ns[effort] += changes[step].ns[effort];
            chart->before[step + 1].ns[effort] +=
                chart->before[step].ns[effort] + filled.ns[effort];
        }
    }
}

void effort_chart_deinit(struct effort_chart *chart)
{
    free(chart->before);
    *chart = (struct effort_chart){0};
}

struct effort_times effort_chart_sum(const struct effort_chart *chart, uint64_t first, uint64_t end)
{
    struct effort_times sum = chart->before[MINIMUM(end, chart->step_count)];
    for (size_t effort = 0; effort < EFFORT_COUNT; effort++)
        sum.ns[effort] -= chart->before[MINIMUM(first, chart->step_count)].ns[effort];
    return sum;
}

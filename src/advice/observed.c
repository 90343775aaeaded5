#include "advice/observed.h"

#include "base/quantity.h"

// For a recording that does not give its caches. Few processors have more.
enum { USUAL_L1_BYTES = 48 << 10, USUAL_L2_BYTES = 2 << 20 };

const struct access_summary *review_observed(const struct review *review,
                                             const struct hot_function *function, uint32_t step)
{
    return access_table_find(&review->profile->accesses, function->module,
                             function->routine.steps[step].address);
}

enum reach review_reach(const struct review *review, const struct access_summary *summary)
{
    const struct run *run = &review->profile->run;
    if (!summary || !summary->span_bytes)
        return REACH_UNKNOWN;
    if (summary->span_bytes <= (run->l1_data_bytes ? run->l1_data_bytes : USUAL_L1_BYTES))
        return REACH_L1;
    return summary->span_bytes <= (run->l2_bytes ? run->l2_bytes : USUAL_L2_BYTES) ? REACH_L2
                                                                                   : REACH_BEYOND;
}

char *review_describe_reach(const struct review *review, const struct access_summary *summary)
{
    const struct run *run = &review->profile->run;
    enum reach reach = review_reach(review, summary);
    if (reach == REACH_UNKNOWN)
        return memory_copy_string("");
    struct quantity span = quantity_bytes(summary->span_bytes);
    unsigned level = reach != REACH_BEYOND                                  ? 1
                     : run->l3_bytes && summary->span_bytes > run->l3_bytes ? 3
                                                                            : 2;
    uint64_t bytes = level == 1 ? run->l1_data_bytes : level == 2 ? run->l2_bytes : run->l3_bytes;
    if (!bytes)
        return memory_format("It ranges over about %s.", span.text);
    return memory_format("It ranges over about %s, and the L%u cache holds %s.", span.text, level,
                         quantity_binary(bytes).text);
}

bool review_stride(const struct review *review, const struct hot_function *function, uint32_t step,
                   int64_t *stride_bytes)
{
    const struct access_summary *summary = review_observed(review, function, step);
    if (summary && summary->pace != PACE_UNKNOWN) {
        *stride_bytes = summary->stride_bytes;
        return summary->pace == PACE_STEADY;
    }
    uint32_t loop = function->routine.steps[step].loop;
    struct trend trend =
        loop ? dataflow_address_trend(function->flow, loop, step) : (struct trend){TREND_COMPUTED};
    *stride_bytes = trend.kind == TREND_LINEAR && !trend.step_value ? trend.step : 0;
    return trend.kind == TREND_INVARIANT || (*stride_bytes && *stride_bytes != INT64_MIN);
}

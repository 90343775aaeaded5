#include "query/effort_spans.h"

struct error *effort_spans_init(struct effort_spans *spans, const struct profile *profile,
                                const struct efforts *efforts, const struct query *query)
{
    *spans = (struct effort_spans){efforts};
    const struct series *wall = profile_find_series(profile, SERIES_WALL);
    const struct series *series = wall ? wall : profile_find_series(profile, SERIES_SAMPLES);
    if (!series || (!wall && !series->period_ns) || profile_has_sums(profile))
        return error_advise(error_new("the recording has no samples of time"),
                            "Record with the preset `time` or `wall`.");
    TRY(filter_init(&spans->filter, profile, series, query));
    if (wall)
        filter_weigh_by_time(&spans->filter);
    spans->filter.threads[0] = false;
    for (thread_id id = 1; profile->cluster.ranks && id < arrlenu(profile->threads); id++)
        spans->filter.threads[id] &= profile->processes[profile->threads[id].process].has_rank;
    return NULL;
}

void effort_spans_deinit(struct effort_spans *spans)
{
    filter_deinit(&spans->filter);
}

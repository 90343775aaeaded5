#include "query/lineup.h"

#include "base/array.h"
#include "base/parse.h"
#include "query/metric_match.h"
#include "query/trend.h"
#include "query/zone_cover.h"

static bool has_task(const struct profile_index *index, char *name, bool is_process)
{
    AUTO_ARRAY char **names = NULL;
    arrput(names, name);
    struct query query = {.processes = is_process ? names : NULL, is_process ? NULL : names};
    CLEANUP(filter_deinit) struct sample_filter filter;
    struct error *error = filter_init(&filter, index->profile, &(struct series){0}, &query);
    error_free(error);
    return !error;
}

// Ids differ between recordings, and a program may have another name. So a side leaves out the
// names that only others have, unless that leaves it none. Returns an array.
static char **choose_tasks(struct lineup_request request, size_t side, bool is_process)
{
    char **names = is_process ? request.query->processes : request.query->threads;
    char **chosen = NULL;
    array_each (name, names) {
        bool is_own = has_task(request.indexes[side], *name, is_process), is_anywhere = is_own;
        for (size_t i = 0; i < request.count && !is_anywhere; i++)
            is_anywhere = has_task(request.indexes[i], *name, is_process);
        if (is_own || !is_anywhere)
            arrput(chosen, *name);
    }
    if (names && !chosen)
        arrput(chosen, names[0]);
    return chosen;
}

static void choose_metrics(struct lineup *lineup, struct lineup_request request)
{
    const struct profile *profiles[COMPARISON_MAX_SIDES];
    const char *names[COMPARISON_MAX_SIDES];
    for (size_t i = 0; i < request.count; i++)
        profiles[i] = request.indexes[i]->profile;
    metric_match(profiles, request.count, request.query, names);
    for (size_t i = 0; i < request.count; i++)
        lineup->sides[i].metric = names[i] ? memory_copy_string(names[i]) : NULL;
}

// A function may be new or gone, so a focus that matches nothing in a side leaves that side empty.
static struct error *allow_empty_focus(struct lineup *lineup, struct lineup_side *side,
                                       struct error *error)
{
    // Data mining comes before the metric. An error of that is only met again.
    if (!error || !side->analysis.mined.count || side->analysis.metric.name ||
        ++lineup->empty_count == lineup->count)
        return error;
    error_free(error);
    return analysis_reweigh(&side->analysis, &side->query);
}

static struct error *analyse(struct lineup *lineup, struct lineup_request request, size_t index)
{
    struct lineup_side *side = &lineup->sides[index];
    side->query = *request.query;
    side->query.metric = side->metric;
    side->query.processes = choose_tasks(request, index, true);
    side->query.threads = choose_tasks(request, index, false);
    struct error *error = zone_bind_query(request.indexes[index]->profile, &side->query);
    if (!error)
        error = allow_empty_focus(
            lineup, side, analysis_init(&side->analysis, request.indexes[index], &side->query));
    if (error && lineup->empty_count < lineup->count)
        memory_replace_string(&error->cause,
                              memory_format("%s: %s", request.labels[index], error->cause));
    return error;
}

struct error *lineup_check_count(size_t count)
{
    return count >= 2 && count <= COMPARISON_MAX_SIDES
               ? NULL
               : error_usage("a comparison takes 2 to %d recordings", COMPARISON_MAX_SIDES);
}

struct error *lineup_init(struct lineup *lineup, struct lineup_request request)
{
    *lineup = (struct lineup){0};
    TRY(lineup_check_count(request.count));
    lineup->sides = ALLOCATE(struct lineup_side, request.count);
    lineup->count = request.count;
    choose_metrics(lineup, request);
    const struct analysis *analyses[COMPARISON_MAX_SIDES];
    for (size_t i = 0; i < request.count; i++) {
        TRY(analyse(lineup, request, i));
        analyses[i] = &lineup->sides[i].analysis;
    }
    return comparison_init(&lineup->comparison, analyses, request.count, request.risk);
}

void lineup_deinit(struct lineup *lineup)
{
    comparison_deinit(&lineup->comparison);
    for (size_t i = 0; i < lineup->count; i++) {
        analysis_deinit(&lineup->sides[i].analysis);
        zone_cover_destroy(lineup->sides[i].query.cover);
        arrfree(lineup->sides[i].query.processes);
        arrfree(lineup->sides[i].query.threads);
        free(lineup->sides[i].metric);
    }
    free(lineup->sides);
}

struct error *lineup_parse_sizes(const char *list, const char *element, size_t count,
                                 double **sizes, uint64_t *element_bytes)
{
    if (!list)
        return element ? error_usage("the size of an element needs the problem's sizes too") : NULL;
    if (element && !(parse_bytes(element, element_bytes) && *element_bytes))
        return error_usage("'%s' is not the size of an element in bytes", element);
    TRY(growth_parse_sizes(list, element_bytes, sizes));
    if (arrlenu(*sizes) == count)
        return NULL;
    return error_advise(
        error_usage("the list of sizes has %zu for %zu recordings", arrlenu(*sizes), count),
        "Give one size for each, in the same order.");
}

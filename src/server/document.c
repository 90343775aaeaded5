#include "server/document.h"

#include "base/clock.h"
#include "formats/set.h"

// A set changes with any of its members. Returns false for what is neither a file nor a set.
static bool read_status(const char *path, struct stat *status)
{
    struct recording_file set;
    if (stat(path, status) != 0 || !S_ISDIR(status->st_mode))
        return S_ISREG(status->st_mode);
    bool has_members = set_measure(path, &set);
    status->st_size = (off_t)set.bytes;
    status->st_mtim = (struct timespec){(time_t)(set.modified_unix_ns / NS_PER_SECOND),
                                        (long)(set.modified_unix_ns % NS_PER_SECOND)};
    return has_members;
}

struct error *document_open(struct document *document, const char *path,
                            const struct open_options *options)
{
    *document = (struct document){0};
    read_status(path, &document->status);
    return recording_open(path, options, &document->recording);
}

void document_borrow(struct document *document, const struct recording *recording)
{
    *document = (struct document){*recording, .is_borrowed = true};
}

static void drop_results(struct document *document)
{
    memory_replace_string(&document->query_key, NULL);
    free(document->costs);
    document->costs = NULL;
    advice_free(&document->advice);
    document->has_advice = false;
    call_counts_deinit(&document->call_counts);
    ratios_deinit(&document->ratios);
    heap_order_deinit(&document->heap_order);
    heap_sites_deinit(&document->heap_sites);
    for (size_t kind = 0; kind < BROWSE_KIND_COUNT; kind++) {
        memory_replace_string(&document->trees[kind].key, NULL);
        arrfree(document->trees[kind].rows);
    }
}

void document_close(struct document *document)
{
    drop_results(document);
    analysis_deinit(&document->analysis);
    query_deinit(&document->query);
    free(document->events.key);
    arrfree(document->events.list);
    free(document->timeline.key);
    timeline_deinit(&document->timeline.lanes);
    free(document->frames.key);
    frame_chart_deinit(&document->frames.chart);
    rank_cache_deinit(&document->ranks);
    plots_free(&document->plots);
    for (size_t i = 0; i < COUNT_OF(document->heap_charts); i++) {
        free(document->heap_charts[i].key);
        heap_chart_deinit(&document->heap_charts[i].chart);
    }
    if (!document->is_borrowed)
        recording_close(&document->recording);
}

bool document_is_stale(const struct document *document)
{
    const struct stat *old = &document->status;
    struct stat now = {0};
    return !document->is_borrowed && read_status(document->recording.path, &now) &&
           (now.st_ino != old->st_ino || now.st_size != old->st_size ||
            clock_timespec_ns(now.st_mtim) != clock_timespec_ns(old->st_mtim));
}

struct error *document_analyse(struct document *document, struct query *query, const char *key)
{
    if (document->query_key && strcmp(document->query_key, key) == 0)
        return NULL;
    bool keeps_mining = document->query_key && query_has_same_mining(&document->query, query);
    drop_results(document);
    query_deinit(&document->query);
    document->query = *query;
    *query = (struct query){0};
    TRY(zone_bind_query(&document->recording.profile, &document->query));
    if (!keeps_mining)
        analysis_deinit(&document->analysis);
    TRY(keeps_mining
            ? analysis_reweigh(&document->analysis, &document->query)
            : analysis_init(&document->analysis, &document->recording.index, &document->query));
    document->query_key = memory_copy_string(key);
    return NULL;
}

const struct cost *document_costs(struct document *document)
{
    if (!document->costs)
        document->costs =
            analysis_costs(&document->analysis, &document->recording.index.by_function);
    return document->costs;
}

const struct advice *document_advice(struct document *document)
{
    if (!document->has_advice)
        document->advice = advice_make(&document->analysis);
    document->has_advice = true;
    return document->advice;
}

const struct call_counts *document_call_counts(struct document *document)
{
    if (!document->recording.profile.run.counts_calls)
        return NULL;
    if (!document->call_counts.functions)
        call_counts_init(&document->call_counts, &document->analysis);
    return &document->call_counts;
}

struct error *document_find_ratios(struct document *document)
{
    struct error *error =
        document->ratios.analysis ? NULL : ratios_init(&document->ratios, &document->analysis);
    if (error)
        ratios_deinit(&document->ratios);
    return error;
}

struct error *document_order_heap(struct document *document)
{
    if (document->heap_order.sites)
        return NULL;
    heap_sites_deinit(&document->heap_sites);
    TRY(heap_sites_init(&document->heap_sites, &document->analysis));
    heap_order_init(&document->heap_order, &document->heap_sites);
    return NULL;
}

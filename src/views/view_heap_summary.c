// The summary of a malloc trace: which lines hold the peak, leak, and allocate most.
#include "base/quantity.h"
#include "query/wrappers.h"
#include "views/estimates.h"
#include "views/function_rows.h"
#include "views/heap_rows.h"

enum { SUMMARY_ROWS = 5, LIGHTEST_PERCENT = 1 };

struct site_row {
    struct function_row function;
    const char *through;
    struct block_sum sum;
    uint64_t short_lived;
    const char *short_share;
    struct place place; // as text shows it
};

#define FIELD(key, title, type, member) COLUMN(key, title, type, struct site_row, member)
#define SHARE_COLUMN FIELD("self", "share", COLUMN_WEIGHT, function.cost.self)
#define SITE_COLUMNS                                               \
    FIELD("name", "function", COLUMN_NAME, function.name),         \
        FIELD(NULL, "line", COLUMN_PLACE, place),                  \
        FIELD("through", "through", COLUMN_SYMBOL, through),       \
        FIELD("module", NULL, COLUMN_TEXT, function.place.module), \
        FIELD("file", NULL, COLUMN_TEXT, function.place.file),     \
        FIELD("line", NULL, COLUMN_LINE, function.place.line)

static const struct column byte_columns[] = {
    SHARE_COLUMN,
    FIELD("bytes", "bytes", COLUMN_BYTES, sum.bytes),
    FIELD("count", "blocks", COLUMN_COUNT, sum.count),
    SITE_COLUMNS,
    {0},
};

static const struct column count_columns[] = {
    SHARE_COLUMN,
    FIELD("count", "blocks", COLUMN_COUNT, sum.count),
    FIELD("bytes", NULL, COLUMN_BYTES, sum.bytes),
    SITE_COLUMNS,
    {0},
};

static const struct column churn_columns[] = {
    SHARE_COLUMN,
    FIELD("count", "blocks", COLUMN_COUNT, sum.count),
    FIELD(NULL, "<1 ms", COLUMN_FIGURE, short_share),
    FIELD("bytes", NULL, COLUMN_BYTES, sum.bytes),
    FIELD("short_lived", NULL, COLUMN_COUNT, short_lived),
    SITE_COLUMNS,
    {0},
};

struct summary {
    const struct view_request *request;
    struct block_choice choice;
    struct allocation_sites sites;
    struct block_sum *sums[BLOCK_SET_COUNT]; // each by site, once it is needed
    bool shows_wrapper;
};

static void summary_deinit(struct summary *summary)
{
    blocks_deinit(&summary->choice);
    wrappers_free_sites(&summary->sites);
    for (size_t set = 0; set < BLOCK_SET_COUNT; set++)
        free(summary->sums[set]);
}

static const struct block_sum *sum_by_site(struct summary *summary, enum block_set set)
{
    if (summary->sums[set])
        return summary->sums[set];
    blocks_choose(&summary->choice, set);
    AUTO_FREE struct block_sum *by_origin = blocks_sum(&summary->choice);
    struct block_sum *sums = ALLOCATE(struct block_sum, arrlenu(summary->sites.rows));
    for (origin_id id = 1; id < arrlenu(summary->choice.profile->origins); id++)
        if (summary->sites.of_origin[id])
            blocks_add(&sums[summary->sites.of_origin[id] - 1], by_origin[id]);
    return summary->sums[set] = sums;
}

static void add_site(struct summary *summary, const struct ranked *ranked, struct block_sum sum,
                     struct table *table)
{
    const struct profile_index *index = summary->request->analysis->index;
    struct allocation_site site = summary->sites.rows[ranked->key];
    const struct location *line = &index->lines[site.line];
    struct site_row row = {function_row(index, line->function, (struct cost){ranked->first}),
                           site.through ? index->function_names[site.through] : NULL, sum};
    function_row_set_line(&row.function, index, line);
    row.place = row.function.place;
    // A made-up name holds that of its module.
    if (index->profile->names.functions[line->function].flags & FUNCTION_UNNAMED)
        row.place.module = "";
    if (table->columns == churn_columns) {
        row.short_lived = sum_by_site(summary, BLOCKS_SHORT_LIVED)[ranked->key].count;
        row.short_share = table_keep(table, quantity_share(row.short_lived, sum.count).text);
    }
    summary->shows_wrapper |= site.through;
    table_add(table, &row);
}

static void list_sites(struct summary *summary, const struct metric *metric,
                       const struct column *columns, struct table *table)
{
    const struct view_request *request = summary->request;
    const struct block_sum *sums = sum_by_site(summary, metric->blocks);
    table->columns = columns;
    table->row_size = sizeof(struct site_row);
    table->total = 0;
    table->more = memory_format("--metric %s --limit 0", metric->name);
    AUTO_ARRAY struct ranked *ranking = NULL;
    for (uint32_t site = 0; site < arrlenu(summary->sites.rows); site++) {
        table->total += metric_weigh(metric, sums[site]);
        if (sums[site].count)
            arrput(ranking, ((struct ranked){site, metric_weigh(metric, sums[site])}));
    }
    table_rank(table, ranking, request->is_brief ? SUMMARY_ROWS : request->limit);
    array_each (ranked, ranking) {
        // However flat the profile, its top is shown.
        if (request->is_brief &&
            ranked->first < MINIMUM(table->total / 100 * LIGHTEST_PERCENT, ranking->first / 2))
            table->omitted++;
        else
            add_site(summary, ranked, sums[ranked->key], table);
    }
}

static void add_section(struct summary *summary, const char *key, const char *metric_name,
                        char *caption, struct table *table)
{
    const struct metric *metric = metric_of_blocks(metric_name);
    struct table *section = table_add_section(table, key, true);
    section->caption = caption;
    list_sites(summary, metric, metric->unit == METRIC_BYTES ? byte_columns : churn_columns,
               section);
}

// For free(). libstdc++'s reserve for exceptions is the largest leak of many a sound program.
static char *describe_runtime_leaks(struct summary *summary)
{
    const struct block_sum *sums = sum_by_site(summary, BLOCKS_LEAKED);
    uint64_t bytes = 0;
    for (size_t site = 0; site < arrlenu(summary->sites.rows); site++)
        bytes += summary->sites.rows[site].is_of_runtime ? sums[site].bytes : 0;
    return bytes ? memory_format(", %s of it the C and C++ libraries' own",
                                 quantity_bytes(bytes).text)
                 : memory_copy_string("");
}

static void add_sections(struct summary *summary, const struct heap_totals *totals,
                         struct table *table)
{
    const struct analysis *analysis = summary->request->analysis;
    const struct heap *heap = analysis->heap;
    const char *about = estimates_about(heap);
    add_section(summary, "peak", "peak-bytes",
                memory_format("Peak: %s%s%s live after %s", about,
                              quantity_bytes(totals->peak_bytes).text,
                              estimates_basis(analysis, "peak-bytes").text,
                              quantity_duration(totals->peak_ns).text),
                table);
    AUTO_FREE char *runtime = describe_runtime_leaks(summary);
    add_section(summary, "leaks", "leaked-bytes",
                memory_format("Leaks: %s%s in %s%s%s", about,
                              quantity_bytes(totals->leaked.bytes).text,
                              estimates_count(heap, totals->leaked.count, "block").text,
                              estimates_basis(analysis, "leaked-bytes").text, runtime),
                table);
    add_section(
        summary, "churn", "allocs",
        memory_format("Churn: %s%s%s, %s of them freed within 1 ms", about,
                      estimates_count(heap, totals->allocated.count, "allocation").text,
                      estimates_basis(analysis, "allocs").text,
                      quantity_share(totals->short_lived.count, totals->allocated.count).text),
        table);
}

static struct error *add_heaps(const struct view_request *request, struct table *table)
{
    const struct profile *profile = request->analysis->index->profile;
    bool has_others = false;
    array_each (heap, profile->heaps)
        has_others |= heap != request->analysis->heap && heap_block_count(heap);
    if (!has_others && request->is_brief)
        return NULL;
    return view_heaps(request, table_add_section(table, "heaps", false));
}

struct error *view_heap_summary(const struct view_request *request, struct table *table)
{
    const struct analysis *analysis = request->analysis;
    const struct metric *metric = &analysis->metric;
    CLEANUP(summary_deinit)
    struct summary summary = {request, .sites = wrappers_find_sites(analysis)};
    TRY(blocks_init(&summary.choice, analysis->index->profile, analysis->heap, analysis->query));

    struct table *record = table_add_section(table, "heap", true);
    record->is_record = true;
    heap_rows_begin(record);
    struct heap_totals totals = heap_rows_add(record, analysis, analysis->heap);
    // Who names a metric wants to read only that.
    bool is_one_list = analysis->query->metric && request->is_for_people;
    if (!is_one_list)
        add_sections(&summary, &totals, table);
    list_sites(&summary, metric, metric->unit == METRIC_BYTES ? byte_columns : count_columns,
               table);
    AUTO_FREE char *total = metric_describe(metric, table->total);
    if (table_row_count(table))
        table->caption = memory_format("%s: %s%s%s", metric->title, estimates_about(analysis->heap),
                                       total, estimates_basis(analysis, metric->name).text);
    if (summary.shows_wrapper)
        notices_add(&table->notices, "wrappers",
                    memory_copy_string("These rows look through allocation wrappers. Other views "
                                       "need `--charge SYMBOL` for that."),
                    NULL);
    return is_one_list ? NULL : add_heaps(request, table);
}

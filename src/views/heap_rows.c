#include "views/heap_rows.h"

#include "views/estimates.h"
#include "views/view.h"

struct heap_row {
    struct row_head head;
    const char *name;
    struct heap_totals totals;
    uint64_t sample_bytes;
    const char *basis; // the same in a word
    struct {
        uint64_t leaked;
        uint64_t allocated;
        uint64_t short_lived;
    } shown; // counts, as text has them
};

#define FIELD(key, title, type, member) COLUMN(key, title, type, struct heap_row, member)
#define SPARE(key, title, type, member) SPARE_COLUMN(key, title, type, struct heap_row, member)

void heap_rows_begin(struct table *table)
{
    static const struct column columns[] = {
        FIELD("name", "heap", COLUMN_NAME, name),
        FIELD("peak_bytes", "peak", COLUMN_BYTES, totals.peak_bytes),
        SPARE("peak_ns", "after", COLUMN_DURATION, totals.peak_ns),
        FIELD("leaked_bytes", "unfreed", COLUMN_BYTES, totals.leaked.bytes),
        FIELD("leaked_blocks", NULL, COLUMN_COUNT, totals.leaked.count),
        SPARE(NULL, "blocks", COLUMN_COUNT, shown.leaked),
        FIELD("allocs", NULL, COLUMN_COUNT, totals.allocated.count),
        FIELD(NULL, "allocations", COLUMN_COUNT, shown.allocated),
        FIELD("alloc_bytes", "in all", COLUMN_BYTES, totals.allocated.bytes),
        FIELD("short_lived", NULL, COLUMN_COUNT, totals.short_lived.count),
        SPARE(NULL, "short-lived", COLUMN_COUNT, shown.short_lived),
        FIELD(NULL, "", COLUMN_TEXT, basis),
        FIELD("sample_bytes", NULL, COLUMN_BYTES, sample_bytes),
        {0},
    };
    table->columns = columns;
    table->row_size = sizeof(struct heap_row);
    table->is_estimate = false; // that differs by row
}

struct heap_totals heap_rows_add(struct table *table, const struct analysis *analysis,
                                 const struct heap *heap)
{
    const struct profile_index *index = analysis->index;
    struct heap_row row = {.name = heap->name,
                           index->heaps[heap - index->profile->heaps],
                           heap->sample_bytes,
                           heap->sample_bytes ? "estimate" : NULL};
    if (query_has_filters(analysis->query) || analysis->drops_stacks) {
        CLEANUP(blocks_deinit) struct block_choice choice;
        // The analysis has passed the same filters.
        error_free(blocks_init(&choice, index->profile, heap, analysis->query));
        row.totals = heap_totals_make(&choice, analysis->calls);
    }
    row.shown.leaked = estimates_round(heap, row.totals.leaked.count);
    row.shown.allocated = estimates_round(heap, row.totals.allocated.count);
    row.shown.short_lived = estimates_round(heap, row.totals.short_lived.count);
    table_add(table, &row);
    return row.totals;
}

struct error *view_heaps(const struct view_request *request, struct table *table)
{
    const struct profile *profile = request->analysis->index->profile;
    TRY(blocks_require(profile));
    heap_rows_begin(table);
    size_t count = arrlenu(profile->heaps);
    size_t shown = request->limit ? MINIMUM(count, request->limit) : count;
    for (size_t i = 0; i < shown; i++)
        heap_rows_add(table, request->analysis, &profile->heaps[i]);
    table->omitted = count - shown;
    table->is_cut = table->omitted;
    table->caption = memory_format(
        "Heaps overlap, so never add them up; `--heap NAME` looks into one. Mappings are address "
        "space, not resident memory%s.",
        profile->heaps->sample_bytes ? ", and here only those that the program made itself" : "");
    return NULL;
}

// The histograms of a malloc trace: the blocks that the metric weighs, by size and by lifetime.
#include "base/quantity.h"
#include "views/estimates.h"
#include "views/view.h"

// After the ranges come the blocks that have no one lifetime.
enum { RANGE_COUNT = 65, IN_PARTS = RANGE_COUNT, NEVER_FREED, BUCKET_COUNT };
enum { BAR_WIDTH = 24 };

struct scale {
    const char *name;
    size_t (*bucket_of)(const struct block_choice *choice, size_t row);
    uint64_t (*start_of)(size_t bucket);
    struct quantity (*describe)(uint64_t start);
    const char *remark;
    bool follows_remainders;
};

static size_t bucket_of_size(const struct block_choice *choice, size_t row)
{
    uint64_t size = packed_get(&choice->heap->size, row);
    return size ? (size_t)(64 - __builtin_clzll(size)) : 0;
}

static uint64_t start_of_size(size_t bucket)
{
    return bucket ? UINT64_C(1) << (bucket - 1) : 0;
}

static size_t bucket_of_lifetime(const struct block_choice *choice, size_t row)
{
    uint64_t lifetime_ns = packed_get(&choice->heap->lifetime_ns, row);
    if (!lifetime_ns)
        return NEVER_FREED;
    if (blocks_is_trimmed(choice, row) ||
        !blocks_origin_has(choice, packed_get(&choice->heap->origin, row), ORIGIN_IS_NEW))
        return IN_PARTS;
    size_t bucket = 0;
    for (; lifetime_ns >= 10; lifetime_ns /= 10)
        bucket++;
    return bucket;
}

static uint64_t start_of_lifetime(size_t bucket)
{
    return bucket ? 10 * start_of_lifetime(bucket - 1) : 1;
}

static struct quantity describe_lifetime(uint64_t lifetime_ns)
{
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    size_t unit = 0;
    for (; lifetime_ns >= 1000 && unit + 1 < COUNT_OF(units); unit++)
        lifetime_ns /= 1000;
    return quantity_in(lifetime_ns, units[unit]);
}

struct bucket_row {
    struct row_head head;
    const char *name;
    uint64_t from;
    uint64_t to;
    struct block_sum sum;
    const char *count_share;
    const char *bytes_share;
    const char *bar;
};

#define FIELD(key, title, type, member) COLUMN(key, title, type, struct bucket_row, member)

static const struct column bucket_columns[] = {
    FIELD("name", "range", COLUMN_FIGURE, name),
    FIELD("from", NULL, COLUMN_OPTIONAL, from),
    FIELD("to", NULL, COLUMN_OPTIONAL, to),
    FIELD("bytes", "bytes", COLUMN_BYTES, sum.bytes),
    FIELD(NULL, "share", COLUMN_FIGURE, bytes_share),
    FIELD("count", "blocks", COLUMN_COUNT, sum.count),
    FIELD(NULL, "share", COLUMN_FIGURE, count_share),
    FIELD(NULL, "", COLUMN_LABEL, bar),
    {0},
};

struct histogram {
    const struct scale *scale;
    struct block_sum buckets[BUCKET_COUNT];
    uint64_t block_count; // a mapping may be in two buckets
    struct block_sum total;
    uint64_t tallest;
};

// The origin of a block that is in the set and passes any focus, or else 0.
static origin_id kept_origin(const struct analysis *analysis, const struct block_choice *choice,
                             size_t row)
{
    origin_id origin = blocks_origin(choice, row);
    return !analysis->drops_stacks ||
                   call_table_keeps(analysis->calls, choice->profile->origins[origin].stack)
               ? origin
               : 0;
}

// What stayed of a mapping is no allocation, but those bytes of the mapping were never freed.
static void move_remainders(const struct analysis *analysis, struct block_choice *choice,
                            struct block_sum *buckets)
{
    blocks_choose(choice, BLOCKS_LEAKED);
    for (size_t row = choice->first; row < choice->end; row++) {
        origin_id origin = kept_origin(analysis, choice, row);
        if (!origin || blocks_origin_has(choice, origin, ORIGIN_IS_NEW))
            continue;
        struct block_sum remainder = blocks_weigh(choice->heap, row);
        blocks_add(&buckets[NEVER_FREED], remainder);
        buckets[IN_PARTS].bytes -= MINIMUM(buckets[IN_PARTS].bytes, remainder.bytes);
    }
}

static struct error *fill(const struct analysis *analysis, struct histogram *histogram)
{
    const struct profile *profile = analysis->index->profile;
    CLEANUP(blocks_deinit) struct block_choice choice;
    TRY(metric_choose_blocks(&analysis->metric, profile, analysis->query, &choice));
    for (size_t row = choice.first; row < choice.end; row++) {
        if (!kept_origin(analysis, &choice, row))
            continue;
        struct block_sum block = blocks_weigh(choice.heap, row);
        blocks_add(&histogram->buckets[histogram->scale->bucket_of(&choice, row)], block);
        histogram->block_count += block.count;
    }
    if (histogram->scale->follows_remainders && choice.set == BLOCKS_ALLOCATED &&
        choice.heap == &profile->heaps[HEAP_MAPPINGS])
        move_remainders(analysis, &choice, histogram->buckets);
    for (size_t bucket = 0; bucket < BUCKET_COUNT; bucket++) {
        blocks_add(&histogram->total, histogram->buckets[bucket]);
        histogram->tallest = MAXIMUM(histogram->tallest, histogram->buckets[bucket].count);
    }
    return NULL;
}

static void add_row(const struct histogram *histogram, size_t bucket, struct table *table)
{
    const struct scale *scale = histogram->scale;
    struct block_sum sum = histogram->buckets[bucket];
    struct bucket_row row = {.name = bucket == IN_PARTS ? "unmapped in parts" : "never freed",
                             CELL_UNKNOWN,
                             CELL_UNKNOWN,
                             sum};
    if (bucket < RANGE_COUNT) {
        row.from = scale->start_of(bucket);
        row.to = scale->start_of(bucket + 1);
        AUTO_FREE char *name =
            memory_format("%s to %s", scale->describe(row.from).text, scale->describe(row.to).text);
        row.name = table_keep(table, name);
    }
    row.count_share = table_keep(table, quantity_share(sum.count, histogram->total.count).text);
    row.bytes_share = table_keep(table, quantity_share(sum.bytes, histogram->total.bytes).text);
    AUTO_BUFFER struct buffer bar = {0};
    for (int i = 0; i + 0.5 < BAR_WIDTH * (double)sum.count / (double)histogram->tallest; i++)
        buffer_append_string(&bar, "█");
    row.bar = table_keep(table, buffer_text(&bar));
    table_add(table, &row);
}

static struct error *build(const struct view_request *request, const struct scale *scale,
                           struct table *table)
{
    static const char *const sets[BLOCK_SET_COUNT] = {
        [BLOCKS_ALLOCATED] = "allocated",      [BLOCKS_SHORT_LIVED] = "freed within 1 ms",
        [BLOCKS_LEAKED] = "never freed",       [BLOCKS_LIVE] = "allocated and still live",
        [BLOCKS_AT_PEAK] = "live at the peak", [BLOCKS_FREED] = "freed",
    };
    struct histogram histogram = {scale};
    TRY(fill(request->analysis, &histogram));
    table->columns = bucket_columns;
    table->row_size = sizeof(struct bucket_row);
    table->caption =
        memory_format("%s of the %s %s. A range does not include its end.%s", scale->name,
                      estimates_count(request->analysis->heap, histogram.block_count, "block").text,
                      sets[request->analysis->metric.blocks], scale->remark);
    size_t first = 0, end = RANGE_COUNT;
    while (first < end && !histogram.buckets[first].count)
        first++;
    while (first < end && !histogram.buckets[end - 1].count)
        end--;
    for (size_t bucket = first; bucket < end; bucket++)
        add_row(&histogram, bucket, table);
    for (size_t bucket = RANGE_COUNT; bucket < BUCKET_COUNT; bucket++)
        if (histogram.buckets[bucket].count)
            add_row(&histogram, bucket, table);
    return NULL;
}

struct error *view_sizes(const struct view_request *request, struct table *table)
{
    static const struct scale sizes = {"Sizes", bucket_of_size, start_of_size, quantity_binary, ""};
    return build(request, &sizes, table);
}

struct error *view_lifetimes(const struct view_request *request, struct table *table)
{
    static const struct scale lifetimes = {"Lifetimes",
                                           bucket_of_lifetime,
                                           start_of_lifetime,
                                           describe_lifetime,
                                           " Tracing stretches lifetimes, and a resize ends one.",
                                           .follows_remainders = true};
    return build(request, &lifetimes, table);
}

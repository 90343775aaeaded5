#include "query/heap_order.h"

enum { GROUP_ROWS = 1024 };

static uint64_t count_rows(const struct heap_sites *sites, size_t first, size_t end)
{
    uint64_t count = 0;
    for (size_t row = first; row < end; row++)
        count += heap_sites_of(sites, row)->depth != 0;
    return count;
}

void heap_order_init(struct heap_order *order, const struct heap_sites *sites)
{
    *order = (struct heap_order){sites};
    for (size_t row = sites->blocks.first; row < sites->blocks.end; row += GROUP_ROWS) {
        arrput(order->before, order->count);
        order->count += count_rows(sites, row, MINIMUM(row + GROUP_ROWS, sites->blocks.end));
    }
}

void heap_order_deinit(struct heap_order *order)
{
    arrfree(order->before);
    *order = (struct heap_order){0};
}

bool heap_order_number(const struct heap_order *order, size_t row, uint64_t *number)
{
    const struct heap_sites *sites = order->sites;
    if (row < sites->blocks.first || row >= sites->blocks.end || !heap_sites_of(sites, row)->depth)
        return false;
    size_t offset = row - sites->blocks.first;
    *number =
        order->before[offset / GROUP_ROWS] + count_rows(sites, row - offset % GROUP_ROWS, row);
    return true;
}

// Past the last allocation, the end of the rows.
static size_t row_of(const struct heap_order *order, uint64_t number)
{
    if (number >= order->count)
        return order->sites->blocks.end;
    size_t group =
        array_search(order->before, arrlenu(order->before), sizeof *order->before, 0, number) - 1;
    size_t row = order->sites->blocks.first + group * GROUP_ROWS;
    for (uint64_t seen = order->before[group];; row++)
        if (heap_sites_of(order->sites, row)->depth && seen++ == number)
            return row;
}

size_t heap_order_pick(const struct heap_order *order, uint64_t first, uint64_t count,
                       uint32_t depth)
{
    size_t best = 0, end = row_of(order, first + count);
    uint32_t least = UINT32_MAX;
    for (size_t row = row_of(order, first); row < end && least; row++) {
        uint32_t own = heap_sites_of(order->sites, row)->depth;
        uint32_t distance = MAXIMUM(own, depth) - MINIMUM(own, depth);
        if (own && distance < least) {
            least = distance;
            best = row;
        }
    }
    return best;
}

// Chooses the chart's sites and its scale. Returns each site's layer, for free().
static uint32_t *survey(const struct heap_sites *sites, size_t first, size_t end,
                        const struct depth_request *request, struct depth_chart *chart)
{
    AUTO_FREE uint64_t *counts = ALLOCATE(uint64_t, heap_sites_count(sites));
    for (size_t row = first; row < end; row++) {
        const struct origin_site *origin = heap_sites_of(sites, row);
        counts[origin->site] += origin->depth != 0;
        chart->deepest = MAXIMUM(chart->deepest, origin->depth);
    }
    chart->level_depths = (uint32_t)((MAXIMUM(chart->deepest, 1U) - 1) / request->most_levels + 1);
    chart->sites = heap_sites_rank(sites, counts, request->most_sites);
    uint32_t *layer_of = heap_sites_layers(sites, chart->sites);
    for (size_t layer = 0; layer <= arrlenu(chart->sites); layer++)
        arrput(chart->counts, 0);
    for (size_t site = 0; site < heap_sites_count(sites); site++)
        chart->counts[layer_of[site]] += counts[site];
    return layer_of;
}

// Turns one column's tallies into cells, and clears them.
static void add_cells(struct depth_chart *chart, uint32_t *deepest, uint64_t *counts)
{
    size_t layers = arrlenu(chart->counts);
    for (uint32_t low = 1; low <= chart->deepest; low += chart->level_depths, counts += layers) {
        struct depth_cell cell = {(uint32_t)arrlenu(chart->columns), *deepest};
        *deepest++ = 0;
        if (!cell.depth)
            continue;
        for (uint32_t layer = 0; layer < layers; layer++) {
            cell.count += counts[layer];
            cell.layer = counts[layer] > counts[cell.layer] ? layer : cell.layer;
        }
        memset(counts, 0, layers * sizeof *counts);
        arrput(chart->cells, cell);
    }
}

struct depth_chart heap_order_chart(const struct heap_order *order,
                                    const struct depth_request *request)
{
    const struct heap_sites *sites = order->sites;
    size_t row = row_of(order, request->first);
    size_t end = row_of(order, request->first + request->columns * request->step);
    struct depth_chart chart = {0};
    AUTO_FREE uint32_t *layer_of = survey(sites, row, end, request, &chart);
    size_t layers = arrlenu(chart.counts);
    AUTO_FREE uint32_t *deepest = ALLOCATE(uint32_t, request->most_levels);
    AUTO_FREE uint64_t *counts = ALLOCATE(uint64_t, request->most_levels * layers);
    for (uint64_t next = request->first + request->step; row < end; next += request->step) {
        struct depth_column column = {packed_get(&sites->heap->time_ns, row)};
        for (size_t column_end = row_of(order, next); row < column_end; row++) {
            const struct origin_site *origin = heap_sites_of(sites, row);
            if (!origin->depth)
                continue;
            uint32_t level = (origin->depth - 1) / chart.level_depths;
            deepest[level] = MAXIMUM(deepest[level], origin->depth);
            counts[level * layers + layer_of[origin->site]]++;
            column.bytes += packed_get(&sites->heap->size, row);
        }
        add_cells(&chart, deepest, counts);
        arrput(chart.columns, column);
    }
    return chart;
}

void depth_chart_deinit(struct depth_chart *chart)
{
    arrfree(chart->sites);
    arrfree(chart->counts);
    arrfree(chart->columns);
    arrfree(chart->cells);
}

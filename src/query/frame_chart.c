#include "query/frame_chart.h"

#include "query/order.h"

void frame_chart_init(struct frame_chart *chart, const struct profile *profile, const bool *threads)
{
    const struct zones *zones = &profile->zones;
    *chart = (struct frame_chart){zones->laps};
    AUTO_FREE bool *is_met = ALLOCATE(bool, arrlenu(profile->processes));
    AUTO_ARRAY uint64_t *durations_ns = NULL;
    for (uint32_t row = 0; row < arrlenu(zones->laps); row++) {
        const struct lap *lap = &zones->laps[row];
        if (!threads[lap->thread])
            continue;
        if (!chart->rows || lap->duration_ns > zones->laps[chart->slowest].duration_ns)
            chart->slowest = row;
        process_id process = profile->threads[lap->thread].process;
        chart->process_count += !is_met[process];
        is_met[process] = true;
        arrput(chart->rows, row);
        arrput(durations_ns, lap->duration_ns);
    }
    if (!durations_ns)
        return;
    size_t count = arrlenu(durations_ns);
    AUTO_FREE uint32_t *order = order_identity(count);
    order_by_keys(durations_ns, order, count);
    chart->median_ns = durations_ns[(count - 1) / 2];
}

void frame_chart_deinit(struct frame_chart *chart)
{
    arrfree(chart->rows);
}

size_t frame_chart_count_before(const struct frame_chart *chart, size_t row)
{
    size_t low = 0;
    for (size_t high = arrlenu(chart->rows); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (chart->rows[middle] < row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct frame_bar *frame_chart_bars(const struct frame_chart *chart, struct window window)
{
    if (!chart->rows)
        return NULL;
    const struct lap *laps = chart->laps;
    uint64_t from_ns = window.from_ns - window.from_ns % window.cell_ns, cell_end_ns = 0;
    // The frames of several processes overlap, but none reaches further than the slowest.
    uint64_t longest_ns = laps[chart->slowest].duration_ns;
    size_t first =
        from_ns > longest_ns ? array_count_up_to(laps, start_ns, from_ns - longest_ns - 1) : 0;
    struct frame_bar *bars = NULL;
    for (size_t i = frame_chart_count_before(chart, first); i < arrlenu(chart->rows); i++) {
        const struct lap *lap = &laps[chart->rows[i]];
        uint64_t end_ns = lap->start_ns + lap->duration_ns;
        if (lap->start_ns >= window.to_ns)
            break;
        if (lap->start_ns < from_ns && end_ns <= from_ns)
            continue;
        if (!bars || lap->start_ns >= cell_end_ns) {
            arrput(bars, ((struct frame_bar){chart->rows[i], .start_ns = lap->start_ns}));
            cell_end_ns = lap->start_ns - lap->start_ns % window.cell_ns + window.cell_ns;
        }
        struct frame_bar *bar = &arrlast(bars);
        if (lap->duration_ns > laps[bar->slowest].duration_ns)
            bar->slowest = chart->rows[i];
        bar->count++;
        bar->end_ns = MAXIMUM(bar->end_ns, end_ns);
        bar->total_ns += lap->duration_ns;
    }
    return bars;
}

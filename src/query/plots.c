#include "query/plots.h"

#include <math.h>

enum { BLOCK_POINTS = 128 };

static void widen(struct extremes *extremes, struct extremes other)
{
    extremes->least = MINIMUM(extremes->least, other.least);
    extremes->most = MAXIMUM(extremes->most, other.most);
}

struct plot *plots_make(const struct profile *profile)
{
    struct plot *plots = NULL;
    CLEANUP(map_deinit) struct map numbers = {0};
    array_each (value, profile->zones.values) {
        if (!isfinite(value->value))
            continue;
        struct extremes own = {value->value, value->value};
        uint64_t *number =
            map_slot(&numbers, map_pair(profile->threads[value->thread].process, value->name));
        if (!plots || !*number) {
            arrput(plots, ((struct plot){value->name, value->thread, own}));
            *number = arrlenu(plots);
        }
        struct plot *plot = &plots[*number - 1];
        if (arrlenu(plot->points) % BLOCK_POINTS == 0)
            arrput(plot->blocks, own);
        arrput(plot->points, ((struct plot_point){value->time_ns, value->value}));
        widen(&arrlast(plot->blocks), own);
        widen(&plot->whole, own);
    }
    return plots;
}

void plots_free(struct plot **plots)
{
    array_each (plot, *plots) {
        arrfree(plot->points);
        arrfree(plot->blocks);
    }
    arrfree(*plots);
}

static struct plot_cell sum_up(const struct plot *plot, size_t first, size_t end)
{
    struct plot_point last = plot->points[end - 1];
    struct plot_cell cell = {last.time_ns, end - first, last.value, {last.value, last.value}};
    for (size_t at = first; at < end;) {
        bool is_block = at % BLOCK_POINTS == 0 && at + BLOCK_POINTS <= end;
        widen(&cell.extremes,
              is_block ? plot->blocks[at / BLOCK_POINTS]
                       : (struct extremes){plot->points[at].value, plot->points[at].value});
        at += is_block ? BLOCK_POINTS : 1;
    }
    return cell;
}

struct plot_cell *plot_cells(const struct plot *plot, struct window window)
{
    const struct plot_point *points = plot->points;
    uint64_t from_ns = window.from_ns - window.from_ns % window.cell_ns;
    size_t at = from_ns ? array_count_up_to(points, time_ns, from_ns - 1) : 0;
    struct plot_cell *cells = NULL;
    if (at)
        arrput(cells, sum_up(plot, at - 1, at));
    while (at < arrlenu(points) && points[at].time_ns < window.to_ns) {
        uint64_t cell_start_ns = points[at].time_ns - points[at].time_ns % window.cell_ns;
        size_t end = array_count_up_to(points, time_ns, cell_start_ns + window.cell_ns - 1);
        arrput(cells, sum_up(plot, at, end));
        at = end;
    }
    if (at < arrlenu(points))
        arrput(cells, sum_up(plot, at, at + 1));
    return cells;
}

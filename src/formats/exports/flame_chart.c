#include "formats/exports/flame_chart.h"

#include "formats/exports/stretches.h"

// Until it is closed, its weight is all that came before it.
static void open_box(struct flame_chart *chart, uint32_t node, uint64_t time_ns, uint64_t weight)
{
    arrput(chart->open, arrlenu(chart->boxes));
    arrput(chart->boxes, ((struct flame_box){time_ns, time_ns, weight, node}));
    chart->is_open[node] = true;
}

static void close_box(struct flame_chart *chart, uint64_t time_ns, uint64_t weight)
{
    struct flame_box *box = &chart->boxes[arrpop(chart->open)];
    box->end_ns = time_ns;
    box->weight = weight - box->weight;
    chart->is_open[box->node] = false;
}

void flame_chart_draw(struct flame_chart *chart, thread_id thread)
{
    struct merged_tree *tree = &chart->excerpt->tree;
    while (arrlenu(chart->is_open) < arrlenu(tree->nodes))
        arrput(chart->is_open, false);
    array_clear(chart->boxes);
    struct stretch_walk walk = {chart->excerpt, thread};
    uint64_t end_ns = 0;
    uint64_t weight = 0;
    for (struct stretch stretch; stretch_walk_next(&walk, &stretch);) {
        if (!arrlenu(chart->open))
            open_box(chart, 0, stretch.start_ns, 0);
        uint32_t shared = merged_tree_node_of_row(tree, stretch.row);
        bool is_joined = stretch.start_ns == end_ns;
        for (; shared && !(is_joined && chart->is_open[shared]);
             shared = tree->nodes[shared].parent)
            arrput(chart->climb, shared);
        while (chart->boxes[arrlast(chart->open)].node != shared)
            close_box(chart, end_ns, weight);
        while (arrlenu(chart->climb))
            open_box(chart, arrpop(chart->climb), stretch.start_ns, weight);
        weight += stretch.weight;
        end_ns = stretch.end_ns;
    }
    while (arrlenu(chart->open))
        close_box(chart, end_ns, weight);
}

void flame_chart_deinit(struct flame_chart *chart)
{
    arrfree(chart->boxes);
    arrfree(chart->open);
    arrfree(chart->is_open);
    arrfree(chart->climb);
}

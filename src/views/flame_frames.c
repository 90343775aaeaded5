// The frames of a flame graph in SVG. web/src/svg/frames.ts reads them back.
#include <inttypes.h>

#include "base/file.h"
#include "base/markup.h"
#include "base/quantity.h"
#include "base/symbol_text.h"
#include "base/text.h"
#include "views/flame_picture.h"

enum { GRAPH_WIDTH = PICTURE_WIDTH - 2 * MARGIN, BOX_HEIGHT = 18, PADDING = 4 };
enum { NAME_COLUMNS = 2000, FEWEST_COLUMNS = 4 };

// People think in time, where scripts default to samples.
static char *describe_weight(const struct analysis *analysis, uint64_t weight)
{
    const struct metric *metric = &analysis->metric;
    AUTO_FREE char *text = metric_describe(metric, weight);
    if (metric->unit != METRIC_COUNT || !metric->ns_per_unit || !weight)
        return memory_copy_string(text);
    return memory_format("%s (%s)", quantity_duration(weight * metric->ns_per_unit).text, text);
}

static void append_cost(const struct analysis *analysis, const char *name, uint64_t weight,
                        struct buffer *out)
{
    AUTO_FREE char *text = describe_weight(analysis, weight);
    AUTO_FREE char *line =
        memory_format("%s %s, %s", name, quantity_share(weight, analysis->total).text, text);
    buffer_append_string(out, "\n");
    markup_append_text(out, line);
}

// Its lines are the name, where that is, and the total and self cost.
static void add_tooltip(struct picture *picture, const struct merged_node *node, const char *name)
{
    static const char *const kinds[] = {
        [MERGED_TOP] = "all stacks", [MERGED_PROCESS] = "process", [MERGED_THREAD] = "thread"};
    const struct profile_index *index = picture->analysis->index;
    const struct names *names = &index->profile->names;
    const struct function *function = &names->functions[node->function];
    bool is_function = node->kind == MERGED_FUNCTION;
    AUTO_BUFFER struct buffer text = {0};
    symbol_append_fitted(&text, name, NAME_COLUMNS);
    buffer_append_string(&text, "\n");
    size_t start = text.size;
    text_append_printable(&text, is_function ? module_name(index_module_of(index, node->function))
                                             : kinds[node->kind]);
    if (is_function && function->file) {
        buffer_append_string(&text, text.size > start ? " · " : "");
        text_append_printable(&text, file_base_name(names_text(names, function->file)));
        if (function->line)
            buffer_format(&text, ":%u", function->line);
    }
    buffer_append_string(&picture->body, "<title>");
    markup_append_lines(&picture->body, buffer_bytes(&text));
    append_cost(picture->analysis, "total", node->cost.total, &picture->body);
    append_cost(picture->analysis, "self", node->cost.self, &picture->body);
    buffer_append_string(&picture->body, "</title>");
}

static void add_label(struct picture *picture, const char *name, double x, unsigned y, double width)
{
    if (width < 2 * PADDING + FEWEST_COLUMNS * LETTER_WIDTH)
        return;
    AUTO_BUFFER struct buffer label = {0};
    size_t room = (size_t)((width - 2 * PADDING) / LETTER_WIDTH);
    (strstr(name, "::") ? symbol_append_fitted : text_append_clipped)(&label, name, room);
    buffer_format(&picture->body, "<text x=\"%.1f\" y=\"%u\">", x + PADDING, y + 12);
    markup_append_lines(&picture->body, buffer_bytes(&label));
    buffer_append_string(&picture->body, "</text>");
}

static void add_short_name(struct picture *picture, const char *name)
{
    AUTO_BUFFER struct buffer text = {0};
    symbol_append_fitted(&text, name, NAME_COLUMNS);
    buffer_append_string(&picture->body, " data-short=\"");
    markup_append_text(&picture->body, buffer_text(&text));
    buffer_append_string(&picture->body, "\"");
}

static void add_frame(struct picture *picture, const struct merged_row *row, const char *name)
{
    const struct merged_node *node = &picture->tree.nodes[row->node];
    double scale = GRAPH_WIDTH / (double)picture->analysis->total;
    double x = MARGIN + (double)row->start * scale;
    double width = (double)node->cost.total * scale;
    unsigned y = picture->height + row->depth * BOX_HEIGHT;
    unsigned colour = node->kind == MERGED_FUNCTION
                          ? flame_colours_choose(&picture->colours, node->function)
                          : FLAME_GREY;
    AUTO_BUFFER struct buffer printable = {0};
    text_append_printable(&printable, name);
    AUTO_FREE char *readable = symbol_make_readable(buffer_text(&printable));
    buffer_format(&picture->body, "<g class=\"c%u\" data-box=\"%u %" PRIu64 " %" PRIu64 "\"",
                  colour, row->depth, row->start, node->cost.total);
    if (strcmp(readable, buffer_text(&printable)) != 0)
        add_short_name(picture, readable);
    buffer_append_string(&picture->body, ">");
    add_tooltip(picture, node, buffer_text(&printable));
    buffer_format(&picture->body, "<rect x=\"%.2f\" y=\"%u\" width=\"%.2f\" height=\"%d\"/>", x, y,
                  width - MINIMUM(width / 4, 1.0), BOX_HEIGHT - 1);
    add_label(picture, readable, x, y, width);
    buffer_append_string(&picture->body, "</g>\n");
}

// Their time may be more than the run took.
static bool sums_threads(const struct analysis *analysis)
{
    const struct series *series = analysis->filter.series;
    thread_id seen = 0;
    for (size_t row = analysis->filter.first;
         analysis->metric.ns_per_unit && row < analysis->filter.end; row++) {
        if (!filter_passes(&analysis->filter, row))
            continue;
        if (seen && series->thread[row] != seen)
            return true;
        seen = series->thread[row];
    }
    return false;
}

void picture_add_frames(struct picture *picture)
{
    const struct analysis *analysis = picture->analysis;
    AUTO_FREE char *total = describe_weight(analysis, analysis->total);
    bool is_narrowed = query_has_filters(analysis->query) || analysis->drops_stacks;
    AUTO_FREE char *top =
        memory_format("%s: %s%s", is_narrowed ? "What the filters leave" : "Everything", total,
                      sums_threads(analysis) ? ", summed over threads" : "");
    uint32_t deepest = 0;
    picture->height += MARGIN / 2;
    buffer_append_string(&picture->body, "<g class=\"frames\">\n");
    for (size_t i = 0; analysis->total && i < arrlenu(picture->rows); i++) {
        const struct merged_row *row = &picture->rows[i];
        add_frame(picture, row, i ? merged_tree_label(&picture->tree, row->node) : top);
        deepest = MAXIMUM(deepest, row->depth);
    }
    buffer_append_string(&picture->body, "</g>\n");
    picture->height += (deepest + 1) * BOX_HEIGHT + MARGIN;
}

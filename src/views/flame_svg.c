#include "views/flame_svg.h"

#include "base/markup.h"
#include "base/quantity.h"
#include "base/text.h"
#include "views/flame_picture.h"
#include "views/headline.h"
#include "views/render.h"

// Zooming in shows the frames that are less than a pixel wide, so a tenth of one is enough.
enum { NARROWEST_SHARE = 10000, MOST_FRAMES = 12000, MOST_LEVELS = 500, KEY_SHARE = 500 };
enum { TITLE_HEIGHT = 38, LINE_HEIGHT = 18 };
// The title leaves room for the search.
enum { TITLE_COLUMNS = 72, PROSE_COLUMNS = 170 };

static const char style[] =
    ".dogfish{font:12px Inter,system-ui,'Noto Sans','DejaVu Sans',sans-serif;"
    "font-variant-ligatures:none;fill:#1a1f29;background:#fff}"
    ".page{fill:#fff}.title{font-size:16px;font-weight:600}.muted{fill:#616a79}"
    ".notice{fill:#855700}"
    ".frames,.key{font:11px 'JetBrains Mono','DejaVu Sans Mono',Menlo,Consolas,monospace;"
    "font-variant-ligatures:none}";
static const char dark_style[] = ".dogfish{fill:#e4e8ef;background:#14171c}.page{fill:#14171c}"
                                 ".muted{fill:#98a2b3}.notice{fill:#f2c666}";

static void add_prose(struct picture *picture, const char *class, const char *text)
{
    AUTO_BUFFER struct buffer printable = {0};
    AUTO_BUFFER struct buffer wrapped = {0};
    text_append_printable(&printable, text);
    text_append_wrapped(&wrapped, buffer_text(&printable), 0, 0, PROSE_COLUMNS);
    for (char *rest = buffer_text(&wrapped), *line; (line = strsep(&rest, "\n"));) {
        buffer_format(&picture->body, "<text class=\"%s\" x=\"%d\" y=\"%u\">", class, MARGIN,
                      picture->height + 13);
        markup_append_text(&picture->body, line);
        buffer_append_string(&picture->body, "</text>\n");
        picture->height += LINE_HEIGHT;
    }
}

// For free(), as markup.
static char *make_title(const struct analysis *analysis)
{
    const struct run *run = &analysis->index->profile->run;
    AUTO_BUFFER struct buffer subject = {0};
    AUTO_BUFFER struct buffer fitted = {0};
    text_append_printable(&subject, run->command ? run->command
                                    : run->title ? run->title
                                                 : "Profile");
    text_append_clipped(&fitted, buffer_text(&subject), TITLE_COLUMNS);
    struct buffer title = {0};
    markup_append_text(&title, buffer_text(&fitted));
    return buffer_take_text(&title);
}

static void add_footnotes(struct picture *picture)
{
    const struct analysis *analysis = picture->analysis;
    AUTO_BUFFER struct buffer text = {0};
    buffer_format(&text,
                  "Metric: %s. Width is cost, heaviest first, and not order in time. Calls stand "
                  "under their caller.",
                  analysis->metric.title);
    add_prose(picture, "muted", analysis->total ? buffer_text(&text) : "There are no stacks.");
    size_t left_out = arrlenu(picture->tree.nodes) - arrlenu(picture->rows);
    uint64_t weight = 0;
    bool is_too_deep = false;
    array_each (row, picture->rows) {
        weight += row->left_out;
        is_too_deep |= row->left_out && row->depth == MOST_LEVELS;
    }
    if (!left_out)
        return;
    text.size = 0;
    buffer_format(&text, "Left out: %s too narrow to draw", quantity_of(left_out, "frame").text);
    if (is_too_deep)
        buffer_format(&text, " or over %d calls deep", MOST_LEVELS);
    buffer_format(&text, ", where %s of the cost ends. It counts in the frames above them.",
                  quantity_share(weight, analysis->total).text);
    add_prose(picture, "muted left-out", buffer_text(&text));
}

// The colours of the libraries that have a frame, as far as they fit a line.
static void add_key(struct picture *picture)
{
    const struct profile *profile = picture->analysis->index->profile;
    struct intern_table shown = {0};
    double x = MARGIN;
    array_each (row, picture->rows) {
        const struct merged_node *node = &picture->tree.nodes[row->node];
        module_id module = profile->names.functions[node->function].module;
        AUTO_BUFFER struct buffer name = {0};
        text_append_printable(&name, module_name(&profile->modules[module]));
        double width = (double)(text_width(buffer_text(&name)) + 5) * LETTER_WIDTH;
        if (node->kind != MERGED_FUNCTION || !name.size || x + width > PICTURE_WIDTH ||
            node->cost.total < picture->analysis->total / KEY_SHARE ||
            intern_find(&shown, buffer_text(&name)))
            continue;
        intern_string(&shown, buffer_text(&name));
        buffer_format(&picture->body,
                      "<g class=\"key c%u\"><rect x=\"%.0f\" y=\"%u\" width=\"10\" height=\"10\" "
                      "rx=\"2\"/><text class=\"muted\" x=\"%.0f\" y=\"%u\">",
                      flame_colours_choose(&picture->colours, node->function), x,
                      picture->height + 6, x + 15, picture->height + 15);
        markup_append_lines(&picture->body, buffer_bytes(&name));
        buffer_append_string(&picture->body, "</text></g>\n");
        x += width;
    }
    picture->height += x > MARGIN ? LINE_HEIGHT + 2 : 0;
    intern_deinit(&shown);
}

static void write_head(const struct picture *picture, const char *title, struct buffer *out)
{
    buffer_format(out,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"dogfish\" width=\"%d\" "
                  "height=\"%u\" viewBox=\"0 0 %d %u\">\n<title>%s</title>\n<style>%s",
                  PICTURE_WIDTH, picture->height, PICTURE_WIDTH, picture->height, title, style);
    flame_colours_write(&picture->colours, false, out);
    buffer_format(out, "\n@media (prefers-color-scheme:dark){%s", dark_style);
    flame_colours_write(&picture->colours, true, out);
    buffer_format(out,
                  "}</style>\n<rect class=\"page\" width=\"100%%\" height=\"100%%\"/>\n"
                  "<text class=\"title\" x=\"%d\" y=\"27\">%s</text>\n",
                  MARGIN, title);
}

static void picture_deinit(struct picture *picture)
{
    merged_tree_deinit(&picture->tree);
    arrfree(picture->rows);
    flame_colours_deinit(&picture->colours);
    buffer_deinit(&picture->body);
}

void flame_svg_write(const struct analysis *analysis, const struct export_options *options,
                     struct bytes script, FILE *out)
{
    CLEANUP(picture_deinit) struct picture picture = {analysis, .height = TITLE_HEIGHT};
    merged_tree_init(&picture.tree, analysis,
                     (struct merged_style){options->shows_processes, options->shows_threads});
    picture.rows =
        merged_outline(&picture.tree, (struct merged_limits){MOST_FRAMES, MOST_LEVELS,
                                                             analysis->total / NARROWEST_SHARE});
    flame_colours_init(&picture.colours, analysis->index);
    AUTO_FREE char *headline = headline_make(analysis->index);
    add_prose(&picture, "headline", headline);
    array_each (remark, options->remarks)
        add_prose(&picture, "notice", *remark);
    add_footnotes(&picture);
    add_key(&picture);
    picture_add_frames(&picture);
    if (script.size) {
        buffer_append_string(&picture.body, "<script>");
        markup_append_lines(&picture.body, script);
        buffer_append_string(&picture.body, "</script>\n");
    }
    buffer_append_string(&picture.body, "</svg>\n");

    AUTO_FREE char *title = make_title(analysis);
    AUTO_BUFFER struct buffer head = {0};
    write_head(&picture, title, &head);
    render_flush(&head, out);
    render_flush(&picture.body, out);
}

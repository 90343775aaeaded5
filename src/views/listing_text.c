// A listing for a terminal.
#include "base/array.h"
#include "base/quantity.h"
#include "base/symbol_text.h"
#include "base/text.h"
#include "views/listing_page.h"

enum {
    TAB_WIDTH = 8,
    SOURCE_COLUMN = 30,
    MOST_BYTES_PER_COLUMN = 8,
    DEEPEST_CALLEE_INDENT = 16,
    WIDEST_TITLE = 160,
};

// Takes no more of a line than could be shown. Returns its indent.
static size_t add_source(struct page *page, const char *source)
{
    size_t most_bytes = MOST_BYTES_PER_COLUMN * page_room(page);
    AUTO_BUFFER struct buffer spaced = {0};
    for (; *source && spaced.size < most_bytes; source++) {
        if (*source == '\t')
            buffer_repeat(&spaced, ' ', TAB_WIDTH - spaced.size % TAB_WIDTH);
        else
            buffer_append(&spaced, source, 1);
    }
    text_append_printable(&page->line, buffer_text(&spaced));
    buffer_append_string(&page->line, *source ? "…" : "");
    return strspn(buffer_text(&spaced), " ");
}

static void add_line_name(struct page *page, size_t index)
{
    const struct listing_line *line = &page->listing->lines[index];
    page_add_place(page, &(struct location){.file = page->listing->files[line->file].name,
                                            .line = line->number});
}

static void write_source(struct page *page)
{
    const struct listing *listing = page->listing;
    struct page_rows rows = PAGE_ROWS(listing->lines);
    if (!listing->is_python)
        page_write_hottest(page, rows, add_line_name);
    const struct listing_line *last = NULL;
    array_each (line, listing->lines) {
        if ((!line->text && !line->tally.cost.total) ||
            !page_shows(page, rows, (size_t)(line - listing->lines)))
            continue;
        const struct source_text *source = &listing->files[line->file].source;
        if (!last || last->file != line->file)
            page_write_heading(page, source->path, source->warning, "   line");
        else if (line->text && last->number + 1 != line->number)
            page_write_gap(page);
        last = line;
        page_add_costs(page, &line->tally, line->loop);
        buffer_format(&page->line, "%7u  ", line->number);
        size_t indent = add_source(page, line->text ? line->text : "");
        page_end_line(page, page_heat(page, line->tally.cost));
        page_write_callees(page, &line->tally,
                           SOURCE_COLUMN + MINIMUM(indent, (size_t)DEEPEST_CALLEE_INDENT) + 2);
    }
}

static void write_notices(const struct page *page)
{
    const struct listing *listing = page->listing;
    CLEANUP(notices_free) struct notice *notices = NULL;
    if (page->hidden)
        notices_add(&notices, "cold",
                    memory_format("%s far from any sample left out; --all shows them.",
                                  quantity_of(page->hidden, "row").text),
                    NULL);
    enum series_type type = listing->analysis->filter.series->type;
    const struct counting *counting = &listing->analysis->filter.series->counting;
    if (listing->instructions && (type == SERIES_SAMPLES || type == SERIES_WALL ||
                                  (type == SERIES_COUNTED && counting->basis == COUNTING_SAMPLED &&
                                   counting->precision <= PRECISION_CONSTANT_SKID)))
        notices_add(&notices, "skid",
                    memory_copy_string("A sample often lands just after the slow instruction, so "
                                       "look above a hot row too. The loop's total is surer."),
                    NULL);
    fputs("\n", page->out);
    render_notices_text(listing->notices, page->terminal, page->out);
    render_notices_text(notices, page->terminal, page->out);
}

static void write_headline(const struct page *page)
{
    const struct listing *listing = page->listing;
    const struct analysis *analysis = listing->analysis;
    struct cost cost = listing->tally.cost;
    const char *module = module_name(index_module_of(analysis->index, listing->function));
    AUTO_BUFFER struct buffer text = {0};
    const char *name = analysis->index->function_names[listing->function];
    if (page->terminal.has_full_names)
        buffer_append_string(&text, name);
    else
        symbol_append_short(&text, name, WIDEST_TITLE);
    const struct metric *metric = &analysis->metric;
    AUTO_FREE char *weight = metric_describe(metric, cost.total);
    bool has_both = metric->noun && metric->ns_per_unit;
    buffer_format(&text, "%s%s takes %s in total (%s%s%s), and %s in its own code.",
                  *module ? " in " : "", module, quantity_share(cost.total, analysis->total).text,
                  has_both ? quantity_duration(cost.total * metric->ns_per_unit).text : "",
                  has_both ? ", " : "", weight, quantity_share(cost.self, analysis->total).text);
    if (arrlenu(listing->lines) || arrlenu(listing->instructions))
        buffer_append_string(&text, " Shares below are of its total.");
    render_paragraph(buffer_text(&text), 0, 0, page->terminal, page->out);
}

void listing_write_text(const struct listing *listing, struct listing_layout layout,
                        struct terminal terminal, FILE *out)
{
    layout.shows_cold_code |= listing->is_python;
    struct page page = {listing, layout, terminal, out};
    write_headline(&page);
    if (table_row_count(&listing->advice)) {
        fputs("\nAdvice, marked with ! below:\n\n", out);
        render_table_text(&listing->advice, terminal, out);
    }
    if (layout.shows_source)
        write_source(&page);
    if (layout.shows_assembly)
        page_write_assembly(&page);
    write_notices(&page);
    buffer_deinit(&page.line);
}

#include "views/listing_page.h"

#include "base/array.h"
#include "base/file.h"
#include "base/quantity.h"
#include "base/symbol_text.h"
#include "base/text.h"

enum {
    SHORT_LISTING = 100, // rows; a longer one shows only what is near some cost
    NEAR = 3,
    HOT_PERCENT = 10,
    MOST_HOTTEST = 5,
    WIDEST_PAGE = 400, // where lines may be of any length: generated source has lines of megabytes
    NARROWEST_NAME = 12,
};

static size_t width_of(const struct page *page)
{
    return page->terminal.width ? page->terminal.width : WIDEST_PAGE;
}

size_t page_room(struct page *page)
{
    size_t used = text_width(buffer_text(&page->line));
    return width_of(page) - MINIMUM(width_of(page), used);
}

void page_pad_to(struct page *page, size_t column)
{
    size_t used = text_width(buffer_text(&page->line));
    buffer_repeat(&page->line, ' ', column > used ? column - used : 1);
}

void page_end_line(struct page *page, enum colour colour)
{
    render_line(&page->line, width_of(page), colour, page->terminal, page->out);
}

static struct quantity share_of(const struct page *page, uint64_t weight)
{
    return weight ? quantity_share(weight, page->listing->tally.cost.total) : (struct quantity){0};
}

void page_add_costs(struct page *page, const struct listing_tally *tally, uint32_t loop)
{
    buffer_format(&page->line, "%c%6s%7s%7s", tally->advice ? '!' : ' ',
                  share_of(page, tally->cost.self).text, share_of(page, tally->cost.total).text,
                  share_of(page, loop ? page->listing->loops[loop - 1].tally.cost.total : 0).text);
}

void page_add_place(struct page *page, const struct location *place)
{
    const struct names *names = &page->listing->analysis->index->profile->names;
    text_append_printable(&page->line, file_base_name(names_text(names, place->file)));
    buffer_format(&page->line, ":%u", place->line);
}

void page_add_name(struct page *page, const char *name, size_t spare)
{
    AUTO_BUFFER struct buffer printable = {0};
    text_append_printable(&printable, name);
    size_t room = page_room(page);
    if (page->terminal.has_full_names)
        buffer_append(&page->line, printable.data, printable.size);
    else
        symbol_append_short(&page->line, buffer_text(&printable),
                            room > spare + NARROWEST_NAME ? room - spare : NARROWEST_NAME);
}

enum colour page_heat(const struct page *page, struct cost cost)
{
    if (!cost.total)
        return COLOUR_DIM;
    bool is_hot = (double)cost.total * 100 >= (double)page->listing->tally.cost.total * HOT_PERCENT;
    return is_hot ? COLOUR_WARNING : COLOUR_PLAIN;
}

static const struct listing_tally *tally_at(struct page_rows rows, size_t index)
{
    return (const struct listing_tally *)((const char *)rows.first + index * rows.stride);
}

static uint64_t total_at(struct page_rows rows, size_t index)
{
    return tally_at(rows, index)->cost.total;
}

bool page_shows(struct page *page, struct page_rows rows, size_t index)
{
    if (page->layout.shows_cold_code || rows.count <= SHORT_LISTING)
        return true;
    for (size_t i = index - MINIMUM(index, (size_t)NEAR); i <= index + NEAR && i < rows.count; i++)
        if (total_at(rows, i) || tally_at(rows, i)->advice)
            return true;
    page->hidden++;
    return false;
}

void page_write_hottest(struct page *page, struct page_rows rows,
                        void (*name_row)(struct page *page, size_t index))
{
    AUTO_ARRAY struct ranked *ranking = NULL;
    for (uint32_t i = 0; rows.count > SHORT_LISTING && i < rows.count; i++)
        if (total_at(rows, i))
            arrput(ranking, ((struct ranked){i, total_at(rows, i)}));
    if (!ranking)
        return;
    table_rank(&(struct table){0}, ranking, MOST_HOTTEST);
    array_each (ranked, ranking) {
        buffer_append_string(&page->line, ranked == ranking ? "Hottest: " : ", ");
        name_row(page, ranked->key);
        buffer_format(&page->line, " (%s)", share_of(page, ranked->first).text);
    }
    fputs("\n", page->out);
    render_paragraph(buffer_text(&page->line), 0, 2, page->terminal, page->out);
    page->line.size = 0;
}

static void write_paragraph(const struct page *page, const char *text, enum colour colour)
{
    fputs(render_colour(page->terminal, colour), page->out);
    render_paragraph(text, 0, 0, page->terminal, page->out);
    fputs(render_colour(page->terminal, COLOUR_PLAIN), page->out);
}

void page_write_heading(struct page *page, const char *title, const char *warning,
                        const char *columns)
{
    fputs("\n", page->out);
    write_paragraph(page, title, COLOUR_BOLD);
    if (warning)
        write_paragraph(page, warning, COLOUR_WARNING);
    buffer_format(&page->line, "   self  total   loop%s", columns);
    page_end_line(page, COLOUR_DIM);
}

void page_write_gap(struct page *page)
{
    buffer_format(&page->line, "%28s", "...");
    page_end_line(page, COLOUR_DIM);
}

void page_write_callees(struct page *page, const struct listing_tally *tally, size_t column)
{
    array_each (callee, tally->callees) {
        const char *suffix = callee->is_inlined ? " (inlined)" : "";
        page_pad_to(page, column);
        buffer_format(&page->line, "→ %s ", share_of(page, callee->total).text);
        page_add_name(page, page->listing->analysis->index->function_names[callee->function],
                      strlen(suffix));
        buffer_append_string(&page->line, suffix);
        page_end_line(page, COLOUR_PLAIN);
    }
}

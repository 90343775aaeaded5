// The assembly of a listing, for a terminal.
#include <inttypes.h>

#include "base/array.h"
#include "base/symbol_text.h"
#include "base/text.h"
#include "views/listing_page.h"

enum {
    COSTS_END = 21, // the column after them
    OFFSET_END = 30,
    FIRST_COMMENT_COLUMN = 62,
    LAST_COMMENT_COLUMN = 74,
    COMMENT_WIDTH = 34,
    WIDEST_PLAIN_NAME = 60, // longer text loses its template arguments
};

static const struct location *location_at(const struct page *page, location_id id)
{
    return &page->listing->analysis->index->profile->names.locations[id];
}

static const char *name_of(const struct page *page, function_id function)
{
    return page->listing->analysis->index->function_names[function];
}

// For free().
static char *shorten(const struct page *page, const char *whole)
{
    if (page->terminal.has_full_names)
        return memory_copy_string(whole);
    AUTO_FREE char *text = symbol_make_readable(whole);
    struct buffer short_text = {0};
    if (strlen(text) > WIDEST_PLAIN_NAME)
        symbol_append_folded(&short_text, text);
    else
        buffer_append_string(&short_text, text);
    return buffer_take_text(&short_text);
}

static void add_brackets(struct page *page, const struct listing_instruction *row, uint32_t depths)
{
    for (uint32_t depth = 0; depth < depths; depth++) {
        uint32_t at = listing_loop_at(page->listing, row->loop, depth);
        const struct listing_loop *loop = at ? &page->listing->loops[at - 1] : NULL;
        buffer_append_string(&page->line, !loop                               ? " "
                                          : loop->first_offset == row->offset ? "┌"
                                          : loop->last_offset == row->offset  ? "└"
                                                                              : "│");
    }
}

static size_t comment_column(const struct page *page)
{
    size_t width = page->terminal.width ? page->terminal.width : SIZE_MAX;
    size_t column = width - MINIMUM(width, (size_t)COMMENT_WIDTH);
    return CLAMP(column, (size_t)FIRST_COMMENT_COLUMN, (size_t)LAST_COMMENT_COLUMN);
}

// From `own` down to `level`.
static void append_inlined(const struct page *page, location_id own, location_id level,
                           struct buffer *text)
{
    if (level == own)
        return;
    append_inlined(page, own, location_at(page, level)->inlined_at, text);
    AUTO_FREE char *name = shorten(page, name_of(page, location_at(page, level)->function));
    buffer_append_string(text, " › ");
    text_append_printable(text, name);
}

// Where the instruction comes from. Of a chain that does not fit, the innermost tells the most.
static void add_comment(struct page *page, const struct listing_instruction *row)
{
    buffer_append_string(&page->line, " ");
    page_pad_to(page, comment_column(page));
    if (!row->own)
        buffer_append_string(&page->line, "(caller's code)");
    if (!location_at(page, row->own)->line)
        return;
    page_add_place(page, location_at(page, row->own));
    AUTO_BUFFER struct buffer chain = {0};
    append_inlined(page, row->own, row->location, &chain);
    if (text_width(buffer_text(&chain)) <= page_room(page)) {
        buffer_append_string(&page->line, buffer_text(&chain));
    } else {
        buffer_append_string(&page->line, " › ");
        page_add_name(page, name_of(page, location_at(page, row->location)->function), 0);
    }
}

// `above` is the instruction on the line above, or NULL.
static void write_instruction(struct page *page, const struct listing_instruction *row,
                              const struct listing_instruction *above, uint32_t depths)
{
    const struct listing *listing = page->listing;
    size_t number = (size_t)(row - listing->instructions) + 1;
    bool names_loop = row->loop && (row->tally.cost.total ||
                                    listing->loops[row->loop - 1].first_offset == row->offset);
    page_add_costs(page, &row->tally, names_loop ? row->loop : 0);
    AUTO_FREE char *offset = memory_format("+0x%x", row->offset);
    buffer_format(&page->line, "%8s ", offset);
    add_brackets(page, row, depths);
    buffer_append_string(&page->line, !row->target ? "  " : row->target <= number ? "↑ " : "↓ ");
    AUTO_FREE char *text = shorten(page, row->text);
    text_append_printable(&page->line, text);
    struct named_field field;
    if (listing_field_of(listing, row, &field)) {
        AUTO_FREE char *name = shorten(page, field.name);
        buffer_append_string(&page->line, "  ; ");
        text_append_printable(&page->line, name);
    }
    bool is_new = !above || (row->own ? above->location != row->location : above->own != 0);
    if (is_new || row->tally.cost.total)
        add_comment(page, row);
    page_end_line(page, page_heat(page, row->tally.cost));
    // A direct call names its callee itself.
    if (row->decoded.flow != FLOW_CALL || !row->decoded.target)
        page_write_callees(page, &row->tally, OFFSET_END + depths + 4);
}

static void write_block_heading(struct page *page, const struct listing_block *block)
{
    AUTO_FREE char *host = shorten(page, name_of(page, block->host));
    AUTO_FREE char *title = memory_format(
        "%s%s at 0x%" PRIx64, block->call_site ? "Inlined in " : "", host, block->code->address);
    bool has_lines = location_at(page, block->code->lines[0].location)->line;
    AUTO_FREE char *columns = memory_format("%-*s%s", (int)(comment_column(page) - COSTS_END),
                                            "  offset", has_lines ? "line › inlined" : "");
    page_write_heading(page, title, NULL, columns);
}

static void write_call_site(struct page *page, const struct location *site)
{
    page_pad_to(page, OFFSET_END);
    buffer_append_string(&page->line, "called from ");
    page_add_place(page, site);
    buffer_append_string(&page->line, " in ");
    page_add_name(page, name_of(page, site->function), 0);
    page_end_line(page, COLOUR_BOLD);
}

static void add_offset(struct page *page, size_t index)
{
    const struct listing *listing = page->listing;
    const struct listing_instruction *row = &listing->instructions[index];
    if (arrlenu(listing->blocks) > 1)
        buffer_format(&page->line, "0x%" PRIx64, listing->blocks[row->block].code->address);
    buffer_format(&page->line, "+0x%x", row->offset);
}

void page_write_assembly(struct page *page)
{
    const struct listing *listing = page->listing;
    struct page_rows rows = PAGE_ROWS(listing->instructions);
    page_write_hottest(page, rows, add_offset);
    uint32_t depths = 0;
    array_each (loop, listing->loops)
        depths = loop->first ? MAXIMUM(depths, loop->depth + 1) : depths;
    const struct listing_instruction *last = NULL;
    location_id last_call_site = 0;
    array_each (row, listing->instructions) {
        if (!page_shows(page, rows, (size_t)(row - listing->instructions)))
            continue;
        bool starts_block = !last || last->block != row->block;
        bool follows_last = !starts_block && last->offset + last->decoded.size == row->offset;
        if (starts_block)
            write_block_heading(page, &listing->blocks[row->block]);
        else if (!follows_last)
            page_write_gap(page);
        // One host may hold many copies.
        location_id call_site = location_at(page, row->own)->inlined_at;
        last_call_site = starts_block ? 0 : last_call_site;
        if (call_site && call_site != last_call_site) {
            write_call_site(page, location_at(page, call_site));
            last_call_site = call_site;
        }
        write_instruction(page, row, follows_last ? last : NULL, depths);
        last = row;
    }
}

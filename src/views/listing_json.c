// A listing for programs. A row leaves out the keys that do not apply to it.
#include <inttypes.h>

#include "base/array.h"
#include "views/function_json.h"
#include "views/listing.h"

enum { MOST_CALLEES = 4, LONGEST_INSTRUCTION = 16 };

// `row` counts from 1, and is written as an index.
static void write_index(struct json *json, const char *key, uint32_t row)
{
    if (row)
        json_number(json, key, row - 1);
}

static void write_callee(const struct listing *listing, struct listing_callee callee,
                         struct json *json)
{
    json_open(json, NULL, '{');
    json_number(json, "id", callee.function);
    json_text(json, "name", listing->analysis->index->function_names[callee.function]);
    json_flag(json, "kernel",
              index_module_of(listing->analysis->index, callee.function)->kind == MODULE_KERNEL);
    json_flag(json, "inlined", callee.is_inlined);
    json_number(json, "total", callee.total);
    json_close(json, '}');
}

// `called` is listed if no samples say better.
static void write_tally(const struct listing *listing, const struct listing_tally *tally,
                        function_id called, struct json *json)
{
    cost_write_json(tally->cost, json);
    if (tally->advice) {
        json_open(json, "advice", '[');
        array_each (piece, tally->advice)
            json_number(json, NULL, *piece);
        json_close(json, ']');
    }
    if (!tally->callees && !called)
        return;
    json_open(json, "callees", '[');
    for (size_t i = 0; i < arrlenu(tally->callees) && i < MOST_CALLEES; i++)
        write_callee(listing, tally->callees[i], json);
    if (!tally->callees)
        write_callee(listing, (struct listing_callee){called}, json);
    json_close(json, ']');
}

static void write_source(const struct listing *listing, struct json *json)
{
    json_open(json, "files", '[');
    array_each (file, listing->files) {
        json_open(json, NULL, '{');
        json_number(json, "id", file->name);
        json_text(json, "path", file->source.path);
        json_flag(json, "found", file->source.lines);
        json_text(json, "warning", file->source.warning);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "lines", '[');
    array_each (line, listing->lines) {
        json_open(json, NULL, '{');
        json_number(json, "file", listing->files[line->file].name);
        json_number(json, "line", line->number);
        json_text(json, "text", line->text);
        json_flag(json, "has_code", line->has_code);
        write_index(json, "loop", line->loop);
        write_tally(listing, &line->tally, 0, json);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_blocks(const struct listing *listing, struct json *json)
{
    const struct profile_index *index = listing->analysis->index;
    json_open(json, "blocks", '[');
    array_each (block, listing->blocks) {
        const struct location *site = &index->profile->names.locations[block->call_site];
        AUTO_FREE char *address = memory_format("0x%" PRIx64, block->code->address);
        json_open(json, NULL, '{');
        function_write_json(index, block->host, json);
        json_text(json, "address", address);
        if (block->call_site) {
            json_open(json, "inlined_at", '{');
            json_number(json, "id", site->function);
            json_text(json, "name", index->function_names[site->function]);
            json_text(json, "file", names_text(&index->profile->names, site->file));
            json_number(json, "line", site->line);
            json_close(json, '}');
        }
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_instruction(const struct listing *listing, const struct listing_instruction *row,
                              struct json *json)
{
    const struct location *own = &listing->analysis->index->profile->names.locations[row->own];
    const uint8_t *bytes = listing->blocks[row->block].code->bytes + row->offset;
    char hex[2 * LONGEST_INSTRUCTION + 1] = "";
    for (size_t i = 0; i < row->decoded.size && i < LONGEST_INSTRUCTION; i++) {
        hex[2 * i] = "0123456789abcdef"[bytes[i] >> 4];
        hex[2 * i + 1] = "0123456789abcdef"[bytes[i] & 15];
    }
    AUTO_FREE char *chain = listing_inline_chain(listing, row);
    json_open(json, NULL, '{');
    json_number(json, "block", row->block);
    json_number(json, "offset", row->offset);
    json_text(json, "bytes", hex);
    json_text(json, "text", row->text);
    if (own->line) {
        json_number(json, "file", own->file);
        json_number(json, "line", own->line);
    }
    if (chain)
        json_text(json, "inlined", chain);
    struct named_field field;
    if (listing_field_of(listing, row, &field)) {
        json_text(json, "field", field.name);
        json_text(json, "struct", field.type_name);
    }
    if (!row->own)
        json_flag(json, "foreign", true);
    write_index(json, "target", row->target);
    write_index(json, "loop", row->loop);
    write_tally(listing, &row->tally, row->called, json);
    json_close(json, '}');
}

void listing_write_json(const struct listing *listing, struct json *json)
{
    function_write_json(listing->analysis->index, listing->function, json);
    cost_write_json(listing->tally.cost, json);
    render_notices_json(listing->notices, json);
    struct table advice = listing->advice; // which has no pages to turn
    render_rows_json(&advice, "advice", json, NULL);
    write_source(listing, json);
    write_blocks(listing, json);
    json_open(json, "instructions", '[');
    array_each (row, listing->instructions)
        write_instruction(listing, row, json);
    json_close(json, ']');
    json_open(json, "loops", '[');
    array_each (loop, listing->loops) {
        json_open(json, NULL, '{');
        json_number(json, "depth", loop->depth);
        write_index(json, "parent", loop->parent);
        write_index(json, "first", loop->first);
        write_index(json, "last", loop->last);
        json_number(json, "total", loop->tally.cost.total);
        json_close(json, '}');
    }
    json_close(json, ']');
}

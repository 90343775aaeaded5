// The code of the hottest functions, as far as there is room.
#include <inttypes.h>

#include "server/snapshot/answers.h"
#include "views/listing.h"

// Of all distinct instructions. Once the first limit is met, only those with a cost are explained.
enum { MOST_COLD_EXPLAINED = 2000, MOST_EXPLAINED = 8000 };

static const char *const syntaxes[] = {[SYNTAX_INTEL] = "intel", [SYNTAX_ATT] = "att"};

static struct ranked *rank_functions(const struct request *request, bool by_self, size_t limit)
{
    const struct cost *costs = document_costs(request->document);
    struct ranked *ranking = NULL;
    for (function_id id = 0; id < request->index->by_function.count; id++) {
        uint64_t weight = by_self ? costs[id].self : costs[id].total;
        if (weight && !index_is_marker(request->index, id))
            arrput(ranking, ((struct ranked){id, weight}));
    }
    table_rank(&(struct table){0}, ranking, limit);
    return ranking;
}

// An array, which may repeat some: those that advice leads to, and then in turn the heaviest by
// self and by total.
static function_id *list_wanted(const struct request *request, size_t limit)
{
    const struct location *locations = request->index->profile->names.locations;
    const struct advice *advice = document_advice(request->document);
    function_id *wanted = NULL;
    array_each (piece, advice)
        if (piece->place.location)
            arrput(wanted, locations[piece->place.location].function);
    AUTO_ARRAY struct ranked *by_self = rank_functions(request, true, limit);
    AUTO_ARRAY struct ranked *by_total = rank_functions(request, false, limit);
    for (size_t i = 0; i < limit; i++) {
        if (i < arrlenu(by_self))
            arrput(wanted, by_self[i].key);
        if (i < arrlenu(by_total))
            arrput(wanted, by_total[i].key);
    }
    return wanted;
}

// An instruction that names no address is explained once, wherever it stands.
static void explain(struct snapshot *snapshot, const struct listing *listing,
                    const struct listing_instruction *row)
{
    const struct code *code = listing->blocks[row->block].code;
    AUTO_BUFFER struct buffer bytes = {0};
    for (size_t i = 0; i < row->decoded.size; i++)
        buffer_format(&bytes, "%02x", code->bytes[row->offset + i]);
    AUTO_FREE char *address = memory_format("0x%" PRIx64, code->address + row->offset);
    bool is_placed = row->decoded.target || row->decoded.memory;
    AUTO_FREE char *key = memory_format("%s %s", buffer_text(&bytes), is_placed ? address : "");
    if (intern_find(&snapshot->explained, key))
        return;
    intern_string(&snapshot->explained, key);
    for (size_t i = 0; i < COUNT_OF(syntaxes); i++) {
        struct question question = {
            "instruction",
            "",
            {{"bytes", buffer_text(&bytes)}, {"syntax", syntaxes[i]}, {"address", address}}};
        if (!is_placed)
            question.own[2].name = NULL;
        snapshot_ask(snapshot, &snapshot->instructions, &question);
    }
}

// The answer `code` in Intel's syntax, with the texts of its instructions in the other as `att`.
static void write_listing(struct request request, const char *id, const struct listing *intel,
                          const struct listing *att, struct part *part)
{
    struct parameter metric = {"metric", request.analysis->metric.name};
    part_begin_answer(part, &(struct question){"code", "", {metric, {"function", id}}});
    request.json = &part->json;
    request_write_scale(&request);
    json_open(request.json, "function", '{');
    listing_write_json(intel, request.json);
    json_close(request.json, '}');
    json_open(request.json, "att", '[');
    array_each (row, att->instructions)
        json_text(request.json, NULL, row->text);
    json_close(request.json, ']');
    part_end_answer(part);
}

static bool names_fields(const struct listing *listing)
{
    array_each (row, listing->instructions)
        if (listing_field_of(listing, row, &(struct named_field){0}))
            return true;
    return false;
}

static void count_code(struct snapshot *snapshot, const struct listing *listing)
{
    snapshot->code_count +=
        !snapshot->has_code[listing->function] && (listing->instructions || listing->lines);
    snapshot->has_code[listing->function] = true;
    array_each (file, listing->files)
        if (file->source.lines)
            map_put(&snapshot->sources, file->name, 1);
}

// Adds nothing if it would take more than the `room`, in bytes. Returns whether it added code that
// names fields.
static bool add_function(struct snapshot *snapshot, struct request request, function_id function,
                         size_t room)
{
    struct listing_options options = {.source_map = snapshot->options->source_map,
                                      .advice = document_advice(request.document),
                                      .omits_source = snapshot->options->omits_source};
    AUTO_FREE char *id = memory_format("%u", function);
    CLEANUP(part_deinit) struct part part = {0};
    CLEANUP(listing_deinit) struct listing listing, att;
    options.syntax = SYNTAX_INTEL;
    listing_init(&listing, request.analysis, function, &options);
    options.syntax = SYNTAX_ATT;
    listing_init(&att, request.analysis, function, &options);
    write_listing(request, id, &listing, &att, &part);
    size_t before = snapshot->parts.size;
    AUTO_FREE char *name = memory_format("code %s %s", id, request.analysis->metric.name);
    part_pack(&part, name, &snapshot->parts);
    if (snapshot->parts.size - before > room) {
        snapshot->parts.size = before;
        return false;
    }
    count_code(snapshot, &listing);
    array_each (row, listing.instructions)
        if (intern_count(&snapshot->explained) <
            (row->tally.cost.total ? MOST_EXPLAINED : MOST_COLD_EXPLAINED))
            explain(snapshot, &listing, row);
    return names_fields(&listing);
}

function_id *snapshot_add_code(struct snapshot *snapshot, struct request request,
                               struct code_limits limits)
{
    AUTO_ARRAY function_id *wanted = list_wanted(&request, limits.functions);
    AUTO_FREE bool *is_tried = ALLOCATE(bool, request.index->by_function.count);
    function_id *with_fields = NULL;
    size_t start = snapshot->parts.size;
    size_t tried = 0;
    array_each (function, wanted) {
        size_t used = snapshot->parts.size - start;
        // What little is left would mostly be tried in vain.
        if (tried == limits.functions || used > limits.bytes / 20 * 19)
            break;
        if (is_tried[*function])
            continue;
        is_tried[*function] = true;
        progress_update(snapshot->options->progress, "Listing code", tried++, limits.functions);
        if (add_function(snapshot, request, *function, limits.bytes - used))
            arrput(with_fields, *function);
    }
    return with_fields;
}

#include "views/layout_rows.h"

#include "advice/field_order.h"
#include "base/array.h"
#include "base/quantity.h"

enum { USUAL_LINE_BYTES = 64, SHORTEST_LINE_BYTES = 16, LONGEST_LINE_BYTES = 256 };

#define FIELD(key, type, member) COLUMN(key, NULL, type, struct layout_row, member)

static const struct column columns[] = {
    FIELD("kind", COLUMN_TEXT, kind),
    FIELD("struct", COLUMN_TEXT, owner),
    FIELD("name", COLUMN_TEXT, name),
    FIELD("type", COLUMN_TEXT, type),
    FIELD("offset", COLUMN_NUMBER, offset),
    FIELD("size", COLUMN_NUMBER, size),
    FIELD("bit_offset", COLUMN_OPTIONAL, bit_offset),
    FIELD("bit_size", COLUMN_OPTIONAL, bit_size),
    FIELD("weight", COLUMN_WEIGHT, weight),
    FIELD("loads", COLUMN_WEIGHT, loads),
    FIELD("stores", COLUMN_WEIGHT, stores),
    FIELD("hot", COLUMN_FLAG, is_hot),
    FIELD("in_union", COLUMN_FLAG, is_shared),
    FIELD("tighter_offset", COLUMN_OPTIONAL, tighter_offset),
    FIELD("function", COLUMN_TEXT, function),
    FIELD("function_id", COLUMN_OPTIONAL, function_id),
    FIELD("file", COLUMN_TEXT, place.file),
    FIELD("line", COLUMN_LINE, place.line),
    FIELD("alignment", COLUMN_OPTIONAL, alignment),
    FIELD("cache_line_bytes", COLUMN_OPTIONAL, line_bytes),
    FIELD("padding", COLUMN_OPTIONAL, padding),
    FIELD("hot_bytes", COLUMN_OPTIONAL, hot_bytes),
    FIELD("hot_lines", COLUMN_OPTIONAL, hot_lines),
    FIELD("tighter_size", COLUMN_OPTIONAL, tighter_size),
    FIELD("tighter_hot_lines", COLUMN_OPTIONAL, tighter_hot_lines),
    FIELD("tighter_order", COLUMN_TEXT, tighter_order),
    FIELD("message", COLUMN_TEXT, message),
    {0},
};

static const struct layout_row blank_row = {
    .bit_offset = CELL_UNKNOWN,
    .bit_size = CELL_UNKNOWN,
    .tighter_offset = CELL_UNKNOWN,
    .function_id = CELL_UNKNOWN,
    .alignment = CELL_UNKNOWN,
    .line_bytes = CELL_UNKNOWN,
    .padding = CELL_UNKNOWN,
    .hot_bytes = CELL_UNKNOWN,
    .hot_lines = CELL_UNKNOWN,
    .tighter_size = CELL_UNKNOWN,
    .tighter_hot_lines = CELL_UNKNOWN,
};

void layout_rows_begin(struct table *table)
{
    table->columns = columns;
    table->row_size = sizeof(struct layout_row);
    table->children_key = "fields";
    table->write_text = layout_write_text;
}

static const char *text_or_null(const struct names *names, string_id string)
{
    return string ? names_text(names, string) : NULL;
}

struct place layout_place_of(const struct profile_index *index, struct advice_place place,
                             const char **function, uint64_t *id)
{
    const struct location *location = &index->profile->names.locations[place.location];
    *function = place.location ? index->function_names[location->function] : NULL;
    *id = place.location ? location->function : CELL_UNKNOWN;
    return (struct place){module_name(&index->profile->modules[place.module]),
                          text_or_null(&index->profile->names, location->file), location->line};
}

static struct layout_row row_of_field(const struct profile_index *index,
                                      const struct field_heat *heat)
{
    static const char *const kinds[] = {[MEMBER_FIELD] = "field",
                                        [MEMBER_BIT_FIELD] = "bit-field",
                                        [MEMBER_BASE] = "base",
                                        [MEMBER_VTABLE_POINTER] = "vtable-pointer"};
    const struct names *names = &index->profile->names;
    const struct member *member = &heat->field.member;
    struct layout_row row = blank_row;
    row.head.depth = 1;
    row.kind = kinds[member->kind];
    row.owner = names_text(names, names->layouts.types[heat->field.owner].name);
    row.name = field_name(names, &heat->field);
    row.type = text_or_null(names, member->type_name);
    row.offset = member->offset_bits / 8;
    row.size = (member->offset_bits % 8 + member->size_bits + 7) / 8;
    if (member->kind == MEMBER_BIT_FIELD) {
        row.bit_offset = member->offset_bits % 8;
        row.bit_size = member->size_bits;
    }
    row.loads = heat->loads;
    row.stores = heat->stores;
    row.weight = heat->loads + heat->stores;
    row.is_hot = heat->is_hot;
    row.is_shared = heat->field.is_shared;
    row.place = layout_place_of(index, heat->place, &row.function, &row.function_id);
    return row;
}

static void add_gap(struct layout_row **rows, uint64_t start, uint64_t end, bool is_padding)
{
    if (start >= end)
        return;
    struct layout_row row = blank_row;
    row.head.depth = 1;
    row.kind = is_padding ? "padding" : "virtual-bases";
    row.name = is_padding ? "padding" : "virtual bases";
    row.owner = (*rows)->name;
    row.offset = start;
    row.size = end - start;
    (*rows)->padding += is_padding ? row.size : 0;
    arrput(*rows, row);
}

static void describe_order(const struct layout_row *whole, const struct field_order *order,
                           struct buffer *text)
{
    static const char *const reasons[] = {
        [ORDER_IS_BEST] = "No tighter order was found.",
        [ORDER_OF_UNION] = "Its members share their bytes, and code does not tell which it means.",
        [ORDER_OF_SYSTEM] = "A system header defines it, so no other order is given.",
        [ORDER_ON_PURPOSE] = "A member is aligned to a cache line, so its gaps are taken as meant.",
        [ORDER_UNUSUAL] =
            "Its offsets do not follow from its members alone, so no other order is given.",
    };
    if (whole->hot_bytes && whole->size > whole->line_bytes)
        buffer_format(text, "%s code uses %s of its %s bytes, in %s%s. ",
                      order->has_hot_bulk ? "Apart from large members, hot" : "Hot",
                      quantity_count(whole->hot_bytes).text, quantity_count(whole->size).text,
                      quantity_of(whole->hot_lines, "cache line").text,
                      whole->alignment < whole->line_bytes ? " if the object starts on one" : "");
    if (order->verdict != ORDER_IS_TIGHTER) {
        buffer_append_string(text, reasons[order->verdict]);
        return;
    }
    bool is_smaller = whole->tighter_size < whole->size;
    buffer_append_string(text, "A tighter order ");
    if (is_smaller)
        buffer_format(text, "takes %s bytes, %s fewer", quantity_count(whole->tighter_size).text,
                      quantity_count(whole->size - whole->tighter_size).text);
    if (whole->tighter_hot_lines < whole->hot_lines)
        buffer_format(text, "%shas the hot fields in %s", is_smaller ? ", and " : "",
                      quantity_of(whole->tighter_hot_lines, "line").text);
    buffer_append_string(text, ".");
}

static void set_order(struct table *table, const struct names *names, const struct type *type,
                      const struct field_order *order, struct layout_row *whole)
{
    AUTO_BUFFER struct buffer text = {0};
    whole->hot_bytes = order->hot_bytes;
    whole->hot_lines = order->hot_lines;
    if (order->verdict == ORDER_IS_TIGHTER) {
        whole->tighter_size = order->tighter_size;
        whole->tighter_hot_lines = order->tighter_hot_lines;
        array_each (index, order->members) {
            const struct member *member = &type->members[*index];
            buffer_format(&text, "%s%s", text.size ? ", " : "",
                          names_text(names, member->name ? member->name : member->type_name));
        }
        whole->tighter_order = table_keep(table, buffer_text(&text));
        text.size = 0;
    }
    describe_order(whole, order, &text);
    whole->message = table_keep(table, buffer_text(&text));
}

void layout_rows_add(struct table *table, const struct profile_index *index,
                     const struct struct_heat *heat)
{
    const struct names *names = &index->profile->names;
    const struct type *type = &names->layouts.types[heat->type];
    uint64_t line_bytes = index->profile->run.cache_line_bytes;
    if (line_bytes < SHORTEST_LINE_BYTES || line_bytes > LONGEST_LINE_BYTES)
        line_bytes = USUAL_LINE_BYTES;
    CLEANUP(field_order_deinit)
    struct field_order order = field_order_find(names, heat, line_bytes);

    struct layout_row whole = blank_row;
    whole.kind = type->kind == TYPE_UNION ? "union" : "struct";
    whole.owner = whole.name = names_text(names, type->name);
    whole.size = type->size;
    whole.weight = heat->weight;
    whole.is_hot = true;
    whole.place = (struct place){.file = text_or_null(names, type->file), .line = type->line};
    whole.alignment = type->alignment;
    whole.line_bytes = line_bytes;
    whole.padding = 0;
    set_order(table, names, type, &order, &whole);

    AUTO_ARRAY struct layout_row *rows = NULL;
    arrput(rows, whole);
    uint64_t end = 0;
    array_each (field, heat->fields) {
        struct layout_row row = row_of_field(index, field);
        if (order.offsets_bits)
            row.tighter_offset = order.offsets_bits[field - heat->fields] / 8;
        add_gap(&rows, end, row.offset, true);
        end = MAXIMUM(end, row.offset + row.size);
        rows->loads += row.loads;
        rows->stores += row.stores;
        arrput(rows, row);
    }
    add_gap(&rows, end, type->size, !fields_have_virtual_base(&names->layouts, heat->type));
    array_each (row, rows)
        table_add(table, row);
}

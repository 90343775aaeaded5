// The rows of the layout view: each struct, with its fields and its padding under it.
#pragma once

#include "advice/data_heat.h"
#include "views/table.h"

struct layout_row {
    struct row_head head;
    const char *kind;
    const char *owner; // the struct, or the base that declares the field
    const char *name;
    const char *type;
    uint64_t offset;
    uint64_t size;
    uint64_t bit_offset; // within the byte at `offset`
    uint64_t bit_size;
    uint64_t weight;
    uint64_t loads;
    uint64_t stores;
    bool is_hot;
    bool is_shared;
    uint64_t tighter_offset;
    const char *function; // of a field's heaviest access
    uint64_t function_id;
    struct place place; // of the same, or of a struct's definition

    // Of a struct.
    uint64_t alignment;
    uint64_t line_bytes;
    uint64_t padding;
    uint64_t hot_bytes;
    uint64_t hot_lines;
    uint64_t tighter_size;
    uint64_t tighter_hot_lines;
    const char *tighter_order;
    const char *message;
};

void layout_rows_begin(struct table *table);
void layout_rows_add(struct table *table, const struct profile_index *index,
                     const struct struct_heat *heat);
// The function and the line of a place; it has no function if that is all 0.
struct place layout_place_of(const struct profile_index *index, struct advice_place place,
                             const char **function, uint64_t *id);
void layout_write_text(const struct table *table, const struct terminal *terminal, FILE *out);

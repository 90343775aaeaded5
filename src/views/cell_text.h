// The numbers and places of a table, in words for people. Each appends to `text`.
#pragma once

#include "base/buffer.h"
#include "views/table.h"

enum { CELL_NARROWEST_TEXT = 8 }; // columns

void cell_format_number(const struct table *table, enum column_type type, uint64_t value,
                        struct buffer *text);
// Only the file's name is cut to fit: a part of a line number would pass for another.
void cell_format_place(struct place place, size_t room, struct buffer *text);

// How call counts are encoded and checked: the members of one chunk type.
#pragma once

#include "store/format.h"

size_t call_entries_count(const struct row_encoder *encoder);
void call_entries_encode(struct row_encoder *encoder, size_t row);
bool call_entries_decode(struct row_decoder *decoder);

size_t call_rows_count(const struct row_encoder *encoder);
void call_rows_encode(struct row_encoder *encoder, size_t row);
bool call_rows_decode(struct row_decoder *decoder);

// How renames (model/renames.h) are encoded and checked: the members of one chunk type.
#pragma once

#include "store/format.h"

size_t rename_rows_count(const struct row_encoder *encoder);
void rename_rows_encode(struct row_encoder *encoder, size_t row);
bool rename_rows_decode(struct row_decoder *decoder);

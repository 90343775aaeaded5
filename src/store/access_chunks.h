// The rows of the table of accesses.
#pragma once

#include "store/format.h"

size_t accesses_count(const struct row_encoder *encoder);
void accesses_encode(struct row_encoder *encoder, size_t row);
bool accesses_decode(struct row_decoder *decoder);

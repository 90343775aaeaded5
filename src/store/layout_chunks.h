// How the rows of `struct layouts` are encoded and checked.
#pragma once

#include "store/format.h"

size_t count_types(const struct row_encoder *encoder);
void encode_type(struct row_encoder *encoder, size_t row);
bool decode_type(struct row_decoder *decoder);

size_t count_data_uses(const struct row_encoder *encoder);
void encode_data_use(struct row_encoder *encoder, size_t row);
bool decode_data_use(struct row_decoder *decoder);

// How the rows of a series are encoded and checked: the members of two chunk types.
#pragma once

#include "store/format.h"

size_t events_count(const struct row_encoder *encoder);
void events_encode_sample(struct row_encoder *encoder, size_t row);
// The four columns of a sample, for a series of that type.
bool events_decode_instant(struct row_decoder *decoder, enum series_type type);
bool events_decode_sample(struct row_decoder *decoder);
void events_encode_span(struct row_encoder *encoder, size_t row);
bool events_decode_span(struct row_decoder *decoder);

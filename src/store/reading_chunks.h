// How the counter spreadsheet is encoded and checked: the members of two chunk types.
#pragma once

#include "store/format.h"

size_t read_events_count(const struct row_encoder *encoder);
void read_events_encode(struct row_encoder *encoder, size_t row);
bool read_events_decode(struct row_decoder *decoder);

size_t readings_count(const struct row_encoder *encoder);
void readings_encode(struct row_encoder *encoder, size_t row);
bool readings_decode(struct row_decoder *decoder);

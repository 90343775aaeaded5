// How the tables of a malloc trace are encoded and checked: the members of three chunk types.
#pragma once

#include "store/format.h"

size_t heaps_count(const struct row_encoder *encoder);
void heaps_encode(struct row_encoder *encoder, size_t row);
bool heaps_decode(struct row_decoder *decoder);
size_t origins_count(const struct row_encoder *encoder);
void origins_encode(struct row_encoder *encoder, size_t row);
bool origins_decode(struct row_decoder *decoder);
size_t heap_events_count(const struct row_encoder *encoder);
void heap_events_encode(struct row_encoder *encoder, size_t row);
bool heap_events_decode(struct row_decoder *decoder);

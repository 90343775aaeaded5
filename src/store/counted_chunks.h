// The rows of CNTD and WSMP: counted events, and their weighted samples.
#pragma once

#include "store/format.h"

size_t countings_count(const struct row_encoder *encoder);
void countings_encode(struct row_encoder *encoder, size_t row);
bool countings_decode(struct row_decoder *decoder);

void weighted_encode(struct row_encoder *encoder, size_t row);
bool weighted_decode(struct row_decoder *decoder);

// Expands data in zlib's format. Any thread.
#pragma once

#include "base/reader.h"

// `size` is the room in `out`, and becomes the number of bytes written. False if the data is
// damaged or does not fit.
bool inflate_into(struct bytes compressed, uint8_t *out, size_t *size);

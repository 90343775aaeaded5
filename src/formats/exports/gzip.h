// Writes a gzip file a piece at a time. One thread at a time.
#pragma once

#include <stdio.h>

#include "base/reader.h"

struct gzip_writer;

// The caller checks `out` for errors.
struct gzip_writer *gzip_begin(FILE *out);
void gzip_write(struct gzip_writer *writer, struct bytes bytes);
// Writes the rest, and frees the writer.
void gzip_end(struct gzip_writer *writer);

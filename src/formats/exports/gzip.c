#include "formats/exports/gzip.h"

#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/memory.h"

enum {
    LEVEL = 3, // the higher ones take several times as long, to save a tenth
    WINDOW_WITH_GZIP_HEADER = MAX_WBITS + 16,
    MEMORY_LEVEL = 8,
    PIECE_BYTES = 1 << 16,
};

struct gzip_writer {
    z_stream stream;
    FILE *out;
    uint8_t piece[PIECE_BYTES];
};

struct gzip_writer *gzip_begin(FILE *out)
{
    struct gzip_writer *writer = ALLOCATE(struct gzip_writer, 1);
    writer->out = out;
    int status = deflateInit2(&writer->stream, LEVEL, Z_DEFLATED, WINDOW_WITH_GZIP_HEADER,
                              MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    return memory_require(status == Z_OK ? writer : NULL);
}

static void compress_piece(struct gzip_writer *writer, struct bytes bytes, int flush)
{
    z_stream *stream = &writer->stream;
    stream->next_in = bytes.data;
    stream->avail_in = (uInt)bytes.size;
    do {
        stream->next_out = writer->piece;
        stream->avail_out = PIECE_BYTES;
        deflate(stream, flush);
        fwrite(writer->piece, 1, PIECE_BYTES - stream->avail_out, writer->out);
    } while (!stream->avail_out);
}

void gzip_write(struct gzip_writer *writer, struct bytes bytes)
{
    for (size_t offset = 0; offset < bytes.size; offset += PIECE_BYTES)
        compress_piece(writer, bytes_slice(bytes, offset, PIECE_BYTES), Z_NO_FLUSH);
}

void gzip_end(struct gzip_writer *writer)
{
    compress_piece(writer, (struct bytes){0}, Z_FINISH);
    deflateEnd(&writer->stream);
    free(writer);
}

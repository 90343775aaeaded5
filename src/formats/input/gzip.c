// The layer that undoes gzip (RFC 1952): any number of members, one after the other.
#define ZLIB_CONST
#include <inttypes.h>
#include <zlib.h>

#include "formats/input/input.h"

// Deflate expands up to 1,032 times, and profiles 5 to 200 times. So a bomb shows by its ratio
// within seconds, long before it would by its size.
#define MAX_EXPANDED_BYTES (UINT64_C(64) << 30)
#define UNSUSPECTED_BYTES (UINT64_C(128) << 20)

enum { MAX_RATIO = 400, GZIP_WINDOW_BITS = 16 + MAX_WBITS, STEP_BYTES = 1 << 20 };

struct gzip_layer {
    struct input_layer layer;
    z_stream stream;
    uint64_t taken_bytes;
    bool is_between_members;
};

static bool starts_member(struct input_stream *input)
{
    struct bytes head = input_peek(input, 3);
    return head.size >= 3 && memcmp(head.data, "\x1f\x8b\x08", 3) == 0;
}

// Tapes and archives pad a file with zeros.
static bool has_only_padding(struct input_stream *input)
{
    for (struct bytes block; (block = input_next(input)).size;)
        for (size_t i = 0; i < block.size; i++)
            if (block.data[i])
                return false;
    return true;
}

static bool start_next_member(struct gzip_layer *gzip, struct input_stream *input)
{
    if (starts_member(input->below)) {
        gzip->is_between_members = false;
        return inflateReset(&gzip->stream) == Z_OK;
    }
    if (!has_only_padding(input->below))
        input->damage = memory_format("The file is damaged: what follows byte %" PRIu64
                                      " is not gzip, and was not read.",
                                      gzip->taken_bytes);
    return false;
}

static char *describe_damage(const struct gzip_layer *gzip, int status)
{
    if (status == Z_BUF_ERROR)
        return memory_format("The file is incomplete: its gzip data is cut off at byte %" PRIu64
                             ", and was read up to there.",
                             gzip->taken_bytes);
    return memory_format("The file is damaged: its gzip data fails at byte %" PRIu64
                         " (%s). It was read up to there, and some of that may be wrong.",
                         gzip->taken_bytes,
                         gzip->stream.msg ? gzip->stream.msg : "no reason given");
}

// Returns whether there may be more.
static bool expand(struct gzip_layer *gzip, struct input_stream *input)
{
    if (input->damage || (gzip->is_between_members && !start_next_member(gzip, input)))
        return false;
    struct bytes packed = bytes_slice(input_peek(input->below, 1), 0, STEP_BYTES);
    gzip->stream.next_in = packed.data;
    gzip->stream.avail_in = (uInt)packed.size;
    int status = inflate(&gzip->stream, Z_NO_FLUSH);
    size_t taken = packed.size - gzip->stream.avail_in;
    input_skip(input->below, taken);
    gzip->taken_bytes += taken;
    gzip->is_between_members = status == Z_STREAM_END;
    if (status != Z_OK && status != Z_STREAM_END)
        input->damage = describe_damage(gzip, status);
    return !input->damage;
}

static struct error *check_size(const struct gzip_layer *gzip, const struct input_stream *input)
{
    uint64_t size = input->produced_bytes;
    struct error *error = NULL;
    if (size > MAX_EXPANDED_BYTES)
        error =
            error_new("%s expands to over %" PRIu64 " GiB", input->path, MAX_EXPANDED_BYTES >> 30);
    else if (size > UNSUSPECTED_BYTES && size / MAX_RATIO > gzip->taken_bytes)
        error = error_new("%s expands to over %" PRIu64 " MiB and %d times its size", input->path,
                          UNSUSPECTED_BYTES >> 20, MAX_RATIO);
    return error ? error_advise(error, "If you trust it, expand it with gunzip, and open that.")
                 : NULL;
}

static size_t fill(struct input_layer *layer, struct input_stream *input, uint8_t *out, size_t size)
{
    struct gzip_layer *gzip = CONTAINER_OF(layer, struct gzip_layer, layer);
    struct error *error = check_size(gzip, input);
    if (error) {
        input_fail(input, error);
        return 0;
    }
    gzip->stream.next_out = out;
    gzip->stream.avail_out = (uInt)size;
    for (bool has_more = true; has_more && gzip->stream.avail_out;)
        has_more = expand(gzip, input);
    return size - gzip->stream.avail_out;
}

static void deinit(struct input_layer *layer)
{
    inflateEnd(&CONTAINER_OF(layer, struct gzip_layer, layer)->stream);
}

void input_undo_gzip(struct input_stream *input)
{
    if (!starts_member(input))
        return;
    struct gzip_layer *gzip = ALLOCATE(struct gzip_layer, 1);
    gzip->layer = (struct input_layer){fill, deinit};
    // It fails only for want of memory.
    memory_require(inflateInit2(&gzip->stream, GZIP_WINDOW_BITS) == Z_OK ? gzip : NULL);
    input_push(input, &gzip->layer);
    input->is_compressed = true;
}

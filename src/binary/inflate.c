#include "binary/inflate.h"

#ifdef DOGFISH_LIBDEFLATE

#include <libdeflate.h>

bool inflate_into(struct bytes compressed, uint8_t *out, size_t *size)
{
    struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
    bool is_whole = state && libdeflate_zlib_decompress(state, compressed.data, compressed.size,
                                                        out, *size, size) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(state);
    return is_whole;
}

#else

#include <zlib.h>

bool inflate_into(struct bytes compressed, uint8_t *out, size_t *size)
{
    return uncompress(out, size, compressed.data, compressed.size) == Z_OK;
}

#endif

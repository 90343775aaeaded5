#include "remote/arrival.h"

#include <errno.h>

#include "base/file.h"
#include "store/format.h"
#include "store/reader.h"

struct error *arrival_open(const char *path, const char *title, struct arrival *arrival)
{
    *arrival = (struct arrival){0};
    return output_claim(path, title, &arrival->output);
}

struct error *arrival_open_copy(const char *original, struct arrival *arrival)
{
    *arrival = (struct arrival){0};
    return output_open_copy(original, &arrival->output);
}

// The least that the header of the file, or the next chunk, can take.
static struct error *measure_next(const struct arrival *arrival, size_t *size)
{
    struct bytes bytes = queue_bytes(&arrival->pending);
    struct store_chunk_header header = {0};
    bool is_first = !arrival->written_bytes;
    *size = is_first ? sizeof(struct store_file_header) : sizeof header;
    if (bytes.size < *size)
        return NULL;
    if (!is_first)
        memcpy(&header, bytes.data, sizeof header);
    *size += header.stored_size;
    if (is_first ? store_recognizes(bytes) : header.stored_size <= STORE_MAX_CHUNK_BYTES)
        return NULL;
    return error_new("what came for %s is not a recording", arrival->output.path);
}

struct error *arrival_add(struct arrival *arrival, struct bytes bytes)
{
    queue_add(&arrival->pending, bytes);
    for (;;) {
        size_t size;
        TRY(measure_next(arrival, &size));
        struct bytes pending = queue_bytes(&arrival->pending);
        if (pending.size < size)
            return NULL;
        if (!file_write_fully(arrival->output.descriptor, pending.data, size))
            return error_advise(error_from_errno(errno, "cannot write %s", arrival->output.path),
                                "Free some space, or record to another disk with -o.");
        queue_drop(&arrival->pending, size);
        arrival->written_bytes += size;
    }
}

static bool has_chunk(const struct arrival *arrival)
{
    return arrival->written_bytes > sizeof(struct store_file_header);
}

struct error *arrival_keep(struct arrival *arrival)
{
    return has_chunk(arrival) ? output_keep(&arrival->output) : NULL;
}

bool arrival_is_kept(const struct arrival *arrival)
{
    return has_chunk(arrival) && !output_is_draft(&arrival->output);
}

void arrival_close(struct arrival *arrival)
{
    output_close(&arrival->output);
    queue_deinit(&arrival->pending);
    arrival->written_bytes = 0;
}

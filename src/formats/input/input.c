#include "formats/input/input.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/quantity.h"
#include "binary/guarded_map.h"

#define MAX_HELD_PIPE_BYTES (UINT64_C(8) << 30)
#define MAX_HELD_EXPANDED_BYTES (UINT64_C(2) << 30)

// Small enough to still be in the cache when it is parsed.
enum { BLOCK_BYTES = 128 << 10 };

void input_init(struct input_stream *input, int descriptor, const char *path,
                struct progress *progress)
{
    *input = (struct input_stream){path, .descriptor = descriptor, .progress = progress};
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
        lseek(descriptor, 0, SEEK_CUR) == 0)
        input->file_bytes = (uint64_t)status.st_size;
}

void input_init_bytes(struct input_stream *input, struct bytes bytes, const char *path)
{
    *input = (struct input_stream){path, bytes, .descriptor = -1, .produced_bytes = bytes.size,
                                   .has_ended = true};
}

static void deinit_level(struct input_stream *input)
{
    if (input->layer && input->layer->deinit)
        input->layer->deinit(input->layer);
    free(input->layer);
    if (input->mapping)
        guarded_map_destroy(input->mapping, input->file_bytes);
    buffer_deinit(&input->block);
    error_free(input->error);
    free(input->damage);
}

void input_deinit(struct input_stream *input)
{
    deinit_level(input);
    for (struct input_stream *level = input->below, *below; level; level = below) {
        below = level->below;
        deinit_level(level);
        free(level);
    }
    *input = (struct input_stream){0};
}

void input_push(struct input_stream *input, struct input_layer *layer)
{
    struct input_stream *below = ALLOCATE(struct input_stream, 1);
    *below = *input;
    *input = (struct input_stream){below->path, .is_compressed = below->is_compressed,
                                   .layer = layer, .below = below, .descriptor = -1};
}

void input_fail(struct input_stream *input, struct error *error)
{
    if (input->error)
        error_free(error);
    else
        input->error = error;
    input_skip(input, input->unread.size);
    input->has_ended = true;
}

struct error *input_take_error(struct input_stream *input)
{
    struct error *error = input->error;
    input->error = NULL;
    return error;
}

static size_t fill_from_descriptor(struct input_stream *input, uint8_t *out, size_t size)
{
    ssize_t count;
    do
        count = read(input->descriptor, out, size);
    while (count < 0 && errno == EINTR);
    if (count < 0)
        input_fail(input, error_advise(error_from_errno(errno, "cannot read %s", input->path),
                                       "Give the path of a .dogfish file."));
    // Not before the first block has told the format: progress means that the file can be read.
    if (input->produced_bytes >= BLOCK_BYTES)
        progress_update(input->progress, "Reading", input->produced_bytes, input->file_bytes);
    return count < 0 ? 0 : (size_t)count;
}

// What ended the input below is the cause of whatever that did to this one.
static void inherit_ending(struct input_stream *input)
{
    struct input_stream *below = input->below;
    if (below->error)
        input_fail(input, input_take_error(below));
    if (below->damage)
        memory_replace_string(&input->damage, below->damage);
    below->damage = NULL;
}

// Adds a block after what is unread.
static void pull(struct input_stream *input)
{
    struct buffer *block = &input->block;
    if (input->unread.size && input->unread.data != block->data)
        memmove(block->data, input->unread.data, input->unread.size);
    block->size = input->unread.size;
    uint8_t *out = buffer_reserve(block, BLOCK_BYTES);
    input->unread = buffer_bytes(block);
    size_t count = input->layer ? input->layer->fill(input->layer, input, out, BLOCK_BYTES)
                                : fill_from_descriptor(input, out, BLOCK_BYTES);
    input->produced_bytes += count;
    input->unread.size += input->error ? 0 : count;
    input->has_ended |= !count;
    if (input->has_ended && input->below)
        inherit_ending(input);
}

struct bytes input_peek(struct input_stream *input, size_t size)
{
    while (input->unread.size < size && !input->has_ended)
        pull(input);
    return input->unread;
}

struct bytes input_next(struct input_stream *input)
{
    struct bytes block = input_peek(input, 1);
    input_skip(input, block.size);
    return block;
}

size_t input_read(struct input_stream *input, void *data, size_t size)
{
    size_t done = 0;
    while (done < size) {
        struct bytes part = bytes_slice(input_peek(input, 1), 0, size - done);
        if (!part.size)
            break;
        memcpy((uint8_t *)data + done, part.data, part.size);
        input_skip(input, part.size);
        done += part.size;
    }
    return done;
}

static void map_rest(struct input_stream *input)
{
    uint64_t offset = input->produced_bytes - input->unread.size;
    if (input->has_ended || input->file_bytes <= input->produced_bytes)
        return;
    input->mapping = guarded_map_create(input->descriptor, input->file_bytes);
    if (!input->mapping)
        return;
    input->unread =
        bytes_slice((struct bytes){input->mapping, input->file_bytes}, offset, UINT64_MAX);
    input->produced_bytes = input->file_bytes;
    input->has_ended = true;
}

struct bytes input_all(struct input_stream *input)
{
    map_rest(input);
    uint64_t most = input->is_compressed ? MAX_HELD_EXPANDED_BYTES : MAX_HELD_PIPE_BYTES;
    if (!input->has_ended && input_peek(input, most + 1).size > most)
        input_fail(input,
                   error_advise(error_new("%s holds over %" PRIu64 " GiB", input->path, most >> 30),
                                "Save it to a file without compression, and open that."));
    return input_next(input);
}

uint64_t input_stored_bytes(const struct input_stream *input)
{
    while (input->below)
        input = input->below;
    return MAXIMUM(input->file_bytes, input->produced_bytes);
}

void input_reject(struct input_stream *input, const char *noun, uint64_t number, const char *why)
{
    struct input_rejects *rejects = &input->rejects;
    if (!rejects->count || number < rejects->first)
        *rejects = (struct input_rejects){rejects->count, number, noun, why};
    rejects->count++;
}

void input_reject_line(struct input_stream *input, const char *why)
{
    input_reject(input, "line", input->line, why);
    if (input->ends_mid_line && !input->damage)
        input->damage = memory_format("%s ends in the middle of a line, so it is probably cut off.",
                                      input->path);
}

char *input_describe_rejects(const struct input_stream *input)
{
    const struct input_rejects *rejects = &input->rejects;
    if (!rejects->count)
        return NULL;
    bool is_one = rejects->count == 1;
    return memory_format("%s cannot be read, and %s left out. %s is %s %" PRIu64 ": %s",
                         quantity_of(rejects->count, rejects->noun).text, is_one ? "is" : "are",
                         is_one ? "That" : "The first", rejects->noun, rejects->first,
                         rejects->why);
}

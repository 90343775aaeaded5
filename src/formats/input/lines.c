#include <inttypes.h>

#include "formats/input/input.h"

// The offset of `byte` from `start` on, or else `end`.
static size_t find(struct bytes text, size_t start, size_t end, int byte)
{
    const uint8_t *found = start < end ? memchr(text.data + start, byte, end - start) : NULL;
    return found ? (size_t)(found - text.data) : end;
}

// A search for CR covers the rest of the block, so most files need one a block and not one a line.
static size_t find_break(struct input_stream *input, size_t start)
{
    struct bytes text = input->unread;
    input->clear_bytes = find(text, input->clear_bytes, text.size, '\r');
    return find(text, start, input->clear_bytes, '\n');
}

static void refuse_long_line(struct input_stream *input)
{
    input_fail(input,
               error_advise(error_new("%s, line %" PRIu64 ": it is longer than %d MiB", input->path,
                                      input->line + 1, INPUT_MAX_LINE_BYTES >> 20),
                            "If the file is damaged, copy or make it again."));
}

bool input_line(struct input_stream *input, struct bytes *line)
{
    size_t size = find_break(input, 0);
    // A CR at the end of a block may be half of a CRLF.
    while (size + 1 >= input->unread.size && !input->has_ended && size <= INPUT_MAX_LINE_BYTES) {
        input_peek(input, input->unread.size + 1);
        size = find_break(input, size);
    }
    if (size > INPUT_MAX_LINE_BYTES)
        refuse_long_line(input);
    struct bytes text = input->unread;
    bool has_break = size < text.size;
    if (!text.size || (!has_break && input->damage))
        return false;
    size_t taken = size + has_break;
    taken += taken < text.size && text.data[size] == '\r' && text.data[taken] == '\n';
    *line = (struct bytes){text.data, size};
    input->unread = (struct bytes){text.data + taken, text.size - taken};
    input->clear_bytes -= MINIMUM(taken, input->clear_bytes);
    input->ends_mid_line = !has_break;
    input->line++;
    return true;
}

#include "formats/input/json_stream.h"

static void look_at(struct json_stream *stream, struct bytes bytes)
{
    static const uint8_t nothing[1];
    stream->counted_to = bytes.size ? bytes.data : nothing;
    stream->cursor = (struct json_cursor){stream->counted_to, stream->counted_to + bytes.size};
}

struct json_stream json_stream_make(struct input_stream *input)
{
    struct json_stream stream = {input, .line = 1};
    look_at(&stream, input_peek(input, 1));
    return stream;
}

uint64_t json_stream_line(struct json_stream *stream)
{
    const uint8_t *at = stream->counted_to;
    for (; (at = memchr(at, '\n', (size_t)(stream->cursor.at - at))); at++)
        stream->line++;
    stream->counted_to = stream->cursor.at;
    return stream->line;
}

static void refuse(struct json_stream *stream, const char *what)
{
    unsigned long long line = json_stream_line(stream);
    input_fail(stream->input,
               error_advise(error_new("line %llu of %s holds %s", line, stream->input->path, what),
                            "dogfish reads no such JSON. Check what wrote it."));
    look_at(stream, (struct bytes){0});
}

// Doubles what is at hand, so that to parse it again costs no more than the reading does.
static bool pull_more(struct json_stream *stream)
{
    struct input_stream *input = stream->input;
    size_t left = (size_t)(stream->cursor.end - stream->cursor.at);
    if (left >= JSON_MAX_PIECE_BYTES)
        refuse(stream, "a value of over 256 MiB");
    json_stream_line(stream);
    input_skip(input, input->unread.size - MINIMUM(left, input->unread.size));
    look_at(stream, input_peek(input, MINIMUM(2 * left + 1, (size_t)JSON_MAX_PIECE_BYTES)));
    return input->unread.size > left;
}

int json_stream_peek_raw(struct json_stream *stream)
{
    return stream->cursor.at < stream->cursor.end || pull_more(stream) ? *stream->cursor.at : -1;
}

int json_stream_peek(struct json_stream *stream)
{
    while (!stream->input->error) {
        int next = json_skip_blanks(&stream->cursor);
        if (next == ',')
            stream->cursor.at++;
        else if (next >= 0 || !pull_more(stream))
            return next;
    }
    return -1;
}

enum json_fault json_stream_parse(struct json_stream *stream,
                                  void (*parse)(struct json_cursor *cursor, void *result),
                                  void *result, size_t *reach)
{
    struct json_cursor cursor;
    do {
        cursor = stream->cursor;
        parse(&cursor, result);
        *reach = (size_t)(cursor.at - stream->cursor.at);
    } while (cursor.fault == JSON_ENDS_EARLY && pull_more(stream));
    if (cursor.fault == JSON_TOO_DEEP)
        refuse(stream, "a value that is nested over 256 deep");
    if (!cursor.fault)
        stream->cursor = cursor;
    *reach = MINIMUM(*reach, (size_t)(stream->cursor.end - stream->cursor.at));
    return cursor.fault;
}

// JSON from an input, a piece at a time, so that only the largest piece has to fit in memory. One
// thread at a time.
#pragma once

#include "formats/input/input.h"
#include "formats/input/json_text.h"

enum { JSON_MAX_PIECE_BYTES = 256 << 20 };

struct json_stream {
    struct input_stream *input;
    struct json_cursor cursor; // in the bytes at hand; the caller may move it forwards
    const uint8_t *counted_to;
    uint64_t line; // at `counted_to`
};

struct json_stream json_stream_make(struct input_stream *input);
// Takes blanks and commas. Returns the byte after them, which it does not take; -1 at the end.
int json_stream_peek(struct json_stream *stream);
// The next byte as it is, or -1.
int json_stream_peek_raw(struct json_stream *stream);
// Runs `parse`, again whenever it has run out of bytes and more can be had. What it finds lasts
// until the next call. After a fault the stream stays where it was, and `*reach` says how many
// bytes on the fault is. Past a limit of size or depth, it fails the input.
enum json_fault json_stream_parse(struct json_stream *stream,
                                  void (*parse)(struct json_cursor *cursor, void *result),
                                  void *result, size_t *reach);
// The number of the line that it is at, from 1.
uint64_t json_stream_line(struct json_stream *stream);

// The bytes of a file, a pipe or memory, pulled a block at a time through layers that undo gzip and
// UTF-16. A failure looks like the end to whoever reads, and is kept for whoever opened the input,
// so a parser needs no checks of its own. One thread at a time.
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/progress.h"

enum { INPUT_MAX_LINE_BYTES = 16 << 20 };

struct input_stream;

// Makes bytes of the bytes of another input. A layer embeds this first, and is freed with free().
struct input_layer {
    // Writes up to `size` bytes, which is never under 4,096. Returns how many: 0 at the end.
    size_t (*fill)(struct input_layer *layer, struct input_stream *input, uint8_t *out,
                   size_t size);
    void (*deinit)(struct input_layer *layer); // may be NULL
};

// What a reader could make no sense of.
struct input_rejects {
    uint64_t count;
    uint64_t first;   // its number, from 1
    const char *noun; // static
    const char *why;  // of the first; static
};

struct input_stream {
    const char *path;    // for messages; borrowed
    struct bytes unread; // the part of the current block that is left
    uint64_t line;       // the number of the last one that input_line() gave
    struct error *error; // why it could not be read on
    char *damage;        // why it ended early, in whole sentences; what came before counts
    struct input_rejects rejects;
    bool is_compressed;
    bool ends_mid_line; // the last line that was given had no line break

    // Private.
    struct input_layer *layer; // NULL for a descriptor, and for memory
    struct input_stream *below;
    int descriptor; // borrowed, or -1
    struct progress *progress;
    struct buffer block;
    void *mapping;
    uint64_t produced_bytes;
    uint64_t file_bytes; // 0 for a pipe
    size_t clear_bytes;  // so many of `unread` are known to hold no CR
    bool has_ended;
};

// Each borrows its arguments. `progress` may be NULL.
void input_init(struct input_stream *input, int descriptor, const char *path,
                struct progress *progress);
void input_init_bytes(struct input_stream *input, struct bytes bytes, const char *path);
void input_deinit(struct input_stream *input);

// If it starts as gzip does, from now on it gives what that holds.
void input_undo_gzip(struct input_stream *input);
// From now on it gives UTF-8 without a byte order mark, if it was that or UTF-16.
void input_decode_text(struct input_stream *input);

// What any of these returns is valid until the next call of one.
// All that is at hand, without taking it: at least `size` bytes, unless the input ends sooner.
struct bytes input_peek(struct input_stream *input, size_t size);
// Takes the next block, of any size. Empty at the end.
struct bytes input_next(struct input_stream *input);
// Takes all that is left. A plain file is mapped, and anything else has to fit in memory.
struct bytes input_all(struct input_stream *input);
// Takes a line, without its LF, CRLF or CR. False at the end. It leaves out a last line that damage
// has cut, and fails at one of over INPUT_MAX_LINE_BYTES.
bool input_line(struct input_stream *input, struct bytes *line);
// Takes and copies up to `size` bytes. Returns how many: fewer only at the end.
size_t input_read(struct input_stream *input, void *data, size_t size);

// Takes bytes that input_peek() has shown.
static inline void input_skip(struct input_stream *input, size_t size)
{
    input->unread = bytes_slice(input->unread, size, UINT64_MAX);
    input->clear_bytes = 0;
}

// Ends the input, and takes over `error` unless there is one already.
void input_fail(struct input_stream *input, struct error *error);
// Hands over why it could not be read on, if there is such a reason.
struct error *input_take_error(struct input_stream *input);
// Counts a record that cannot be read: ("event", 12, "it has no time"). The strings are static.
void input_reject(struct input_stream *input, const char *noun, uint64_t number, const char *why);
// The same for the line that was taken last. If that has no line break, the input is damaged.
void input_reject_line(struct input_stream *input, const char *why);
// "3 lines cannot be read... The first is line 7: it has no weight", for free(); or NULL.
char *input_describe_rejects(const struct input_stream *input);
// Of the file as it is stored: its size, or what has come of a pipe.
uint64_t input_stored_bytes(const struct input_stream *input);

// For layers: puts one on top of what the input gave so far, which becomes `input->below`.
void input_push(struct input_stream *input, struct input_layer *layer);

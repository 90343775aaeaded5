// The profiles of other tools. Each format is told by its content, whatever the file is called.
// To add one, define its `struct foreign_format`, and give it a row in foreign_list.h.
#pragma once

#include "formats/input/input.h"
#include "formats/recording.h"

enum { FOREIGN_HEAD_BYTES = 256 << 10 };

// All borrowed, for the time of the reading. Gzip is undone.
struct foreign_file {
    const char *path;   // for messages
    struct bytes bytes; // all of a binary format; nothing of a text format
    const struct open_options *options;
    uint64_t modified_unix_ns; // 0 for a pipe
    // A text format pulls its UTF-8 from here. Any format tells it of records that it cannot read.
    // Its errors, damage and rejects reach the user without the reader's help.
    struct input_stream *input;
};

struct foreign_format {
    const char *name;
    // Gets the first FOREIGN_HEAD_BYTES, or the whole of a shorter file. Binary formats are asked
    // first.
    bool (*recognizes)(struct bytes head);
    // Fills an empty profile, with one series at least. Frames that it leaves without a name are
    // named afterwards. If `options->is_wary`, it opens no file that the input names.
    struct error *(*read)(const struct foreign_file *file, struct profile *profile);
    bool is_text;
};

#define FOREIGN(format) extern const struct foreign_format format;
#include "formats/foreign_list.h"
#undef FOREIGN

// Reads a recording, or a file of any of the formats, into an empty profile.
struct error *foreign_read(struct input_stream *input, uint64_t modified_unix_ns,
                           const struct open_options *options, struct profile *profile);
// The same from memory, and without opening a file that it names.
struct error *foreign_read_bytes(struct bytes bytes, const char *path, struct profile *profile);

// The profiles of other tools. Each format is told by its content, whatever the file is called.
#pragma once

#include "base/error.h"
#include "formats/recording.h"

enum { FOREIGN_HEAD_BYTES = 4096 };

// All borrowed, for the time of the reading.
struct foreign_file {
    const char *path;   // for messages
    struct bytes bytes; // all of it
    const struct open_options *options;
    uint64_t modified_unix_ns; // 0 for a pipe
};

struct foreign_format {
    const char *name;
    // Gets the first FOREIGN_HEAD_BYTES, or the whole of a shorter file.
    bool (*recognizes)(struct bytes head);
    // Fills an empty profile, with one series at least. Frames that it leaves without a name are
    // named afterwards. If `options->is_wary`, it opens no file that the input names.
    struct error *(*read)(const struct foreign_file *file, struct profile *profile);
};

// Reads a file or a pipe, from which the bytes of `taken` were read already.
struct error *foreign_read(int descriptor, struct bytes taken, const char *path,
                           const struct open_options *options, struct profile *profile);

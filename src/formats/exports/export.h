// Writes an analysis in the formats of other tools. To add one, define its `struct export_format`
// in a file of this folder, and give it a row in export_list.h.
#pragma once

#include <stdio.h>

#include "base/buffer.h"
#include "formats/recording.h"
#include "formats/source.h"
#include "query/analysis.h"

// All borrowed; zero for the usual.
struct export_options {
    bool shows_processes; // as a frame at the root
    bool shows_threads;
    // An array of what a reader must know before believing the numbers, each in whole sentences.
    // It goes into the file wherever the format has room.
    char **remarks;
    struct progress *progress;
    // For formats that show code.
    bool omits_source;
    struct source_rule *source_map; // an array
    struct buffer *message; // takes what the user should know of the file before passing it on
};

struct export_format {
    const char *name;
    const char *help;
    // The caller checks `out` for errors. Where this fails, it has written nothing.
    struct error *(*write)(const struct analysis *analysis, const struct export_options *options,
                           FILE *out);
    // Refuses what it cannot write, before any file is opened. May be NULL.
    struct error *(*check)(const struct export_options *options);
    const char *suffix; // of a file's name, after a dot; NULL for `name`
    bool is_binary;     // so it is kept off a terminal
    bool shows_code;    // so the files of other tools must look up code
};

#define EXPORT(format) extern const struct export_format format;
#include "formats/exports/export_list.h"
#undef EXPORT

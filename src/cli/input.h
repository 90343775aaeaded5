// What the commands that read a recording share: their options, and opening it.
#pragma once

#include "formats/recording.h"
#include "views/render.h"

// Zero it to begin with. It must not move once open.
struct input {
    struct open_options options;
    struct query query;
    struct recording recording;
    struct analysis analysis;
    struct notice *notices;
    bool wants_full_names;
};

// Their settings are a `struct input`.
extern const struct option_row input_options[];

// `path` is NULL for the newest recording.
struct error *input_open(struct input *input, const char *path);
void input_close(struct input *input);
// Standard output, with names as they were asked for.
struct terminal input_terminal(const struct input *input);
// For settings that begin with a `struct input`.
struct error *input_want_full_names(void *input, const char *value);
#define INPUT_FULL_NAMES_OPTION                                                \
    {                                                                          \
        "full-names", 0, NULL, "print C++ and Rust names whole, however long", \
            input_want_full_names                                              \
    }

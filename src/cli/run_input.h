// Gives every run of a repeated command the same standard input.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

enum run_input_kind {
    INPUT_NONE,
    INPUT_SHARED, // a terminal or another device
    INPUT_FILE,   // each run reads it from the same place
    INPUT_STREAM, // only the first run could have it, so none does
};

struct run_input {
    enum run_input_kind kind;
    off_t offset;
    bool is_told;
};

// Looks at our own.
struct run_input run_input_find(void);
// Call it before each run. It says once if a stream has data that no run will get.
void run_input_renew(struct run_input *input);

static inline bool run_input_is_withheld(const struct run_input *input)
{
    return input->kind == INPUT_NONE || input->kind == INPUT_STREAM;
}

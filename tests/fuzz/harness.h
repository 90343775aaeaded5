// What the two programs that run fuzz targets share: libFuzzer's, and the test suite's.
#pragma once

#include "fuzz.h"

struct fuzz_row {
    const char *name;
    const struct fuzz_target *target;
};

// Up to a row without a name.
extern const struct fuzz_row fuzz_rows[];

// Ends the program if there is none of that name.
const struct fuzz_row *harness_find(const char *name);
// The value of the argument `--name=VALUE`, given "--name=", or NULL.
const char *harness_option(char **arguments, const char *prefix);
// Cuts the process off from the user's files and from debuginfod. Once, before a target is used.
// It takes --tests=FOLDER, without which that is ./tests.
void harness_init(char **arguments);
void harness_set_replay(bool is_replay);
size_t harness_max_bytes(const struct fuzz_target *target);
// An array, which lasts as long as the process.
struct buffer *harness_seeds(void);
// Runs the target on a copy of the input, under a limit of CPU time.
void harness_run(const struct fuzz_target *target, struct bytes input);
// Ends the program if it cannot.
void harness_write(const char *path, struct bytes content);

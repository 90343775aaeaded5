// Fuzz targets. Each is a file `target_NAME.c` that defines `fuzz_NAME`, and a row of targets.c.
// The files in cases/NAME are further seeds, among them the inputs that once showed a fault.
#pragma once

#include "formats/input/importer.h"
#include "unit.h"

struct fuzz_target {
    // Gets a block of just that size. A crash, a leak, a hang or a failed fuzz_check() is a fault.
    void (*run)(struct bytes input);
    void (*make_seeds)(void);  // calls fuzz_add_seed(); may be NULL
    const char *const *words;  // what the format gives a meaning to, up to a NULL; may be NULL
    size_t max_bytes;          // of a mutation; 0 for 4096
    unsigned seeded_mutations; // how many the test suite runs
    // Takes the place of half of the mutations of bytes (mutate.h); may be NULL.
    void (*mutate)(uint64_t *random, struct buffer *input);
};

#define fuzz_check(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))

_Noreturn void fuzz_fail(const char *condition, const char *file, int line);
// These copy the seed.
void fuzz_add_seed(struct bytes seed);
void fuzz_add_text(const char *seed);
// The project's folder tests/, for make_seeds().
const char *fuzz_tests_folder(void);
// Ends the program if it cannot.
struct buffer fuzz_read_file(const char *path);
// Whether the input is a kept or named file, and so worth all that a target can do with it.
bool fuzz_is_replay(void);
// A folder of this process's own, which is also its $HOME. A target writes nowhere else.
const char *fuzz_folder(void);
// Replaces the file `name` in that folder. Returns its path, for free().
char *fuzz_write_file(const char *name, struct bytes content);
// Checks that an error, if there is one, names a cause, and frees it. Returns whether there was
// none.
bool fuzz_succeeds(struct error *error);

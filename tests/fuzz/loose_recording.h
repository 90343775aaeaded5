// A recording in a form that mutations do not break: marks stand in place of lengths, and nothing
// is compressed or has a checksum. It is the version as one byte, and then for each chunk:
//
//     LOOSE_CHUNK, the tag, its group and its number of rows, and for each column:
//     LOOSE_COLUMN, and the column
#pragma once

#include "fuzz.h"

#define LOOSE_CHUNK "\xfe#\xfe"
#define LOOSE_COLUMN "\xfe|\xfe"

extern const char *const loose_words[];

// Takes what comes before the next `mark`, and that too.
struct bytes loose_take_until(struct reader *input, const char *mark);
// The file that it stands for.
struct buffer loose_to_file(struct bytes loose);
// Of a sound file.
struct buffer loose_from_file(struct bytes file);
void loose_mutate(uint64_t *random, struct buffer *input);

// Passes small recordings of every kind and version to `take`.
void loose_each_example(void (*take)(struct bytes file));
// Adds each of those as a seed, in the loose form.
void loose_add_seeds(void);

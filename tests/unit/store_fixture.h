// Recordings in memory, for the tests of the file: written, cut into chunks, mutated and opened.
#pragma once

#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "base/file.h"
#include "formats/exports/export.h"
#include "formats/recording.h"
#include "store/format.h"
#include "store/mark_chunks.h"
#include "store/reader.h"
#include "store/writer.h"
#include "views/info.h"
#include "zone_fixture.h"

enum { HEADER_BYTES = sizeof(struct store_file_header), SAMPLES = 65 };

#define AUTO_PROFILE CLEANUP(profile_deinit)

extern const char *const batches[2];
extern const char machine_code[13];

struct buffer read_back(int descriptor);
// Writes batches of stacks as a recorder would, and leaves in `fixture` the tables that it wrote.
// It is a trace unless `events` is NULL.
struct buffer write_batches(struct fixture *fixture, const char *events, const char *const *stacks,
                            size_t count);
// The profile and its names, written at once.
struct buffer write_whole(struct profile *profile);
struct buffer example_file(void);
struct error *load(struct bytes bytes, struct profile *profile);
// Where each chunk starts, and then the end of the file.
size_t *find_chunks(const struct buffer *file);
void append_chunk(struct buffer *file, const char *tag, struct bytes content);
// Does what the commands do with a file. Returns whether it opened.
bool open_and_query(struct bytes bytes, uint64_t *seed);
// The checksum stops accidents only. Behind it, each decoder must check its own rows. Returns how
// many of the files opened.
size_t mutate_rows(struct buffer original, uint64_t rounds);

#define assert_same_rows(a, b)                               \
    do {                                                     \
        assert_int_equal(arrlenu(a), arrlenu(b));            \
        assert_memory_equal(a, b, arrlenu(a) * sizeof *(a)); \
    } while (0)

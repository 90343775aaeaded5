// The generated code that samples fell into, from all processes. It makes up one module, in which
// each piece has addresses of its own: the low 48 bits are the runtime address, and those above
// count the pieces that lay there before. One thread adds and places, and another may name.
#pragma once

#include <sys/stat.h>

#include "symbolize/archive.h"
#include "symbolize/script_names.h"

#define GENERATED_MODULE "[jit]"

enum { GENERATED_ADDRESS_BITS = 48, GENERATED_MOST_KEPT_BYTES = 512 << 10 };

// From `offset` on, a piece belongs to this line.
struct generated_line {
    uint64_t offset;
    uint32_t file; // in the piece's `files`
    uint32_t line;
    uint32_t inlined_at; // the number, from 1, of an earlier line; or 0
};

// A Java method that has lines in a piece: the piece's own, or one that was inlined.
struct generated_method {
    char *name;
    uint32_t first_line;  // 0 where it has none
    function_id function; // for this module
};

// All that it points to is owned.
struct generated_piece {
    char *name;
    bool is_doubtful; // the name lists what the code may have been
    uint64_t start;   // a runtime address
    uint64_t size;
    uint8_t *bytes;                   // NULL where they are not known
    struct generated_line *lines;     // an array, in order
    char **files;                     // an array
    struct generated_method *methods; // an array: empty, or one for each file
    struct root_set *roots;           // where those paths lead; NULL for our own root
    bool may_have_source;             // `told_by` is known
    struct stat told_by;              // the file that describes it, whose owner chose those paths

    uint64_t layer; // for this module: one more than the high bits, once all of it is placed
    bool is_archived;
    struct script_name script; // its file, if it has one, is also the last of `files`
};

struct generated;

struct generated *generated_create(void);
void generated_destroy(struct generated *generated);
// Takes over what `piece` points to. The result lasts as long as `generated`.
struct generated_piece *generated_add(struct generated *generated, struct generated_piece piece);
void generated_piece_deinit(struct generated_piece *piece);
// The module's address for a runtime address in the piece, or 0 once 65,535 pieces have lain there.
uint64_t generated_place(struct generated *generated, struct generated_piece *piece,
                         uint64_t runtime_address);

struct generated_request {
    struct frame frame;
    struct archive *archive;
    struct source_names *files;
    bool keeps_code;
    bool keeps_source;
};

// The frame must have an address from generated_place().
location_id generated_locate(struct generated *generated, struct generated_request request,
                             struct names *names);

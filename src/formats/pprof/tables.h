// A profile.proto, checked and indexed. Its parts refer to each other and come in any order, so
// all but the samples are gathered first. It borrows the file. One thread at a time.
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "base/map.h"
#include "formats/pprof/schema.h"
#include "formats/pprof/wire.h"

// The numbers of a message, by field.
struct pprof_numbers {
    uint64_t of[PPROF_FIELD_END];
};

// Messages that have an id as their first field.
struct pprof_table {
    struct bytes *rows; // an array
    struct map by_id;   // the row, plus 1
};

struct pprof_tables {
    struct bytes file;
    struct pprof_numbers numbers; // of the profile itself
    struct bytes *strings;        // an array
    struct bytes *sample_types;   // an array
    struct bytes period_type;
    uint64_t *comments; // an array
    struct pprof_table mappings;
    struct pprof_table functions;
    struct pprof_table locations;
    uint64_t sample_count;
    bool lacks_strings; // pprof_string() was asked for one that is not there
};

// Whether a file that starts with `head` is one. The format has no signature.
bool pprof_recognizes(struct bytes head);
// `path` is for messages. Deinit the tables after an error too.
struct error *pprof_tables_init(struct pprof_tables *tables, struct bytes file, const char *path);
void pprof_tables_deinit(struct pprof_tables *tables);
NEVER_NULL struct error *pprof_damaged(const char *path, const char *why);

struct pprof_numbers pprof_numbers(struct bytes message);
// Adds the numbers of a repeated field, packed or not, to an array. False if they are malformed.
bool pprof_append_numbers(const struct wire_field *field, uint64_t **numbers);
struct bytes pprof_string(struct pprof_tables *tables, uint64_t index);
// The same for free(). It ends at the first NUL.
char *pprof_copy_string(struct pprof_tables *tables, uint64_t index);
bool pprof_string_is(struct pprof_tables *tables, uint64_t index, const char *text);

// Writes the jitdump. Nothing is buffered, so a JVM that is killed loses no names. Any thread may
// call.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Grows as it is appended to. Zero it first, and free() `data`.
struct block {
    char *data;
    size_t size;
    size_t capacity;
    bool has_failed; // for want of memory
};

void block_append(struct block *block, const void *data, size_t size);
void block_append_text(struct block *block, const char *text);

struct dump_code {
    const char *name;
    const void *start;
    size_t size;
    bool has_bytes;
    struct block scopes; // the body of that record, or empty
};

bool dump_open(const char *path);
// False once dogfish is gone or a write has failed. The file is closed then.
bool dump_is_wanted(void);
void dump_add(const struct dump_code *code);
// Notes that some code will never run again, so that its room may be used anew.
void dump_note_unload(const void *start);
void dump_close(void);

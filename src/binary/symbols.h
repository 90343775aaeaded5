// The symbols of a module, by address. A zeroed table is empty. Names point into the images that
// they came from, which must outlive the table. One thread at a time.
#pragma once

#include "binary/image.h"

struct symbol {
    uint64_t address;
    uint64_t size;
    const char *name;
    uint32_t rank; // among aliases, the lowest is the name that people know
    bool is_code;
    bool is_size_guessed; // it was given none, and reaches to the next symbol
    bool is_chooser;      // an ifunc: it only picks the function that calls of its name go to
};

struct symbol_table {
    struct symbol *symbols;
    char **owned_names;
};

// Add symbols, then finish the table, then look up; adding again takes another finish.
void symbols_add_image(struct symbol_table *table, const struct image *image);
// A symbol of size 0 reaches to the next one, or to `limit` if that comes first.
void symbols_add(struct symbol_table *table, struct symbol symbol, uint64_t limit);
// A name made for a symbol of this table, which the table frees.
const char *symbols_own(struct symbol_table *table, char *name);
// Lower for the name that a program would use: `malloc` before `__libc_malloc`.
uint32_t symbols_rank(const char *name, bool is_exported);
void symbols_finish(struct symbol_table *table);
// Adds `name@plt` for each stub and `name@got` for each slot to a finished table, and finishes it.
void symbols_add_stubs(struct symbol_table *table, const struct image *image);

const struct symbol *symbols_find(const struct symbol_table *table, uint64_t address);
void symbols_deinit(struct symbol_table *table);

// The section of call stubs that holds `address`, or NULL.
const struct image_section *stubs_section_at(const struct image *image, uint64_t address);

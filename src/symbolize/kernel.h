// The running kernel as a module, with its symbols and its code.
#pragma once

#include "binary/symbols.h"

// What tells this boot of this machine from any other, for free(); NULL if it cannot be read.
char *kernel_boot_id(void);
// The path is for free().
struct module kernel_module(void);
// Whether /proc/kallsyms shows them to us.
bool kernel_shows_addresses(void);
// Adds to `table` and finishes it. It stays empty if the kernel hides its addresses, or if `module`
// comes from another boot.
void kernel_load_symbols(const struct module *module, struct symbol_table *table);
// The same from a copy of /proc/kallsyms.
void kernel_load_list(const char *path, struct symbol_table *table);

struct kernel_memory {
    // Returns how many bytes it could read.
    size_t (*read)(struct kernel_memory *memory, uint64_t address, size_t size, uint8_t *out);
    // As the kernel prints an address: "NAME+0xOFFSET/0xSIZE". It lasts until the next call. May be
    // NULL.
    const char *(*describe)(struct kernel_memory *memory, uint64_t address);
    // The address of a symbol, or 0. It is set whenever `describe` is.
    uint64_t (*find)(struct kernel_memory *memory, const char *name);
};

// Asks for one symbol, where listing them all takes the kernel a tenth of a second. It needs
// `describe`. The name is for free(); the symbol is zero where there is none.
struct symbol kernel_ask_symbol(struct kernel_memory *memory, uint64_t address);

// Reads the function at `address` into `storage`. Kernel symbols have no size, so `limit` is the
// distance to the next, and what follows the function's last instruction is left out.
struct bytes kernel_read_function(struct kernel_memory *memory, uint64_t address, size_t limit,
                                  struct buffer *storage);

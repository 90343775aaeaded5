// Names the addresses of Go code from the program's own table. That comes before symbols and DWARF,
// so a stripped program gets the same answers, and they are those of Go's own tools. One thread at
// a time.
#pragma once

#include "binary/symbols.h"

struct go_names;

// NULL unless `image`, which is borrowed, has Go code. Adds its functions to `symbols`.
struct go_names *go_names_open(const struct image *image, module_id module,
                               struct symbol_table *symbols);
void go_names_close(struct go_names *go);
// 0 if `address` is not in Go code. `go` may be NULL.
location_id go_names_locate(struct go_names *go, uint64_t address, struct names *names);

// The table of functions that every Go program carries for its runtime, stripped or not: their
// names, lines, inlined calls and frame sizes. It reads the formats of Go 1.16, 1.18 and 1.20,
// which later versions keep. Once open it does not change, so any thread may read it.
#pragma once

#include "binary/image.h"

// The tables that give a function a value at each address.
enum go_column {
    GO_FRAME_SIZE, // the bytes between the stack pointer and the return address
    GO_FILE,
    GO_LINE,
    GO_INLINED_CALL, // an index; negative in the function's own code
    GO_COLUMN_COUNT,
};

struct go_function {
    uint64_t start;
    uint64_t end; // includes the padding before the next
    const char *name;
    uint32_t name_id;
    uint32_t line; // of its declaration; 0 before Go 1.20
    bool may_switch_stack;
    uint32_t columns[GO_COLUMN_COUNT];
    uint32_t first_file;
    uint64_t inlined_calls; // their ELF address, or 0
};

struct go_inlined_call {
    const char *name;
    uint32_t name_id;
    uint32_t line;      // as in go_function
    uint64_t call_site; // an address that has the caller's position
};

// A value, which holds from the end of the run before.
struct go_run {
    uint64_t end;
    int32_t value;
};

struct go_table;

// NULL unless `image`, which is borrowed and may be NULL, has a sound table.
struct go_table *go_table_open(const struct image *image);
void go_table_close(struct go_table *table);

size_t go_table_count(const struct go_table *table);
// Both are false for damaged entries, and for C functions, which the table lists without
// describing.
bool go_table_function(const struct go_table *table, size_t index, struct go_function *function);
bool go_table_find(const struct go_table *table, uint64_t address, struct go_function *function);

// Replaces the contents of `runs`, an array. There is at most one for each byte of the function.
void go_table_runs(const struct go_table *table, const struct go_function *function,
                   enum go_column column, struct go_run **runs);
// -1 where there is none.
int32_t go_runs_value(const struct go_run *runs, uint64_t address);
// The path for a value of GO_FILE, or NULL.
const char *go_table_file(const struct go_table *table, const struct go_function *function,
                          int32_t value);
bool go_table_inlined_call(const struct go_table *table, const struct go_function *function,
                           int32_t index, struct go_inlined_call *call);

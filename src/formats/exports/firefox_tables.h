// The tables that all threads of a Firefox profile share: stacks, frames, functions, libraries and
// strings. Rows are added as they are asked for. They borrow the analysis.
#pragma once

#include "formats/exports/json_file.h"
#include "query/analysis.h"

// Of frames and markers.
enum firefox_category {
    FIREFOX_OTHER,
    FIREFOX_PROGRAM,
    FIREFOX_LIBRARY,
    FIREFOX_KERNEL,
    FIREFOX_WAITING,
    FIREFOX_ZONE,
    FIREFOX_SYSCALL,
    FIREFOX_FAULT,
    FIREFOX_INTERRUPT,
    FIREFOX_CATEGORY_COUNT
};

// The rows of one of our tables that are in use, numbered from 0 in the order of their first use.
struct used_rows {
    uint32_t *rows; // an array
    struct map numbers;
};

struct firefox_tables {
    const struct analysis *analysis;
    struct intern_table strings;
    struct used_rows calls;
    call_id *climb;
};

void firefox_tables_deinit(struct firefox_tables *tables);
// The row of a stack that the analysis keeps, which is not 0.
uint32_t firefox_stack(struct firefox_tables *tables, stack_id stack);
uint32_t firefox_string(struct firefox_tables *tables, const char *text);
// Writes "shared" and "libs", after which nothing may be asked for.
void firefox_tables_write(struct firefox_tables *tables, struct json_file *file);
// Writes a list of `count` times the same value, which is given as JSON.
void firefox_write_constants(struct json_file *file, const char *key, const char *value,
                             size_t count);

// The instructions that run just before and after one, found with neither symbols nor the start of
// its function, and at a cost that does not depend on the function's size. Any thread may call.
#pragma once

#include "binary/operation.h"

enum { PATH_MOST_BEFORE = 8, PATH_MOST_AFTER = 192 };

struct path_step {
    uint64_t address;
    struct operation operation;
};

// Both are arrays, in the order in which they run.
struct code_path {
    struct path_step *before; // those that fall through to it
    struct path_step *after;  // from itself on
    bool is_round; // `after` is the shortest way round an innermost loop; else it ends at a jump
};

// `code` is 64-bit, and lies at `start`. The path is empty if no instruction is at `address`.
struct code_path code_path_around(struct bytes code, uint64_t start, uint64_t address);
// The step of a round that sets the flags for its one branch backwards, or NULL.
const struct path_step *code_path_test(const struct code_path *path);
void code_path_deinit(struct code_path *path);

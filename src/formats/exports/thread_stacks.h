// The weight of an analysis by thread and stack, for the exports that keep lines and addresses and
// so cannot merge calls by function (query/merged_tree.h).
#pragma once

#include "formats/exports/export.h"

struct thread_stack {
    thread_id thread;
    call_id leaf;
    uint64_t weight; // never 0
};

// An array, by thread and then by call.
struct thread_stack *thread_stacks_list(const struct analysis *analysis);
// The frames that the options put above a thread's stacks, from the root: an array of strings.
char **thread_stacks_roots(const struct profile *profile, thread_id thread,
                           const struct export_options *options);

// What the files behind hot_code.h and memory_wait.h share.
#pragma once

#include "advice/memory_wait.h"
#include "base/array.h"

struct frame_weight {
    module_id module;
    uint64_t address;
    struct step_weight weight;
};

struct function_state {
    struct hot_function function;
    uint64_t *waits; // by step; made when first asked for
    enum wait_evidence evidence;
};

struct hot_code {
    struct frame_weight *frames; // an array, by module and address
    struct module_code *modules; // each is made when first asked for
    size_t module_count;
    struct function_state **by_code; // as is each of these
    size_t code_count;
    struct hot_function **hot_functions; // these four are arrays
    struct hot_function **hot_templates;
    struct hot_function **listed_functions;
    struct hot_loop **listed_loops;
};

// Moves the counts of each step back to the step that earned them, if the metric's samples skid.
void skid_undo(const struct hot_function *function, const struct metric *metric, uint64_t *counts);

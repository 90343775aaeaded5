// What the files behind data_uses.h share.
#pragma once

#include "binary/data_uses.h"
#include "binary/dataflow_graph.h"
#include "binary/debug_variables.h"

// That a variable tells what a value points to.
struct hint {
    const struct variable_place *place;
    uint32_t next;    // 1 + the value's next hint, or 0
    bool is_lasting;  // it holds wherever the value is, and not just where the variable is
    bool is_reloaded; // the value was loaded from that place
    bool is_read;
    struct pointing pointing; // once it is read; may have no type
};

struct inference {
    const struct data_sources *sources;
    const struct routine *routine;
    struct dataflow *flow;
    Dwarf_Die function;
    struct variable_place *places; // an array
    struct hint *hints;            // an array
    uint32_t *first_hints;         // by value: 1 + its first hint, or 0
    struct frame_step {
        bool is_in_frame;
        struct pointing variable; // what the base and displacement of its access point to
    } * frame_steps;              // by step
    struct pointing *meanings;    // by value
};

// Fills in `places`, the hints and `frame_steps`.
void inference_gather_hints(struct inference *inference);
struct pointing inference_read_hint(struct inference *inference, struct hint *hint);
// The variable at a fixed address; it has no type if there is none.
struct pointing inference_global_at(struct inference *inference, uint64_t address);
// What the pointer that `address` names points to; it has no type if that is no pointer.
struct pointing inference_follow(struct inference *inference, struct pointing address);

// Adds frames and stacks to a profile so that each is stored once. It must be the only one to add
// to those tables.
#pragma once

#include "model/profile.h"

struct stack_builder {
    struct profile *profile;
    struct map *frames; // by module, then by address
    // The children of a node form a tree, in which each further bit of a frame picks a side. Most
    // have one child, which comes right after them, so this is quicker and smaller than a hash
    // table.
    struct node_links {
        node_id first_child;
        node_id siblings[2];
        stack_id stack; // that ends in it
    } * links;          // an array, by node
};

frame_id stack_builder_frame(struct stack_builder *builder, module_id module, uint64_t address);
// `parent` is 0 for a root.
node_id stack_builder_node(struct stack_builder *builder, node_id parent, frame_id frame);
stack_id stack_builder_stack(struct stack_builder *builder, node_id leaf);
void stack_builder_deinit(struct stack_builder *builder);

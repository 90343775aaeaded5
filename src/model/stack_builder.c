#include "model/stack_builder.h"

#include "base/array.h"

frame_id stack_builder_frame(struct stack_builder *builder, module_id module, uint64_t address)
{
    while (arrlenu(builder->frames) <= module)
        arrput(builder->frames, (struct map){0});
    frame_id id = (frame_id)map_get(&builder->frames[module], address);
    if (!id) {
        id = (frame_id)arrlenu(builder->profile->frames);
        arrput(builder->profile->frames, ((struct frame){address, module}));
        map_put(&builder->frames[module], address, id);
    }
    return id;
}

static struct node_links *links_of(struct stack_builder *builder, node_id node)
{
    while (arrlenu(builder->links) <= node)
        arrput(builder->links, (struct node_links){0});
    return &builder->links[node];
}

node_id stack_builder_node(struct stack_builder *builder, node_id parent, frame_id frame)
{
    struct profile *profile = builder->profile;
    node_id fresh = (node_id)arrlenu(profile->nodes);
    links_of(builder, fresh);
    node_id *link = &builder->links[parent].first_child;
    for (frame_id bits = frame; *link; bits >>= 1) {
        if (profile->nodes[*link].frame == frame)
            return *link;
        link = &builder->links[*link].siblings[bits & 1];
    }
    arrput(profile->nodes, ((struct node){parent, frame}));
    return *link = fresh;
}

stack_id stack_builder_stack(struct stack_builder *builder, node_id leaf)
{
    stack_id *stack = &links_of(builder, leaf)->stack;
    if (!*stack) {
        *stack = (stack_id)arrlenu(builder->profile->stacks);
        arrput(builder->profile->stacks, leaf);
    }
    return *stack;
}

void stack_builder_deinit(struct stack_builder *builder)
{
    array_each (map, builder->frames)
        map_deinit(map);
    arrfree(builder->frames);
    arrfree(builder->links);
}

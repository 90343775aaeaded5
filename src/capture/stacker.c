#include "capture/stacker.h"

#include <xxhash.h>

#include "capture/procfs.h"
#include "model/markers.h"

enum { MOST_KNOWN_STACKS = 1 << 18 };

void stacker_deinit(struct stacker *stacker)
{
    stack_builder_deinit(&stacker->builder);
    arrfree(stacker->unwound.frames);
    map_deinit(&stacker->known);
}

void stacker_forget_nodes(struct stacker *stacker)
{
    arrfree(stacker->builder.links);
    map_deinit(&stacker->known);
}

node_id stacker_truncated(struct stacker *stacker)
{
    return stack_builder_node(&stacker->builder, 0, FRAME_TRUNCATED);
}

static node_id add_frame(struct stacker *stacker, node_id parent, struct unwound_frame frame)
{
    if (frame.source->original) {
        const struct detour *detour = rule_source_detour(frame.source, frame.address);
        frame =
            detour->is_counting
                ? (struct unwound_frame){&stacker->tasks->catalog->markers->rules, MARKER_COUNTING}
                : (struct unwound_frame){frame.source->original, detour->original};
    }
    module_id module = catalog_module_id(stacker->tasks->catalog, frame.source);
    return stack_builder_node(&stacker->builder, parent,
                              stack_builder_frame(&stacker->builder, module, frame.address));
}

static node_id add_marker(struct stacker *stacker, node_id parent, uint64_t marker)
{
    return add_frame(stacker, parent,
                     (struct unwound_frame){&stacker->tasks->catalog->markers->rules, marker});
}

// While the kernel takes a process down, or replaces its program, there is no user stack: the
// kernel's frames are the whole of it.
static bool has_no_user_stack(const struct task *task, const struct sample_event *sample)
{
    return task->exited_ns || task->program->is_loading ||
           (sample->is_in_system_call && !sample->user.memory.size && !sample->user.walked.size &&
            sample->user_stack_limit);
}

// The kernel's copy stops at the first page that is not mapped, such as the unused part of a local
// array. This sample stays cut, as the stack has moved on; mapping the pages saves the later ones.
static void handle_short_copy(struct run *run, const struct task *task,
                              const struct sample_event *sample, uint64_t missing_address)
{
    uint32_t count = 1 + sample->repeats;
    uint64_t sp = stack_capture_start(&sample->user);
    uint64_t needed = missing_address + sample->user.registers.word_size - sp;
    run->dropped_copy += sample->is_copy_dropped;
    if (sample->is_copy_dropped || !sample->user_stack_limit)
        return;
    if (needed > sample->user_stack_limit || needed < sample->user.memory.size) {
        run->too_deep += count;
        return;
    }
    run->unmapped_stack += count;
    procfs_map_pages(task->tid, sp + sample->user.memory.size, needed - sample->user.memory.size);
}

static node_id add_user_frames(struct stacker *stacker, struct task *task,
                               const struct sample_event *sample, bool is_in_kernel)
{
    struct program *program = task->program;
    struct unwound_stack *unwound = &stacker->unwound;
    struct run *run = &stacker->builder.profile->run;
    uint32_t count = 1 + sample->repeats;
    do
        unwind_stack(&program->space, &sample->user, unwound);
    while (unwound->end == UNWIND_UNMAPPED && tasks_repair_mappings(stacker->tasks, program));

    // The thread was taken from its work to run that, so it has no caller.
    if (arrlenu(unwound->frames) &&
        catalog_is_stub(stacker->tasks->catalog, unwound->frames->source, unwound->frames->address))
        return add_marker(stacker, 0, MARKER_COUNTING);
    node_id node = 0;
    if (run->stack_depth && arrlenu(unwound->frames) > run->stack_depth) {
        program->is_loading = false;
        arrsetlen(unwound->frames, run->stack_depth);
        run->over_depth += count;
        node = stacker_truncated(stacker);
    } else if (unwound->end == UNWIND_REACHED_ROOT) {
        program->is_loading = false;
        run->unverified += unwound->is_unverified ? count : 0;
    } else if (is_in_kernel && has_no_user_stack(task, sample)) {
        return 0;
    } else {
        program->is_loading = false;
        if (unwound->end == UNWIND_LEFT_COPY)
            handle_short_copy(run, task, sample, unwound->missing_address);
        run->other_stack += unwound->end == UNWIND_OTHER_STACK ? count : 0;
        run->mid_jump += unwound->end == UNWIND_MID_JUMP ? count : 0;
        node = stacker_truncated(stacker);
    }
    run->samples_32_bit += sample->user.registers.word_size == 4 ? count : 0;
    if (!arrlenu(unwound->frames)) {
        uint64_t pc =
            sample->user.registers.values[architecture_roles(sample->user.registers.word_size).pc];
        arrput(unwound->frames,
               ((struct unwound_frame){&stacker->tasks->catalog->unknown->rules, pc}));
    }
    for (size_t i = arrlenu(unwound->frames); i-- > 0;)
        node = add_frame(stacker, node, unwound->frames[i]);
    return node;
}

static node_id add_kernel_frames(struct stacker *stacker, node_id node,
                                 const struct sample_event *sample)
{
    struct bytes stack = sample->kernel_stack;
    for (size_t i = stack.size / sizeof(uint64_t); i-- > 0;) {
        uint64_t address;
        memcpy(&address, stack.data + i * sizeof address, sizeof address);
        node = add_frame(stacker, node,
                         (struct unwound_frame){&stacker->tasks->catalog->kernel->rules,
                                                address - (i > 0 || sample->is_in_tracer)});
    }
    return node;
}

static bool is_in_function(struct unwound_frame frame, struct unwound_frame other)
{
    struct cfi_entry entry;
    struct cfi_row row;
    return frame.source == other.source && other.source->image &&
           rule_source_row(other.source, other.address, &entry, &row) &&
           frame.address - entry.start < entry.end - entry.start;
}

// The stack is that of the interrupt, a few instructions after a precise event. By then the
// function may have called another, or have returned, and then its callers are unknown.
static node_id move_to_event(struct stacker *stacker, const struct task *task, uint64_t pc,
                             node_id node)
{
    const struct mapping *mapping = address_space_find(&task->program->space, pc);
    if (!mapping)
        return node;
    struct unwound_frame leaf = {mapping->source, pc - mapping->bias};
    array_each (frame, stacker->unwound.frames) {
        node = stacker->builder.profile->nodes[node].parent;
        if (frame->address == leaf.address ? frame->source == leaf.source
                                           : is_in_function(*frame, leaf))
            return add_frame(stacker, node, leaf);
    }
    return add_frame(stacker, stacker_truncated(stacker), leaf);
}

// As for a caller, the frame becomes the last byte of the instruction.
static node_id step_back(struct stacker *stacker, node_id node)
{
    const struct profile *profile = stacker->builder.profile;
    struct node leaf = profile->nodes[node];
    struct frame frame = profile->frames[leaf.frame];
    if (leaf.frame == FRAME_TRUNCATED || profile->modules[frame.module].kind == MODULE_MARKERS)
        return node;
    return stack_builder_node(
        &stacker->builder, leaf.parent,
        stack_builder_frame(&stacker->builder, frame.module, frame.address - 1));
}

// A traced program comes by the same few stacks again and again.
static node_id recall_user_frames(struct stacker *stacker, struct task *task,
                                  const struct sample_event *sample, bool is_in_kernel)
{
    const struct stack_capture *user = &sample->user;
    if (!user->walked.size || sample->user_stack_limit)
        return add_user_frames(stacker, task, sample, is_in_kernel);
    uint64_t seed = rule_table_mix(task->program->space.version) ^ user->rest.pc;
    uint64_t key = XXH3_64bits_withSeed(user->walked.data, user->walked.size, seed);
    uint64_t *over_depth = &stacker->builder.profile->run.over_depth;
    uint64_t known = map_get(&stacker->known, key);
    *over_depth += known >> 32;
    if (known)
        return (node_id)known;
    uint64_t earlier_count = *over_depth;
    node_id node = add_user_frames(stacker, task, sample, is_in_kernel);
    if (stacker->known.count >= MOST_KNOWN_STACKS)
        map_deinit(&stacker->known);
    bool is_cut = *over_depth != earlier_count;
    if (stacker->unwound.end == UNWIND_REACHED_ROOT && !stacker->unwound.is_unverified &&
        (is_cut || arrlenu(stacker->unwound.frames) > 1))
        map_put(&stacker->known, key, map_pair(is_cut, node));
    return node;
}

node_id stacker_add(struct stacker *stacker, struct task *task, const struct sample_event *sample,
                    bool is_in_kernel)
{
    node_id node = 0;
    if (sample->is_kernel_stack_cut)
        node = stacker_truncated(stacker);
    else if (sample->user.registers.word_size && sample->event_pc && !is_in_kernel)
        node = move_to_event(stacker, task, sample->event_pc,
                             add_user_frames(stacker, task, sample, false));
    else if (sample->user.registers.word_size)
        node = recall_user_frames(stacker, task, sample, is_in_kernel);
    node = add_kernel_frames(stacker, node, sample);
    node = sample->is_after_event ? step_back(stacker, node) : node;
    jit_see_stack(stacker->tasks->jit, task->program->jit, node);
    return sample->is_in_tracer ? add_marker(stacker, node, MARKER_TRACING) : node;
}

stack_id stacker_mark(struct stacker *stacker, node_id parent, uint64_t marker)
{
    return stack_builder_stack(&stacker->builder, add_marker(stacker, parent, marker));
}

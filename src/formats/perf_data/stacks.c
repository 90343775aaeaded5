#include "formats/perf_data/stacks.h"

#include <xxhash.h>

#include "capture/perf/registers.h"

enum { WORD = sizeof(uint64_t), FRAME_CACHE_BITS = 15, STACK_CACHE_BITS = 14 };

struct known_frame {
    uint64_t runtime_address;
    uint64_t space_version;
    frame_id frame;
};

struct known_stack {
    uint64_t hash;
    stack_id stack;
};

// The parts of a call chain, each leaf first.
struct chain {
    struct bytes kernel;
    struct bytes user;
    bool is_full;
    bool has_other_part; // of a guest, or one that was put off to a later record
};

void stacks_deinit(struct stacks *stacks)
{
    stack_builder_deinit(&stacks->builder);
    arrfree(stacks->unwound.frames);
    arrfree(stacks->frames);
    free(stacks->known_frames);
    free(stacks->known_stacks);
}

static frame_id frame_at(struct stacks *stacks, struct place place)
{
    return stack_builder_frame(&stacks->builder, modules_row(stacks->modules, place.module),
                               place.address);
}

static void push(struct stacks *stacks, const struct recorded_sample *sample, bool is_in_kernel,
                 uint64_t runtime_address)
{
    const struct address_space *space =
        is_in_kernel ? &stacks->modules->kernel_space : sample->space;
    // An empty space has the version 0, whichever it is.
    uint64_t version = space->version * 2 + is_in_kernel;
    uint64_t hash = (runtime_address + (version << 20)) * 0x9e3779b97f4a7c15U;
    struct known_frame *known = &stacks->known_frames[hash >> (64 - FRAME_CACHE_BITS)];
    if (!known->frame || known->runtime_address != runtime_address ||
        known->space_version != version) {
        struct place place = modules_find(stacks->modules, space, is_in_kernel, runtime_address);
        *known = (struct known_frame){runtime_address, version, frame_at(stacks, place)};
    }
    arrput(stacks->frames, known->frame);
}

static struct chain split_chain(const struct recorded_sample *sample)
{
    struct bytes words = sample->fields.chain;
    struct chain chain = {0};
    struct bytes other = {0};
    struct bytes *part = sample->mode == PERF_RECORD_MISC_KERNEL ? &chain.kernel : &chain.user;
    size_t count = 0;
    for (struct reader reader = reader_of(words); reader.left;) {
        const uint8_t *start = reader.next;
        uint64_t word = record_u64(&reader, sample->format->is_swapped);
        if (word < PERF_CONTEXT_MAX) {
            part->data = part->size ? part->data : start;
            part->size += WORD;
            count++;
            continue;
        }
        part = word == PERF_CONTEXT_KERNEL && !chain.kernel.size ? &chain.kernel
               : word == PERF_CONTEXT_USER && !chain.user.size   ? &chain.user
                                                                 : &other;
        chain.has_other_part |= part == &other;
    }
    uint16_t limit = sample->attributes->sample_max_stack;
    chain.is_full = count == (limit ? limit : PERF_MAX_STACK_DEPTH);
    return chain;
}

// A precise sample knows its own address better than its chain does, so that replaces the first.
static void push_chain(struct stacks *stacks, const struct recorded_sample *sample,
                       bool is_in_kernel, struct bytes part)
{
    bool is_leaf = !arrlenu(stacks->frames);
    if (is_leaf && sample->format->sample_type & PERF_SAMPLE_IP)
        push(stacks, sample, is_in_kernel, sample->fields.ip);
    else if (part.size || is_leaf)
        push(stacks, sample, is_in_kernel, record_word(part, 0, sample->format->is_swapped));
    for (struct reader callers = reader_of(bytes_slice(part, WORD, part.size)); callers.left;)
        push(stacks, sample, is_in_kernel, record_u64(&callers, sample->format->is_swapped) - 1);
}

// Where code keeps no frame pointer, the kernel goes on to read words that are no addresses.
static struct bytes drop_junk(const struct recorded_sample *sample, struct bytes part)
{
    while (part.size > WORD &&
           !address_space_find(sample->space,
                               record_word(part, part.size / WORD - 1, sample->format->is_swapped) -
                                   1))
        part.size -= WORD;
    return part;
}

// Returns whether it reached the root.
static bool push_unwound(struct stacks *stacks, const struct recorded_sample *sample)
{
    struct sample_event event = {0};
    record_decode_user_stack(&sample->fields, sample->format, &event);
    struct unwound_stack *unwound = &stacks->unwound;
    unwind_stack(sample->space, &event.user, unwound);
    // While the kernel replaces a program or takes it down, its own frames are the whole stack.
    bool is_leaf = !arrlenu(stacks->frames);
    if (!is_leaf && (!arrlenu(unwound->frames) || !event.user.memory.size))
        return true;
    if (is_leaf)
        push_chain(stacks, sample, false, (struct bytes){0});
    for (size_t i = is_leaf; i < arrlenu(unwound->frames); i++) {
        struct unwound_frame frame = unwound->frames[i];
        arrput(stacks->frames,
               frame_at(stacks, (struct place){known_module_of(frame.source), frame.address}));
    }
    struct run *run = &stacks->builder.profile->run;
    bool is_full = event.user.memory.size == event.user_stack_limit;
    run->too_deep += unwound->end == UNWIND_LEFT_COPY && is_full;
    run->unmapped_stack += unwound->end == UNWIND_LEFT_COPY && !is_full;
    run->other_stack += unwound->end == UNWIND_OTHER_STACK;
    run->mid_jump += unwound->end == UNWIND_MID_JUMP;
    run->unverified += unwound->end == UNWIND_REACHED_ROOT && unwound->is_unverified;
    run->samples_32_bit += event.user.registers.word_size == 4;
    run->stack_copy_bytes = MAXIMUM(run->stack_copy_bytes, event.user_stack_limit);
    return unwound->end == UNWIND_REACHED_ROOT;
}

// Each branch is a call that has not returned. Returns whether there was room for more.
static bool push_branches(struct stacks *stacks, const struct recorded_sample *sample)
{
    size_t count = sample->fields.branches.size / RECORD_BRANCH_BYTES;
    for (size_t i = 0; i < count; i++)
        push(stacks, sample, false,
             record_branch(sample->fields.branches, i, sample->format->is_swapped).from);
    uint32_t depth = stacks->modules->description->branch_depth;
    return depth ? count < depth : count != 16 && count != 32;
}

static bool has_call_branches(const struct recorded_sample *sample)
{
    return sample->format->sample_type & PERF_SAMPLE_BRANCH_STACK &&
           sample->format->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK;
}

// Returns false if the stack is known to be cut.
static bool push_user(struct stacks *stacks, const struct recorded_sample *sample,
                      const struct chain *chain)
{
    const struct record_format *format = sample->format;
    struct stack_tally *tally = &stacks->tally;
    if (format->sample_type & PERF_SAMPLE_STACK_USER && sample->fields.registers.size &&
        !chain->user.size) {
        if (description_is_native(stacks->modules->description) &&
            perf_registers_suffice(format->register_mask)) {
            tally->copied++;
            return push_unwound(stacks, sample);
        }
        tally->foreign_copies++;
        push_chain(stacks, sample, false, (struct bytes){0});
        return false;
    }
    bool is_whole;
    if (has_call_branches(sample)) {
        tally->branched++;
        push_chain(stacks, sample, false, bytes_slice(chain->user, 0, WORD));
        is_whole = push_branches(stacks, sample);
    } else {
        struct bytes sound = drop_junk(sample, chain->user);
        push_chain(stacks, sample, false, sound);
        is_whole = !chain->is_full || sound.size < chain->user.size;
    }
    tally->at_limit += !is_whole;
    return is_whole && !chain->has_other_part;
}

static stack_id build(struct stacks *stacks, const struct recorded_sample *sample)
{
    array_clear(stacks->frames);
    bool is_whole = true;
    if (sample->mode == PERF_RECORD_MISC_KERNEL || sample->mode == PERF_RECORD_MISC_USER ||
        sample->mode == PERF_RECORD_MISC_CPUMODE_UNKNOWN) {
        struct chain chain = split_chain(sample);
        if (sample->mode == PERF_RECORD_MISC_KERNEL)
            push_chain(stacks, sample, true, chain.kernel);
        is_whole = push_user(stacks, sample, &chain);
    } else {
        const char *name = sample->mode == PERF_RECORD_MISC_HYPERVISOR ? "[hypervisor]" : "[guest]";
        struct known_module *module =
            modules_find_named(stacks->modules, MODULE_ANONYMOUS, name, (struct build_id){0});
        arrput(stacks->frames, frame_at(stacks, (struct place){module, sample->fields.ip}));
    }
    node_id node = is_whole ? 0 : stack_builder_node(&stacks->builder, 0, FRAME_TRUNCATED);
    for (size_t i = arrlenu(stacks->frames); i-- > 0;)
        node = stack_builder_node(&stacks->builder, node, stacks->frames[i]);
    return stack_builder_stack(&stacks->builder, node);
}

stack_id stacks_add(struct stacks *stacks, const struct recorded_sample *sample)
{
    if (!stacks->known_frames) {
        stacks->known_frames = ALLOCATE(struct known_frame, 1 << FRAME_CACHE_BITS);
        stacks->known_stacks = ALLOCATE(struct known_stack, 1 << STACK_CACHE_BITS);
    }
    const struct record_sample *fields = &sample->fields;
    if (sample->format->sample_type & PERF_SAMPLE_STACK_USER || has_call_branches(sample))
        return build(stacks, sample);
    stacks->tally.chained += fields->chain.size > 0;
    stacks->tally.bare += !(sample->format->sample_type & PERF_SAMPLE_CALLCHAIN);

    // Programs come by the same chains again and again.
    uint64_t context[] = {fields->ip, sample->mode, sample->space->version,
                          stacks->modules->kernel_space.version};
    uint64_t hash = XXH3_64bits_withSeed(fields->chain.data, fields->chain.size,
                                         XXH3_64bits(context, sizeof context));
    struct known_stack *known = &stacks->known_stacks[hash >> (64 - STACK_CACHE_BITS)];
    if (known->stack && known->hash == hash)
        return known->stack;
    uint64_t at_limit = stacks->tally.at_limit;
    stack_id stack = build(stacks, sample);
    if (at_limit == stacks->tally.at_limit)
        *known = (struct known_stack){hash, stack};
    return stack;
}

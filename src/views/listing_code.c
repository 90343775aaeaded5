// The assembly of a listing: which pieces of code it shows, their instructions and their loops.
#include <inttypes.h>

#include "base/array.h"
#include "binary/routine.h"
#include "views/listing.h"

enum {
    MOST_HOSTS = 12,  // of the functions that it was inlined into, the heaviest
    HOST_CONTEXT = 4, // instructions of a host that stand on either side of the function's own
};

// The outermost level of an inline chain that is in `function`, or 0.
static location_id level_in(const struct names *names, location_id location, function_id function)
{
    location_id found = 0;
    for (; location; location = names->locations[location].inlined_at)
        found = names->locations[location].function == function ? location : found;
    return found;
}

// The function's own parts come first, and its entry before its cold part.
static int compare_blocks(const void *left, const void *right)
{
    const struct listing_block *a = left;
    const struct listing_block *b = right;
    if (!a->call_site != !b->call_site)
        return a->call_site ? 1 : -1;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight)
                                  : COMPARE(a->code->address, b->code->address);
}

static void choose_blocks(struct listing *listing, const struct module_code *module,
                          module_id shown, const uint64_t *weights)
{
    const struct profile_index *index = listing->analysis->index;
    const struct names *names = module->names;
    struct map rows = {0};
    for (site_id site = SITE_NO_CALLER + 1; site < arrlenu(index->site_frames); site++) {
        frame_id frame = index->site_frames[site];
        const struct code *code =
            weights[site] && index->profile->frames[frame].module == shown
                ? module_code_find(module, index->profile->frames[frame].address)
                : NULL;
        if (!code)
            continue;
        if (!map_get(&rows, code->address)) {
            location_id own = level_in(names, names->frame_locations[frame], listing->function);
            arrput(listing->blocks, ((struct listing_block){code, code_owner(names, code),
                                                            names->locations[own].inlined_at}));
            map_put(&rows, code->address, arrlenu(listing->blocks));
        }
        listing->blocks[map_get(&rows, code->address) - 1].weight += weights[site] - 1;
    }
    map_deinit(&rows);
    array_sort(listing->blocks, compare_blocks);
    size_t count = 0;
    for (size_t hosts = 0; count < arrlenu(listing->blocks); count++)
        if (listing->blocks[count].call_site &&
            (++hosts > MOST_HOSTS || (count && !listing->blocks[count].weight)))
            break;
    if (listing->blocks)
        arrsetlen(listing->blocks, count);
}

static struct bytes bytes_at(const struct code *code, uint32_t offset)
{
    return (struct bytes){code->bytes + offset, code->size - offset};
}

static struct listing_instruction *make_rows(const struct listing *listing, uint32_t block,
                                             const struct routine *routine)
{
    const struct names *names = &listing->analysis->index->profile->names;
    struct listing_instruction *rows = NULL;
    array_each (step, routine->steps) {
        struct listing_instruction row = {block, (uint32_t)(step->address - routine->code->address),
                                          step->operation.instruction, .location = step->location};
        row.own = level_in(names, row.location, listing->function);
        arrput(rows, row);
    }
    return rows;
}

// 1 + the row of `count` that holds `offset`, or 0.
static uint32_t row_at(const struct listing_instruction *rows, size_t count, uint64_t offset)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (rows[middle].offset <= offset)
            low = middle + 1;
        else
            count = middle;
    }
    return low && offset - rows[low - 1].offset < rows[low - 1].decoded.size ? (uint32_t)low : 0;
}

static uint32_t jump_target(const struct listing_instruction *rows, size_t count,
                            const struct code *code, const struct instruction *jump)
{
    bool is_jump = jump->flow == FLOW_JUMP || jump->flow == FLOW_BRANCH;
    return is_jump && jump->target ? row_at(rows, count, jump->target - code->address) : 0;
}

static void add_loops(struct listing *listing, const struct routine *routine,
                      struct listing_instruction *rows)
{
    uint32_t before = (uint32_t)arrlenu(listing->loops);
    array_each (loop, routine->loops)
        arrput(listing->loops, ((struct listing_loop){loop->parent ? before + loop->parent : 0,
                                                      loop->depth, .first_offset = UINT32_MAX}));
    for (size_t i = 0; i < arrlenu(rows); i++) {
        rows[i].loop = routine->steps[i].loop ? before + routine->steps[i].loop : 0;
        for (uint32_t at = rows[i].loop; at; at = listing->loops[at - 1].parent) {
            struct listing_loop *loop = &listing->loops[at - 1];
            loop->first_offset = MINIMUM(loop->first_offset, rows[i].offset);
            loop->last_offset = rows[i].offset;
        }
    }
}

static void describe(const struct module_code *module, const struct code *code, enum syntax syntax,
                     struct listing_instruction *row)
{
    uint64_t target = row->decoded.target;
    const struct code *reached = target ? module_code_find(module, target) : NULL;
    bool is_local =
        reached && reached == code && (row->decoded.flow != FLOW_CALL || target != code->address);
    AUTO_FREE char *local = is_local ? memory_format("+0x%" PRIx64, target - code->address) : NULL;
    struct address_names names = {local ? local : module_code_label(module, target),
                                  module_code_label(module, row->decoded.memory)};
    if (reached && !is_local && reached->address == target) {
        row->called = code_owner(module->names, reached);
        names.target = names_text(module->names, module->names->functions[row->called].name);
    }
    struct buffer text = {0};
    if (!disassembly_format(bytes_at(code, row->offset), code->address + row->offset, syntax, names,
                            &text))
        buffer_format(&text, ".byte 0x%02x", code->bytes[row->offset]);
    row->text = buffer_take_text(&text);
}

static bool is_near_own(const struct listing_instruction *rows, size_t index)
{
    for (size_t i = index - MINIMUM(index, (size_t)HOST_CONTEXT);
         i <= index + HOST_CONTEXT && i < arrlenu(rows); i++)
        if (rows[i].own)
            return true;
    return false;
}

static void add_block(struct listing *listing, const struct module_code *module, uint32_t block,
                      enum syntax syntax)
{
    const struct code *code = listing->blocks[block].code;
    CLEANUP(routine_deinit) struct routine routine;
    routine_init(&routine, module, code);
    AUTO_ARRAY struct listing_instruction *rows = make_rows(listing, block, &routine);
    add_loops(listing, &routine, rows);
    size_t first = arrlenu(listing->instructions);
    for (size_t i = 0; i < arrlenu(rows); i++)
        if (!listing->blocks[block].call_site || is_near_own(rows, i))
            arrput(listing->instructions, rows[i]);
    size_t count = arrlenu(listing->instructions) - first;
    for (size_t i = first; i < first + count; i++) {
        struct listing_instruction *row = &listing->instructions[i];
        describe(module, code, syntax, row);
        row->target = jump_target(listing->instructions + first, count, code, &row->decoded);
        row->target += row->target ? (uint32_t)first : 0;
        for (uint32_t at = row->loop; at; at = listing->loops[at - 1].parent) {
            struct listing_loop *loop = &listing->loops[at - 1];
            loop->last = (uint32_t)i + 1;
            loop->first = loop->first ? loop->first : loop->last;
        }
    }
}

// In merged recordings, a function can lie in several builds or boots. This is the heaviest.
static module_id choose_module(const struct listing *listing, const uint64_t *weights)
{
    const struct profile_index *index = listing->analysis->index;
    const struct profile *profile = index->profile;
    module_id best = profile->names.functions[listing->function].module;
    AUTO_FREE uint64_t *sums = ALLOCATE(uint64_t, arrlenu(profile->modules));
    for (site_id site = 0; profile->cluster.members && site < arrlenu(index->site_frames); site++) {
        module_id module = profile->frames[index->site_frames[site]].module;
        sums[module] += weights[site];
        best = sums[module] > sums[best] ? module : best;
    }
    return best;
}

uint32_t *listing_add_code(struct listing *listing, const uint64_t *weights, enum syntax syntax)
{
    const struct profile_index *index = listing->analysis->index;
    const struct names *names = &index->profile->names;
    CLEANUP(module_code_deinit) struct module_code module;
    module_id shown = choose_module(listing, weights);
    module_code_init(&module, names, shown);
    choose_blocks(listing, &module, shown, weights);
    uint32_t *of_site = ALLOCATE(uint32_t, arrlenu(index->site_frames));
    for (uint32_t block = 0; block < arrlenu(listing->blocks); block++) {
        size_t first = arrlenu(listing->instructions);
        add_block(listing, &module, block, syntax);
        size_t count = arrlenu(listing->instructions) - first;
        for (site_id site = 0; count && site < arrlenu(index->site_frames); site++) {
            struct frame frame = index->profile->frames[index->site_frames[site]];
            if (!weights[site] || frame.module != shown)
                continue;
            uint32_t row = row_at(listing->instructions + first, count,
                                  frame.address - listing->blocks[block].code->address);
            of_site[site] = row ? (uint32_t)first + row : of_site[site];
        }
    }
    return of_site;
}

bool listing_field_of(const struct listing *listing, const struct listing_instruction *row,
                      struct named_field *field)
{
    const struct code *code = listing->blocks[row->block].code;
    return field_behind(&listing->analysis->index->profile->names, code->module,
                        code->address + row->offset, field) &&
           *field->name;
}

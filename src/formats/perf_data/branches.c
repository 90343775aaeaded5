#include "formats/perf_data/branches.h"

#include <math.h>
#include <xxhash.h>

#include "binary/instruction.h"

enum { MOST_RECORDS = 1 << 28, LONGEST_BLOCK_BYTES = 4096, AARCH64_INSTRUCTION_BYTES = 4 };

// A taken branch.
struct edge {
    struct frame from;
    struct frame to;
    bool is_said_to_call;
    double gap_sum; // up to the next one
    uint64_t gap_count;
    uint32_t callee; // an index plus 1, if it enters a function
};

struct callee {
    frame_id frame;
    double calls;
    double variance;
    const struct window *window; // the last that has it
    double in_window;
};

struct branch_flags {
    uint16_t cycles; // since the record before; 0 if the processor does not say
    uint8_t type;
};

void branches_deinit(struct branches *branches)
{
    arrfree(branches->edges);
    arrfree(branches->windows);
    arrfree(branches->window_edges);
    map_deinit(&branches->edge_numbers);
    map_deinit(&branches->block_sizes);
}

// They are bit fields, which a big-endian compiler fills from the top.
static struct branch_flags flags_of(struct bytes records, size_t index, bool is_swapped)
{
    uint64_t word = record_word(records, index * 3 + 2, is_swapped);
    return (struct branch_flags){(uint16_t)(word >> (is_swapped ? 44 : 4)),
                                 word >> (is_swapped ? 40 : 20) & 15};
}

// What a decoder of processor traces makes up has no filter, and every branch.
static uint64_t kinds_of(uint64_t filter)
{
    uint64_t kinds = filter & (PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_ANY_CALL |
                               PERF_SAMPLE_BRANCH_ANY_RETURN | PERF_SAMPLE_BRANCH_IND_CALL |
                               PERF_SAMPLE_BRANCH_COND | PERF_SAMPLE_BRANCH_CALL_STACK |
                               PERF_SAMPLE_BRANCH_IND_JUMP | PERF_SAMPLE_BRANCH_CALL);
    return kinds ? kinds : PERF_SAMPLE_BRANCH_ANY;
}

static enum yardstick choose_yardstick(const struct perf_event_attr *attributes, uint64_t kinds,
                                       const char *name)
{
    bool has_all = kinds & PERF_SAMPLE_BRANCH_ANY;
    if (has_all ? strcasestr(name, "near_taken") || strcasestr(name, "brn_tkn")
                : kinds == PERF_SAMPLE_BRANCH_ANY_CALL && strcasestr(name, "near_call"))
        return strcasestr(name, "mis") ? YARD_NONE : YARD_RECORDED_BRANCHES;
    if (attributes->type != PERF_TYPE_HARDWARE)
        return YARD_NONE;
    // On a hybrid CPU, the upper half says which kind of core.
    uint32_t event = (uint32_t)attributes->config;
    if (event == PERF_COUNT_HW_CPU_CYCLES)
        return YARD_CYCLES;
    if (has_all && event == PERF_COUNT_HW_INSTRUCTIONS)
        return YARD_INSTRUCTIONS;
    return has_all && event == PERF_COUNT_HW_BRANCH_INSTRUCTIONS ? YARD_BRANCHES : YARD_NONE;
}

static struct frame locate(struct branches *branches, const struct recorded_sample *sample,
                           uint64_t runtime_address)
{
    struct place place = modules_find(branches->modules, sample->space, false, runtime_address);
    if (place.module == branches->modules->unknown)
        place = modules_find(branches->modules, sample->space, true, runtime_address);
    return (struct frame){place.address, modules_row(branches->modules, place.module)};
}

static uint32_t find_edge(struct branches *branches, const struct recorded_sample *sample,
                          struct record_branch branch)
{
    uint64_t key[] = {branch.from, branch.to, sample->space->version};
    uint64_t quick_hash = XXH3_64bits(key, sizeof key);
    uint64_t number = map_get(&branches->edge_numbers, quick_hash);
    if (number)
        return (uint32_t)number - 1;
    struct edge edge = {locate(branches, sample, branch.from), locate(branches, sample, branch.to)};
    uint64_t ends[] = {edge.from.address, edge.from.module, edge.to.address, edge.to.module};
    uint64_t *slot = map_slot(&branches->edge_numbers, XXH3_64bits(ends, sizeof ends));
    if (!*slot) {
        arrput(branches->edges, edge);
        *slot = arrlenu(branches->edges);
    }
    number = *slot;
    map_put(&branches->edge_numbers, quick_hash, number);
    return (uint32_t)number - 1;
}

static bool decode(const struct branches *branches, struct frame at, struct instruction *step)
{
    const struct image *image = branches->modules->images[at.module];
    return image && description_is_native(branches->modules->description) &&
           instruction_decode(image_at(image, at.address), at.address, image->word_size, step);
}

// Of the straight code from `start` to the branch at `last`; 0 if that is not known.
static uint64_t measure_block(const struct branches *branches, struct frame start,
                              struct frame last)
{
    if (start.module != last.module || last.address - start.address > LONGEST_BLOCK_BYTES)
        return 0;
    const char *architecture = branches->modules->description->architecture;
    if (branches->yardstick == YARD_INSTRUCTIONS && architecture &&
        strcmp(architecture, "aarch64") == 0)
        return (last.address - start.address) / AARCH64_INSTRUCTION_BYTES + 1;
    uint64_t count = 1;
    for (struct instruction step; start.address < last.address; start.address += step.size) {
        if (!decode(branches, start, &step))
            return 0;
        count += branches->yardstick == YARD_INSTRUCTIONS || step.flow != FLOW_NEXT;
    }
    return start.address == last.address ? count : 0;
}

// From one edge to the next, which took `cycles`; 0 if that is not known.
static uint64_t measure_gap(struct branches *branches, uint32_t edge, uint32_t next,
                            uint64_t cycles)
{
    if (branches->yardstick == YARD_RECORDED_BRANCHES)
        return 1;
    if (branches->yardstick == YARD_CYCLES)
        return cycles;
    uint64_t *known = map_slot(&branches->block_sizes, map_pair(edge, next));
    if (!*known)
        *known = 1 + measure_block(branches, branches->edges[edge].to, branches->edges[next].from);
    return *known - 1;
}

static void add_window(struct branches *branches, const struct recorded_sample *sample,
                       bool has_only_calls)
{
    struct bytes records = sample->fields.branches;
    bool is_swapped = sample->format->is_swapped;
    struct window window = {(uint32_t)arrlenu(branches->window_edges), 0, sample->fields.period};
    uint64_t later_cycles = 0;
    for (; window.count < records.size / RECORD_BRANCH_BYTES; window.count++) {
        struct record_branch branch = record_branch(records, window.count, is_swapped);
        if (!branch.from && !branch.to) // a record that was never filled
            break;
        struct branch_flags flags = flags_of(records, window.count, is_swapped);
        uint32_t number = find_edge(branches, sample, branch);
        uint64_t gap = window.count ? measure_gap(branches, number, arrlast(branches->window_edges),
                                                  later_cycles)
                                    : 0;
        struct edge *edge = &branches->edges[number];
        edge->is_said_to_call |=
            has_only_calls || flags.type == PERF_BR_CALL || flags.type == PERF_BR_IND_CALL;
        edge->gap_sum += (double)gap;
        edge->gap_count += gap > 0;
        branches->gap_sum += (double)gap;
        branches->gap_count += gap > 0;
        later_cycles = flags.cycles;
        arrput(branches->window_edges, number);
    }
    if (window.count)
        arrput(branches->windows, window);
}

bool branches_add(struct branches *branches, const struct recorded_sample *sample, const char *name)
{
    uint64_t filter = sample->format->branch_sample_type;
    uint64_t kinds = kinds_of(filter);
    if (kinds & PERF_SAMPLE_BRANCH_CALL_STACK ||
        !(kinds & (PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_ANY_CALL)))
        return true;
    branches->sample_count++;
    enum yardstick yardstick = choose_yardstick(sample->attributes, kinds, name);
    branches->yardstick = branches->yardstick ? branches->yardstick : yardstick;
    // While code runs whose branches are not recorded, the records stand still.
    uint64_t levels = filter & (PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_KERNEL);
    bool is_stale = levels == (sample->mode == PERF_RECORD_MISC_KERNEL ? PERF_SAMPLE_BRANCH_USER
                                                                       : PERF_SAMPLE_BRANCH_KERNEL);
    if (yardstick && yardstick == branches->yardstick && !is_stale)
        add_window(branches, sample, kinds == PERF_SAMPLE_BRANCH_ANY_CALL);
    return arrlenu(branches->window_edges) < MOST_RECORDS;
}

// A jump from elsewhere is a call too, in tail position, but one from within is a loop.
static bool enters_function(const struct branches *branches, struct symbolizer *symbolizer,
                            const struct edge *edge)
{
    struct extent extent = symbolizer_extent(symbolizer, edge->to);
    if (!extent.size || extent.start != edge->to.address)
        return false;
    struct instruction step;
    bool is_decoded = decode(branches, edge->from, &step);
    if (edge->from.module != edge->to.module || edge->from.address - extent.start >= extent.size)
        return !is_decoded || step.flow != FLOW_RETURN;
    return edge->is_said_to_call || (is_decoded && step.flow == FLOW_CALL);
}

static struct callee *find_callees(struct branches *branches, struct symbolizer *symbolizer,
                                   struct stack_builder *builder)
{
    struct callee *callees = NULL;
    CLEANUP(map_deinit) struct map by_frame = {0};
    array_each (edge, branches->edges) {
        if (!enters_function(branches, symbolizer, edge))
            continue;
        frame_id frame = stack_builder_frame(builder, edge->to.module, edge->to.address);
        uint64_t *number = map_slot(&by_frame, frame);
        if (!*number) {
            arrput(callees, ((struct callee){frame}));
            *number = arrlenu(callees);
        }
        edge->callee = (uint32_t)*number;
    }
    return callees;
}

// Samples are taken as independent, so the squares of their shares add up to the variance.
static void weigh(const struct branches *branches, const struct window *window,
                  struct callee *callees)
{
    const uint32_t *numbers = branches->window_edges + window->first;
    const struct edge *latest = &branches->edges[numbers[0]];
    double gap = latest->gap_count ? latest->gap_sum / (double)latest->gap_count
                                   : branches->gap_sum / (double)branches->gap_count;
    double weight = (double)window->period / (gap * window->count);
    for (size_t i = 0; i < window->count; i++) {
        uint32_t number = branches->edges[numbers[i]].callee;
        if (!number)
            continue;
        struct callee *callee = &callees[number - 1];
        double before = callee->window == window ? callee->in_window : 0;
        callee->window = window;
        callee->in_window = before + weight;
        callee->calls += weight;
        callee->variance += callee->in_window * callee->in_window - before * before;
    }
}

static uint64_t at_least_one(double number)
{
    return (uint64_t)fmin(fmax(round(number), 1), 0x1p56);
}

void branches_estimate_calls(struct branches *branches, struct symbolizer *symbolizer,
                             struct stack_builder *builder)
{
    if (!branches->gap_count)
        return;
    AUTO_ARRAY struct callee *callees = find_callees(branches, symbolizer, builder);
    if (!callees)
        return;
    array_each (window, branches->windows)
        weigh(branches, window, callees);
    struct profile *profile = builder->profile;
    array_each (callee, callees) {
        struct call_count row = {(uint32_t)arrlenu(profile->call_entries),
                                 .count = at_least_one(callee->calls),
                                 .deviation = at_least_one(sqrt(callee->variance))};
        arrput(profile->call_counts, row);
        arrput(profile->call_entries, ((struct call_entry){callee->frame, ENTRY_COUNTED}));
    }
    profile->run.counts_calls = profile->calls_are_from_branches = true;
}

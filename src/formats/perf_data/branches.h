// Estimates how often functions were called, from the last branches that each sample carries.
//
// A sample stands for `period` events, and falls between two taken branches. A gap that takes g
// events is hit in g/period of its runs, so a hit stands for period/g of them, and each of the
// sample's n branches for period/(g n). The records of other samples tell how long that gap is.
#pragma once

#include "formats/perf_data/stacks.h"

// What a gap is measured in: the event that is sampled.
enum yardstick { YARD_NONE, YARD_RECORDED_BRANCHES, YARD_CYCLES, YARD_INSTRUCTIONS, YARD_BRANCHES };

// The records of one sample, the latest first.
struct window {
    uint32_t first;
    uint32_t count;
    uint64_t period;
};

struct branches {
    struct modules *modules; // set this, and zero the rest
    enum yardstick yardstick;
    uint64_t sample_count; // that have records of all calls, whether or not they can be scaled
    struct edge *edges;
    struct map edge_numbers;
    struct map block_sizes;
    struct window *windows;
    uint32_t *window_edges;
    double gap_sum;
    uint64_t gap_count;
};

void branches_deinit(struct branches *branches);
// `name` is that of the sample's event. Returns false if they have become too many to hold.
bool branches_add(struct branches *branches, const struct recorded_sample *sample,
                  const char *name);
// Adds the call counts to the profile. The symbolizer must know every row of `modules`.
void branches_estimate_calls(struct branches *branches, struct symbolizer *symbolizer,
                             struct stack_builder *builder);

// Copies into `names` the types behind the loads and stores of functions that have become hot, so
// that a recording can show them without the debug info. One thread at a time.
#pragma once

#include "symbolize/module_names.h"

struct frame_heat {
    struct frame frame;
    double samples; // that were taken right there
};

// An array, of the samples and faults that a profile holds now.
struct frame_heat *layout_archive_list_heat(const struct profile *profile);
// The samples that a part of a simulator's sum counts as.
double layout_archive_weigh_sum(uint64_t sum, uint64_t total);

// A zeroed archive is empty.
struct layout_archive {
    struct map rows; // 1 + that of a function, by module and the low half of its address
    struct function_heat *functions; // an array
    double samples;                  // of all functions so far
};

// Counts the samples of a batch. Do so before any of them is added.
void layout_archive_expect(struct layout_archive *archive, const struct frame_heat *batch);
// Looks into the function around a frame, if this makes it hot enough.
void layout_archive_add(struct layout_archive *archive, struct module_names *module,
                        struct frame_heat heat, struct names *names);
void layout_archive_deinit(struct layout_archive *archive);

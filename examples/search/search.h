// A search for known pulses in a noisy radio signal, made faster in seven stages. Each numbered
// file is one version of search(), and all find the same. docs/examples.md is the guide.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { PULSE_COUNT = 4, LONGEST_PULSE = 1 << 22, MOST_THREADS = 8 };

// As a receiver delivers it: the part in phase, and the part in quadrature.
struct sample {
    int16_t i, q;
};

struct pulse {
    float *i, *q;
};

// A window is the `length` samples from some offset on. Divided by its level, it has a pulse's
// power.
struct problem {
    struct sample *signal;
    float *levels; // of each window
    size_t window_count;
    size_t length; // of every pulse and window: a multiple of 4, up to LONGEST_PULSE
    struct pulse pulses[PULSE_COUNT];
};

struct match {
    size_t offset;
    int pulse;
    float distance; // the sum of the squared differences
};

// The window and the pulse that are most alike.
struct match search(const struct problem *problem);

#define NO_MATCH ((struct match){.distance = __builtin_inff()})

static inline struct match match_better(struct match left, struct match right)
{
    return right.distance < left.distance ? right : left;
}

// Does the items from `first` up to `end` of a job, and stores what it found as result `part`.
typedef void part_function(void *job, size_t part, size_t first, size_t end);

// Shares `count` items among new threads, one for each core, and waits for them. Returns how many.
size_t run_in_threads(part_function *function, void *job, size_t count);

// Shares the windows among threads, and returns the best of their matches.
typedef struct match range_function(const struct problem *problem, size_t first, size_t end);
struct match search_in_threads(range_function *search_range, const struct problem *problem);

// Ends the program if there is no memory.
void *allocate(size_t size);

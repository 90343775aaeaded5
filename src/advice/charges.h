// The time that libraries and the kernel spend for each purpose, charged to the user's line that
// asked for it.
#pragma once

#include "advice/purpose.h"

// Weights are those of the analysis.
struct charge {
    enum purpose purpose;
    function_id function; // the outermost that has this purpose
    bool is_direct;       // that is the `entry`
    bool is_openmp;
    // Of the heaviest path: the user's call, or 0 if the stack has none; and what that calls.
    call_id payer;
    function_id entry;
    uint64_t heaviest;

    uint64_t weight;
    // Parts of that.
    uint64_t kernel;
    uint64_t gate; // in the functions that make a system call
    uint64_t copying;
    uint64_t contended;
    uint64_t growing;
    uint64_t flushing;
    uint64_t blocked;
    uint64_t file_pages;
};

struct charges {
    const struct analysis *analysis;
    struct charge *list; // an array: one for each line and function
    uint32_t *of_call;   // 1 + a row of the list, or 0; only for calls with any weight
};

void charges_init(struct charges *charges, const struct role *roles,
                  const struct analysis *analysis);
void charges_deinit(struct charges *charges);

// That of a row of the analysis's series; NULL if it has none, or has no weight.
static inline const struct charge *charges_of_row(const struct charges *charges, size_t row)
{
    const struct analysis *analysis = charges->analysis;
    call_id leaf = analysis->calls->leaf[analysis->filter.series->stack[row]];
    uint32_t number = leaf == CALL_DROPPED ? 0 : charges->of_call[leaf];
    return number ? &charges->list[number - 1] : NULL;
}

// The key by which the charges of one line come together; 0 for no payer.
static inline uint32_t charges_line(const struct analysis *analysis, call_id payer)
{
    return analysis->index->by_line.of_site[analysis->calls->site[payer]];
}

// Adds the weights of `more`, and takes its path if that is heavier.
void charge_add(struct charge *sum, const struct charge *more);
// Those of one purpose, as one.
struct charge charges_sum(const struct charges *charges, enum purpose purpose);
// The same for each line, as an array with the heaviest first.
struct charge *charges_by_line(const struct charges *charges, enum purpose purpose);
// The nearest call of the user's at or above `call`, or 0.
call_id charges_find_payer(const struct role *roles, const struct analysis *analysis, call_id call);

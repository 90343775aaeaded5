// The machine code that a review's time goes to, decoded and weighed once for all rules. The review
// owns all of it. Weights are those of `review->time`.
#pragma once

#include "advice/rule.h"
#include "binary/dataflow.h"

enum language { LANGUAGE_OTHER, LANGUAGE_C, LANGUAGE_CPP, LANGUAGE_FORTRAN, LANGUAGE_RUST };

struct step_weight {
    uint64_t self;    // as sampled
    uint64_t blame;   // the same, moved back from where a sample lands to the step that was slow
    uint64_t callees; // of what it calls
    uint64_t library; // the part of that in callees that the user cannot edit
};

struct hot_function;

struct hot_loop {
    struct hot_function *function;
    uint32_t id;             // in the routine and its data flow
    struct hot_loop *parent; // or NULL
    uint32_t *steps;         // an array, by address, without those of inner loops
    uint64_t self;           // the blame on those
    uint64_t callees;
    uint64_t total; // with callees and inner loops
    bool is_innermost;
    bool has_calls;
};

// A function or a part of one, with all that was inlined into it.
struct hot_function {
    function_id id;
    const char *name;
    module_id module;
    const struct module_code *module_code;
    enum language language; // from the name of its file; LANGUAGE_OTHER without debug info
    struct routine routine;
    struct dataflow *flow;       // never NULL
    struct step_weight *weights; // by step
    struct hot_loop *loops;      // an array: a step's loop is loops[step->loop - 1]
    uint64_t self;
    uint64_t library;
    bool is_silenced; // a rule has said all that is worth saying of it, and later ones pass it by
};

// These return arrays, the heaviest first, that last until the next call of the same function.

// The user's functions that are not silenced, and have half of ADVICE_LEAST_SAVING in their own
// code and the libraries that they call. Half, as the copies of an inlined function add up.
struct hot_function **review_hot_functions(struct review *review);
// The loops of those that have as much in their own steps and callees.
struct hot_loop **review_hot_loops(struct review *review);
// As hot a function of a standard library's containers and pointers, whose advice goes to a caller.
struct hot_function **review_hot_templates(struct review *review);

// The function and step of a frame, hot or not, and the user's or not. NULL without its code.
struct hot_function *review_function_at(struct review *review, frame_id frame, uint32_t *step);
// The same for the function that a direct call leads to.
struct hot_function *review_callee_of(struct review *review, const struct hot_function *caller,
                                      const struct step *call);
// Another metric on each step of a function, for free(); NULL if the recording lacks it. Counts of
// a simulator or a precise event stay where they are, and others are moved back as blame is.
uint64_t *review_step_counts(struct review *review, const struct hot_function *function,
                             const char *metric);
void hot_code_free(struct hot_code *code);

// What `pointer-chasing` and `indirect-access` find, between the search and the words for it.
#pragma once

#include "advice/address_origin.h"
#include "advice/user_code.h"

// The accesses of one function that go by one fetched address.
struct scatter {
    struct hot_function *function;
    struct address_origin origin;
    uint32_t step; // that waits longest
    uint64_t longest;
    uint64_t waited;
    uint64_t weight; // with that of other functions and copies that go by the same fetch
    bool leaves_cache;
    struct main_caller fetcher; // the call that passes the pointer, if it is an argument
    struct main_caller told;    // the user's step that the advice is for
};

static inline const struct hot_loop *loop_of(const struct hot_function *function, uint32_t step)
{
    uint32_t loop = function->routine.steps[step].loop;
    return loop ? &function->loops[loop - 1] : NULL;
}

static inline uint64_t time_around(const struct hot_function *function, uint32_t step)
{
    return loop_of(function, step) ? loop_of(function, step)->self : function->self;
}

// The function that `origin.load` is a step of.
static inline const struct hot_function *scatter_fetcher(const struct scatter *scatter)
{
    return scatter->fetcher.function ? scatter->fetcher.function : scatter->function;
}

// In the user's code: the fetch, or the call of the library that does it.
struct advice_place scatter_place_of_fetch(const struct review *review,
                                           const struct scatter *scatter);
// The fix for a standard container that it is part of, or NULL.
const char *scatter_fix_for_container(const struct review *review, const struct scatter *scatter);
void scatter_advise(struct review *review, const struct scatter *scatter);
// Whether it was seen to range over more than a core's part of the last cache.
bool scatter_is_vast(const struct review *review, const struct scatter *scatter);

// Which code the user can edit, and so where advice belongs and in what terms.
#pragma once

#include "advice/hot_code.h"
#include "query/ownership.h"

// Not the kernel, a stub, a system library or a function from a system header.
bool review_is_users(const struct review *review, function_id function);
// Whether any level of an inline chain is.
bool review_can_edit(const struct review *review, location_id location);
enum language review_language(const struct review *review, function_id function);

// The place for a "!" on a step: its innermost level that is not in a system header.
struct advice_place review_place_of_step(const struct review *review,
                                         const struct hot_function *function, uint32_t step);
// That of a loop as a whole: the line that decides whether it goes round again.
struct advice_place review_place_of_loop(const struct review *review, const struct hot_loop *loop);
// The name of the function at a place, which may be an inlined one.
const char *review_name_at(const struct review *review, struct advice_place place);
// Whether a step is in a function, inlined or not, whose name has `part`: "_Rb_tree".
bool review_step_is_within(const struct review *review, const struct step *step, const char *part);

// The call that most of a function's own time comes from.
struct main_caller {
    struct hot_function *function; // NULL where none has 40% of that time, or without its code
    uint32_t step;
    double share;
};

// With `skips_libraries`, it is the nearest call in code that the user can edit.
struct main_caller review_main_caller(struct review *review, const struct hot_function *function,
                                      bool skips_libraries);

// What the unrolled and inlined copies of one line add up to, for one piece of advice.
struct cause {
    struct advice_place place; // this, `function` and `step` are those of the heaviest copy
    struct hot_function *function;
    uint32_t step;
    uint64_t weight;
    uint64_t heaviest;
};

// Adds to an array, for arrfree(). Without line numbers, a loop stands for a line.
void causes_add(struct cause **causes, const struct review *review, struct hot_function *function,
                uint32_t step, uint64_t weight);

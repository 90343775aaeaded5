// What a floating-point value is made from, and what is made from it, as far as a few steps show.
#pragma once

#include "advice/hot_code.h"

enum ingredient {
    INGREDIENT_CONSTANT = 1,
    INGREDIENT_INVARIANT = 2, // of the loop
    INGREDIENT_SINGLE = 4,    // a float, made wider
    INGREDIENT_BYTE = 8,      // an integer of 8 bits, converted
    INGREDIENT_COUNTER = 16,  // an integer that grows steadily in the loop, converted
    INGREDIENT_INTEGER = 32,  // any other, converted
    INGREDIENT_OTHER = 64,
};

enum { RECIPE_MOST_STEPS = 48 };

struct recipe {
    bool passes_widening;
    unsigned ingredients;
    unsigned byte_count; // of the bytes among them
    bool is_linear;      // they are only added, or multiplied by what stays the same
    bool repeats;        // they are the same in each round of the loop around this one
    uint32_t steps[RECIPE_MOST_STEPS]; // the arithmetic, and the conversions of the ingredients
    size_t step_count;
};

// Of an operand of `step`, seen from the loop that this is in.
struct recipe recipe_of(struct hot_function *function, uint32_t step, register_id operand);
// The same, with what each widened float is made from in its place.
struct recipe recipe_past_widening(struct hot_function *function, uint32_t step,
                                   register_id operand);

// Whether all its ingredients are `main`, constants and invariants, and one is `main`.
static inline bool recipe_is_of(const struct recipe *recipe, enum ingredient main)
{
    return (recipe->ingredients & ~(unsigned)(INGREDIENT_CONSTANT | INGREDIENT_INVARIANT)) == main;
}

// The value of an operand, or the one that was spread over its lanes. 0 where unknown.
value_id operand_value(const struct hot_function *function, uint32_t step, register_id operand);
// The step that makes an operand. Where one path calls the library instead, as for the square root
// of a negative number, the other path's. NO_STEP if there is no single one.
uint32_t operand_maker(struct hot_function *function, uint32_t step, register_id operand);
// Whether it is read from a fixed address that has no name, as a literal is.
bool operand_is_literal(struct hot_function *function, uint32_t step, register_id operand);
// In the innermost loop of `step`; TREND_COMPUTED where that is unknown, or it is in none.
struct trend operand_trend(struct hot_function *function, uint32_t step, register_id operand);
// The steps near `step` that take its result as data, as an array. Copies and spills are none.
uint32_t *result_users(struct hot_function *function, uint32_t step);

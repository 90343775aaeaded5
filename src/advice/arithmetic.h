// What the rules about arithmetic in hot code share: which steps may be advised on, what
// they cost, and how many steps become one piece of advice.
#pragma once

#include "advice/user_code.h"
#include "base/buffer.h"
#include "base/quantity.h"

// Whether a step calls a function of the mathematical library.
bool math_call_is_known(const struct step *step);

// Advice that names a cost and only the usual ways around it is worth reading from this share on.
#define ARITHMETIC_LEAST_FOR_GENERAL_ADVICE 0.10

// The file in a system header that a step was inlined from, or NULL if the user wrote it. Wrappers
// of one operation, such as std::sqrt and the intrinsics, count as the user's.
const char *arithmetic_library_file(const struct review *review,
                                    const struct hot_function *function, uint32_t step);
// Whether faster arithmetic at a step would only wait longer for memory.
bool arithmetic_waits_for_memory(struct review *review, struct hot_function *function,
                                 uint32_t step);
// The time of a step's own work, without a wait for its operand.
uint64_t arithmetic_cost(struct review *review, struct hot_function *function, uint32_t step);

// Whether a step with this cost is worth a closer look. That bounds the work on any function.
bool arithmetic_is_notable(const struct review *review, uint64_t cost);

// Steps that one fix would deal with: those of one kind in one loop, and their copies elsewhere.
struct finding {
    unsigned kind; // the rule's own
    struct hot_function *function;
    uint32_t step; // the heaviest
    struct advice_place place;
    uint64_t heaviest;
    uint64_t weight;
    uint64_t removable; // the part of `weight` that the fix could take off
    bool has_several_callees;
    uint32_t *lines; // an array: those of all its steps, in the file of the place
};

// `found` has its kind, function, step, weight and removable part.
void findings_add(struct finding **findings, const struct review *review, struct finding found);
void findings_free(struct finding **findings);
// What `find` adds when it is given each step of the hot functions.
struct finding *arithmetic_search(struct review *review,
                                  void (*find)(struct review *, struct hot_function *,
                                               uint32_t step, struct finding **));

double finding_share(const struct review *review, const struct finding *finding);
bool finding_is_in_loop(const struct finding *finding);
// Advice with the place, the saving and the evidence. That begins with `subject`, such as "The
// division", and goes on with `more`, which may be NULL.
struct advice finding_begin_advice(const struct review *review, const struct finding *finding,
                                   const char *subject, const char *more);
// ", on lines 3 and 4"; nothing for a single line.
void finding_append_lines(const struct finding *finding, struct buffer *text);
// "38% of the time".
struct quantity finding_time(const struct review *review, const struct finding *finding);
// The line of the loop that it is in, as " at line 12"; empty where that is unknown.
struct quantity finding_loop_line(const struct review *review, const struct finding *finding);

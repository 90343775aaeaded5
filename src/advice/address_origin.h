// Whether an address was itself fetched from memory, and by which load.
#pragma once

#include "advice/hot_code.h"

enum address_kind {
    ADDRESS_WORKED_OUT,    // it is counted, hashed or searched for
    ADDRESS_FROM_ARGUMENT, // a pointer that the function was given
    ADDRESS_FROM_POINTER,  // p = objects[i]
    ADDRESS_FROM_INDEX,    // a + b[i]
    ADDRESS_FROM_LINK,     // p = p->next or i = next[i], or what hangs on such a node
};

struct address_origin {
    enum address_kind kind;
    uint32_t load;        // of the last three
    bool is_index;        // also for a link
    register_id argument; // of the second
};

// That of a step's access, and that of a pointer that a step reads.
struct address_origin origin_of_access(const struct hot_function *function, uint32_t step);
struct address_origin origin_of_pointer(const struct hot_function *function, uint32_t step,
                                        register_id operand);
// As origin_of_access(), but as one of the loops around the step sees it.
struct address_origin origin_of_access_in(const struct hot_function *function, uint32_t loop,
                                          uint32_t step);

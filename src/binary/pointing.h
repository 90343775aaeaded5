// What is known of a value in a register: that it is `offset` plus some multiple of `stride`, from
// the start of an object of some type or else as a plain number. Any thread may call.
#pragma once

#include "binary/debug_types.h"

// How a pointer was come by: a variable, or a member of a struct.
struct pointer_source {
    const char *name; // may be NULL
    const struct debug_type *owner;
};

struct pointing {
    struct debug_type *type; // NULL for a number, or a pointer to nobody knows what
    int64_t offset;
    int64_t stride;   // 0 where the offset is exact
    uint32_t factor;  // names what the stride is multiplied by, so that 8 * i - i is 7 * i
    bool is_set;      // if not, nothing has reached it yet
    bool is_on_stack; // it has no type, but is known to point into the frame
    struct pointer_source source;
};

// `fresh` names the factor of the result, where that is a new one.
struct pointing pointing_unknown(uint32_t fresh);
struct pointing pointing_number(int64_t number);
struct pointing pointing_add(struct pointing a, struct pointing b, uint32_t fresh);
struct pointing pointing_multiply(struct pointing a, struct pointing b, uint32_t fresh);
// What holds of a value that is one of two.
struct pointing pointing_join(struct pointing a, struct pointing b, uint32_t fresh);
// Of two accounts of one value, the one with the object that holds the other's, or else the second.
struct pointing pointing_prefer(struct pointing first, struct pointing second);
// Whether the first's object is the second's, or holds it.
bool pointing_encloses(struct pointing outer, struct pointing inner);

// The bytes that an address names.
struct target {
    struct debug_type *object; // the outermost that is no array
    uint64_t offset;
    struct debug_type *pointer;   // the type of the pointer that starts there, or NULL
    struct pointer_source source; // what that pointer is called
};

// False if it misses the object, hits padding, or could be in any of several members.
bool pointing_resolve(struct pointing address, struct target *target);

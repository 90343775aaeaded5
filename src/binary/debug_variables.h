// Where the variables of a function and of all that is inlined into it are, as far as that tells
// what a register or a part of the stack frame holds. One thread at a time.
#pragma once

#include "binary/debug_entries.h"
#include "binary/operation.h"

// Stands for the canonical frame address: the stack pointer before the call.
enum { REGISTER_OF_FRAME = REGISTER_NONE };

// What `base + offset` is.
enum variable_relation {
    VARIABLE_IS_IT,         // the variable's value, from its byte `piece_offset` on
    VARIABLE_IS_THERE,      // the address of that
    VARIABLE_IS_POINTED_TO, // the address of a pointer to that
};

struct variable_place {
    uint64_t start; // the code in which it holds
    uint64_t end;
    Dwarf_Die variable;
    bool is_parameter; // of the function itself
    enum variable_relation relation;
    register_id base;
    int64_t offset;
    uint64_t piece_offset;
    uint64_t piece_size; // 0 for all of it
};

// An array, outer scopes first, of the places that hold anywhere from `start` up to `end`.
struct variable_place *debug_variables_list(Dwarf_Die *function, uint64_t start, uint64_t end);

// The general register with a number of DWARF's, or REGISTER_OTHER.
register_id register_of_dwarf(uint64_t number);

// How the weight of a query falls on the data that loads and stores touch. Any thread may call, and
// what it gets is its own.
#pragma once

#include "advice/advice.h"
#include "model/fields.h"

struct field_heat {
    struct field field;
    uint64_t loads; // the weight of those that only read it
    uint64_t stores;
    // That of the hottest run of instructions that touches it. A miss is charged to the first field
    // of a cache line alone, but its neighbours are needed all the same.
    uint64_t context;
    bool is_hot;
    struct advice_place place; // of its heaviest access; all 0 if nothing touches it
    uint64_t heaviest;
};

struct struct_heat {
    type_id type;
    uint64_t weight;
    struct field_heat *fields; // an array, by offset
};

// Weight on instructions that touch no memory is in none of these.
enum data_class {
    DATA_FIELD,
    DATA_SCALAR, // in no struct: an element of an array, or a variable
    DATA_STACK,
    DATA_STATIC,
    DATA_UNTYPED,
    DATA_UNKNOWN,
    DATA_NOT_LOOKED_INTO, // of any instruction, as is the next
    DATA_NO_DEBUG_INFO,
    DATA_CLASS_COUNT
};

// The loads and stores of one line that are to the same data.
struct access_heat {
    enum data_class class;
    const struct data_use *use; // of the heaviest, as is `place`
    struct advice_place place;
    uint64_t heaviest;
    uint64_t weight;
    bool reads;
    bool writes;
};

// It borrows the profile. Arrays have the heaviest first.
struct data_heat {
    uint64_t total;  // of the query
    uint64_t chosen; // the part of that in the chosen functions
    uint64_t by_class[DATA_CLASS_COUNT];
    struct struct_heat *structs;
    struct access_heat *accesses;
};

// It follows the metric, the filters and the focus. `chosen` is by function, or NULL for all.
struct error *data_heat_init(struct data_heat *heat, const struct analysis *analysis,
                             const bool *chosen);
void data_heat_deinit(struct data_heat *heat);

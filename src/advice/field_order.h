// An order of a struct's members that wastes fewer bytes, or has its hot fields in fewer cache
// lines. Any thread may call.
#pragma once

#include "advice/data_heat.h"

// Why there is no tighter order.
enum order_verdict {
    ORDER_IS_TIGHTER,
    ORDER_IS_BEST,
    ORDER_OF_UNION,
    ORDER_OF_SYSTEM,  // it is defined in a header of the system
    ORDER_ON_PURPOSE, // a member is aligned to a cache line
    ORDER_UNUSUAL,    // the usual rules do not give its offsets, so they would not give new ones
};

// Cache lines count from an object that starts on one.
struct field_order {
    enum order_verdict verdict;
    uint64_t hot_bytes; // as the struct is; without fields of more than FIELD_ORDER_BULK_LINES
    uint64_t hot_lines;
    bool has_hot_bulk; // which those two leave out

    // With ORDER_IS_TIGHTER:
    uint64_t tighter_size;
    uint64_t tighter_hot_lines;
    uint64_t *offsets_bits; // an array: the new place of each field
    uint32_t *members;      // an array: those that move or stay, in their new order, as indices
};

// Of a larger field, code uses a part at a time, and which part is not known.
enum { FIELD_ORDER_BULK_LINES = 4 };

struct field_order field_order_find(const struct names *names, const struct struct_heat *heat,
                                    uint64_t line_bytes);
void field_order_deinit(struct field_order *order);

// How the loads and stores of an innermost loop run through memory, as far as that bears on
// vectors.
#pragma once

#include "advice/hot_code.h"

struct loop_streams {
    bool is_regular;      // each access stays in place or moves in small, even steps
    bool looks_up;        // or else reads a table of 256 entries at most
    bool feeds_itself;    // a round may well load what one shortly before it stored
    bool may_overlap;     // it stores through one pointer and loads through another
    bool is_one_array;    // and two such lead into the same array
    bool is_interleaved;  // it takes a few fields from each of many structs
    bool has_open_stride; // a stride is a variable, which was one element while recording
    bool reloads;         // a pointer is read from memory again in each round
    bool stores_in_place; // to the same address in each round
    uint32_t count;       // of the runs through memory
    uint32_t copies;      // how many elements of the densest a round takes; at least 1
    uint64_t least_stride_bytes;
    uint64_t round_bytes; // by which they move together in a round
    uint64_t span_bytes;  // what they range over together; 0 where unknown
};

struct loop_streams loop_streams_of(const struct review *review, const struct hot_loop *loop);

// The values over time that pass a query: a program's counters, readings of the machine's, and the
// size of the heap.
#pragma once

#include "formats/exports/excerpt.h"

enum curve_kind { CURVE_COUNTER, CURVE_READING, CURVE_HEAP };

struct curve_point {
    uint64_t time_ns;
    double value; // it holds until the next
};

struct curve {
    enum curve_kind kind;
    char *name;
    thread_id thread;           // one of its process; for the curves of all processes, of the first
    struct curve_point *points; // an array in order of time, with at least one
};

// Fills an array, and may add a remark. Free it after an error too.
struct error *curves_find(struct excerpt *excerpt, struct curve **curves);
void curves_free(struct curve **curves);

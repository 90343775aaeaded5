// Where the time of a lone thread goes: the loop that threads could share, or else a function.
#pragma once

#include "advice/hot_code.h"
#include "advice/serial_time.h"
#include "query/call_counts.h"

// Of the elapsed time.
#define SERIAL_LEAST_LOOP_SHARE 0.4
// Threads gain nothing on less work than this.
#define SERIAL_LEAST_GRAIN_NS 100000.0

struct serial_search {
    struct review *review;
    struct serial_time serial;
    struct call_counts counts; // empty without them
    struct cost *costs;        // by function, in nanoseconds of serial time
    struct serial_loop {
        const struct hot_loop *loop;
        bool is_divisible;
        double serial_ns;
    } * candidates; // an array
};

// Fills `costs`, which the others need.
void serial_weigh_functions(struct serial_search *search);
// 0 where it is not known.
double serial_ns_per_call(const struct serial_search *search, function_id function);
// Each stack counts for the first such loop on its way down. NULL if none has enough of the run.
const struct serial_loop *serial_find_loop(struct serial_search *search);
// The heaviest call of the user's function with most serial time of its own.
call_id serial_find_hottest(const struct serial_search *search);

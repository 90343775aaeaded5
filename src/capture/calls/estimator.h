// Estimates the calls of one function from the times at which it is watched. Time is cut into equal
// turns, and those into rounds. A function is watched in one turn of each of its rounds, drawn at
// random so that no rhythm of the program's can fall in with it. The more steadily it is called,
// the longer its rounds may be.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { SHORTEST_TURN_NS = 200000, MOST_ROUND_TURNS = 16 };

// About what a switch that is on adds to a call, and the most. The least is next to nothing.
#define COUNTING_NS 2.2
#define MOST_COUNTING_NS 5.5

struct estimate {
    double calls;
    double variance; // by chance
    double bias;     // the most that it may be off because counting slows the program
};

// Turns are longer than planned when the thread that ends them has to wait for a CPU.
struct round {
    uint64_t calls;         // in the watched turn
    uint64_t busiest_calls; // of those, the most that one CPU is known to have made
    uint64_t watched_ns;
    uint64_t duration_ns; // of all its turns
    uint64_t overrun_ns;  // of the unwatched ones, as far as they were much too long
};

// Set `round_turns` to 1 and `whole.calls` to those counted so far, and zero the rest.
struct estimator {
    unsigned round_turns; // of the round under way
    struct estimate whole;
    double last_surprise; // the calls of the last watched turn, less those that were expected
    double overrun_calls; // all that were put down to overruns
    // These are of late.
    double memory; // from 0 to 1: how much of that time has been seen
    double rate;   // calls a ns
    double peak_calls;
    double crowding; // the share of time that counting took, weighed by calls
};

// Whether counting takes so much of a CPU's time that the pace while watched tells little.
bool estimator_is_crowded(double calls_per_ns);
// Whether a function with so many calls behind it could be left unwatched for most turns. Its
// `unsteadiness` is the variance of a turn's calls about their mean of the moment, over that mean.
bool estimator_would_spare(double calls, double unsteadiness);
// Adds the round that has ended to `sum`, and decides the length of the next.
void estimator_add(struct estimator *estimator, struct round round, struct estimate *sum);

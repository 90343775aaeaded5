// A thread that turns the switches of the hottest functions on and off, in all processes that have
// them, and keeps their estimates. One other thread at a time may call.
#pragma once

#include "capture/calls/board.h"
#include "capture/calls/estimator.h"

struct rotation;
struct rotor; // one switch; it lasts as long as the rotation

struct rotor_place {
    const struct board *board; // borrowed
    uint32_t counter;
    uint64_t address; // of the switch, at run time
    uint8_t off;      // the program's own byte there
};

// NULL if there is no thread to be had.
struct rotation *rotation_start(void);
// Leaves all switches off.
void rotation_destroy(struct rotation *rotation);

// `calls` is how many were counted before.
struct rotor *rotation_add(struct rotation *rotation, struct rotor_place place, uint64_t calls);
// Stops writing to a descriptor, so that it can be closed.
void rotation_forget(struct rotation *rotation, int memory);
// Waits for the end of each round, so that the estimates reach up to now.
void rotation_settle(struct rotation *rotation);
// What has been added since the last call, as far as it makes whole calls.
struct estimate rotation_take(struct rotation *rotation, struct rotor *rotor);

// No switch is written between these two, and only rotor_include() may be called.
void rotation_lock(struct rotation *rotation);
void rotation_unlock(struct rotation *rotation);
// Sets the switch in one more process, from now on. `memory` is from code_memory.h.
void rotor_include(struct rotor *rotor, int memory);

// Takes in the marks of programs that use dogfish.h, on a thread of its own: a busy thread fills
// its ring in milliseconds. Until such a program comes, it only listens. All calls come from one
// other thread.
#pragma once

#include "capture/marks/rings.h"
#include "capture/target.h"

struct mark_pump;

struct mark_news {
    struct mark_yield yield; // for mark_yield_deinit()
    uint64_t mark_count;     // these three are since the start
    uint64_t lost;
    uint64_t held_ns;
    bool has_missed; // marks of a program in other namespaces
};

// Borrows the target. NULL if no thread can be had, or other recorders have the target's marks; the
// other functions take that too.
struct mark_pump *mark_pump_start(const struct target *target, uint64_t origin_ns, bool is_on);
void mark_pump_stop(struct mark_pump *pump);
// Whether every program that starts to mark from now on will come by.
bool mark_pump_hears_all(const struct mark_pump *pump);
// For a process that uses dogfish.h in other namespaces.
void mark_pump_reach(struct mark_pump *pump, uint32_t pid);
void mark_pump_set_on(struct mark_pump *pump, bool is_on);
// With `is_thorough`, all marks up to this very moment; else only full parcels.
struct mark_news mark_pump_take(struct mark_pump *pump, bool is_thorough);

// What a program asks for and waits on: a DOGFISH_REQUEST_*_, or 0.
uint32_t mark_pump_take_request(struct mark_pump *pump);
void mark_pump_confirm_request(struct mark_pump *pump);

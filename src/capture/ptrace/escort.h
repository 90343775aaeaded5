// The tracer's hooks that go with each thread through its system calls: they hide what stops do to
// those (mender.h), and for a trace they tell of its calls (call_trace.h) and waits (gait.h).
#pragma once

#include "capture/ptrace/ptracer.h"

// The tracer's thread alone touches it, until that has ended.
struct escort {
    bool lists_calls;
    bool follows_waits;
    bool tells_switches;
    bool wants_registers;
    uint64_t stop_cost_ns; // see call_time.h
    uint64_t next_round_ns;
};

// Puts its hooks into a plan that is complete otherwise.
void escort_init(struct escort *escort, struct ptracer_plan *plan);
// For the recorder's thread: as an engine's `want_registers`.
void escort_want_registers(struct escort *escort, struct ptracer *tracer);

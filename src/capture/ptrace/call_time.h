// Time samples for a thread whose calls are listed. The sampler seldom catches one between two
// stops so close together, and would give that CPU time to whatever code it catches next. So the
// time is read at the stops and taken off the sampler's account: what a call used goes to its
// stack, and what the stops used to [tracing by dogfish] on top of that. Only the tracer may call.
#pragma once

#include "capture/ptrace/ptracer.h"

// One thread's. It starts as zeros.
struct call_time {
    uint64_t cpu_ns; // at its last stop, or 0
    // What no sample stands for yet.
    uint64_t in_calls_ns;
    uint64_t in_stops_ns;
};

// At every stop, before the sampler has it. `*stop_cost_ns` is shared by all threads, and starts as
// 0.
void call_time_arrive(struct call_time *time, struct ptracer *tracer, struct traced_thread *thread,
                      const struct stop *stop, bool was_in_call, uint64_t *stop_cost_ns);
// Queues the samples that are due. For a stop in a call.
void call_time_sample(struct call_time *time, struct ptracer *tracer, struct traced_thread *thread);

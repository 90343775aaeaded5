// Decides when the sampler ticks, and how many periods a stop stands for. It does no I/O.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// What a thread is owed in samples. It starts as zeros.
struct credit {
    int64_t owed_ns;   // the CPU time that no sample stands for yet
    uint64_t since_ns; // the CPU time since it was last caught
    double ticks;      // a running mean of that, in ticks; 0 until then
};

// Spaces out the copies of a thread's stack where that is deep. It starts as zeros.
struct ration {
    uint64_t due_ns;    // the thread's CPU time at which the copies so far are paid for
    uint64_t copied_sp; // of the last one
    uint64_t seen_sp;   // at the last deep stop
};

struct pace {
    uint64_t period_ns;  // as asked for
    double stall_share;  // of a thread's time, that stops may take
    double tracer_share; // of one CPU, that sampling may take
    uint64_t random;

    // Running means.
    double stall_ns;      // that a stop costs its thread
    double work_ns;       // that a tick and its stops cost the tracer
    double idle_share;    // of the ticks that catch no thread
    double spacing_ns;    // of the ticks, on average
    struct credit common; // of all threads together, for a new one to start from

    uint64_t unbilled_ns; // work since the last tick
    bool has_caught;      // since then
    uint64_t tick_count;  // with the missed ones
    uint64_t missed;      // those that came due while the last was late
    uint64_t ticked_ns;
    uint64_t due_ns;
};

void pace_init(struct pace *pace, uint32_t frequency_hz, uint64_t cpu_count);
void pace_start(struct pace *pace, uint64_t now_ns);
// Sets the time of the next one. Returns the time since the last if costs hold the rate down, else
// 0.
uint64_t pace_tick(struct pace *pace, uint64_t now_ns);
void pace_add_stall(struct pace *pace, uint64_t stall_ns);
void pace_charge(struct pace *pace, struct credit *credit, uint64_t cpu_ns);
// For a thread that was caught running. Takes the periods that it returns off its credit.
uint32_t pace_weigh(struct pace *pace, struct credit *credit);
// The same for further ticks at which it is known to have run in one place.
uint32_t pace_claim(struct pace *pace, struct credit *credit, double ticks);
// Whether a deep stack is to be copied. If not, the last copy stands for it.
bool pace_allows_copy(struct ration *ration, uint64_t cpu_ns, uint64_t sp);
void pace_add_copy(const struct pace *pace, struct ration *ration, uint64_t cpu_ns,
                   uint64_t cost_ns);
// Whether a thread has gone without samples for so long that a poorer one is better than none.
bool pace_is_overdue(const struct pace *pace, int64_t owed_ns);

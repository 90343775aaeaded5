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

struct pace {
    uint64_t period_ns;  // as asked for
    double stall_share;  // of a thread's time, that stops may take
    double tracer_share; // of one CPU, that sampling may take
    uint64_t random;

    // Running means.
    double stall_ns;      // that a stop costs its thread
    double work_ns;       // that a tick and its stops cost the tracer
    double idle_share;    // of the ticks that catch no thread
    double lateness_ns;   // of the ticks
    double spacing_ns;    // of the ticks, as they really come
    struct credit common; // of all threads together, for a new one to start from

    uint64_t unbilled_ns; // work since the last tick
    bool has_caught;      // since then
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
// Whether a thread has gone without samples for so long that a poorer one is better than none.
bool pace_is_overdue(const struct pace *pace, int64_t owed_ns);

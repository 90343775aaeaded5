// What is known of a counted event, such as cycles or page faults, whose samples are a series of
// type SERIES_COUNTED. Each row of that has a weight: how many events it stands for.
//
// An importer fills one like this:
//
//     size_t id = profile_add_counted(profile, "cycles", (struct counting){.period = 100000});
//     series_add_weighted(&profile->series[id], time_ns, stack, thread, cpu, weight);
//
// Rows come in order of time, and each has a stack and a thread. Without a clock, all times and
// `run.elapsed_ns` stay 0. A weight of 0 is allowed, and the weights of a series must sum to less
// than COUNTING_MOST_EVENTS. `run.lost` and `run.throttles` are of all series together, and the
// importer sets them too. Leave the time samples, `series[0]`, alone: profile_add_counted() adds
// them, empty and with no period, and the first counted event is then the default metric.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define COUNTING_MOST_EVENTS (UINT64_C(1) << 63)

enum counting_basis {
    COUNTING_SAMPLED,   // a row is a sample, and its weight is the period
    COUNTING_EXACT,     // every event was taken, but for those that are lost
    COUNTING_SIMULATED, // a row is no sample: its weight is a sum from a model of a CPU
    COUNTING_SUMMED,    // nor here: it is a sum that another tool made
    COUNTING_BASIS_COUNT
};

// How near to its event the instruction of a sample is. The first four are the kernel's precise_ip.
enum counting_precision {
    PRECISION_ANY_SKID,
    PRECISION_CONSTANT_SKID,
    PRECISION_NO_SKID_ASKED,
    PRECISION_NO_SKID,
    PRECISION_IBS,
    PRECISION_AT_EVENT,    // the kernel, or a simulator, notes it where it happens
    PRECISION_AFTER_EVENT, // a watchpoint: the instruction after the access
    PRECISION_COUNT
};

// What another tool's file says that its weights are. It is not stored.
enum counting_unit {
    COUNTING_EVENTS, // also where nothing is said; nanoseconds of a CPU clock if `is_time`
    COUNTING_SAMPLES,
    COUNTING_UNTOLD, // the file has only numbers, which may be of anything
    COUNTING_BYTES,
    COUNTING_CPU_NS,
    COUNTING_OTHER_NS, // of any other time, such as waiting
};

struct counting {
    enum counting_basis basis;
    enum counting_precision precision;
    bool is_time;          // it counts nanoseconds, as cpu-clock does
    bool is_user_only;     // events in the kernel are left out
    uint64_t period;       // events between samples; 0 if that varies or is unknown
    uint64_t frequency_hz; // what a varying period aimed at, or 0
    uint64_t lost;         // samples
    uint64_t dropped;      // of those, by the processor; only perf.data tells, and it is not stored
    uint64_t throttles;
    uint64_t total;      // events, as the counter itself had them at the end; 0 where unknown
    uint64_t enabled_ns; // if it had to share a counter, it ran for less; both 0 where unknown
    uint64_t running_ns;
    enum counting_unit unit;
    bool is_of_spans; // each row lasts as long as it weighs, and has a duration; not stored
    bool is_restated; // its rows weigh the samples or zones beside it anew, and are no further
                      // events; not stored
};

static inline bool counting_has_sums(const struct counting *counting)
{
    return counting->basis == COUNTING_SIMULATED || counting->basis == COUNTING_SUMMED;
}

// Only those have a precision.
static inline bool counting_is_of_perf_event(const struct counting *counting)
{
    return !counting_has_sums(counting) && counting->unit == COUNTING_EVENTS;
}

// The unit of a time that another tool's file has under that name.
enum counting_unit counting_unit_of_time(const char *name);
// Whether its weights are numbers of samples, though its name is that of what they were taken on.
bool counting_lacks_periods(const struct counting *counting, const char *name);
// "sampled", "exact", "simulated" or "summed".
const char *counting_basis_name(enum counting_basis basis);
// One word, for JSON.
const char *counting_precision_name(enum counting_precision precision);
// In a few words: "precise (IBS)".
const char *counting_describe_precision(enum counting_precision precision);

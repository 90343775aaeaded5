// Decides how each event of `record -e` is sampled: how often, how precisely, and whether in the
// kernel too. It tries each on ourselves, with a counter that is never turned on.
#pragma once

#include "capture/events/named_event.h"
#include "model/counting.h"

enum {
    MOST_SAMPLED_EVENTS = 16,
    // The kernel's timers are never set to less, and its samples would not say so.
    SHORTEST_CLOCK_PERIOD_NS = 10000,
};

struct sampling_rate {
    uint64_t period; // 0 to go by the frequency
    uint32_t frequency_hz;
    bool has_frequency; // other than the default
};

struct sampled_event {
    const struct named_event *named; // borrowed
    struct counting counting;
    struct event_part *parts; // an array. The attributes are complete but for what a sample holds
};

// What a machine can do, so that tests can stand in for one.
struct sampling_machine {
    // Returns 0 or an errno.
    int (*try_open)(const struct event_part *part);
    bool has_ibs;
    uint32_t most_hz;
};

struct sampling_machine sampling_machine_here(void);
// Makes an array, in the order of `named`. Free it after an error too.
struct error *sampled_events_plan(const struct named_event *named, struct sampling_rate rate,
                                  struct sampling_machine machine, struct sampled_event **events);
void sampled_events_free(struct sampled_event **events);
// Why perf_event_open gave `number` for it, and what would help.
NEVER_NULL struct error *sampled_event_explain(const struct named_event *named, int number);

// Whether a CPU's counter gives the instruction apart from the one that was interrupted.
static inline bool sampled_event_is_precise(const struct sampled_event *event)
{
    return event->counting.precision > PRECISION_ANY_SKID &&
           event->counting.precision <= PRECISION_IBS;
}

// Whether the bpf engine hooks it directly, and not by way of perf events for each thread and CPU.
static inline bool sampled_event_is_hookable(const struct sampled_event *event)
{
    return event->named->source == SOURCE_TRACEPOINT && event->counting.period == 1;
}

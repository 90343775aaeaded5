// The events of a perf.data file as series of a profile, with what each has lost.
#pragma once

#include "formats/perf_data/description.h"

struct counters {
    const struct description *description;
    struct profile *profile;
    struct event_counter {
        size_t series; // 0 for an event that counts nothing
        uint64_t overflowed;
        uint64_t reported; // the same loss, as perf read it at the end
        uint64_t dropped;  // by the processor
    } * by_event;
    struct map last_counts;  // by id
    struct map throttled_ns; // since when, by id
    uint64_t first_ns;
    uint64_t last_ns;
};

// Adds the profile's series.
void counters_init(struct counters *counters, const struct description *description,
                   struct profile *profile);
void counters_deinit(struct counters *counters);
// NULL for an event that counts nothing.
struct series *counters_series(const struct counters *counters, const struct record_source *source);
// Returns false for a weight that no counter can have reached.
bool counters_add_sample(struct counters *counters, const struct record_source *source,
                         const struct record_sample *sample, stack_id stack, thread_id thread);
// For any other record: it takes those of losses and of throttling.
void counters_add_record(struct counters *counters, const struct record_source *source,
                         struct bytes record);
// Sets the run's times and losses.
void counters_finish(struct counters *counters);

// Turns the kernel's perf records into events, for the engine and for the reader of perf.data.
#pragma once

#include "capture/event.h"
#include "capture/perf/record_format.h"

// Every event of the engine has these fields, and every one that gives samples has the address too.
// So a record's time and id stand at a fixed place, whatever else it has.
#define PERF_ID_FIELDS (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_CPU)
#define PERF_SAMPLE_FIELDS                                                               \
    (PERF_ID_FIELDS | PERF_SAMPLE_ADDR | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | \
     PERF_SAMPLE_STACK_USER)

// What a sample is of. The end of a fault has no stack, and the last two are the halves of a pair
// (capture/event.h).
enum record_role {
    ROLE_TIMER,
    ROLE_FAULT,
    ROLE_MINOR_FAULT_END,
    ROLE_MAJOR_FAULT_END,
    ROLE_STACK,
    ROLE_COUNT,
};

struct record_source {
    struct record_format format;
    enum record_role role;
    uint32_t series; // handed on with each of its samples
};

// The events that write to some rings, or to a file. A zeroed one is empty.
struct record_sources {
    struct record_source *items; // an array
    struct map by_id;            // an index, plus 1
};

// Says that the source which was added last has this id, among others.
void record_sources_add_id(struct record_sources *sources, uint64_t id);
// NULL for an unknown id.
const struct record_source *record_sources_find(const struct record_sources *sources, uint64_t id);
void record_sources_deinit(struct record_sources *sources);

// For any record but a sample. Returns false for one that is no event. The event points into it.
bool record_decode_news(struct bytes record, const struct record_format *format,
                        struct event *event);
// For PERF_RECORD_LOST.
uint64_t record_lost_count(struct bytes record, bool is_swapped);
// The registers and the stack copy of user space, for a sample of this machine's architecture.
void record_decode_user_stack(const struct record_sample *fields,
                              const struct record_format *format, struct sample_event *sample);

// The rest is for the records of the engine's own rings.
struct record_layout {
    const struct record_sources *sources;
    uint32_t cpu_count;
    uint32_t max_kernel_frames;
};

// Where in a record its time stands.
size_t record_time_offset(const struct perf_event_header *header);
// The process that a record speaks for. Nothing else in it is read.
uint32_t record_pid(struct bytes record);
// The event that wrote it, or NULL.
const struct record_source *record_source_of(struct bytes record,
                                             const struct record_layout *layout);
// Returns false for a record that is no event. The event points into the record.
bool record_decode(struct bytes record, const struct record_layout *layout, struct event *event);

// Writes perf.data files, in each of their forms.
#pragma once

#include <linux/perf_event.h>

#include "formats/recording.h"
#include "unit.h"

enum { PERF_FORM_SWAPPED = 1, PERF_FORM_PIPE = 2, PERF_FORM_COMPRESSED = 4, PERF_FORM_COUNT = 8 };

// Set `form`, and zero the rest. The id of an event is its index plus 1.
struct perf_fixture {
    unsigned form;
    const char *architecture; // NULL for x86_64
    struct fixture_event {
        struct perf_event_attr attributes;
        const char *name;
    } * events;
    struct buffer records;
    size_t record_start;
    struct buffer file;
    struct recording recording;
    bool is_open;
};

struct fixture_sample {
    size_t event;
    uint32_t pid;
    uint64_t time_ns;
    uint64_t period;
    uint64_t ip;
};

// Its samples have an id, an address, a task, a time and a period, and then `further_fields`.
struct perf_event_attr *perf_add_event(struct perf_fixture *fixture, const char *name,
                                       uint64_t further_fields);
// A record is begun, filled with numbers, and ended.
void perf_begin(struct perf_fixture *fixture, uint32_t type, uint16_t misc);
void perf_put(struct perf_fixture *fixture, uint64_t value, size_t size);
void perf_end(struct perf_fixture *fixture);
// For the kernel's records other than samples.
void perf_end_with_identity(struct perf_fixture *fixture, uint32_t pid, uint64_t time_ns,
                            size_t event);
void perf_begin_sample(struct perf_fixture *fixture, struct fixture_sample sample);
// `chain` ends in 0, and so does not hold that.
void perf_add_chained(struct perf_fixture *fixture, struct fixture_sample sample,
                      const uint64_t *chain);
void perf_add_exec(struct perf_fixture *fixture, uint32_t pid, uint64_t time_ns, const char *name);
void perf_add_fork(struct perf_fixture *fixture, uint32_t pid, uint64_t time_ns, uint32_t parent);
// Of `size` bytes from the start of the file. `build_id` may be NULL.
void perf_add_map(struct perf_fixture *fixture, uint32_t pid, uint64_t time_ns, uint64_t start,
                  uint64_t size, const char *path, const struct build_id *build_id);
void perf_add_round_end(struct perf_fixture *fixture);

// Makes `file`.
void perf_finish(struct perf_fixture *fixture);
// Finishes it, and opens it as `recording`.
const struct profile *perf_open_fixture(struct perf_fixture *fixture);
void perf_fixture_deinit(struct perf_fixture *fixture);

// What a perf.data file says about its records: the events, the machine, and the build ids. A file
// keeps that before and after them; a pipe sends it as records of its own.
#pragma once

#include "base/error.h"
#include "capture/perf/records.h"
#include "model/profile.h"

// The records that perf adds to the kernel's.
enum {
    PERF_DATA_ATTRIBUTES = 64,
    PERF_DATA_EVENT_TYPE = 65,
    PERF_DATA_TRACING_DATA = 66,
    PERF_DATA_BUILD_ID = 67,
    PERF_DATA_ROUND_END = 68,
    PERF_DATA_HARDWARE_TRACE = 71,
    PERF_DATA_EVENT_UPDATE = 78,
    PERF_DATA_FEATURE = 80,
    PERF_DATA_COMPRESSED = 81,
    PERF_DATA_COMPRESSED_PADDED = 83,
};

struct described_event {
    struct perf_event_attr attributes; // in this machine's byte order
    char *name;                        // NULL if the file has none
};

// Strings are owned, and NULL where the file does not say.
struct description {
    bool is_swapped;
    bool is_pipe;
    struct bytes data;    // the records
    bool is_unfinished;   // perf never came back to write how long they are
    bool is_cut;          // the file ends before they do, or before what follows them
    bool has_only_counts; // perf stat wrote it
    bool is_part_of_folder;

    struct described_event *events; // an array, with one at least
    struct record_sources sources;  // in the same order

    char *host;
    char *release;
    char *architecture;
    char *cpu_model;
    char **command; // an array: perf's own words
    uint32_t cpu_count;
    uint32_t branch_depth; // how many branch records the processor holds, or 0
    struct intern_table built_paths;
    struct build_id *build_ids; // an array, by the id of the path less 1
};

bool description_recognizes(struct bytes head);
// It borrows `file`. Deinit it after an error too.
struct error *description_read(struct bytes file, const char *path,
                               struct description *description);
void description_deinit(struct description *description);
// Empty where there is none.
struct build_id description_build_id(const struct description *description, const char *path);
// Whether its code is of the kind that this machine runs, as far as it tells.
bool description_is_native(const struct description *description);
// The event that a record is of; NULL if it names none of them.
const struct record_source *description_source(const struct description *description,
                                               struct bytes record);

// Takes one record, and the payload that follows some. Returns just the record: empty if it is cut
// off, which fails the reader, or if its size is impossible.
struct bytes description_take_record(const struct description *description, struct reader *records);

// For description.c: one of the optional sections, and a record of a build id.
void description_add_feature(struct description *description, uint64_t number,
                             struct bytes content);
void description_add_build_id(struct description *description, struct bytes record);
void description_name_event(struct description *description, size_t index, struct bytes name);

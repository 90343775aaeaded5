// The kernel's records in a perf.data file, expanded and in order of time.
#pragma once

#include "base/progress.h"
#include "formats/perf_data/description.h"

enum stream_end {
    STREAM_WHOLE,
    STREAM_CUT,
    STREAM_DAMAGED,
    STREAM_TOO_LARGE,
};

struct stream_result {
    enum stream_end end;
    size_t sound_bytes;   // of the data section
    uint64_t strays;      // samples of no event that the file describes
    uint64_t trace_bytes; // of processor traces, which are not decoded
};

// The record lasts for the call. Any answer but STREAM_WHOLE ends the reading.
typedef enum stream_end record_handler(void *context, struct bytes record,
                                       const struct record_source *source);

struct stream_result stream_read(const struct description *description, struct progress *progress,
                                 record_handler *handler, void *context);

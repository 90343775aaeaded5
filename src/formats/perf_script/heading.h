// The line that starts a sample. Any of its fields may be missing:
//
//     Web Content 812/830 [003] 1592.002733: 250000 cpu-clock:ppp: 560f693ca24c work+0x1c (/bin/a)
//     command     pid/tid cpu   time         period event          frame, if no call chain follows
#pragma once

#include "base/reader.h"

enum heading_field {
    HEADING_TID = 1,
    HEADING_PID = 2,
    HEADING_CPU = 4,
    HEADING_TIME = 8,
    HEADING_PERIOD = 16,
    HEADING_EVENT = 32,
    HEADING_FRAME = 64,
    HEADING_RECORD = 128, // it is no sample, but news such as "PERF_RECORD_LOST lost 9"
};

// It borrows from the line.
struct heading {
    unsigned fields;
    struct bytes command;
    uint32_t pid;
    uint32_t tid;
    uint32_t cpu;
    uint64_t time_ns;
    uint64_t period;
    struct bytes event;
    struct bytes frame;
    struct bytes record; // from its type on
};

// False if it cannot be one. With few fields nearly any short text can: see heading_is_sure().
bool heading_parse(struct reader line, struct heading *heading);
// Whether it has fields that no other sort of line has.
bool heading_is_sure(const struct heading *heading);

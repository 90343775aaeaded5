// Counters read at intervals: the data of the counter spreadsheet. Each interval has one reading of
// the rest, and then one for each thread or CPU that counted anything.
#pragma once

#include "model/formula_set.h"
#include "model/ids.h"

enum { READINGS_MAX_EVENTS = 64, READING_NO_CPU = 65536 };

struct read_event {
    char *name;
    char *unit; // of count * scale; "" for occurrences
    char *help;
    char *reason; // why it is not available, or NULL
    double scale;
    bool is_of_machine; // no thread or CPU has a share: all of it is in the rest
    bool is_user_only;  // as the kernel's share was refused
};

struct reading {
    uint64_t start_ns;
    uint64_t end_ns;
    thread_id thread; // or 0
    uint32_t cpu;     // or READING_NO_CPU
};

// An event that shares the processor's counters with others runs for only a part of the time that
// it is enabled. If that part is nothing, its count is unknown.
struct reading_cell {
    uint64_t count; // scaled to the whole time
    uint64_t enabled_ns;
    uint64_t running_ns;
};

// Arrays, with no placeholder row.
struct readings {
    struct read_event *events;
    struct reading *rows;       // in order of time; a writer drops those that it has written
    struct reading_cell *cells; // for each row, one for each event
};

// Whether it holds what belongs to no thread or CPU that was read by itself.
static inline bool reading_is_rest(const struct reading *reading)
{
    return !reading->thread && reading->cpu == READING_NO_CPU;
}

// Adds a row, and returns its cells, zeroed.
struct reading_cell *readings_add(struct readings *readings, struct reading reading);
void readings_drop_rows(struct readings *readings);
void readings_deinit(struct readings *readings);

// In a set that readings_bind() made, these follow the events.
enum { SLOT_SECONDS, SLOT_LINE_BYTES, SLOT_PEAK };

// Fills an empty set: the events, the inputs above, the built-in formulas, those of `lines` that
// fit, and `definitions` (an array), which must.
struct error *readings_bind(const struct readings *readings, const char *lines,
                            char *const *definitions, struct formula_set *set);

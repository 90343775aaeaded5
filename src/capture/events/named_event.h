// An event that the kernel can count, as capture/events/catalog.h makes it from a name.
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

#include "base/error.h"

enum event_source {
    SOURCE_HARDWARE, // the kernel's generic names, those of caches included, and raw codes
    SOURCE_SOFTWARE,
    SOURCE_SYSFS,
    SOURCE_LIBPFM,
    SOURCE_TRACEPOINT,
    SOURCE_WATCHPOINT,
};

enum part_scope {
    SCOPE_TASK,    // in the kernel's software or in a register: it can follow a thread
    SCOPE_CORE,    // likewise, but it takes one of the processor's few counters
    SCOPE_PACKAGE, // outside the cores: it counts the whole machine, on each of `cpus` with pid -1
};

// What to open on one PMU. Only what the name decides is set in `attributes`: size, type, configs,
// the watchpoint, `precise_ip` and exclusions. An event's count is the sum of its parts.
struct event_part {
    struct perf_event_attr attributes;
    enum part_scope scope;
    char *pmu;      // as sysfs calls it
    uint32_t *cpus; // an array of those that it can be opened on, or NULL for all
};

struct named_event {
    char *name;     // canonical: "cycles:u" for "CPU-Cycles:upp", or what `name=` gave
    char *spelling; // as it was typed
    char *description;
    char *unit;   // of count * scale; "" for occurrences
    double scale; // mostly 1
    enum event_source source;
    bool has_levels;          // `u` or `k` was given, so the exclusions are the user's wish
    bool is_only_in_kernel;   // leaving the kernel out makes it count nothing
    uint32_t group;           // shared by the events within one pair of braces, else 0
    struct event_part *parts; // an array: two on a hybrid CPU, one for each memory controller
    // For a watchpoint by name. Its part has a stand-in for an address, and must be aimed first.
    char *variable;
    uint32_t variable_bytes; // 0 for all that it has
    char *absence;           // why there are no parts: the name is valid, but not here
};

void named_event_deinit(struct named_event *event);
// Frees an array of them.
void named_events_free(struct named_event **events);
const char *event_source_name(enum event_source source);
// The clocks count time in the kernel too, whatever the exclusions say.
bool named_event_is_clock(const struct named_event *event);
bool event_part_is_on_cpu(const struct event_part *part, uint32_t cpu);

// Why perf_event_open gave `number` for a part of this event, in a few words that do not name it,
// and what would help.
NEVER_NULL struct error *named_event_explain(const struct named_event *event, int number);
// Whether this user can count the event, tried on ourselves with counters that are never turned on.
// The error is as above. Sets `is_user_only` if it works only with the kernel's share left out.
struct error *named_event_probe(const struct named_event *event, bool *is_user_only);

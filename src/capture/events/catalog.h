// Turns the names of events into what to open, and searches them. It understands, in any letter
// case:
//
//     cycles, LLC-load-misses, page-faults      the kernel's generic names
//     msr/tsc/, cpu/event=0x3c,umask=1/, tsc    what a PMU describes in sysfs
//     uncore_imc/cas_count_read/                every numbered PMU of that name
//     r01c2                                     a raw code
//     MEM_LOAD_RETIRED:L3_MISS                  libpfm4's names for this processor
//     sched:sched_switch                        a tracepoint
//     mem:0x404040/8:w                          a watchpoint
//     mem:counter:w                             the same, on a global variable
//
// After any of them, `:u` and `:k` choose user or kernel code and `:p` to `:ppp` a precision.
// libpfm4 has global state, so only one thread may use catalogs.
#pragma once

#include "capture/events/named_event.h"

enum { MOST_EVENTS = 256, LONGEST_EVENT_NAME = 1024 };

struct event_catalog;

// `sysfs` is where that is mounted, or NULL for this machine's.
NEVER_NULL struct event_catalog *event_catalog_open(const char *sysfs);
void event_catalog_close(struct event_catalog *catalog);
// The same, for CLEANUP. Sets it to NULL.
void event_catalog_release(struct event_catalog **catalog);
// How many kinds of core have counters: 0 in most virtual machines, 2 on a hybrid CPU.
size_t event_catalog_core_kinds(const struct event_catalog *catalog);

// A name that means nothing is a usage error with the nearest that does. One that this machine
// merely lacks is no error: it has an `absence`. After an error there is nothing to free.
struct error *event_catalog_resolve(struct event_catalog *catalog, const char *name,
                                    struct named_event *event);
// Appends the events of "a,{b,c},pmu/x=1,y=2/" to an array, but none that is in it already.
struct error *event_catalog_resolve_list(struct event_catalog *catalog, const char *list,
                                         struct named_event **events);

// The generic name of what these attributes count, or NULL.
const char *event_generic_name(const struct perf_event_attr *attributes);
// Whether it is the generic name of an event that the kernel counts itself.
bool event_is_software(const char *name);

struct event_entry {
    char *name;
    char *description;
    enum event_source source;
    // event_catalog_try() sets these, as named_event_probe() does.
    struct error *refusal;
    bool is_user_only;
};

// An array of the events that have each of `words`, which spaces separate, in their name, their
// description or the name of their source. Matches in the name come first.
struct event_entry *event_catalog_search(struct event_catalog *catalog, const char *words);
void event_catalog_try(struct event_catalog *catalog, struct event_entry *entries);
void event_entries_free(struct event_entry **entries);

// What a search cannot see.
bool event_catalog_has_tracepoints(struct event_catalog *catalog);
// Why libpfm4 gives no names, or NULL if it does.
const char *event_catalog_libpfm_gap(void);

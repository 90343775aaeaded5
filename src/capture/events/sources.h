// What the catalog's files share: its state, and for each source of names a way to resolve one and
// to list all.
#pragma once

#include "capture/events/catalog.h"

struct pmu {
    char *name;
    char *folder;
    uint32_t type;
    enum part_scope scope;
    uint32_t *cpus;
};

struct event_catalog {
    char *sysfs;
    bool is_this_machine;
    struct pmu *pmus; // by name
    bool has_sought_tracefs;
    char *tracepoints; // tracefs's `events` folder, or NULL
    int tracefs_mount; // or -1
};

// A resolver gets a name without modifiers. If that is not one of its own, it leaves `event->name`
// NULL and returns no error.
typedef struct error *event_resolver(struct event_catalog *catalog, const char *name,
                                     struct named_event *event);
typedef void event_lister(struct event_catalog *catalog, struct event_entry **entries);

event_resolver generic_resolve, raw_resolve, watchpoint_resolve, sysfs_resolve, sysfs_resolve_alias,
    tracepoint_resolve, libpfm_resolve;
event_lister generic_list, sysfs_list, tracepoint_list, libpfm_list;

// As in r01c2.
bool raw_parse(const char *name, uint64_t *code);
bool generic_has(const char *name);
// Sets type and config for a generic hardware event on one kind of core; false for any other name.
bool generic_encode_for(const struct event_catalog *catalog, const struct pmu *pmu,
                        const char *name, struct perf_event_attr *attributes);

struct pmu *pmus_read(const char *sysfs);
void pmus_free(struct pmu **pmus);
// Applies "event=0x3c,inv" by the PMU's formats. A term that names one of its events stands for
// that event's terms, and gives `event` its unit and scale.
struct error *pmu_encode(const struct pmu *pmu, const char *terms,
                         struct perf_event_attr *attributes, struct named_event *event);
// An array of strings.
char **pmu_aliases(const struct pmu *pmu);
void pmu_add_part(const struct pmu *pmu, struct perf_event_attr attributes,
                  struct named_event *event);
// Decimal, or hexadecimal after 0x.
bool event_parse_number(const char *text, uint64_t *number);

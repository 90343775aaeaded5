#include "capture/memory_events.h"

#include <string.h>

#include "base/array.h"
#include "model/formula_set.h"

// What one column access moves, where sysfs gives no scale.
enum { BURST_BYTES = 64 };

static const struct {
    const char *reads;
    const char *writes;
} controllers[] = {
    {"uncore_imc/cas_count_read/", "uncore_imc/cas_count_write/"},                 // Xeon
    {"uncore_imc_free_running/data_read/", "uncore_imc_free_running/data_write/"}, // Core
    {"uncore_imc/data_reads/", "uncore_imc/data_writes/"},                         // older Core
    {"amd_umc/event=0xa,rdwrmask=1/", "amd_umc/event=0xa,rdwrmask=2/"},            // from Zen 4 on
};

static bool resolve(struct event_catalog *catalog, const char *name, struct named_event *event)
{
    struct error *error = event_catalog_resolve(catalog, name, event);
    bool is_there = !error && event->parts;
    if (!error && !is_there)
        named_event_deinit(event);
    error_free(error);
    return is_there;
}

static void add(struct named_event event, const char *name, const char *verb,
                struct named_event **events)
{
    event.scale = strcmp(event.unit, "MiB") == 0 ? event.scale * (1 << 20) : BURST_BYTES;
    memory_replace_string(&event.unit, memory_copy_string("bytes"));
    memory_replace_string(&event.name, memory_copy_string(name));
    memory_replace_string(&event.description,
                          memory_format("What the whole machine %s memory", verb));
    arrput(*events, event);
}

void memory_events_add(struct event_catalog *catalog, struct named_event **events)
{
    for (size_t i = 0; i < COUNT_OF(controllers); i++) {
        struct named_event reads, writes;
        if (!resolve(catalog, controllers[i].reads, &reads))
            continue;
        if (!resolve(catalog, controllers[i].writes, &writes)) {
            named_event_deinit(&reads);
            continue;
        }
        add(reads, EVENT_MEMORY_READ, "read from", events);
        add(writes, EVENT_MEMORY_WRITTEN, "wrote to", events);
        return;
    }
}

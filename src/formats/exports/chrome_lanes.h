// The processes and threads of a trace-event file, and the events on them. Slices must nest, so
// each track of a real thread is a lane: a thread of its own in the file.
#pragma once

#include "base/map.h"
#include "formats/exports/json_file.h"
#include "model/profile.h"

struct lane {
    uint32_t pid;
    uint32_t tid;
};

// Gives out numbers, each once.
struct id_pool {
    struct map uses; // by the number that was wanted, or given
    uint32_t spare;
};

struct lanes {
    struct json_file file;
    const struct profile *profile;
    uint32_t *pids;      // by process; 0 until it is named
    struct lane *firsts; // by thread; the same
    struct id_pool pid_pool;
    struct id_pool tid_pool;
    uint32_t count;
};

void lanes_init(struct lanes *lanes, const struct profile *profile, FILE *out);
void lanes_deinit(struct lanes *lanes);

// A thread's first lane has its name and tid. Later ones have `title` too, and the tid plus a
// multiple of ten million. Thread 0 is of a process that stands for dogfish itself.
struct lane lanes_add(struct lanes *lanes, thread_id thread, const char *title);
// Adds it if it is new.
struct lane lanes_first(struct lanes *lanes, thread_id thread);

// Leaves the event open.
struct json *lanes_open_event(struct lanes *lanes, struct lane lane, const char *phase,
                              const char *category, const char *name, uint64_t time_ns);
// The same for a whole slice.
struct json *lanes_open_slice(struct lanes *lanes, struct lane lane, const char *category,
                              const char *name, uint64_t start_ns, uint64_t end_ns);

static inline void json_microseconds(struct json *json, const char *key, uint64_t time_ns)
{
    json_decimal(json, key, time_ns, 3);
}

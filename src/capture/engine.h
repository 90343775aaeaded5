// The interface that every way of taking samples shares. One thread at a time; an engine may run
// threads of its own behind it.
#pragma once

#include "capture/event.h"
#include "capture/launch.h"
#include "capture/preset.h"
#include "capture/sampled_event.h"
#include "capture/target.h"

enum { ENGINE_DEFAULT_HZ = 1000, ENGINE_MAX_HZ = 20000 };

struct collector;

// Loading BPF programs takes most of an engine's start, and attaching them again waits for the
// kernel's grace periods. With these, an engine leaves its own behind, attached but idle, for the
// next one of the same request but for the pid. They start as zeros.
struct engine_spares {
    struct task_filter *filter;
    struct tracer_bpf *tracer;
    struct bpf_link **links; // an array: the tracer's
};

void engine_spares_deinit(struct engine_spares *spares);

// It lasts as long as the engine.
struct engine_request {
    const struct target *target;
    const struct preset *preset;
    uint32_t frequency_hz;
    bool starts_at_exec;   // of the launched command, without a call to `set_sampling`
    struct launch *launch; // not yet released, or NULL
    uint32_t sample_bytes;
    const struct sampled_event *events; // an array
    char *const *debug_folders;
    struct engine_spares *spares; // or NULL
    uint32_t local_ranks;         // recorders of one job that share this machine; 0 if it is alone
};

// Events replace the time samples, unless the preset builds on those.
static inline bool engine_samples_time(const struct engine_request *request)
{
    return !request->events || request->preset->traces_scheduler || request->preset->counts_calls;
}

// Whether samples may come as fast as a trace's events do.
bool engine_expects_bursts(const struct engine_request *request);

// Of one of the request's events, as in struct counting.
struct counted_totals {
    uint64_t total;
    uint64_t lost;
    uint64_t throttles;
    uint64_t enabled_ns;
    uint64_t running_ns;
};

// Since the engine was opened.
struct engine_totals {
    uint64_t cpu_ns; // that the target used while sampling was on; 0 if not measured
    uint64_t lost;
    uint64_t throttles;
    uint64_t throttled_ns;
    uint64_t sampled_stops; // these two as in struct run
    uint64_t slowed_ns;
    struct counted_totals counted[MOST_SAMPLED_EVENTS]; // the losses above include theirs
};

// The first member of each engine's own state.
struct engine {
    const struct engine_type *type;
    uint64_t period_ns; // 0 if it takes no time samples
    bool sees_calls;    // and page-outs and interrupts, unless it `samples_waits`
    bool samples_waits; // it looks at blocked threads now and then, and misses the briefest waits
};

struct engine_type {
    const char *name;
    // Opens with sampling off, and writes into `run` what it can see.
    struct error *(*open)(const struct engine_request *request, struct run *run,
                          struct engine **engine);
    void (*set_sampling)(struct engine *engine, bool is_on);
    // Hands over the events gathered so far; with `is_thorough`, all up to this very moment.
    void (*drain)(struct engine *engine, bool is_thorough, event_handler *handler, void *context);
    struct engine_totals (*totals)(struct engine *engine);
    void (*close)(struct engine *engine);
    // A thread's user registers as they were when sampling was last turned on. May be NULL.
    bool (*recall_registers)(struct engine *engine, uint32_t tid, struct registers *registers);
    // From now on, it takes the trouble to get all registers of blocked threads. May be NULL.
    void (*want_registers)(struct engine *engine);
    // Opens the watchpoints on a launched command's variables, while it is held after its exec.
    // After an error it may be called again.
    struct error *(*aim_watchpoints)(struct engine *engine);
    // For an engine that has far too many events to hand over one by one: it adds them to the
    // profile itself. All may be NULL.
    void (*bind)(struct engine *engine, struct collector *collector);
    // Returns how many programs still run.
    size_t (*finish)(struct engine *engine);
    // After profile_renew(): forgets its rows, or copies them from `old`.
    void (*renew)(struct engine *engine, const struct profile *old);
    // The row of a thread, added if it has none.
    thread_id (*find_thread)(struct engine *engine, uint32_t pid, uint32_t tid);

    bool waits_out_step;       // in `drain`, so the recorder does not sleep between two
    bool needs_no_tasks;       // it follows processes, threads and their mappings by itself
    bool needs_no_perf_events; // and is chosen only where those are forbidden
};

// Best first.
extern const struct engine_type *const engine_types[];
extern const size_t engine_type_count;

// `type` becomes NULL for "auto".
struct error *engine_choose(const char *name, const struct engine_type **type);
// Opens `type`, or if it is NULL the best engine that works here. A malloc trace has its own.
struct error *engine_open(const struct engine_type *type, const struct engine_request *request,
                          struct run *run, struct engine **engine);

// --simulate, as `record` and `stat` share it.
#pragma once

#include "capture/recorder.h"
#include "capture/simulation.h"
#include "formats/callgrind/graph.h"
#include "model/totals.h"

// A zeroed one may be deinitialized.
struct simulated_run {
    struct simulation simulation;
    struct call_graph graph;
    struct run run; // what is known without a clock
};

// Takes over the signals. Until simulate_finish(), the command has not started.
struct error *simulate_prepare(const struct target *target, char *const *command,
                               const char *user_name, uint32_t cache_bytes,
                               struct simulated_run *simulated);
// Runs the command to its end, and reads its counts.
struct error *simulate_finish(struct simulated_run *simulated);
// After that, what `stat` shows of `events`, an array. It takes the facts of the run.
void simulate_total(struct simulated_run *simulated, const struct named_event *events,
                    struct totals *totals);
// Reports `error` unless it is NULL, frees it, and returns what dogfish is to exit with.
int simulate_conclude(const struct simulated_run *simulated, struct error *error);
void simulate_deinit(struct simulated_run *simulated);

// All of `record --simulate`. Returns the exit status.
int simulate_record(const struct record_options *options, char *const *command, bool wants_summary);

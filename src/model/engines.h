// What a recording's engine says about how to read it. The file holds only the engine's name, so
// these names never change. Any thread may call.
#pragma once

#include "model/run.h"

#define ENGINE_BPF "bpf"
#define ENGINE_PERF "perf"
#define ENGINE_PTRACE "ptrace"
#define ENGINE_FILLED_IN "perf+ptrace" // a trace in which ptrace added to perf events
#define ENGINE_PRELOAD "preload"

struct engine_traits {
    const char *name; // NULL stands for another tool, or a simulation
    int merit;        // a merge of recordings goes by the lowest
    // The predicates of run.h describe these three.
    bool traces_kernel;
    bool stops_threads;
    bool samples_waits;
    bool needs_privilege_for_kernel; // and goes on in user space without it
    bool has_better;                 // that more privilege would allow
};

// Never NULL.
const struct engine_traits *engine_traits_of(const struct run *run);

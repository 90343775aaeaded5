// Makes one recording: drives an engine, collects its events, and keeps the file on disk current.
// It prints nothing and handles no signals. One thread; block signals before starting it, since it
// starts more.
#pragma once

#include "capture/calls/counter.h"
#include "capture/engine.h"
#include "capture/intervals.h"
#include "capture/launch.h"
#include "symbolize/symbolizer.h"

struct placement;
struct repeater;

// What the machine that records over ssh tells a host. As in struct run; zero for none.
struct desk_facts {
    const char *desk_id;
    const char *host_label;
    const char *job_id;
    const char *job_hosts;
    int64_t desk_offset_ns;
    uint64_t desk_error_ns;
};

// Everything in it is borrowed for as long as the recorder lives.
struct record_options {
    struct target target;
    struct launch *launch;            // prepared and not yet released, for a launched target
    const char *user_name;            // to run it as; NULL for our own user
    const char *output_path;          // NULL for a new name
    struct repeater *repeater;        // has the file, if this is one run of several
    const struct engine_type *engine; // NULL for the best
    const struct preset *preset;
    uint64_t max_events;  // 0 for no limit
    uint64_t stack_depth; // the most user frames of a stack; 0 for all
    uint32_t frequency_hz;
    struct named_event *events; // an array
    uint64_t period;            // events between two samples; 0 to go by the frequency
    uint32_t sample_bytes;      // of a malloc trace; 0 for all allocations
    bool is_paused;             // until control.h starts it
    uint64_t delay_ns;
    uint64_t duration_ns;  // of sampling; 0 for no limit
    uint64_t last_ns;      // keep only this much; 0 for all
    uint64_t spike_ns;     // and save it after a frame that takes longer; 0 for never
    uint64_t repeat_count; // 0 for a recording of one run
    uint64_t warmup_count;
    bool ignores_failure;              // a run counts whatever its exit status
    bool leaves_runtimes;              // without the options of capture/languages
    bool simulates;                    // with capture/simulation.h, in place of a recorder
    uint32_t cache_bytes;              // of the simulated last level; 0 for the default
    char **debug_folders;              // an array, which `naming` borrows
    char **formulas;                   // an array
    const struct placement *placement; // in a parallel job; else NULL
    struct desk_facts desk;
    struct interval_options reading;
    struct symbolize_options naming;
    struct counter_options counting;
};

struct recorder_status {
    const char *title;
    const char *path;
    bool is_sampling;
    bool is_paused; // and will not start by itself
    uint64_t elapsed_ns;
    uint64_t recorded_ns;
    bool takes_samples;
    uint64_t samples;
    uint64_t other_events;
    uint64_t marks; // a part of those
    uint64_t lost;
    unsigned save_count;   // by the flight recorder
    const char *save_news; // of the last one, in whole sentences
    bool has_seen_spike;
    size_t source_count; // once it has finished
};

struct recorder;

// As `run.formulas` holds them, for free(); or NULL.
char *recorder_join_formulas(const struct record_options *options);

// Releases the command, if there is one.
struct error *recorder_start(const struct record_options *options, struct recorder **recorder);
// Does what is due, and what control.h asks for. Returns false once the target has ended, the time
// or the events are up, it is told to finish or a write has failed.
bool recorder_step(struct recorder *recorder);
// How often to call that.
unsigned recorder_step_ms(const struct recorder *recorder);
struct recorder_status recorder_status(const struct recorder *recorder);
// The facts so far. They last as long as the recorder.
const struct run *recorder_run(const struct recorder *recorder);
// Stops sampling and completes the file. After an error, the file holds what could be written.
struct error *recorder_finish(struct recorder *recorder, struct progress *progress);
void recorder_destroy(struct recorder *recorder);

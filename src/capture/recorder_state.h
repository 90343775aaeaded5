// What the files behind recorder.h share.
#pragma once

#include "capture/collector.h"
#include "capture/control_server.h"
#include "capture/flight.h"
#include "capture/machine.h"
#include "capture/marks/delivery.h"
#include "capture/namer.h"
#include "capture/recorder.h"
#include "capture/repeater.h"
#include "capture/watch.h"

struct recorder {
    struct record_options options;
    struct profile profile;
    struct watch watch;
    struct sampled_event *events; // an array
    struct engine_request request;
    struct engine *engine;
    struct output output;
    struct store_writer *writer;
    struct flight flight;
    struct collector collector;
    struct mark_delivery marks;
    struct intervals *intervals;    // NULL unless counters are read
    struct namer *namer;            // NULL under a repeater
    struct generated *generated;    // the same
    struct control_server *control; // NULL if it could not listen
    struct error *error;

    bool is_sampling;
    bool has_sampled;
    bool is_delayed;
    bool is_told_to_finish;
    uint64_t stopped_ns; // since the start: when sampling was last turned off
    uint64_t clock_ns;   // up to when the run's times are counted
    uint64_t flushed_ns;
    size_t source_count;
    struct machine_times machine_times; // as last read
};

// recorder_sampling.c: turns sampling on and off, and keeps the run's facts and the file current.
uint64_t recorder_now_ns(const struct recorder *recorder); // since the start
void recorder_advance_clock(struct recorder *recorder);
void recorder_count_machine_times(struct recorder *recorder);
void recorder_drain(struct recorder *recorder, bool is_thorough);
struct engine_totals recorder_update_facts(struct recorder *recorder);
void recorder_tend_generated(struct recorder *recorder, bool is_last);
void recorder_flush(struct recorder *recorder);
// The present one, for a flight recorder. All marks so far must have been drained.
struct window_moment recorder_moment(struct recorder *recorder);
void recorder_start_sampling(struct recorder *recorder);
void recorder_stop_sampling(struct recorder *recorder);
void recorder_pause(struct recorder *recorder);
void recorder_resume(struct recorder *recorder);
void recorder_complete_file(struct recorder *recorder);

// recorder_variables.c: watchpoints on the variables of a launched command.
bool recorder_watches_variables(const struct recorder *recorder);
// For a command that is held after its exec. After an error, it has been ended.
struct error *recorder_aim_watchpoints(struct recorder *recorder);
// As launch_release(), with that on the way.
struct error *recorder_release_watched(struct recorder *recorder);

// recorder_requests.c: does what `dogfish ctl`, the program or a slow frame asks for.
void recorder_serve_requests(struct recorder *recorder);
void recorder_tend_flight(struct recorder *recorder);

// The file of a repeated recording. Each run is written by a recorder of its own, as a part without
// names. Those are looked up once, after the last run, so that this neither costs each run its time
// nor disturbs it. One thread.
#pragma once

#include "capture/catalog.h"
#include "capture/engine.h"
#include "capture/output.h"
#include "model/absorb.h"
#include "store/writer.h"
#include "symbolize/symbolizer.h"

// It must not move once it is open.
struct repeater {
    struct output output;
    struct engine_spares spares;
    uint64_t pairing; // as in struct run
    size_t run_count; // of those that count
    bool has_run;     // one has started, so the file is kept

    // What there is to name.
    struct profile unnamed;
    struct absorber absorber;
    struct generated *generated;
    struct image **images;   // an array by module, and owned
    struct frame_heat *heat; // an array
    size_t settled_heat;     // the rows after these still have the modules of their run
};

// `path` and `title` are as for output_open(). Close it after an error too.
struct error *repeater_open(struct repeater *repeater, const char *path, const char *title);
void repeater_close(struct repeater *repeater);

// A recorder calls these four, in this order; the third at each flush.
struct error *repeater_begin_run(struct repeater *repeater, struct store_writer **writer);
struct error *repeater_keep_file(struct repeater *repeater);
void repeater_add_heat(struct repeater *repeater, const struct frame_heat *heat);
// Takes over the images that the names will need.
void repeater_add_frames(struct repeater *repeater, struct catalog *catalog);

// Says that the run whose recorder has just finished is whole, and counts.
struct error *repeater_count_run(struct repeater *repeater);
// Writes the names, which completes the file.
struct error *repeater_finish(struct repeater *repeater, struct symbolize_options naming,
                              struct progress *progress);

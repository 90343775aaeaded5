// The tracks of a timeline's lane, as the viewer draws them. To add a track, give it a row in
// track_json.c, and one in web/src/timeline/tracks.ts.
#pragma once

#include "base/json.h"
#include "query/timeline.h"

enum colouring { COLOUR_BY_REASON, COLOUR_BY_CPU, COLOUR_BY_PRIORITY, COLOUR_BY_THREAD };

struct track_writer {
    const struct timeline *timeline;
    uint64_t from_ns;
    uint64_t to_ns;
    uint64_t pixel_ns;
    unsigned types;  // a bit for each that is wanted
    uint64_t levels; // of zones that are wanted
    enum colouring colouring;
    struct json *json;

    struct piece *pieces; // arrays, of the track at hand
    uint32_t *shades;
    struct map shades_seen;
    uint32_t *legend; // an array: a run of each shade that was written
};

void track_write_lane(struct track_writer *writer, size_t lane);
void track_write_zones(struct track_writer *writer, size_t lane);
// What the shades of the runs that were written stand for.
void track_write_legend(struct track_writer *writer);
void track_writer_deinit(struct track_writer *writer);

// Serves all the rings: takes on new ones, merges their records by time, answers their questions,
// and takes back those whose threads are gone.
#pragma once

#include "base/priority_queue.h"
#include "capture/runtime/reader.h"
#include "capture/runtime/segment.h"

// Set the first two, and zero the rest.
struct ring_set {
    struct segment *segment;
    struct traced_programs *programs;
    struct ring_reader **by_number;
    struct ring_reader **readers; // an array
    uint64_t adopted[RUNTIME_MAX_RINGS / 64];
    uint32_t *deferred; // rings whose questions must wait for a round
    struct priority_item *order;
    struct anchor anchor; // the end of the last round
};

void ring_set_init(struct ring_set *set);
void ring_set_deinit(struct ring_set *set);
// Answers what it can at once. Returns true if a round is needed for more.
bool ring_set_answer(struct ring_set *set);
// Reads all that was written until now. The round's last two members must be set.
void ring_set_run_round(struct ring_set *set, uint64_t origin_ns, struct round *round);

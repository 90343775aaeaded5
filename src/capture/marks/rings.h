// The memory that programs write their marks to (dogfish/shared.h), and the reading of it. The
// target can scribble on it, so all that is read there is checked. One thread at a time; the one
// that opens it must close it, as programs take that thread's end for the recorder's.
#pragma once

#include <dogfish/shared.h>

#include "capture/shared_memory.h"
#include "capture/stamps.h"
#include "store/mark_chunks.h"

// Marks of one thread. A thread's first parcel has none, and comes at once.
struct parcel {
    uint32_t pid;
    uint32_t tid;
    uint64_t ring; // a number for this thread's use of one
    bool is_last;  // of that use
    struct mark_batch batch;
};

// What has been read and not yet taken. The first two are arrays.
struct mark_yield {
    struct mark_name *names; // in the order of their ids
    struct parcel *parcels;
    uint64_t slowest_frame_ns; // between two marks of one thread
};

struct mark_reader {
    struct parcel parcel;
    uint32_t number;
    bool is_foreign;
    uint64_t tail;
    uint64_t last_ns;
    uint64_t frame_ns; // of its last frame mark
};

// Set `origin_ns`, and zero the rest.
struct mark_rings {
    uint64_t origin_ns; // the time that the recording counts from
    struct dogfish_shared_ *shared;
    int descriptor;
    struct shared_life life;
    uint32_t session;
    uint32_t ring_count;
    bool has_cycle_stamps;
    struct anchor first_anchor;
    struct anchor anchor;
    double ns_per_stamp;

    struct mark_reader *readers; // an array
    uint64_t adopted[DOGFISH_MAX_RINGS_ / 64];
    uint64_t adoption_count;
    struct mark_slot {
        mark_name_id id; // 0 until it is met
        uint8_t kind;
    } * slots;
    struct intern_table names; // their ids, by kind and text
    struct mark_yield yield;
    uint64_t mark_count;
    uint64_t damaged;
    struct shared_counts counts;
    uint32_t taken_request;
    uint64_t opened_ns; // when the gate last was, since the start
};

bool mark_rings_open(struct mark_rings *rings);
void mark_rings_close(struct mark_rings *rings);
void mark_rings_set_gate(struct mark_rings *rings, bool is_on);
// Reads all that is written. Returns whether any ring was filling fast.
bool mark_rings_read(struct mark_rings *rings);
// Frees the rings of threads that are gone.
void mark_rings_reclaim(struct mark_rings *rings);
// Yields the parcels that are not full yet too.
void mark_rings_yield_all(struct mark_rings *rings);
// Since the start. `lost` includes what was overwritten.
struct shared_counts mark_rings_count(struct mark_rings *rings);
// What a program asks for and waits on: a DOGFISH_REQUEST_*_, or 0.
uint32_t mark_rings_take_request(struct mark_rings *rings);
void mark_rings_confirm_request(struct mark_rings *rings);
void mark_yield_deinit(struct mark_yield *yield);

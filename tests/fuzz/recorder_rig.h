// The recorder's collector and file, for the targets that play a program which writes to shared
// memory. Whatever that holds, the file must be whole.
#pragma once

#include "capture/collector.h"
#include "fuzz.h"

// The kernel's limit, which no process has.
enum { RIG_ABSENT_PID = 1 << 22 };

#define RIG_ADD_SCRIPT(...) \
    fuzz_add_seed((struct bytes){(uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__})})

// It must not move.
struct rig {
    struct profile profile;
    struct target target; // this process
    struct engine_request request;
    struct collector collector;
    struct engine *engine;
    struct store_writer *writer;
    struct store_window *window; // NULL unless it is a flight recorder
    int file;
};

// Afterwards, open an engine for `request`, and then call rig_start().
void rig_init(struct rig *rig, const char *kind, bool is_flight);
void rig_start(struct rig *rig);
void rig_flush(struct rig *rig);
// As a flight recorder does now and then. It does nothing for any other.
void rig_renew(struct rig *rig);
// Closes the engine, and reads the file back. For some scripts it also makes reports.
void rig_finish(struct rig *rig, struct bytes script);

// Leaves an impossible id as it is, and makes any other ours or nobody's: the recorder is never to
// be pointed at another process.
void rig_confine(uint32_t *id);
// Takes an offset, a size and up to 8 bytes from the script, and writes them within a region.
void rig_scribble(struct reader *script, void *region, size_t size);

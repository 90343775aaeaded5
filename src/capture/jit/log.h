// Follows a file in which a runtime describes its code, as that grows: a jitdump or a perf map.
// Nothing in it is trusted. Times are on CLOCK_MONOTONIC.
#pragma once

#include "capture/jit/history.h"
#include "capture/stamps.h"
#include "symbolize/generated.h"

// Set the first member, and zero the rest.
struct jit_log {
    int descriptor; // owned; negative for none
    bool is_dump;
    struct jit_history history;
    uint64_t offset; // of what is to be read next
    uint64_t record_count;
    uint64_t read_ns;    // when the last reading began
    uint64_t horizon_ns; // what is still to come was not there before this
    bool is_damaged;     // or past a limit: nothing more is read
    bool is_cut;         // it ends within a record

    // Of a jitdump.
    bool has_cycles;          // its stamps are those of the cycle counter
    bool lacks_stamps;        // some could not be put on our clock
    bool has_tail;            // a perf map has completed it: nothing more is read
    bool is_from_v8;          // which departs from the format
    struct map pending_lines; // offsets of debug records, by the address of the code
    struct map by_index;      // numbers of codes, by the runtime's own

    // Of a perf map: by these, one that was written anew is told from one that has grown.
    uint64_t tail_hash;
    uint64_t modified_ns;
};

// A moment, and an earlier one, on both clocks. The stamps are 0 where cycles are no clock.
struct jit_clocks {
    struct anchor first;
    struct anchor now;
};

// Each adds what is new to the history.
void jitdump_read(struct jit_log *log, struct jit_clocks clocks);
void perf_map_read(struct jit_log *log, uint64_t now_ns);
// For a dump that will not be read again, and lacks what was in the runtime's buffer: adds the
// codes that a map of the same process lists after the dump's last.
void jitdump_add_tail(struct jit_log *dump, const struct jit_log *map, uint64_t now_ns);
// Passes over what a map holds now, which an earlier process wrote.
void perf_map_skip(struct jit_log *log);
// Adds the bytes and lines of a code, where the file has them, to a piece with its name and size.
void jitdump_describe(const struct jit_log *log, const struct jit_code *code,
                      struct generated_piece *piece);

// For these readers. Up to `size` bytes, which last until `storage` changes.
struct bytes jit_log_fetch(const struct jit_log *log, uint64_t offset, size_t size,
                           struct buffer *storage);
// Notes that a reading has ended, which began at `now_ns` with `old_offset`. Where there are no
// stamps, this is all that tells when code came.
void jit_log_advance(struct jit_log *log, uint64_t old_offset, uint64_t now_ns);
void jit_log_deinit(struct jit_log *log);

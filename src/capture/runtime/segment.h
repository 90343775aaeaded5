// The recorder's side of the memory that it shares with the runtime (abi/runtime.h). The thread
// that opens it must close it: the runtime takes that thread's end for the recorder's.
#pragma once

#include "base/error.h"
#include "capture/shared_memory.h"
#include "capture/stamps.h"

struct segment {
    struct runtime_shared *shared;
    int descriptor;
    uint32_t ring_count;
    bool has_cycle_stamps;
    uint64_t inode;
    struct shared_life life;
};

// Close it after an error too.
struct error *segment_open(uint32_t sample_bytes, struct segment *segment);
void segment_close(struct segment *segment);
// Until the doorbell has changed from `rung`, or at most until that time.
void segment_wait(const struct segment *segment, uint32_t rung, uint64_t until_ns);
void segment_wake(_Atomic uint32_t *futex);

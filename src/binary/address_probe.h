// Works out, from the registers at one instruction, the addresses of the accesses around it. It
// undoes the integer arithmetic before that point and plays on after it, twice round a loop, which
// gives each stride too, and how far the loop has to go. What comes from memory stays unknown. Any
// thread may call.
#pragma once

#include "binary/code_path.h"

enum { PROBE_REGISTER_COUNT = REGISTER_FIRST_VECTOR, PROBE_MOST_ACCESSES = 32 };

struct probed_access {
    uint64_t address; // of the instruction
    uint16_t size;
};

struct probe_step;

// Every pointer is an array, and owned.
struct address_probe {
    struct probed_access *accesses; // the nearest ones, other than those to the stack frame
    struct probe_step *before;
    struct probe_step *after;
    bool is_round;
};

struct sighting {
    bool has_address;
    bool has_stride;
    uint32_t rounds_left; // with this one; 0 where unknown
    uint64_t runtime_address;
    int64_t stride_bytes; // to the next round
};

// For the instruction at `address` in 64-bit `code`, which lies at `start`.
void address_probe_init(struct address_probe *probe, struct bytes code, uint64_t start,
                        uint64_t address);
void address_probe_deinit(struct address_probe *probe);
// Fills a sighting for each access. `registers` are by register_id, and `bias` is a runtime address
// minus the code's own.
void address_probe_read(const struct address_probe *probe,
                        const uint64_t registers[PROBE_REGISTER_COUNT], uint64_t bias,
                        struct sighting sightings[PROBE_MOST_ACCESSES]);

// Sums up where one instruction's access was seen, in a fixed amount of memory. One thread at a
// time.
#pragma once

#include "binary/address_probe.h"
#include "model/accesses.h"

enum { TALLY_MOST_KEPT = 32 };

struct kept_sighting {
    uint64_t rank; // a hash of the thread, above one of the sample
    struct sighting sighting;
};

// Set `size` and zero the rest.
struct access_tally {
    uint16_t size; // of the access
    uint64_t samples;
    uint64_t crossings;
    // Those of the lowest ranks, and so a fair choice from as few threads as can fill it.
    struct kept_sighting kept[TALLY_MOST_KEPT];
    size_t highest; // the one of those to go next
    struct access_sharing sharing;
    struct visit {
        uint32_t tid; // 0 for none
        uint64_t runtime_address;
    } latest, latest_of_other;
};

void access_tally_add(struct access_tally *tally, uint32_t tid, struct sighting sighting);
// With neither module nor address. The tally must have a sample.
struct access_summary access_tally_summarize(const struct access_tally *tally);

// The size of a heap over time, split by call site. Each bin is taken at the very moment at which
// it is highest, so no spike is lost, and the layers of a bin are of one moment.
#pragma once

#include "query/heap_sites.h"

struct heap_chart_request {
    uint64_t start_ns;
    uint64_t bin_ns;
    size_t bins;
    size_t most_sites;
    size_t slab_rows; // how many blocks to put in order at a time; 0 to have it chosen
};

struct heap_chart {
    uint32_t *sites;      // an array: those that get highest, the highest first
    uint64_t *moments_ns; // by bin: when it first is at its highest
    uint64_t *bytes;      // by bin, then by layer: each of `sites`, and last all others
    size_t top;           // the first of the highest bins
};

struct heap_chart heap_chart_make(const struct heap_sites *sites,
                                  const struct heap_chart_request *request);
void heap_chart_deinit(struct heap_chart *chart);

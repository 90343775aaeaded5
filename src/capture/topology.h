// How a machine's CPUs and caches are laid out, as sysfs tells it.
#pragma once

#include "model/run.h"

// Fills in what it finds of the packages, cores, nodes and caches of `cpus` (an array). `system` is
// the folder /sys/devices/system.
void topology_describe(const char *system, const uint32_t *cpus, struct run *run);

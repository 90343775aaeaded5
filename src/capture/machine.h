// Facts about this machine.
#pragma once

#include "model/run.h"

// The CPUs that the kernel lists as online, as an array. Some may have gone offline since.
uint32_t *machine_cpus(void);
// The size of the widest vectors that programs can use here.
uint64_t machine_vector_bytes(void);
// Fills in the host, kernel, CPU model, vectors, topology and caches.
void machine_describe(struct run *run);

// Of all CPUs together since the machine started, in steps of 10 ms.
struct machine_times {
    uint64_t idle_ns;
    uint64_t stolen_ns;
    uint64_t user_ns;
    uint64_t kernel_ns; // interrupts included
};

struct machine_times machine_read_times(void);

// The library of which bench_workload loads many copies.
#pragma once

// Computes for some ten microseconds.
unsigned workload_spin(unsigned seed);

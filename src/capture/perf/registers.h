// The user registers in a perf sample. One folder for each architecture implements it.
#pragma once

#include "capture/event.h"

// For `sample_regs_user`.
uint64_t perf_register_mask(void);
// Whether a mask has those that no stack can be unwound without.
bool perf_registers_suffice(uint64_t mask);
// Reads the registers in `mask`, for a task of the given PERF_SAMPLE_REGS_ABI.
void perf_registers_read(struct bytes words, uint64_t mask, uint64_t abi,
                         struct sample_event *sample);
// Whether that is how a file of this architecture calls it, as `uname -m` does.
bool perf_registers_are_of(const char *architecture);

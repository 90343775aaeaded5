// What it takes to lay a recording's times beside those of another. Any thread may call.
#pragma once

#include "model/run.h"

// What our time namespace adds to CLOCK_MONOTONIC. The kernel stamps its events without it.
int64_t clocks_namespace_offset_ns(void);
// Notes this moment as the start on both clocks, and how far the wall clock can be trusted.
void clocks_note_start(struct run *run);

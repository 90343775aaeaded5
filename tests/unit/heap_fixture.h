// Malloc traces from events written as text, one on a line, in order of time:
//
//     10 calloc 64 thread=2 cpu=1 heap=0 stack=main;load
//     25 free 0 stack=main;unload
//
// That is the time in nanoseconds, the kind, and the size of a new block or else the number of the
// block that ends, counted from 0 in its heap. The kinds are those of enum origin_kind, in lower
// case. Threads and stacks are those of fixture.h. The heaps are malloc, mappings and `arena`.
#pragma once

#include "trace_fixture.h"

void heap_fixture_init(struct fixture *fixture, const char *events);
// These only before the first query. Events are entered, and also left for a writer.
void heap_fixture_add(struct fixture *fixture, const char *events);
origin_id heap_fixture_origin(struct fixture *fixture, struct origin origin);
// `value` is as in the text. Returns whether heap_apply() took the event.
bool heap_fixture_apply(struct fixture *fixture, uint64_t time_ns, origin_id origin,
                        uint64_t value);

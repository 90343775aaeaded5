// Writes a thread's records to a ring of its own, which it gets at its first. It waits while the
// ring is full, and writes nothing once the recorder is gone.
#pragma once

#include "process.h"

// Where `frame` was called from becomes the record's stack.
void writer_put(enum runtime_op op, uint64_t address, uint64_t size,
                const struct call_frame *frame);
// The same, for one of a pool's records.
void writer_put_in_pool(const char *pool, enum runtime_op op, uint64_t address, uint64_t size,
                        const struct call_frame *frame);
void writer_put_name(uint32_t tid, const char *name);
// Makes the thread known to the recorder, though it may never have anything to write.
void writer_announce(void);

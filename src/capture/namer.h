// Names frames on a thread of its own while the recording goes on, and appends the names to it.
// So a recording is nearly finished when its target is, and a killed recorder leaves names behind.
// All calls come from the recorder's thread.
#pragma once

#include "base/error.h"
#include "store/writer.h"
#include "symbolize/symbolizer.h"

struct namer;

struct error *namer_start(struct store_writer *writer, const struct symbolize_options *options,
                          struct namer **namer);
// Queues the modules and frames that are new in `profile`; they must have been written already.
// `images` (by module id) must outlive the namer. `heat` is an array, of the new samples.
void namer_submit(struct namer *namer, const struct profile *profile, const struct image **images,
                  const struct frame_heat *heat);
// Whether all that was queued is named and written.
bool namer_is_idle(const struct namer *namer);
// Waits until all that was queued is named and written, and frees the namer. Returns how many
// source files it has put in the recording.
size_t namer_finish(struct namer *namer, struct progress *progress);

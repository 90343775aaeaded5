// The file on the desk that a host's recording goes to. It only ever gets whole chunks, so it opens
// wherever the link drops. One thread at a time.
#pragma once

#include "capture/output.h"
#include "remote/wire.h"

struct arrival {
    struct output output;
    struct queue pending;
    uint64_t written_bytes;
};

// As output_claim(). Close it after an error too.
struct error *arrival_open(const char *path, const char *title, struct arrival *arrival);
// A new file beside "STEM.dogfish", named as the flight recorder names its copies.
struct error *arrival_open_copy(const char *original, struct arrival *arrival);
struct error *arrival_add(struct arrival *arrival, struct bytes bytes);
// Gives the file its name, if it has a chunk. Until then, closing removes it.
struct error *arrival_keep(struct arrival *arrival);
bool arrival_is_kept(const struct arrival *arrival);
void arrival_close(struct arrival *arrival);

// Counts events over one stretch, and sums up: the work behind `dogfish stat`.
#pragma once

#include "capture/events/catalog.h"
#include "capture/launch.h"
#include "capture/target.h"
#include "model/totals.h"

// What is counted unless the user chooses.
extern const char census_default_events[];

struct census;

// Gets ready, and counts nothing yet. Takes over `events`, an array; the rest must outlive the
// census. `launch` is NULL unless the target is a command.
struct error *census_open(struct named_event *events, const struct target *target,
                          struct launch *launch, struct census **census);
// Also lets the command go.
struct error *census_start(struct census *census);
// Returns false once the target has ended.
bool census_step(struct census *census);
// When to take the next step, at the latest.
uint64_t census_due_ns(const struct census *census);
void census_finish(struct census *census, struct totals *totals);
void census_close(struct census *census);

// Which root each process of the target has. A foreign one is held from the first mapping in it
// until its last process is gone and named. One thread at a time.
#pragma once

#include "base/map.h"
#include "base/root.h"
#include "capture/event.h"

struct held_root;

struct roots {
    struct root_identity own;
    struct held_root **held; // an array
    size_t most_open;
    struct map by_pid;   // only those with a foreign root
    struct map departed; // those found dead at the last check, whose events may be on the way
    uint64_t checked_ns;
};

void roots_init(struct roots *roots);
// A root stays open for as long as an image refers to it.
void roots_deinit(struct roots *roots);
// The root of an event's process, borrowed until roots_tend(); NULL for our own. For one that is
// gone by now, it is the last that was seen of it or of its parent.
struct root *roots_of_event(struct roots *roots, const struct event *event);
// For an EVENT_FORK.
void roots_inherit(struct roots *roots, const struct event *event);
// Call often. `is_all_named` says that no frame that was handed on still waits for its name.
void roots_tend(struct roots *roots, uint64_t now_ns, bool is_all_named);

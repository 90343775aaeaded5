// Notes of the programs that this one starts, so that the recorder can name those that it never
// hears from. Safe in the child of a vfork.
#pragma once

#include "process.h"

// `is_searched` is whether a name without a slash is looked for in $PATH.
enum program_kind launches_inspect(const char *file, bool is_searched);
// Returns NULL if there is no room, or no recorder. `is_spawn`: it gets a process of its own.
struct runtime_launch *launches_note(const char *file, enum program_kind kind, bool is_spawn);
// For a launch that failed. `launch` may be NULL.
void launches_withdraw(struct runtime_launch *launch);
// Takes away the note of this program.
void launches_report_arrival(struct runtime_shared *shared);

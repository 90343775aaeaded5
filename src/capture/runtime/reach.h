// Which programs the runtime gets into, and what is said of the others.
#pragma once

#include "abi/runtime.h"
#include "base/error.h"
#include "capture/launch.h"
#include "capture/target.h"

// Fails, with the cause and what to do instead, unless the target is a command that it can reach.
struct error *reach_check(const struct target *target, const struct launch *launch);
// Notes the command as the runtime notes the programs that it starts.
void reach_note_command(struct runtime_shared *shared, uint32_t pid, const char *command);
// Whether a program that this pid has started is yet to be heard from.
bool reach_is_awaited(const struct runtime_shared *shared, uint32_t pid);
// Enters the programs that stayed silent in the run's facts. Before the end, each is first given
// time to speak.
void reach_count_untraced(struct runtime_shared *shared, bool is_end, struct run *run);
// Adds a line to a fact, if it is new and there are few.
void reach_add_line(char **lines, const char *line);

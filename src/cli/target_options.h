// The options that choose a target other than a command.
#pragma once

#include "base/option.h"
#include "capture/target.h"

// Their settings are a zeroed `struct target`, whose `pids` the caller frees.
extern const struct option_row target_options[];

// Checks that they and `command`, which may be empty, make one target, and sets its kind.
struct error *target_options_settle(char *const *command, const char *verb, struct target *target);

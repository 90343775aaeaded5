// The options that choose a target other than a command.
#pragma once

#include "base/option.h"
#include "capture/target.h"

// Their settings are a zeroed `struct target`, whose `pids` the caller frees.
extern const struct option_row target_options[];

// Checks that they and `command`, which may be empty, make one target, and sets its kind.
struct error *target_options_settle(char *const *command, const char *verb, struct target *target);
// After that. `user_name` is the value of --user, or NULL.
struct error *target_options_check_user(const struct target *target, const char *user_name);
// Under sudo and without --user, says that a command runs as root.
void target_options_warn_of_root(char *const *command, const char *user_name);

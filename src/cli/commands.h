// The table of commands, and what is said of dogfish as a whole.
#pragma once

#include "cli/command.h"

#define OVERVIEW_USAGE_RECORD "[RECORD OPTION...] -- COMMAND..."
#define OVERVIEW_USAGE_OTHER "SUBCOMMAND [OPTION...]"

extern const char overview_description[], overview_examples[];

extern const struct command *const commands[];
extern const size_t command_count;

// NULL if there is none.
const struct command *commands_find(const char *name);

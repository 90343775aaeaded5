// Whether this process may use ptrace, and why not.
#pragma once

#include <stdint.h>

#include "base/error.h"

// Why PTRACE_SEIZE of a thread gave `number`, and the command that would help.
NEVER_NULL struct error *ptrace_explain_refusal(uint32_t tid, int number);
// Tries it on a child of its own. NULL if it can trace a command that it launches, or else another
// process of this user's.
struct error *ptrace_probe(bool launches);

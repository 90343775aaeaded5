// Runs the user's own ssh, and words its failures. Any thread may call.
#pragma once

#include <sys/types.h>

#include "base/error.h"

// Whether this is a [USER@]HOST that ssh can only take for one.
struct error *ssh_check_host(const char *host);
// An array of strings for array_free_strings(), which ends with NULL. So do `options`, which may be
// NULL. The host's login shell reads `command`.
char **ssh_arguments(const char *host, const char *const *options, const char *command);

// Our ends of its standard streams, which do not block.
struct ssh {
    pid_t pid;
    int input;
    int output;
    int errors;
};

// It asks on the terminal, but does not heed the keys that send signals.
struct error *ssh_start(const char *host, const char *command, struct ssh *ssh);
// Closes the streams, and ends it unless it does so within `patience_ms`. Returns its wait status.
int ssh_end(struct ssh *ssh, unsigned patience_ms);
// For one that ended before its command said anything. `errors` is what it printed.
struct error *ssh_explain(const char *host, int wait_status, const char *errors);

// Starts other programs from the server's threads, with none of its signal settings or descriptors.
#pragma once

#include <sys/types.h>

#include "base/error.h"

struct spawn_request {
    char *const *arguments; // end with NULL
    const char *path;       // of the program; NULL to look for the first argument
    const char *folder;     // NULL for this one
    bool shares_terminal;   // otherwise it gets a session of its own, and no input
    int output;             // for such a session; 0 to discard it
    bool is_for_desktop;    // under sudo, it runs as the user who called sudo
};

struct error *spawn_start(const struct spawn_request *request, pid_t *pid);
// Whether it has ended. Its pid stays taken until spawn_forget(), so it is safe to signal.
bool spawn_has_ended(pid_t pid, int *status);
// Reaps it whenever it ends.
void spawn_forget(pid_t pid);
// Starts it and forgets it, but waits a moment in case it fails at once.
struct error *spawn_detached(const struct spawn_request *request);

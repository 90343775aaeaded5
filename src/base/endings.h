// The signals that ask dogfish to end: SIGINT, SIGTERM and SIGHUP. A SIGHUP that `nohup` has us
// ignore stays ignored. A script's background job ignores SIGINT too, but there `kill -INT` is the
// usual way to end it. Any thread may call.
#pragma once

#include <signal.h>
#include <stdbool.h>

sigset_t endings_set(void);
// `handler` runs for the first of each kind; a second ends the process.
void endings_catch(void (*handler)(int number));
// For a thread that has them blocked.
bool endings_are_pending(void);

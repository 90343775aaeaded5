// Standard output and error: their width and colour, error messages, and the exit status.
#pragma once

#include "base/progress.h"
#include "views/render.h"

// A recording must never become descriptor 2, and receive our messages. The stand-ins close on
// exec, so a launched command finds them closed as we did.
void console_fill_descriptors(void);

// Honours $NO_COLOR and $COLUMNS.
struct terminal console_terminal(FILE *stream);
// Whether standard error is a terminal that we are in the foreground of, and can draw on.
bool console_is_interactive(void);

// Prints the error to standard error, and frees it.
void console_report(struct error *error);
// Checks that all of `stream` got written. `name` is for the message.
struct error *console_check_written(FILE *stream, const char *name);
// Ends a command that has written to standard output: reports `error` (which may be NULL) or a
// failure to write, and returns the exit status.
int console_finish(struct error *error);

// A progress bar on standard error. It shows only on a terminal, and only after a second.
struct progress *console_start_progress(void);
void console_end_progress(void);

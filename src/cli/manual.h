// The manual pages, which the build has dogfish make from its tables.
#pragma once

#define MANUAL_FLAG "--write-manual"

// Writes dogfish.1, and dogfish-NAME.1 for each command, given a folder and a date as `arguments`.
// Returns the exit status.
int manual_write(char **arguments);

// `record --host`, on the desk.
#pragma once

#include "cli/record_options.h"
#include "remote/order.h"

// Of the arguments of `record`.
bool record_remote_is_wanted(char **arguments);
// Returns the exit status.
int record_remote(char **arguments, bool wants_summary);

// record_remote_options.c. Checks all that can be checked here, and leaves the rest to the hosts.
// Deinit both after an error too.
struct error *record_remote_parse(char **arguments, struct record_settings *settings,
                                  struct order *order);

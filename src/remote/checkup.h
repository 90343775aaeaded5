// The lines of `dogfish doctor` on other machines. Nothing is sent to the network.
#pragma once

#include "capture/checkup.h"

// Appends to an array.
void checkup_add_remote(struct check **checks);

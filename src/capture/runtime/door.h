// Hands the shared memory to each program that knows the secret, on a thread of its own. A socket
// reaches a program that has closed its descriptors or changed its user, and leaves nothing behind.
#pragma once

#include "base/error.h"

struct door;

// Borrows the descriptor.
struct error *door_open(int memory, struct door **door);
// "SOCKET:SECRET:UID", as abi/runtime.h has it; for free().
char *door_describe(const struct door *door);
void door_close(struct door *door);

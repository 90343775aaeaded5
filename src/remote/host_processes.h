// Lists the processes of another machine with its own `ps`, over ssh. It needs no dogfish there,
// and never asks for a password. Any thread may call.
#pragma once

#include "base/error.h"
#include "base/json.h"

// Writes the member `rows`: those that the user of [USER@]HOST may profile.
struct error *host_processes_write_json(const char *host, struct json *json);

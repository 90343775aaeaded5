// A stack as the viewer shows it.
#pragma once

#include "base/json.h"
#include "query/wrappers.h"

// Writes members of an object: a function, where in it, and the wrapper that it allocates through.
void call_site_write_json(const struct profile_index *index, struct allocation_site site,
                          struct json *json);
// Writes `frames`, innermost first: each function with the file and line that it is at.
void stack_write_json(const struct profile_index *index, const struct call_table *calls,
                      call_id leaf, struct json *json);

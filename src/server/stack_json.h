// A stack as the viewer shows it.
#pragma once

#include "base/json.h"
#include "query/index.h"

// Writes members of an object: a row of the index's `lines`, as its function and where in it.
void site_write_json(const struct profile_index *index, uint32_t line, struct json *json);
// Writes `frames`, innermost first: each function with the file and line that it is at.
void stack_write_json(const struct profile_index *index, const struct call_table *calls,
                      call_id leaf, struct json *json);

// Answers spell C++ names as the compiler does, since those are what queries and scripts use. The
// page shows them as text reports do, by a table that comes with each answer.
#pragma once

#include "base/json.h"

// Adds the member `short_names` to the open object whose members begin at byte `start` of the text,
// if any of its strings has a shorter spelling.
void short_names_add(struct json *json, size_t start);

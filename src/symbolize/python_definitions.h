// Finds where Python's functions and classes are defined, which its perf map does not tell. Any
// thread may call.
#pragma once

#include "base/buffer.h"

// `name` is qualified as Python does it, as in "Shape.area" or "solve.<locals>.step". A name may
// come more than once.
typedef void python_definition_handler(void *context, const char *name, uint32_t line);

// Reports each `def` and `class` in a source file, and "<module>" at its first line.
// Returns false if it met what it does not understand, so that some are missing.
bool python_list_definitions(struct bytes source, python_definition_handler *handler,
                             void *context);
// The number of lines of the definition that `source` begins with.
uint32_t python_measure_definition(struct bytes source);

// Reads the record in which our agent in a JVM gives lines and inlined calls (abi/java_agent.h).
#pragma once

#include "base/reader.h"
#include "symbolize/generated.h"

// `body` follows the record's header. What comes before any damage counts.
void jit_scopes_read(struct reader body, struct generated_piece *piece);

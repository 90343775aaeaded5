// Chrome's trace-event JSON, which compilers, runtimes and many tracing libraries write too.
#pragma once

#include "formats/foreign.h"

extern const struct foreign_format trace_event_format;

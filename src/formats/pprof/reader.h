// Reads pprof's profile.proto, as Go and many other profilers write it.
#pragma once

#include "formats/foreign.h"

extern const struct foreign_format pprof_format;

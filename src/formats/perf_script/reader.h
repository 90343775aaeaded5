// The text that `perf script` prints, with any choice of the usual fields.
#pragma once

#include "formats/foreign.h"

extern const struct foreign_format perf_script_format;

// Reads what `perf record` writes, to a file or to a pipe. docs/foreign.md says what is made of it.
#pragma once

#include "formats/foreign.h"

extern const struct foreign_format perf_data_format;

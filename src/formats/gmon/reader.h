// Reads gprof's gmon.out, together with the program that wrote it.
#pragma once

#include "formats/foreign.h"

extern const struct foreign_format gmon_format;

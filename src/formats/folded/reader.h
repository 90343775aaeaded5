// Folded stacks: "main;solve;cos 42", or with two weights for before and after.
#pragma once

#include "formats/foreign.h"

extern const struct foreign_format folded_format;

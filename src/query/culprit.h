// Which function a comparison's change is due to. For comparison.c.
#pragma once

#include "query/comparison.h"

// Fills in `traded_with`, `culprit`, `carrier` and `shifts_alike`, once all else is known.
void culprit_find(struct comparison *comparison);

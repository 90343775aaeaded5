// The frames whose code advice could want, so that a summary need not look up all the rest.
#pragma once

#include "model/profile.h"

// By frame, for free(): whether its function is the user's, and has with its callees a part of any
// series that could matter. All frames must have names.
bool *hot_frames_find(const struct profile *profile);

// Changes one key in the text of a preset, and leaves every other line and comment as it is.
#pragma once

#include "capture/presets/file.h"

// Replaces `*text`, which is for free(). `values` has a line for each value, and none to remove the
// key. A value that a file cannot hold is an error, and changes nothing.
struct error *preset_edit(char **text, const struct knob *key, const char *values);

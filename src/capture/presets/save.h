// Writes a preset into the user's folder, whole or not at all. One thread at a time.
#pragma once

#include "capture/presets/library.h"

struct preset_revision {
    char text[17];
};

// Changes with the text.
struct preset_revision preset_revision_of(const struct preset_file *file);
// Whether a new preset may be called that.
struct error *preset_check_new_name(const char *name);
// With a `revision`, replaces the user's preset of that name if it is still that one; with NULL,
// replaces nothing. A text with mistakes is refused. Under sudo it writes as the caller.
struct error *preset_save(const char *name, const char *text, const char *revision);

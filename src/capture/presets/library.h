// Where presets are found: in the user's folder, and else built in. One thread at a time.
#pragma once

#include "capture/presets/file.h"

#define PRESET_SUFFIX ".ini"

// $XDG_CONFIG_HOME/dogfish/presets, which need not exist, for free(). Under sudo it is the
// caller's. NULL for a user without a home.
char *preset_folder(void);

// An array: the built-in presets, each replaced by the user's of that name if there is one, then
// the user's others by name. Some may have mistakes.
struct preset_file *preset_list(void);
void preset_list_free(struct preset_file **files);
// In any letter case. NULL if there is none.
const char *preset_built_in_name(const char *name);

// These fail only if there is no such preset: see its mistakes. Names match in any letter case.
struct error *preset_open_built_in(const char *name, struct preset_file *file);
struct error *preset_open_named(const char *name, struct preset_file *file);
// A path if it has a slash or the suffix, and else a name.
struct error *preset_open(const char *name_or_path, struct preset_file *file);

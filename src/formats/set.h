// Reads several recordings as one. A set is a folder of them: one for each rank or host.
#pragma once

#include "formats/recording.h"

bool set_is_folder(const char *path);
// The paths of the *.dogfish files in a folder, as an array of strings, with "2" before "10".
char **set_list(const char *folder);
// Their bytes together, and the latest change of any. Returns false if there are none.
bool set_measure(const char *folder, struct recording_file *measured);
// Merges `count` files and folders into an empty profile, as merger_finish() leaves it. What a
// folder holds and cannot be used is left out, and the profile says so.
struct error *set_read(const char *const *paths, size_t count, struct progress *progress,
                       struct profile *profile);

// A curve as a counter of a Firefox profile.
#pragma once

#include "formats/exports/curves.h"
#include "formats/exports/json_file.h"

// `main_thread` is the place of its process's among the threads of the file.
void firefox_write_counter(struct json_file *file, const struct curve *curve, const char *pid,
                           size_t main_thread);

// Finds a rank its file in the folder of its job. The ranks cannot talk, so they agree through the
// file system: the first claims a folder for the job, and one that is taken is passed over for
// NAME-2, NAME-3 and so on. Nothing is ever replaced.
#pragma once

#include "base/error.h"
#include "capture/job/placement.h"

struct job_folder {
    char *wanted;
    char *path;
    char *file;       // this rank's, which now exists and is empty
    bool has_claimed; // true for one rank of the folder
};

// Without a `path`, names the folder after `title`. Call job_folder_close() after an error too.
struct error *job_folder_open(const char *path, const char *title,
                              const struct placement *placement, struct job_folder *folder);
// Removes the file if it is still empty.
void job_folder_close(struct job_folder *folder);

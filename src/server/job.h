// A recording that was started from the page. `dogfish record` makes it in a process of its own, so
// it is the same as one made by hand, and a slow query cannot cost it a sample. One thread at a
// time.
#pragma once

#include "base/error.h"
#include "base/json.h"

// All borrowed.
struct job_request {
    const char *title;
    char *const *arguments; // of `record`, without -o: an array
    const char *folder;     // to run in, or NULL
    bool ends_command;      // at job_stop()
    bool is_remote;
};

struct job;

// The recording gets a new name in this folder.
struct error *job_start(const struct job_request *request, struct job **job);
// Whether the recording is finished or has failed. Its command may run on.
bool job_is_over(struct job *job);
void job_stop(struct job *job);
// Writes members of an object.
void job_write_json(struct job *job, struct json *json);
// Stops it if need be. `job` may be NULL.
void job_destroy(struct job *job);

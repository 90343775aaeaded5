// What the server's threads share: the open recordings, and the one being made.
#pragma once

#include <pthread.h>

#include "server/contrast.h"
#include "server/document.h"
#include "server/job.h"
#include "server/server.h"

struct workspace {
    const struct server_options *options;
    pthread_mutex_t document_lock;
    struct document *document; // or NULL
    struct document **others;  // an array of those that are open for a comparison
    struct contrast contrast;
    pthread_mutex_t job_lock;
    struct job *job; // the latest, or NULL
};

void workspace_init(struct workspace *workspace, const struct server_options *options);
void workspace_deinit(struct workspace *workspace);
// Makes `document` the recording `name`: a *.dogfish of this folder, or one of the options;
// for NULL, their `path`. Unless it is open already, all others are closed. A file that has changed
// is read again only with `wants_fresh`, since that renumbers its functions. Hold `document_lock`.
struct error *workspace_open(struct workspace *workspace, const char *name, bool wants_fresh,
                             struct progress *progress);
// The same for several, which become the `others` and the only ones open.
struct error *workspace_open_all(struct workspace *workspace, const char *const *names,
                                 size_t count, bool wants_fresh, struct progress *progress);
// One of those.
const struct recording *workspace_recording(const struct workspace *workspace, const char *name);

#include "server/workspace.h"

#include "base/text.h"

void workspace_init(struct workspace *workspace, const struct server_options *options)
{
    *workspace = (struct workspace){options, .document_lock = PTHREAD_MUTEX_INITIALIZER,
                                    .job_lock = PTHREAD_MUTEX_INITIALIZER};
}

static void close_document(struct workspace *workspace)
{
    if (workspace->document)
        document_close(workspace->document);
    free(workspace->document);
    workspace->document = NULL;
}

void workspace_deinit(struct workspace *workspace)
{
    job_destroy(workspace->job);
    close_document(workspace);
}

static struct error *check_name(const char *name)
{
    struct stat status;
    if (strchr(name, '/') || !text_ends_with(name, ".dogfish") || stat(name, &status) != 0 ||
        !S_ISREG(status.st_mode))
        return error_advise(error_new("there is no recording '%s' in the viewer's folder", name),
                            "To open one from elsewhere, run `dogfish view FILE`.");
    return NULL;
}

struct error *workspace_open(struct workspace *workspace, const char *name, bool wants_fresh,
                             struct progress *progress)
{
    const char *given = workspace->options->path;
    const char *path = name ? name : given;
    if (!path)
        return error_advise(error_usage("no recording was named"), "Add `file=NAME.dogfish`.");
    const struct document *open = workspace->document;
    if (open && strcmp(open->recording.path, path) == 0 &&
        !(wants_fresh && document_is_stale(open)))
        return NULL;
    if (!given || strcmp(path, given) != 0)
        TRY(check_name(path));
    close_document(workspace);
    struct open_options options = workspace->options->opening;
    options.is_wary = true;
    options.is_asked_for &= given && strcmp(path, given) == 0;
    options.progress = progress;
    workspace->document = ALLOCATE(struct document, 1);
    struct error *error = document_open(workspace->document, path, &options);
    if (error)
        close_document(workspace);
    return error;
}

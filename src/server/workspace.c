#include "server/workspace.h"

#include "base/text.h"

void workspace_init(struct workspace *workspace, const struct server_options *options)
{
    *workspace = (struct workspace){options, .document_lock = PTHREAD_MUTEX_INITIALIZER,
                                    .job_lock = PTHREAD_MUTEX_INITIALIZER};
}

static void set_aside(struct workspace *workspace)
{
    if (workspace->document)
        arrput(workspace->others, workspace->document);
    workspace->document = NULL;
}

static void close_document(struct workspace *workspace, size_t index)
{
    struct document *document = workspace->others[index];
    contrast_clear(&workspace->contrast);
    document_close(document);
    free(document);
    arrdelswap(workspace->others, index);
}

void workspace_deinit(struct workspace *workspace)
{
    job_destroy(workspace->job);
    set_aside(workspace);
    while (arrlenu(workspace->others))
        close_document(workspace, 0);
    arrfree(workspace->others);
}

static bool is_among(const char *path, const char *const *paths, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(paths[i], path) == 0)
            return true;
    return false;
}

static bool is_given(const struct server_options *options, const char *path)
{
    return (options->path && strcmp(path, options->path) == 0) ||
           is_among(path, options->compared, arrlenu(options->compared));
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

static struct document **find(const struct workspace *workspace, const char *path)
{
    array_each (document, workspace->others)
        if (strcmp((*document)->recording.path, path) == 0)
            return document;
    return NULL;
}

static struct error *add_document(struct workspace *workspace, const char *path,
                                  struct progress *progress)
{
    struct open_options options = workspace->options->opening;
    options.is_wary = true;
    options.is_asked_for &= is_given(workspace->options, path);
    options.progress = progress;
    struct document *document = ALLOCATE(struct document, 1);
    arrput(workspace->others, document);
    struct error *error = document_open(document, path, &options);
    if (error)
        close_document(workspace, arrlenu(workspace->others) - 1);
    return error;
}

struct error *workspace_open_all(struct workspace *workspace, const char *const *names,
                                 size_t count, bool wants_fresh, struct progress *progress)
{
    set_aside(workspace);
    for (size_t i = 0; i < count; i++)
        if (!find(workspace, names[i]) && !is_given(workspace->options, names[i]))
            TRY(check_name(names[i]));
    for (size_t i = arrlenu(workspace->others); i-- > 0;) {
        const struct document *open = workspace->others[i];
        if (!is_among(open->recording.path, names, count) ||
            (wants_fresh && document_is_stale(open)))
            close_document(workspace, i);
    }
    for (size_t i = 0; i < count; i++)
        if (!find(workspace, names[i]))
            TRY(add_document(workspace, names[i], progress));
    return NULL;
}

struct error *workspace_open(struct workspace *workspace, const char *name, bool wants_fresh,
                             struct progress *progress)
{
    const char *path = name ? name : workspace->options->path;
    if (!path)
        return error_advise(error_usage("no recording was named"), "Add `file=NAME.dogfish`.");
    set_aside(workspace);
    struct document **open = find(workspace, path);
    if (!open || (wants_fresh && document_is_stale(*open)))
        TRY(workspace_open_all(workspace, &path, 1, wants_fresh, progress));
    struct document **found = find(workspace, path);
    workspace->document = *found;
    arrdelswap(workspace->others, found - workspace->others);
    return NULL;
}

const struct recording *workspace_recording(const struct workspace *workspace, const char *name)
{
    return &(*find(workspace, name))->recording;
}

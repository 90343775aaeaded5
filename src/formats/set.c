#include "formats/set.h"

#include <errno.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "formats/input/input.h"
#include "model/merge/merger.h"
#include "store/reader.h"

struct set_file {
    char *path;
    unsigned folder; // from 1; 0 if it was named itself
};

bool set_is_folder(const char *path)
{
    struct stat status;
    return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

char **set_list(const char *folder)
{
    CLEANUP(array_free_strings) char **names = file_list_names("%s", folder);
    char **paths = NULL;
    array_each (name, names)
        if (text_ends_with(*name, ".dogfish"))
            arrput(paths,
                   memory_format("%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", *name));
    return paths;
}

bool set_measure(const char *folder, struct recording_file *measured)
{
    CLEANUP(array_free_strings) char **paths = set_list(folder);
    measured->bytes = measured->modified_unix_ns = 0;
    array_each (path, paths) {
        struct stat status;
        if (stat(*path, &status) != 0)
            continue;
        measured->bytes += (uint64_t)status.st_size;
        measured->modified_unix_ns =
            MAXIMUM(measured->modified_unix_ns, clock_timespec_ns(status.st_mtim));
    }
    return paths;
}

static ssize_t read_input(void *input, void *data, size_t size)
{
    return (ssize_t)input_read(input, data, size);
}

static struct error *read_file(const char *path, struct profile *part)
{
    struct stat status;
    AUTO_CLOSE int descriptor = file_open_regular(path, &status);
    if (descriptor < 0) {
        struct error *error = error_from_errno(errno, "cannot open %s", path);
        return error_advise(error,
                            error->number == EACCES
                                ? "Only its owner can read a recording: use sudo, or chown it."
                                : "Name the files of recordings, or folders of them.");
    }
    CLEANUP(input_deinit) struct input_stream input;
    input_init(&input, descriptor, path, NULL);
    input_undo_gzip(&input);
    struct bytes head = input_peek(&input, STORE_HEAD_BYTES);
    if (!input.error && !store_recognizes(head))
        return error_advise(
            error_new("%s is %s", path, head.size ? "not a dogfish recording" : "empty"),
            "Only dogfish's own recordings tell their host and clocks, which merging needs.");
    struct error *error = store_read_from((struct store_source){read_input, &input}, path, part);
    if (!input.error)
        return error;
    error_free(error);
    return input_take_error(&input);
}

static struct error *add_file(struct merger *merger, struct set_file source, const char *name)
{
    CLEANUP(profile_deinit) struct profile part;
    profile_init(&part);
    TRY(read_file(source.path, &part));
    return merger_add(merger, &part, name, source.folder);
}

// The cause without the file's name, if it starts with that.
static void leave_out(struct merger *merger, const char *path, const char *name,
                      const struct error *error)
{
    const char *subject = text_starts_with(error->cause, path) ? path : name;
    bool is_named = text_starts_with(error->cause, subject) && error->cause[strlen(subject)] == ' ';
    AUTO_FREE char *reason = memory_format("%s%s", is_named ? "it" : "",
                                           error->cause + (is_named ? strlen(subject) : 0));
    merger_leave_out(merger, name, reason);
}

static struct error *add_sources(struct merger *merger, const struct set_file *sources,
                                 bool is_one_folder, struct progress *progress)
{
    struct error *first_error = NULL;
    bool has_any = false;
    array_each (source, sources) {
        progress_update(progress, "Reading", (uint64_t)(source - sources), arrlenu(sources));
        const char *name = is_one_folder ? file_base_name(source->path) : source->path;
        struct error *error = add_file(merger, *source, name);
        has_any |= !error;
        if (error && !source->folder) {
            error_free(first_error);
            return error;
        }
        if (error)
            leave_out(merger, source->path, name, error);
        if (first_error)
            error_free(error);
        else
            first_error = error;
    }
    if (!has_any)
        return first_error;
    error_free(first_error);
    return NULL;
}

static void free_sources(struct set_file **sources)
{
    array_each (source, *sources)
        free(source->path);
    arrfree(*sources);
}

static struct error *list_sources(const char *path, unsigned number, struct set_file **sources)
{
    if (!set_is_folder(path)) {
        arrput(*sources, (struct set_file){memory_copy_string(path)});
        return NULL;
    }
    if (access(path, R_OK | X_OK) != 0)
        return error_advise(error_from_errno(errno, "cannot read the folder %s", path),
                            "Only its owner can read a recording: use sudo, or chown it.");
    AUTO_ARRAY char **files = set_list(path);
    if (!files)
        return error_advise(error_new("%s is a folder without *.dogfish files", path),
                            "Give the path of a .dogfish file, or of a folder of them.");
    array_each (file, files)
        arrput(*sources, ((struct set_file){*file, number}));
    return NULL;
}

struct error *set_read(const char *const *paths, size_t count, struct progress *progress,
                       struct profile *profile)
{
    CLEANUP(free_sources) struct set_file *sources = NULL;
    for (size_t i = 0; i < count; i++)
        TRY(list_sources(paths[i], (unsigned)i + 1, &sources));
    if (!sources || arrlenu(sources) > CLUSTER_MAX_MEMBERS)
        return error_new("from 1 to %d recordings can be merged", CLUSTER_MAX_MEMBERS);
    struct merger *merger = merger_create(profile);
    struct error *error = add_sources(merger, sources, count == 1 && sources->folder, progress);
    error = error ? error : merger_finish(merger, progress);
    merger_destroy(merger);
    return error;
}

#include "formats/set.h"

#include <errno.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/trust.h"
#include "formats/input/input.h"
#include "model/merge/merger.h"
#include "store/reader.h"

struct set_file {
    char *path;
    unsigned folder; // from 1; 0 if it was named itself
    uint32_t job;    // what those of one job in one folder share; 0 if it could not be used
    bool is_of_other_job;
};

struct job_votes {
    size_t members;
    uint64_t newest_unix_ns;
};

struct set_reader {
    struct set_file *files; // an array
    bool is_one_folder;
    struct progress *progress;
    struct intern_table jobs;
    struct job_votes *votes; // an array by those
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
    AUTO_CLOSE int descriptor = trust_open_regular(path, &status);
    if (descriptor < 0)
        return trust_explain("open", path,
                             errno == EACCES
                                 ? "Only its owner can read a recording: use sudo, or chown it."
                                 : "Name the files of recordings, or folders of them.");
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

static uint32_t count_vote(struct set_reader *reader, unsigned folder, const struct profile *part)
{
    AUTO_FREE char *key = memory_format("%u %s", folder, part->run.job_id ? part->run.job_id : "");
    uint32_t job = intern_string(&reader->jobs, key);
    while (arrlenu(reader->votes) <= job)
        arrput(reader->votes, (struct job_votes){0});
    struct job_votes *votes = &reader->votes[job];
    votes->members += MAXIMUM(arrlenu(part->cluster.members), 1U);
    votes->newest_unix_ns = MAXIMUM(votes->newest_unix_ns, part->run.started_unix_ns);
    return job;
}

static struct error *add_file(struct set_reader *reader, struct merger *merger,
                              struct set_file *file, const char *name)
{
    if (file->is_of_other_job)
        return error_new("%s is of another job", name);
    CLEANUP(profile_deinit) struct profile part;
    profile_init(&part);
    TRY(read_file(file->path, &part));
    TRY(merger_check(&part, name));
    file->job = count_vote(reader, file->folder, &part);
    merger_add(merger, &part, name);
    return NULL;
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

static struct error *add_files(struct set_reader *reader, struct merger *merger)
{
    struct error *first_error = NULL;
    bool has_any = false;
    array_each (file, reader->files) {
        progress_update(reader->progress, "Reading", (uint64_t)(file - reader->files),
                        arrlenu(reader->files));
        const char *name = reader->is_one_folder ? file_base_name(file->path) : file->path;
        struct error *error = add_file(reader, merger, file, name);
        has_any |= !error;
        if (error && !file->folder) {
            error_free(first_error);
            return error;
        }
        if (error)
            leave_out(merger, file->path, name, error);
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

static bool outvotes(struct job_votes a, struct job_votes b)
{
    return a.members != b.members ? a.members > b.members : a.newest_unix_ns > b.newest_unix_ns;
}

// A folder is of the job with the most recordings. Returns whether any has files of another.
static bool mark_other_jobs(struct set_reader *reader)
{
    CLEANUP(map_deinit) struct map winners = {0}; // by folder
    array_each (file, reader->files)
        if (file->job && reader->votes &&
            outvotes(reader->votes[file->job], reader->votes[map_get(&winners, file->folder)]))
            map_put(&winners, file->folder, file->job);
    bool has_any = false;
    array_each (file, reader->files) {
        file->is_of_other_job =
            file->folder && file->job && file->job != map_get(&winners, file->folder);
        has_any |= file->is_of_other_job;
    }
    return has_any;
}

static void reader_deinit(struct set_reader *reader)
{
    array_each (file, reader->files)
        free(file->path);
    arrfree(reader->files);
    intern_deinit(&reader->jobs);
    arrfree(reader->votes);
}

static struct error *list_files(const char *path, unsigned number, struct set_file **files)
{
    if (!set_is_folder(path)) {
        arrput(*files, (struct set_file){memory_copy_string(path)});
        return NULL;
    }
    if (access(path, R_OK | X_OK) != 0)
        return error_advise(error_from_errno(errno, "cannot read the folder %s", path),
                            "Only its owner can read a recording: use sudo, or chown it.");
    AUTO_ARRAY char **members = set_list(path);
    if (!members)
        return error_advise(error_new("%s is a folder without *.dogfish files", path),
                            "Give the path of a .dogfish file, or of a folder of them.");
    array_each (member, members)
        arrput(*files, ((struct set_file){*member, number}));
    return NULL;
}

struct error *set_read(const char *const *paths, size_t count, struct progress *progress,
                       struct profile *profile)
{
    CLEANUP(reader_deinit) struct set_reader reader = {.progress = progress};
    for (size_t i = 0; i < count; i++)
        TRY(list_files(paths[i], (unsigned)i + 1, &reader.files));
    if (!reader.files || arrlenu(reader.files) > CLUSTER_MAX_MEMBERS)
        return error_new("from 1 to %d recordings can be merged", CLUSTER_MAX_MEMBERS);
    reader.is_one_folder = count == 1 && reader.files->folder;
    struct merger *merger = merger_create(profile);
    struct error *error = add_files(&reader, merger);
    // Another job's builds and sources are in the profile by now, so it is begun anew.
    if (!error && mark_other_jobs(&reader)) {
        merger_destroy(merger);
        profile_deinit(profile);
        profile_init(profile);
        merger = merger_create(profile);
        error = add_files(&reader, merger);
    }
    error = error ? error : merger_finish(merger, progress);
    merger_destroy(merger);
    return error;
}

#include "capture/job/folder.h"

#include <errno.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/private_file.h"
#include "base/text.h"
#include "base/trust.h"
#include "capture/output.h"

#define SUFFIX ".dogfish"

enum { CLAIM_WAIT_MS = 5000, CLAIM_POLL_MS = 5, MOST_FOLDERS = 100000 };

static struct error *explain(const char *path)
{
    return trust_explain("create", path,
                         "Under a launcher, -o names a folder. Give one that every host can write "
                         "to: `-o ~/run`.");
}

static bool holds_recordings(const char *folder)
{
    CLEANUP(array_free_strings) char **names = file_list_names("%s", folder);
    array_each (name, names)
        if (text_ends_with(*name, SUFFIX))
            return true;
    return false;
}

// A claim is made in two steps, and is empty between them.
static bool is_claim_of(const char *path, const char *job)
{
    for (int waited_ms = 0; waited_ms < CLAIM_WAIT_MS; waited_ms += CLAIM_POLL_MS) {
        struct stat status;
        AUTO_CLOSE int descriptor = trust_open_regular(path, &status);
        size_t size = strlen(job);
        AUTO_FREE char *text = ALLOCATE(char, size + 2);
        if (file_read_fully(descriptor, text, size + 1) != 0)
            return strcmp(text, job) == 0;
        nanosleep(&(struct timespec){.tv_nsec = CLAIM_POLL_MS * NS_PER_MS}, NULL);
    }
    return false;
}

// No lock is taken, as a cluster's file system may have none. They all have O_EXCL.
static struct error *claim(const char *job, struct job_folder *folder, bool *is_ours)
{
    AUTO_FREE char *path = memory_format("%s/.job", folder->path);
    folder->has_claimed = false;
    if (access(path, F_OK) != 0 && !holds_recordings(folder->path)) {
        AUTO_CLOSE int descriptor = private_file_create(path);
        if (descriptor < 0 && errno != EEXIST)
            return explain(path);
        folder->has_claimed = descriptor >= 0;
        if (folder->has_claimed && !file_write_fully(descriptor, job, strlen(job))) {
            struct error *error = explain(path);
            private_file_remove(path);
            return error;
        }
    }
    *is_ours = folder->has_claimed || is_claim_of(path, job);
    return NULL;
}

// Sets `file`, unless the folder is another job's or user's, or has this rank already.
static struct error *enter(const char *job, uint32_t rank, struct job_folder *folder)
{
    struct stat status;
    bool is_new = private_folder_create(folder->path);
    if (!is_new && errno != EEXIST)
        return explain(folder->path);
    if (stat(folder->path, &status) != 0 || !S_ISDIR(status.st_mode) ||
        (!is_new && trust_is_intruder(folder->path)))
        return NULL;
    bool is_ours = false;
    TRY(claim(job, folder, &is_ours));
    if (!is_ours)
        return NULL;
    AUTO_FREE char *file = memory_format("%s/rank-%u" SUFFIX, folder->path, rank);
    AUTO_CLOSE int descriptor = private_file_create(file);
    if (descriptor < 0)
        return errno == EEXIST ? NULL : explain(file);
    folder->file = memory_copy_string(file);
    return NULL;
}

// As a name that a number can be added to.
static char *name_folder(const char *path, const char *title)
{
    AUTO_FREE char *stem = path ? memory_copy_string(path) : output_stem(title);
    if (!path)
        return memory_format("%s" SUFFIX, stem);
    for (size_t length = strlen(stem); length > 1 && stem[length - 1] == '/';)
        stem[--length] = '\0';
    const char *name = file_base_name(stem);
    char *real = strcmp(name, ".") == 0 || strcmp(name, "..") == 0 ? realpath(stem, NULL) : NULL;
    return real ? real : memory_copy_string(stem);
}

struct error *job_folder_open(const char *path, const char *title,
                              const struct placement *placement, struct job_folder *folder)
{
    *folder = (struct job_folder){name_folder(path, title)};
    AUTO_FREE char *job = memory_format("launcher %s\njob %s\nsize %u\n", placement->launcher,
                                        placement->job, placement->size);
    const char *wanted = folder->wanted;
    int stem = (int)(strlen(wanted) - (text_ends_with(wanted, SUFFIX) ? strlen(SUFFIX) : 0));
    for (unsigned number = 1; number <= MOST_FOLDERS; number++) {
        memory_replace_string(&folder->path, number == 1 ? memory_copy_string(wanted)
                                                         : memory_format("%.*s-%u%s", stem, wanted,
                                                                         number, wanted + stem));
        TRY(enter(job, placement->rank, folder));
        if (folder->file)
            return NULL;
    }
    errno = EEXIST;
    return explain(folder->path);
}

void job_folder_close(struct job_folder *folder)
{
    struct stat status;
    if (folder->file && stat(folder->file, &status) == 0 && status.st_size == 0)
        private_file_remove(folder->file);
    free(folder->wanted);
    free(folder->path);
    free(folder->file);
    *folder = (struct job_folder){0};
}

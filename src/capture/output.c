#include "capture/output.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/file.h"
#include "store/format.h"

enum { MAX_STEM_BYTES = 100 };

char *output_stem(const char *title)
{
    char *stem = memory_format("%.*s", MAX_STEM_BYTES, *title ? title : "profile");
    for (char *next = stem; *next; next++)
        if (!isalnum((unsigned char)*next) && (next == stem || !strchr("._+-", *next)))
            *next = '_';
    return stem;
}

static void open_new(const char *title, struct output *output)
{
    AUTO_FREE char *stem = output_stem(title);
    for (unsigned number = 1; output->descriptor < 0 && (number == 1 || errno == EEXIST);
         number++) {
        memory_replace_string(&output->path, number == 1
                                                 ? memory_format("%s.dogfish", stem)
                                                 : memory_format("%s-%u.dogfish", stem, number));
        output->descriptor = open(output->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    }
    if (output->descriptor >= 0)
        output->provisional_path = memory_copy_string(output->path);
}

static struct error *explain(int number, const char *path)
{
    return error_advise(error_from_errno(number, "cannot create %s", path),
                        "Give a file in a folder that you can write to: `-o /tmp/run.dogfish`.");
}

static struct error *check_replaceable(const char *path)
{
    struct stat status;
    char magic[STORE_MAGIC_BYTES] = {0};
    AUTO_CLOSE int descriptor = file_open_regular(path, &status);
    ssize_t size = descriptor < 0 ? -1 : file_read_fully(descriptor, magic, sizeof magic);
    if (size == 0 || memcmp(magic, STORE_MAGIC, sizeof magic) == 0)
        return NULL;
    return error_advise(size < 0
                            ? error_from_errno(errno, "cannot tell whether %s is a recording", path)
                            : error_new("%s exists, and is not a recording", path),
                        "Only a recording or an empty file is replaced. Give -o another name, or "
                        "remove the file first.");
}

// Any other device may be a disk or a terminal.
static bool is_null_device(const struct stat *status)
{
    return S_ISCHR(status->st_mode) && status->st_rdev == makedev(1, 3);
}

static struct error *open_stream(const struct stat *status, struct output *output)
{
    if (!S_ISFIFO(status->st_mode) && !is_null_device(status))
        return error_advise(
            error_new("%s is %s", output->path,
                      S_ISDIR(status->st_mode) ? "a folder" : "not a file or a pipe"),
            "Give -o the name of a file, such as run.dogfish.");
    output->descriptor = open(output->path, O_WRONLY | O_CLOEXEC);
    return output->descriptor < 0 ? explain(errno, output->path) : NULL;
}

static struct error *open_named(const char *path, struct output *output)
{
    output->path = memory_copy_string(path);
    struct stat status;
    if (stat(path, &status) == 0) {
        if (!S_ISREG(status.st_mode))
            return open_stream(&status, output);
        TRY(check_replaceable(path));
    }
    // A rename would replace a link, and not the file that was checked.
    if (lstat(path, &status) == 0 && S_ISLNK(status.st_mode)) {
        char *real = realpath(path, NULL);
        if (!real)
            return error_advise(error_from_errno(errno, "cannot follow the link %s", path),
                                "Give -o another name, or remove the link first.");
        memory_replace_string(&output->path, real);
        path = real;
    }
    char *provisional =
        memory_format("%.*s.dogfish-XXXXXX", (int)(file_base_name(path) - path), path);
    output->descriptor = mkostemp(provisional, O_CLOEXEC);
    if (output->descriptor < 0) {
        struct error *error = explain(errno, path);
        free(provisional);
        return error;
    }
    output->provisional_path = provisional;
    return NULL;
}

struct error *output_open(const char *path, const char *title, struct output *output)
{
    *output = (struct output){.descriptor = -1};
    if (path)
        return open_named(path, output);
    open_new(title, output);
    return output->descriptor < 0 ? explain(errno, output->path) : NULL;
}

bool output_would_mix_with(const char *path, int descriptor)
{
    struct stat named, opened;
    return stat(path, &named) == 0 && fstat(descriptor, &opened) == 0 &&
           named.st_dev == opened.st_dev && named.st_ino == opened.st_ino &&
           !is_null_device(&named);
}

struct error *output_keep(struct output *output)
{
    if (output->provisional_path && rename(output->provisional_path, output->path) != 0)
        return explain(errno, output->path);
    memory_replace_string(&output->provisional_path, NULL);
    return NULL;
}

void output_close(struct output *output)
{
    if (output->provisional_path)
        unlink(output->provisional_path);
    file_close(&output->descriptor);
    memory_replace_string(&output->provisional_path, NULL);
    memory_replace_string(&output->path, NULL);
}

#include "capture/output.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/endings.h"
#include "base/file.h"
#include "base/parse.h"
#include "base/private_file.h"
#include "base/text.h"
#include "base/trust.h"
#include "store/format.h"

#define SUFFIX ".dogfish"

enum { MAX_STEM_BYTES = 100 };

char *output_stem(const char *title)
{
    char *stem = memory_format("%.*s", MAX_STEM_BYTES, *title ? title : "profile");
    for (char *next = stem; *next; next++)
        if (!isalnum((unsigned char)*next) && (next == stem || !strchr("._+-", *next)))
            *next = '_';
    return stem;
}

static struct error *explain(const char *path)
{
    return trust_explain("create", path,
                         errno == ENOSPC || errno == EDQUOT
                             ? "Free some space, or give -o a file on another disk."
                             : "Give -o a file in a folder that you can write to, such as /tmp.");
}

// Tries the names of a stem in turn. `take` fails with EEXIST for one that is not free.
static bool take_new_name(struct output *output, bool take(struct output *output))
{
    for (unsigned number = 1;; number++) {
        const char *stem = output->stem;
        memory_replace_string(&output->path,
                              output->is_copy ? memory_format("%s-save-%u" SUFFIX, stem, number)
                              : number > 1    ? memory_format("%s-%u" SUFFIX, stem, number)
                                              : memory_format("%s" SUFFIX, stem));
        if (take(output))
            return true;
        if (errno != EEXIST)
            return false;
    }
}

static bool create_named(struct output *output)
{
    if ((output->descriptor = private_file_create(output->path)) >= 0)
        output->provisional_path = memory_copy_string(output->path);
    return output->descriptor >= 0;
}

static bool create_nameless(struct output *output)
{
    output->descriptor = private_file_create_nameless(output->path);
    return output->is_nameless = output->descriptor >= 0;
}

static bool create_for_free_name(struct output *output)
{
    struct stat status;
    if (lstat(output->path, &status) != 0)
        return create_nameless(output) || create_named(output);
    errno = EEXIST;
    return false;
}

static bool give_name(struct output *output)
{
    return private_file_name(output->descriptor, output->path, !output->stem);
}

static struct error *check_replaceable(const char *path)
{
    struct stat status;
    char magic[STORE_MAGIC_BYTES] = {0};
    AUTO_CLOSE int descriptor = trust_open_regular(path, &status);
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

// A pipe opens only once it has a reader, and the user must be able to give up on that.
static struct error *open_in_place(struct output *output)
{
    const sigset_t endings = endings_set();
    sigset_t blocked;
    pthread_sigmask(SIG_UNBLOCK, &endings, &blocked);
    output->descriptor = trust_open(output->path, O_WRONLY);
    pthread_sigmask(SIG_SETMASK, &blocked, NULL);
    return output->descriptor < 0 ? explain(output->path) : NULL;
}

static struct error *open_stream(const struct stat *status, struct output *output)
{
    if (!S_ISFIFO(status->st_mode) && !is_null_device(status))
        return error_advise(
            error_new("%s is %s", output->path,
                      S_ISDIR(status->st_mode) ? "a folder" : "not a file or a pipe"),
            "Give -o the name of a file, such as run.dogfish.");
    return open_in_place(output);
}

// A rename would replace a link, and not the file that it leads to.
static struct error *follow_link(const struct trust_place *place, struct output *output)
{
    struct stat status;
    if (lstat(output->path, &status) != 0 || !S_ISLNK(status.st_mode))
        return NULL;
    char *real = realpath(file_link_of(place->found).path, NULL);
    if (!real)
        return error_advise(error_from_errno(errno, "cannot follow the link %s", output->path),
                            "Give -o another name, or remove the link first.");
    memory_replace_string(&output->path, real);
    return NULL;
}

// A new file inherits neither the mode, the owner, nor the other names of the one it replaces.
static struct error *open_draft(const struct trust_place *place, struct output *output)
{
    TRY(follow_link(place, output));
    if (!create_nameless(output))
        output->descriptor = private_file_create_beside(output->path, &output->provisional_path);
    return output->descriptor < 0 ? explain(output->path) : NULL;
}

static struct error *open_named(const char *path, struct output *output)
{
    output->path = memory_copy_string(path);
    AUTO_PLACE struct trust_place place;
    if (!trust_locate(path, TRUST_FOLLOW, &place))
        return explain(path);
    if (place.found >= 0) {
        if (!S_ISREG(place.status.st_mode))
            return open_stream(&place.status, output);
        TRY(check_replaceable(path));
    }
    return open_draft(&place, output);
}

// As one in a folder that is closed to us, or one that is mounted into a container.
static bool is_fixed_file_of_ours(const struct trust_place *place)
{
    struct statx file = {0};
    statx(place->found, "", AT_EMPTY_PATH, 0, &file);
    return file.stx_attributes & STATX_ATTR_MOUNT_ROOT ||
           (place->status.st_uid == geteuid() && place->status.st_nlink == 1 &&
            faccessat(place->folder, ".", W_OK, 0) != 0);
}

// The inherited descriptor that `path` names, or -1. To open that anew would lose its position.
static int find_inherited(const char *path)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    uint64_t number = strcmp(path, "/dev/stderr") == 0 ? STDERR_FILENO : UINT64_MAX;
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (text_starts_with(path, folders[i]) &&
            !parse_unsigned(path + strlen(folders[i]), INT_MAX, &number))
            return -1;
    bool is_writable = number <= INT_MAX && fcntl((int)number, F_GETFD) == 0 &&
                       (fcntl((int)number, F_GETFL) & O_ACCMODE) != O_RDONLY;
    return is_writable ? (int)number : -1;
}

struct error *output_open_any(const char *path, struct output *output)
{
    *output = (struct output){-1, memory_copy_string(path)};
    int inherited = find_inherited(path);
    if (inherited >= 0) {
        output->descriptor = fcntl(inherited, F_DUPFD_CLOEXEC, 0);
        return output->descriptor < 0 ? explain(path) : NULL;
    }
    AUTO_PLACE struct trust_place place;
    if (!trust_locate(path, TRUST_FOLLOW, &place))
        return explain(path);
    if (place.found < 0)
        return open_draft(&place, output);
    if (!S_ISREG(place.status.st_mode))
        return open_in_place(output);
    if (!place.is_descriptor && !is_fixed_file_of_ours(&place))
        return faccessat(place.folder, place.name, W_OK, 0) == 0 ? open_draft(&place, output)
                                                                 : explain(path);
    TRY(open_in_place(output));
    if (!place.is_descriptor)
        private_file_adopt(output->descriptor);
    return ftruncate(output->descriptor, 0) == 0 ? NULL : explain(path);
}

static struct error *open_or_take(const char *path, const char *title,
                                  bool take(struct output *output), struct output *output)
{
    *output = (struct output){.descriptor = -1};
    if (path)
        return open_named(path, output);
    output->stem = output_stem(title);
    return take_new_name(output, take) ? NULL : explain(output->path);
}

struct error *output_open(const char *path, const char *title, struct output *output)
{
    return open_or_take(path, title, create_for_free_name, output);
}

struct error *output_claim(const char *path, const char *title, struct output *output)
{
    return open_or_take(path, title, create_named, output);
}

struct error *output_open_copy(const char *original, struct output *output)
{
    size_t length = strlen(original) - (text_ends_with(original, SUFFIX) ? strlen(SUFFIX) : 0);
    *output = (struct output){-1, .stem = memory_copy_text(original, length), .is_copy = true};
    return take_new_name(output, create_for_free_name) ? NULL : explain(output->path);
}

struct error *output_open_stream(const struct output *output, FILE **stream)
{
    int copy = fcntl(output->descriptor, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return trust_explain("write", output->path, "Raise `ulimit -n`.");
    *stream = memory_require(fdopen(copy, "w"));
    return NULL;
}

bool output_would_mix_with(const char *path, int descriptor)
{
    struct stat named, opened;
    return stat(path, &named) == 0 && fstat(descriptor, &opened) == 0 &&
           file_is_same(&named, &opened) && !is_null_device(&named);
}

bool output_is_draft(const struct output *output)
{
    return output->is_nameless || output->provisional_path;
}

struct error *output_keep(struct output *output)
{
    if (output->is_nameless &&
        !(output->stem ? take_new_name(output, give_name) : give_name(output)))
        return explain(output->path);
    if (output->provisional_path && !private_file_rename(output->provisional_path, output->path))
        return explain(output->path);
    output->is_nameless = false;
    memory_replace_string(&output->provisional_path, NULL);
    return NULL;
}

void output_close(struct output *output)
{
    if (output->provisional_path)
        private_file_remove(output->provisional_path);
    file_close(&output->descriptor);
    free(output->provisional_path);
    free(output->path);
    free(output->stem);
    *output = (struct output){.descriptor = -1};
}

bool output_is_standard(const char *path)
{
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

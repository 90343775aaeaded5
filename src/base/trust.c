#include "base/trust.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/file.h"

#define LOOK (O_PATH | O_CLOEXEC)

enum { MOST_LINKS = 40 }; // as in the kernel

// In a user namespace, the machine's root has another number.
bool trust_is_stranger(uid_t uid)
{
    struct stat top;
    return uid != 0 && uid != geteuid() && uid != user_caller_uid() &&
           !(stat("/", &top) == 0 && uid == top.st_uid);
}

bool trust_believes(const struct stat *file, uid_t subject)
{
    return geteuid() != 0 || file->st_uid == subject || !trust_is_stranger(file->st_uid);
}

// A team's folder is shared only in the eyes of root.
static bool is_shared(const struct stat *folder)
{
    return folder->st_mode & (geteuid() == 0 ? S_IWOTH | S_IWGRP : S_IWOTH);
}

static bool is_intruder(const struct stat *entry, const struct stat *folder)
{
    return is_shared(folder) && entry->st_uid != folder->st_uid && trust_is_stranger(entry->st_uid);
}

static bool is_open_to_strangers(const struct stat *folder)
{
    return is_shared(folder) || trust_is_stranger(folder->st_uid);
}

// A second name for a link or pipe of ours may be anyone's work. Root has more to lose, and is wary
// in a stranger's own folder too.
static bool is_planted(const struct trust_place *place)
{
    const struct stat *entry = &place->status;
    struct stat folder;
    if (S_ISREG(entry->st_mode) || S_ISDIR(entry->st_mode) || fstat(place->folder, &folder) != 0)
        return false;
    if (geteuid() != 0)
        return is_intruder(entry, &folder);
    return is_open_to_strangers(&folder) &&
           (entry->st_nlink > 1 || trust_is_stranger(entry->st_uid));
}

static bool fail(int number)
{
    errno = number;
    return false;
}

// The links there are the kernel's own, and some have no text to go by.
static bool is_in_procfs(int folder)
{
    struct statfs status;
    return fstatfs(folder, &status) == 0 && status.f_type == PROC_SUPER_MAGIC;
}

// Sets what is found under the place's name.
static bool look(struct trust_place *place, bool is_on_the_way)
{
    // Only a request for a folder makes an automounter mount it.
    place->found =
        is_on_the_way ? openat(place->folder, place->name, LOOK | O_NOFOLLOW | O_DIRECTORY) : -1;
    if (place->found < 0)
        place->found = openat(place->folder, place->name, LOOK | O_NOFOLLOW);
    if (place->found < 0 || fstat(place->found, &place->status) != 0)
        return false;
    place->is_descriptor = S_ISLNK(place->status.st_mode) && is_in_procfs(place->folder);
    if (!place->is_descriptor)
        return true;
    file_close(&place->found);
    place->found = openat(place->folder, place->name, LOOK);
    return place->found >= 0 && fstat(place->found, &place->status) == 0;
}

static void enter(struct trust_place *place, int folder)
{
    struct stat status;
    file_close(&place->folder);
    place->folder = folder;
    place->found = -1;
    place->has_strangers_folder |= fstat(folder, &status) == 0 && trust_is_stranger(status.st_uid);
}

// Puts the text of the link that was found in front of `rest`.
static bool follow(struct trust_place *place, const char *rest, char **path)
{
    char text[PATH_MAX];
    ssize_t size = readlinkat(place->found, "", text, sizeof text);
    file_close(&place->found);
    if (size <= 0)
        return false;
    memory_replace_string(path, memory_format("%.*s%s", (int)size, text, rest));
    if (text[0] == '/')
        enter(place, open("/", LOOK));
    return true;
}

// Notes the last link of the caller's in `callers`, of which it sets the name and the status.
static bool walk(const char *path, enum trust_use use, struct trust_place *place,
                 struct trust_place *callers)
{
    *place = (struct trust_place){-1, -1};
    if (!*path)
        return fail(ENOENT);
    enter(place, open(*path == '/' ? "/" : ".", LOOK));
    AUTO_FREE char *whole = memory_copy_string(path);
    const char *rest = whole;
    for (int links = 0; place->folder >= 0;) {
        rest += strspn(rest, "/");
        size_t size = strcspn(rest, "/");
        if (size > NAME_MAX)
            return fail(ENAMETOOLONG);
        snprintf(place->name, sizeof place->name, "%.*s", size ? (int)size : 1, size ? rest : ".");
        rest += size;
        if (!look(place, *rest))
            return !*rest && errno == ENOENT;
        if (!*rest && use == TRUST_NO_FOLLOW)
            return true;
        if (!place->is_descriptor && is_planted(place))
            return fail(TRUST_PLANTED);
        if (S_ISLNK(place->status.st_mode)) {
            if (++links > MOST_LINKS)
                return fail(ELOOP);
            if (place->status.st_uid != geteuid() && place->status.st_uid == user_caller_uid())
                *callers = *place;
            if (!follow(place, rest, &whole))
                return false;
            rest = whole;
        } else if (*rest) {
            enter(place, place->found);
        } else {
            return true;
        }
    }
    return false;
}

// By its real path, as the folders above it count too.
static bool may_access(int descriptor, int mode)
{
    AUTO_FREE char *real = realpath(file_link_of(descriptor).path, NULL);
    AUTO_GUISE struct user_guise guise = user_guise_wear(user_sudo_caller());
    return real && faccessat(AT_FDCWD, real, mode, AT_EACCESS) == 0;
}

static bool is_open_to_caller(const struct trust_place *place, enum trust_use use)
{
    if (use == TRUST_READ)
        return place->found < 0 || may_access(place->found, R_OK);
    bool is_followed = use == TRUST_FOLLOW && place->found >= 0;
    if (is_followed && !S_ISREG(place->status.st_mode))
        return may_access(place->found, W_OK);
    return may_access(place->folder, W_OK) && (!is_followed || may_access(place->found, W_OK));
}

// Any program that the caller runs can make a link, and it must not need a password to get at root.
bool trust_locate(const char *path, enum trust_use use, struct trust_place *place)
{
    struct trust_place callers = {0};
    if (!walk(path, use, place, &callers))
        return false;
    if (!*callers.name || is_open_to_caller(place, use))
        return true;
    memcpy(place->name, callers.name, sizeof place->name);
    place->status = callers.status;
    return fail(TRUST_PLANTED);
}

void trust_place_close(struct trust_place *place)
{
    file_close(&place->folder);
    file_close(&place->found);
}

bool trust_is_intruder(const char *path)
{
    AUTO_PLACE struct trust_place place;
    struct stat folder;
    if (!trust_locate(path, TRUST_READ, &place))
        return errno == TRUST_PLANTED;
    return place.found >= 0 && fstat(place.folder, &folder) == 0 &&
           is_intruder(&place.status, &folder);
}

static int open_place(const struct trust_place *place, int flags)
{
    if (place->found < 0) {
        errno = ENOENT;
        return -1;
    }
    return file_reopen(place->found, flags, place->folder, place->name, O_NOFOLLOW);
}

int trust_open(const char *path, int flags)
{
    AUTO_PLACE struct trust_place place;
    enum trust_use use = (flags & O_ACCMODE) == O_RDONLY ? TRUST_READ : TRUST_FOLLOW;
    return trust_locate(path, use, &place) ? open_place(&place, flags) : -1;
}

int trust_open_regular(const char *path, struct stat *status)
{
    AUTO_PLACE struct trust_place place;
    if (!trust_locate(path, TRUST_READ, &place))
        return -1;
    *status = place.status;
    if (place.found < 0 || S_ISREG(status->st_mode))
        return open_place(&place, O_RDONLY | O_NONBLOCK);
    errno = EINVAL;
    return -1;
}

int trust_open_believed(const char *path, struct stat *status)
{
    int descriptor = trust_open_regular(path, status);
    if (descriptor >= 0 && !trust_believes(status, 0)) {
        file_close(&descriptor);
        errno = EPERM;
    }
    return descriptor;
}

// Only root can try another's rights. Where it cannot take them on, the mode has to do.
static bool may_read(uid_t uid, const struct root_set *roots, const char *path,
                     const struct stat *file)
{
    if (file->st_uid == uid)
        return true;
    AUTO_GUISE struct user_guise guise = user_guise_wear(geteuid() == 0 ? user_of_uid(uid) : NULL);
    if (!guise.is_worn)
        return file->st_mode & S_IROTH;
    struct stat seen;
    AUTO_CLOSE int descriptor = root_set_open_regular(roots, path, &seen);
    return descriptor >= 0 && file_is_same(&seen, file);
}

static bool may_be_planted_hard_link(const struct trust_place *place)
{
    const struct stat *file = &place->status;
    struct stat folder;
    return file->st_nlink > 1 && !(file->st_mode & S_IROTH) && fstat(place->folder, &folder) == 0 &&
           is_open_to_strangers(&folder) && (is_shared(&folder) || file->st_uid != folder.st_uid);
}

// Whoever planted a link on the way has named the file as much as anyone.
static bool is_fairly_reached(const char *path, const struct stat *file)
{
    AUTO_PLACE struct trust_place place;
    if (trust_locate(path, TRUST_READ, &place))
        return place.found >= 0 && file_is_same(&place.status, file) &&
               !may_be_planted_hard_link(&place);
    return errno == TRUST_PLANTED && trust_is_stranger(place.status.st_uid) &&
           may_read(place.status.st_uid, NULL, path, file);
}

int trust_open_named_by(uid_t namer, const struct root_set *roots, const char *path,
                        struct stat *status)
{
    int descriptor = root_set_open_regular(roots, path, status);
    if (descriptor >= 0 && ((namer != 0 && !may_read(namer, roots, path, status)) ||
                            (!root_set_is_foreign(roots) && !is_fairly_reached(path, status)))) {
        file_close(&descriptor);
        errno = EACCES;
    }
    return descriptor;
}

static char *describe_flaw(const struct stat *entry)
{
    const char *owner = user_of_uid(entry->st_uid)->name;
    return trust_is_stranger(entry->st_uid) ? memory_format("of another user, %s", owner)
           : entry->st_nlink > 1 ? memory_copy_string("that another user may have put there")
                                 : memory_format("of %s's, to where they have no right", owner);
}

struct error *trust_explain(const char *verb, const char *path, const char *remedy)
{
    int number = errno;
    AUTO_PLACE struct trust_place place = {-1, -1};
    if (number != TRUST_PLANTED || trust_locate(path, TRUST_FOLLOW, &place) || errno != number)
        return error_advise(error_from_errno(number, "cannot %s %s", verb, path), "%s", remedy);
    bool is_link = S_ISLNK(place.status.st_mode);
    AUTO_FREE char *flaw = describe_flaw(&place.status);
    struct error *error = error_new("cannot %s %s: %s is a %s %s", verb, path, place.name,
                                    is_link ? "link" : "special file", flaw);
    error->number = number;
    return error_advise(error, is_link ? "It could lead anywhere. If you trust it, give the path "
                                         "that it leads to."
                                       : "Give another name.");
}

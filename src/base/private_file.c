#include "base/private_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/random.h"
#include "base/trust.h"

enum { FILE_MODE = 0600, FOLDER_MODE = 0700 };

// A file system without owners or modes refuses both, and is written to all the same.
static void hand_over(int descriptor, mode_t mode, const struct user_account *owner)
{
    fchmod(descriptor, mode);
    if (owner && fchown(descriptor, owner->uid, owner->gid) != 0)
        return;
}

void private_file_adopt(int descriptor)
{
    hand_over(descriptor, FILE_MODE, user_sudo_caller());
}

int private_file_create(const char *path)
{
    AUTO_PLACE struct trust_place place;
    if (!trust_locate(path, TRUST_NO_FOLLOW, &place))
        return -1;
    int descriptor =
        openat(place.folder, place.name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);
    if (descriptor >= 0)
        private_file_adopt(descriptor);
    return descriptor;
}

static char *invent_hidden_name(const char *path)
{
    return memory_format("%.*s.dogfish-%08" PRIx32, (int)(file_base_name(path) - path), path,
                         (uint32_t)random_number());
}

int private_file_create_beside(const char *path, char **draft)
{
    int descriptor;
    *draft = NULL;
    do {
        memory_replace_string(draft, invent_hidden_name(path));
        descriptor = private_file_create(*draft);
    } while (descriptor < 0 && errno == EEXIST);
    if (descriptor < 0)
        memory_replace_string(draft, NULL);
    return descriptor;
}

int private_file_create_nameless(const char *path)
{
    AUTO_PLACE struct trust_place place;
    // It gets its name through /proc.
    if (!trust_locate(path, TRUST_NO_FOLLOW, &place) || access("/proc/self/fd", X_OK) != 0)
        return -1;
    int descriptor = openat(place.folder, ".", O_WRONLY | O_TMPFILE | O_CLOEXEC, FILE_MODE);
    if (descriptor >= 0)
        private_file_adopt(descriptor);
    return descriptor;
}

static bool link_over(const char *file, const struct trust_place *place)
{
    AUTO_FREE char *hidden = invent_hidden_name("");
    if (linkat(AT_FDCWD, file, place->folder, hidden, AT_SYMLINK_FOLLOW) != 0)
        return false;
    if (renameat(place->folder, hidden, place->folder, place->name) == 0)
        return true;
    int number = errno;
    unlinkat(place->folder, hidden, 0);
    errno = number;
    return false;
}

// To inotify and lsof, a descriptor keeps the name that it was opened by.
static void open_by_name(int descriptor, const struct trust_place *place)
{
    AUTO_CLOSE int named = openat(place->folder, place->name,
                                  O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat ours, found;
    if (fstat(descriptor, &ours) == 0 && named >= 0 && fstat(named, &found) == 0 &&
        file_is_same(&ours, &found))
        dup3(named, descriptor, O_CLOEXEC);
}

bool private_file_name(int descriptor, const char *path, bool replaces)
{
    struct file_link link = file_link_of(descriptor);
    AUTO_PLACE struct trust_place place;
    if (!trust_locate(path, TRUST_NO_FOLLOW, &place) ||
        (linkat(AT_FDCWD, link.path, place.folder, place.name, AT_SYMLINK_FOLLOW) != 0 &&
         !(errno == EEXIST && replaces && link_over(link.path, &place))))
        return false;
    open_by_name(descriptor, &place);
    return true;
}

bool private_file_rename(const char *from, const char *to)
{
    AUTO_PLACE struct trust_place old, new = {-1, -1};
    return trust_locate(from, TRUST_NO_FOLLOW, &old) && trust_locate(to, TRUST_NO_FOLLOW, &new) &&
           renameat(old.folder, old.name, new.folder, new.name) == 0;
}

void private_file_remove(const char *path)
{
    AUTO_PLACE struct trust_place place;
    if (trust_locate(path, TRUST_NO_FOLLOW, &place) && place.found >= 0)
        unlinkat(place.folder, place.name, S_ISDIR(place.status.st_mode) ? AT_REMOVEDIR : 0);
}

static bool create_folder(const struct trust_place *place, const struct user_account *owner)
{
    if (mkdirat(place->folder, place->name, FOLDER_MODE) != 0)
        return false;
    AUTO_CLOSE int folder =
        openat(place->folder, place->name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (folder >= 0 && fstat(folder, &status) == 0 && status.st_uid == geteuid())
        hand_over(folder, FOLDER_MODE | (status.st_mode & S_ISGID), owner);
    return true;
}

bool private_folder_create(const char *path)
{
    AUTO_PLACE struct trust_place place;
    return trust_locate(path, TRUST_NO_FOLLOW, &place) && create_folder(&place, user_sudo_caller());
}

// The caller, if this is theirs: what is made in root's own home must stay root's.
static const struct user_account *find_writer(int folder)
{
    const struct user_account *caller = user_sudo_caller();
    struct stat status;
    return caller && fstat(folder, &status) == 0 && status.st_uid == caller->uid ? caller : NULL;
}

static bool is_exposed(const struct trust_place *place)
{
    bool is_open = place->found >= 0 &&
                   (trust_is_stranger(place->status.st_uid) || place->status.st_mode & S_IWOTH);
    if (geteuid() != 0 || !(is_open || place->has_strangers_folder))
        return false;
    errno = EPERM;
    return true;
}

bool private_folder_prepare(const char *path, const struct user_account **writer)
{
    AUTO_FREE char *part = memory_format("%s/", path);
    for (char *slash = part; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        AUTO_PLACE struct trust_place step;
        if (!trust_locate(part, TRUST_FOLLOW, &step) ||
            (step.found < 0 &&
             (is_exposed(&step) ||
              (!create_folder(&step, find_writer(step.folder)) && errno != EEXIST))))
            return false;
    }
    AUTO_PLACE struct trust_place place;
    if (!trust_locate(path, TRUST_FOLLOW, &place) || is_exposed(&place))
        return false;
    *writer = find_writer(place.found);
    return true;
}

#include "base/root.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"

enum { MOST_TRIES = 16 };

struct root {
    atomic_uint references;
    int folder;
    int mount_namespace; // without it, the mounts below `folder` go with their last process
    char *outer_path;    // of `folder`, as /proc gives it
};

struct root_set {
    atomic_uint references;
    struct root **roots; // an array
    bool has_own;
};

// Guards the descriptors of all roots and the members of all sets, which seldom change.
static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;

bool root_identify(uint32_t tid, struct root_identity *identity)
{
    AUTO_FREE char *folder_path = memory_format("/proc/%u/root", tid);
    AUTO_FREE char *namespace_path = memory_format("/proc/%u/ns/mnt", tid);
    struct statx folder = {0};
    struct stat namespace;
    if (statx(AT_FDCWD, folder_path, AT_STATX_DONT_SYNC, STATX_INO | STATX_MNT_ID, &folder) != 0 ||
        stat(namespace_path, &namespace) != 0)
        return false;
    *identity =
        (struct root_identity){namespace.st_ino, folder.stx_mnt_id,
                               makedev(folder.stx_dev_major, folder.stx_dev_minor), folder.stx_ino};
    return true;
}

struct root *root_hold(uint32_t tid, const struct root_identity *identity)
{
    AUTO_FREE char *folder_path = memory_format("/proc/%u/root", tid);
    AUTO_FREE char *namespace_path = memory_format("/proc/%u/ns/mnt", tid);
    char outer_path[PATH_MAX];
    ssize_t size = readlink(folder_path, outer_path, sizeof outer_path);
    struct root *root = ALLOCATE(struct root, 1);
    root->references = 1;
    root->folder = open(folder_path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    root->mount_namespace = open(namespace_path, O_RDONLY | O_CLOEXEC);
    root->outer_path = memory_copy_text(outer_path, (size_t)MAXIMUM(size, 0));
    struct root_identity now;
    if (root_identify(tid, &now) && memcmp(&now, identity, sizeof now) == 0)
        return root;
    root_release(root);
    return NULL;
}

void root_close(struct root *root)
{
    // Closing takes the mounts down, which is too slow to do under the lock.
    pthread_rwlock_wrlock(&lock);
    int folder = root->folder;
    root->folder = -1;
    pthread_rwlock_unlock(&lock);
    file_close(&folder);
    file_close(&root->mount_namespace);
}

void root_release(struct root *root)
{
    if (!root || --root->references > 0)
        return;
    file_close(&root->folder);
    file_close(&root->mount_namespace);
    free(root->outer_path);
    free(root);
}

// The kernel gives up on a ".." if anything was renamed or mounted meanwhile.
static int locate(int folder, const char *path)
{
    struct open_how how = {.flags = O_PATH | O_CLOEXEC,
                           .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
    for (int i = 0; folder >= 0 && i < MOST_TRIES; i++) {
        int place = (int)syscall(SYS_openat2, folder, path, &how, sizeof how);
        if (place >= 0 || errno != EAGAIN)
            return place;
    }
    errno = ENOENT;
    return -1;
}

static int open_inside(const struct root *root, const char *path, struct stat *status)
{
    AUTO_CLOSE int place = locate(root->folder, path);
    if (place < 0)
        return -1;
    return file_open_regular(file_link_of(place).path, status);
}

int root_open_regular(const struct root *root, const char *path, struct stat *status)
{
    if (!root)
        return file_open_regular(path, status);
    pthread_rwlock_rdlock(&lock);
    int descriptor = open_inside(root, path, status);
    pthread_rwlock_unlock(&lock);
    return descriptor;
}

const char *root_inner_path(const struct root *root, const char *path)
{
    size_t size = root ? strlen(root->outer_path) : 0;
    return size && strncmp(path, root->outer_path, size) == 0 && path[size] == '/' ? path + size
                                                                                   : path;
}

struct root_set *root_set_create(void)
{
    return root_set_share(ALLOCATE(struct root_set, 1));
}

struct root_set *root_set_share(struct root_set *set)
{
    if (set)
        set->references++;
    return set;
}

void root_set_release(struct root_set *set)
{
    if (!set || --set->references > 0)
        return;
    array_each (root, set->roots)
        root_release(*root);
    arrfree(set->roots);
    free(set);
}

static void drop_closed(struct root_set *set)
{
    for (size_t i = arrlenu(set->roots); i-- > 0;) {
        if (set->roots[i]->folder < 0) {
            root_release(set->roots[i]);
            arrdelswap(set->roots, i);
        }
    }
}

void root_set_add(struct root_set *set, struct root *root)
{
    if (root_set_has(set, root))
        return;
    pthread_rwlock_wrlock(&lock);
    if (root) {
        drop_closed(set);
        root->references++;
        arrput(set->roots, root);
    } else {
        set->has_own = true;
    }
    pthread_rwlock_unlock(&lock);
}

bool root_set_has(const struct root_set *set, const struct root *root)
{
    if (!set)
        return !root;
    pthread_rwlock_rdlock(&lock);
    bool is_member = !root && set->has_own;
    array_each (member, set->roots)
        is_member |= *member == root;
    pthread_rwlock_unlock(&lock);
    return is_member;
}

bool root_set_is_foreign(const struct root_set *set)
{
    if (!set)
        return false;
    pthread_rwlock_rdlock(&lock);
    bool is_foreign = set->roots != NULL;
    pthread_rwlock_unlock(&lock);
    return is_foreign;
}

int root_set_open_regular(const struct root_set *set, const char *path, struct stat *status)
{
    int descriptor = -1;
    pthread_rwlock_rdlock(&lock);
    for (size_t i = 0; set && descriptor < 0 && i < arrlenu(set->roots); i++)
        descriptor = open_inside(set->roots[i], path, status);
    pthread_rwlock_unlock(&lock);
    return descriptor < 0 && root_set_has(set, NULL) ? file_open_regular(path, status) : descriptor;
}

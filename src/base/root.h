// The file system as a process in a container or a chroot sees it. No link or ".." leads out of a
// root, and it stays whole after its processes are gone. Any thread may call.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

// Equal for two threads if every path means the same to both.
struct root_identity {
    uint64_t mount_namespace;
    uint64_t mount;
    uint64_t device;
    uint64_t inode;
};

// Returns false if the thread is gone, or hidden from this user.
bool root_identify(uint32_t tid, struct root_identity *identity);

// Roots and their sets are counted references. NULL stands for our own root.
struct root;

// NULL if the thread is gone, or has moved on from `identity`.
struct root *root_hold(uint32_t tid, const struct root_identity *identity);
// Lets go of its mounts, whoever still refers to it. It has no files from then on.
void root_close(struct root *root);
void root_release(struct root *root);
// As file_open_regular().
int root_open_regular(const struct root *root, const char *path, struct stat *status);
// /proc names the files of a chroot from outside. Returns the end of `path` that names them inside.
const char *root_inner_path(const struct root *root, const char *path);

// The roots in which one build of a binary was found. NULL stands for our own alone.
struct root_set;

struct root_set *root_set_create(void);
struct root_set *root_set_share(struct root_set *set);
void root_set_release(struct root_set *set);
void root_set_add(struct root_set *set, struct root *root);
bool root_set_has(const struct root_set *set, const struct root *root);
// Whether it was ever given another root than our own.
bool root_set_is_foreign(const struct root_set *set);
// As file_open_regular(), in the first root that has the file. Our own comes last.
int root_set_open_regular(const struct root_set *set, const char *path, struct stat *status);

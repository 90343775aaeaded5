// What dogfish takes from other users, which docs/limits.md puts in words. Paths are walked here, a
// name at a time through descriptors, so no rule depends on a sysctl or can be raced. A *stranger*
// is anyone but root, this process's user and the caller of sudo. Any thread may call.
#pragma once

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>

#include "base/root.h"
#include "base/user.h"

// The errno for a path that leads through a link or pipe which a stranger planted.
#define TRUST_PLANTED ENOLINK

bool trust_is_stranger(uid_t uid);
// Whether a cache, a preset or a debug file may be believed. Root believes no stranger but
// `subject`, whose program the file describes; 0 for none.
bool trust_believes(const struct stat *file, uid_t subject);
// Whether a stranger put `path` into a folder that is shared, and not theirs.
bool trust_is_intruder(const char *path);

// Where a path leads.
struct trust_place {
    int folder; // with O_PATH, as the next
    int found;  // -1 if nothing has that name
    char name[NAME_MAX + 1];
    struct stat status;        // of what was found
    bool is_descriptor;        // it was reached as /dev/stdout is, so folder and name say nothing
    bool has_strangers_folder; // on the way
};
#define AUTO_PLACE CLEANUP(trust_place_close)

// What a path is walked for. A link of the caller's leads only to where they could do that.
enum trust_use {
    TRUST_FOLLOW,    // to write, also through a link at its end
    TRUST_NO_FOLLOW, // to create, replace or remove its last name
    TRUST_READ,
};

// These return false or -1 with errno set. Close the place after a failure too.
bool trust_locate(const char *path, enum trust_use use, struct trust_place *place);
void trust_place_close(struct trust_place *place);
// Opens what is there, and creates nothing.
int trust_open(const char *path, int flags);
// As file_open_regular().
int trust_open_regular(const char *path, struct stat *status);
// The same for a file that must be believed, or else fails with EPERM.
int trust_open_believed(const char *path, struct stat *status);
// As root_set_open_regular(), for a path that a file of `namer` chose, as debug info does. It gets
// only what that user could read anyway.
int trust_open_named_by(uid_t namer, const struct root_set *roots, const char *path,
                        struct stat *status);

// "cannot VERB PATH", from errno. It has `remedy`, unless something was planted.
NEVER_NULL struct error *trust_explain(const char *verb, const char *path, const char *remedy);

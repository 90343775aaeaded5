// Makes files and folders that only their owner can use, whatever the umask. Under sudo that is the
// caller. All paths go through base/trust.h. A failure returns false, -1 or NULL with errno set.
// Any thread may call.
#pragma once

#include "base/user.h"

// Opens a new file for writing. Anything that has the name, a link too, gives EEXIST.
int private_file_create(const char *path);
// The same with a hidden name of its own in the folder of `path`, for free().
int private_file_create_beside(const char *path, char **draft);
// The same with no name at all, so that nothing is left if the process dies. Some file systems,
// such as NFS, refuse.
int private_file_create_nameless(const char *path);
// Gives such a file its name. Anything that has the name gives EEXIST, unless it `replaces` that.
bool private_file_name(int descriptor, const char *path, bool replaces);
// Makes an open file as those are.
void private_file_adopt(int descriptor);
// It replaces the name `to`, and nothing that this leads to.
bool private_file_rename(const char *from, const char *to);
// A file, or an empty folder.
void private_file_remove(const char *path);

bool private_folder_create(const char *path);
// Makes a folder for a cache or for settings, and those above it, unless they are there. Root fails
// with EPERM for one that a stranger could change. `*writer` is whose guise to write in, or NULL.
bool private_folder_prepare(const char *path, const struct user_account **writer);

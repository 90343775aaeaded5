// Users other than the one that dogfish runs as, and who called sudo. Any thread may call.
#pragma once

#include <sys/types.h>

#include "base/error.h"

// What stands for the caller where a user is named.
#define USER_CALLER "caller"

// Each is looked up once, and lasts as long as the process.
struct user_account {
    uid_t uid;
    gid_t gid;
    gid_t *groups; // an array
    char *name;    // the number, for one without an account
    char *home;    // NULL for such a one
};

// Whom this process works for: the user who typed sudo, doas or pkexec, or else its own.
uid_t user_caller_uid(void);
// That user, where it is not the process's own; else NULL.
const struct user_account *user_sudo_caller(void);
const struct user_account *user_of_uid(uid_t uid);
// By login name, by number, or USER_CALLER.
struct error *user_find(const char *text, const struct user_account **user);

// For good, in a child between fork and exec. Returns false with errno set.
bool user_become(const struct user_account *user);

// Gives this thread alone the rights of `user` to files, which also makes new files theirs. With
// NULL, or where that is not allowed, it is not worn.
struct user_guise {
    bool is_worn;
    // What held before.
    uid_t uid;
    gid_t gid;
    gid_t *groups; // an array
};
#define AUTO_GUISE UNUSED CLEANUP(user_guise_drop)
struct user_guise user_guise_wear(const struct user_account *user);
// Keeps errno.
void user_guise_drop(struct user_guise *guise);

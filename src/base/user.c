#include "base/user.h"

#include <errno.h>
#include <grp.h>
#include <pthread.h>
#include <pwd.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/array.h"
#include "base/map.h"
#include "base/parse.h"

enum { ENTRY_BYTES = 16384, USUAL_GROUPS = 64 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map known; // by uid
// The kernel clears that for all threads at any change of user, and then hides our /proc/PID/fd.
static _Atomic bool is_dumpable;

static bool parse_id(const char *text, uint32_t *id)
{
    uint64_t number;
    if (!text || !parse_unsigned(text, UINT32_MAX - 1, &number))
        return false;
    *id = (uint32_t)number;
    return true;
}

static bool find_uid_of_name(const char *name, uid_t *uid)
{
    pthread_mutex_lock(&lock);
    const struct passwd *entry = name ? getpwnam(name) : NULL;
    if (entry)
        *uid = entry->pw_uid;
    pthread_mutex_unlock(&lock);
    return entry;
}

uid_t user_caller_uid(void)
{
    uid_t uid;
    bool is_called = geteuid() == 0 && (parse_id(secure_getenv("SUDO_UID"), &uid) ||
                                        parse_id(secure_getenv("PKEXEC_UID"), &uid) ||
                                        find_uid_of_name(secure_getenv("DOAS_USER"), &uid));
    return is_called ? uid : geteuid();
}

const struct user_account *user_sudo_caller(void)
{
    uid_t uid = user_caller_uid();
    return uid == geteuid() ? NULL : user_of_uid(uid);
}

static gid_t *list_groups(const struct passwd *entry)
{
    gid_t *groups = NULL;
    int count = USUAL_GROUPS;
    do
        arrsetlen(groups, (size_t)count);
    while (getgrouplist(entry->pw_name, entry->pw_gid, groups, &count) < 0 &&
           (size_t)count > arrlenu(groups));
    arrsetlen(groups, (size_t)count);
    return groups;
}

static struct user_account *look_up(uid_t uid)
{
    AUTO_FREE char *space = ALLOCATE(char, ENTRY_BYTES);
    struct passwd entry, *found = NULL;
    getpwuid_r(uid, &entry, space, ENTRY_BYTES, &found);
    struct user_account *user = ALLOCATE(struct user_account, 1);
    *user = found ? (struct user_account){uid, entry.pw_gid, list_groups(&entry),
                                          memory_copy_string(entry.pw_name),
                                          memory_copy_string(entry.pw_dir)}
                  : (struct user_account){uid, uid, .name = memory_format("%u", uid)};
    // It is the group that they were in, as after `newgrp`.
    uid_t sudo_uid;
    if (parse_id(secure_getenv("SUDO_UID"), &sudo_uid) && sudo_uid == uid)
        parse_id(secure_getenv("SUDO_GID"), &user->gid);
    return user;
}

const struct user_account *user_of_uid(uid_t uid)
{
    pthread_mutex_lock(&lock);
    struct user_account *user = map_get_pointer(&known, uid);
    if (!user)
        map_put_pointer(&known, uid, user = look_up(uid));
    pthread_mutex_unlock(&lock);
    return user;
}

struct error *user_find(const char *text, const struct user_account **user)
{
    uid_t uid = user_caller_uid();
    if (strcmp(text, USER_CALLER) != 0 && !parse_id(text, &uid) && !find_uid_of_name(text, &uid))
        return error_advise(error_usage("there is no user '%s'", text),
                            "Give a login name, a number, or `" USER_CALLER
                            "` for whoever typed sudo.");
    *user = user_of_uid(uid);
    return NULL;
}

bool user_become(const struct user_account *user)
{
    return setgroups(arrlenu(user->groups), user->groups) == 0 &&
           setresgid(user->gid, user->gid, user->gid) == 0 &&
           setresuid(user->uid, user->uid, user->uid) == 0;
}

// libc's setgroups would change every thread.
static bool set_thread_rights(uid_t uid, gid_t gid, const gid_t *groups)
{
    syscall(SYS_setgroups, arrlenu(groups), groups);
    setfsgid(gid);
    setfsuid(uid);
    return (uid_t)setfsuid(uid) == uid; // it tells only what held before
}

struct user_guise user_guise_wear(const struct user_account *user)
{
    if (!user || geteuid() != 0)
        return (struct user_guise){0};
    struct user_guise guise = {true, (uid_t)setfsuid((uid_t)-1), (gid_t)setfsgid((gid_t)-1)};
    if (prctl(PR_GET_DUMPABLE) == 1)
        is_dumpable = true;
    int count = getgroups(0, NULL);
    if (count > 0 && getgroups(count, arraddnptr(guise.groups, (size_t)count)) != count)
        arrfree(guise.groups);
    if (!set_thread_rights(user->uid, user->gid, user->groups))
        user_guise_drop(&guise);
    return guise;
}

void user_guise_drop(struct user_guise *guise)
{
    if (!guise->is_worn)
        return;
    int number = errno;
    set_thread_rights(guise->uid, guise->gid, guise->groups);
    if (is_dumpable)
        prctl(PR_SET_DUMPABLE, 1);
    arrfree(guise->groups);
    guise->is_worn = false;
    errno = number;
}

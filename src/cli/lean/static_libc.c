// Replaces those functions of a static glibc that would load the host's shared libraries, which
// works only if the host has the very same glibc.
#include <dlfcn.h>
#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

// The linker's --wrap sends the calls here.
__typeof__(dlopen) open_no_library __asm__("__wrap_dlopen");
__typeof__(getpwuid_r) find_user_by_id __asm__("__wrap_getpwuid_r");
__typeof__(getpwnam) find_user_by_name __asm__("__wrap_getpwnam");
__typeof__(getgrouplist) list_groups_of_user __asm__("__wrap_getgrouplist");

// Each caller can do without its library.
void *open_no_library(UNUSED const char *file, UNUSED int mode)
{
    return NULL;
}

// By `name`, or by `uid` if that is NULL.
static int find_user(const char *name, uid_t uid, struct passwd *entry, char *space, size_t size,
                     struct passwd **user)
{
    *user = NULL;
    FILE *file = fopen("/etc/passwd", "re");
    if (!file)
        return errno;
    int number;
    do
        number = fgetpwent_r(file, entry, space, size, user);
    while (!number && (name ? strcmp(entry->pw_name, name) != 0 : entry->pw_uid != uid));
    fclose(file);
    return number == ENOENT ? 0 : number;
}

int find_user_by_id(uid_t uid, struct passwd *entry, char *space, size_t size, struct passwd **user)
{
    return find_user(NULL, uid, entry, space, size, user);
}

struct passwd *find_user_by_name(const char *name)
{
    static struct passwd entry;
    static char space[4096];
    struct passwd *user;
    find_user(name, 0, &entry, space, sizeof space, &user);
    return user;
}

static bool is_member(const struct group *group, const char *name)
{
    for (char **member = group->gr_mem; *member; member++)
        if (strcmp(*member, name) == 0)
            return true;
    return false;
}

int list_groups_of_user(const char *name, gid_t own, gid_t *groups, int *count)
{
    int room = *count;
    *count = 1;
    if (room > 0)
        groups[0] = own;
    FILE *file = fopen("/etc/group", "re");
    for (const struct group *group; file && (group = fgetgrent(file));)
        if (group->gr_gid != own && is_member(group, name) && ++*count <= room)
            groups[*count - 1] = group->gr_gid;
    if (file)
        fclose(file);
    return *count <= room ? *count : -1;
}

#include "launches.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

// Returns false unless it is a file that can be executed.
static bool inspect_file(const char *path, enum program_kind *kind)
{
    struct stat status = {0};
    if (SYSTEM(newfstatat, AT_FDCWD, path, &status) != 0 || !S_ISREG(status.st_mode) ||
        SYSTEM(faccessat, AT_FDCWD, path, X_OK) != 0)
        return false;
    union program_start start = {.bytes = {0}};
    long descriptor = SYSTEM(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    SYSTEM(read, descriptor, &start, sizeof start);
    SYSTEM(close, descriptor);
    *kind = program_kind_of(path, &start);
    if (*kind == PROGRAM_USUAL && status.st_mode & (S_ISUID | S_ISGID))
        *kind = PROGRAM_PRIVILEGED;
    return true;
}

enum program_kind launches_inspect(const char *file, bool is_searched)
{
    enum program_kind kind = PROGRAM_USUAL;
    if (!is_searched || strchr(file, '/')) {
        inspect_file(file, &kind);
        return kind;
    }
    const char *folders = getenv("PATH");
    size_t file_length = strnlen(file, NAME_MAX + 1);
    for (const char *folder = folders ? folders : "/bin:/usr/bin"; file_length <= NAME_MAX;) {
        size_t length = strcspn(folder, ":");
        char path[(length < PATH_MAX ? length : 0) + file_length + 2];
        char *name =
            length && length < PATH_MAX ? mempcpy(mempcpy(path, folder, length), "/", 1) : path;
        memcpy(name, file, file_length + 1);
        if (inspect_file(path, &kind) || !folder[length])
            break;
        folder += length + 1;
    }
    return kind;
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

struct runtime_launch *launches_note(const char *file, enum program_kind kind, bool is_spawn)
{
    struct runtime_shared *shared = process.shared;
    for (size_t i = 0; shared && i < RUNTIME_LAUNCHES; i++) {
        struct runtime_launch *launch = &shared->launches[i];
        uint32_t state = LAUNCH_FREE;
        if (!atomic_compare_exchange_strong(&launch->state, &state, LAUNCH_BUSY))
            continue;
        launch->pid = is_spawn ? 0 : (uint32_t)SYSTEM(getpid);
        launch->kind = kind;
        launch->noted_ns = system_now_ns();
        strncpy(launch->name, base_name(file), sizeof launch->name - 1);
        launch->state = LAUNCH_NOTED;
        return launch;
    }
    return NULL;
}

void launches_withdraw(struct runtime_launch *launch)
{
    if (launch)
        atomic_compare_exchange_strong(&launch->state, &(uint32_t){LAUNCH_NOTED}, LAUNCH_FREE);
}

// A spawn's note was made before there was a pid. One without `#!` arrives under the shell's name.
void launches_report_arrival(struct runtime_shared *shared)
{
    const char *path = (const char *)getauxval(AT_EXECFN);
    const char *name = base_name(path ? path : "");
    uint32_t pids[] = {(uint32_t)SYSTEM(getpid), 0};
    for (size_t round = 0; round < sizeof pids / sizeof *pids; round++) {
        for (size_t i = 0; i < RUNTIME_LAUNCHES; i++) {
            struct runtime_launch *launch = &shared->launches[i];
            if (launch->state == LAUNCH_NOTED && launch->pid == pids[round] &&
                (strncmp(launch->name, name, sizeof launch->name - 1) == 0 ||
                 (launch->pid && launch->kind == PROGRAM_USUAL)) &&
                atomic_compare_exchange_strong(&launch->state, &(uint32_t){LAUNCH_NOTED},
                                               LAUNCH_FREE))
                return;
        }
    }
}

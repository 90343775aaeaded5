#include "capture/jit/files.h"

#include <errno.h>
#include <fcntl.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "capture/procfs.h"
#include "unwind/known_module.h"

// The times of files lag by up to a tick of the kernel's clock.
#define FILE_TIME_SLACK_NS (10 * NS_PER_MS)
#define FOLDER_FLAGS (O_PATH | O_DIRECTORY | O_CLOEXEC)

// The folder that holds `path`, under `root`, or -1.
static int open_folder_of(const char *root, const char *path)
{
    AUTO_FREE char *copy = memory_copy_string(path);
    int folder = open(root, FOLDER_FLAGS);
    for (char *rest = copy, *name; folder >= 0 && (name = strsep(&rest, "/")) && rest;) {
        if (!*name)
            continue;
        AUTO_CLOSE int parent = folder;
        folder = strcmp(name, "..") == 0 ? -1 : openat(parent, name, FOLDER_FLAGS | O_NOFOLLOW);
    }
    return folder;
}

bool jit_home_open(struct jit_home *home, uint32_t pid)
{
    AUTO_FREE char *root = memory_format("/proc/%u/root", pid);
    *home = (struct jit_home){pid, .root_pid = pid, .uid = procfs_status_number(pid, "Uid:", 10)};
    home->temporary_folder = open_folder_of(root, "/tmp/");
    home->started_unix_ns =
        clock_read_ns(CLOCK_REALTIME) - clock_read_ns(CLOCK_BOOTTIME) + procfs_started_ns(pid);
    home->own_pid = procfs_innermost_pid(pid);
    // This comes last, to show that the process lived through the rest. A zombie has no root.
    struct stat status;
    bool is_alive = home->own_pid && (stat(root, &status) == 0 || errno == EACCES);
    if (!is_alive)
        jit_home_close(home);
    return is_alive;
}

// Only in our own namespace is its pid known.
void jit_home_hand_down(struct jit_home *home, uint32_t pid, uint64_t started_ns)
{
    home->own_pid = home->own_pid == home->pid ? pid : 0;
    home->pid = pid;
    home->started_unix_ns = clock_read_ns(CLOCK_REALTIME) - clock_now_ns() + started_ns;
}

void jit_home_close(struct jit_home *home)
{
    file_close(&home->temporary_folder);
}

static bool is_trusted(const struct jit_home *home, const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_uid == home->uid;
}

// `seen` is what lay there a moment ago.
static int open_trusted(struct jit_home *home, int folder, const char *name, int flags,
                        const struct stat *seen)
{
    int descriptor = -1;
    if (is_trusted(home, seen))
        descriptor = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | flags);
    struct stat status;
    if (descriptor >= 0 && (fstat(descriptor, &status) != 0 || !file_is_same(&status, seen) ||
                            !is_trusted(home, &status)))
        file_close(&descriptor);
    home->has_refused = descriptor < 0;
    return descriptor;
}

bool jit_is_dump_mapping(const struct event *event)
{
    const char *name = file_base_name(event->text);
    if (event->text[0] != '/' || !text_starts_with(name, "jit-"))
        return false;
    AUTO_FREE char *plain = known_module_path(name);
    return text_ends_with(plain, ".dump");
}

// A runtime may delete the file at once, and go on writing to it. The links in /proc are the
// kernel's own.
static int open_held_dump(struct jit_home *home, uint64_t inode)
{
    AUTO_ARRAY uint32_t *numbers = file_list_numbers("/proc/%u/fd", home->pid);
    array_each (number, numbers) {
        AUTO_FREE char *path = memory_format("/proc/%u/fd/%u", home->pid, *number);
        struct stat status;
        if (stat(path, &status) == 0 && status.st_ino == inode && S_ISREG(status.st_mode))
            return open_trusted(home, AT_FDCWD, path, 0, &status);
    }
    return -1;
}

// An event has the path as the process sees it, but /proc has it as we do, where we can.
int jit_home_open_dump(struct jit_home *home, const struct event *mapping)
{
    AUTO_FREE char *own_root = memory_format("/proc/%u/root", home->root_pid);
    const char *roots[] = {own_root, "/"};
    const char *name = file_base_name(mapping->text);
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        AUTO_CLOSE int folder = open_folder_of(roots[i], mapping->text);
        struct stat status;
        if (folder >= 0 && fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            status.st_ino == mapping->map.inode)
            return open_trusted(home, folder, name, O_NOFOLLOW, &status);
    }
    return open_held_dump(home, mapping->map.inode);
}

int jit_home_open_map(struct jit_home *home, int current, bool *is_stale)
{
    AUTO_FREE char *name = memory_format("perf-%u.map", home->own_pid);
    struct stat status, known;
    if (home->temporary_folder < 0 || !home->own_pid ||
        fstatat(home->temporary_folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        (current >= 0 && fstat(current, &known) == 0 && file_is_same(&status, &known)))
        return -1;
    *is_stale = clock_timespec_ns(status.st_mtim) + FILE_TIME_SLACK_NS < home->started_unix_ns;
    if (*is_stale && !is_trusted(home, &status))
        return -1;
    return open_trusted(home, home->temporary_folder, name, O_NOFOLLOW, &status);
}

#include "base/file.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/array.h"

void file_close(int *descriptor)
{
    int saved = errno;
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
    errno = saved;
}

void file_close_all(int **descriptors)
{
    array_each (descriptor, *descriptors)
        file_close(descriptor);
    arrfree(*descriptors);
}

struct file_link file_link_of(int descriptor)
{
    struct file_link link;
    snprintf(link.path, sizeof link.path, "/proc/self/fd/%d", descriptor);
    return link;
}

int file_reopen(int descriptor, int flags, int folder, const char *name, int name_flags)
{
    flags |= O_CLOEXEC | O_NOCTTY;
    int opened = open(file_link_of(descriptor).path, flags);
    return opened < 0 && errno == ENOENT ? openat(folder, name, flags | name_flags) : opened;
}

// What has the name may change between a look and an open, but not what a descriptor holds.
int file_open_regular(const char *path, struct stat *status)
{
    AUTO_CLOSE int place = open(path, O_PATH | O_CLOEXEC);
    if (place < 0 || fstat(place, status) != 0)
        return -1;
    if (!S_ISREG(status->st_mode)) {
        errno = EINVAL;
        return -1;
    }
    return file_reopen(place, O_RDONLY | O_NONBLOCK, AT_FDCWD, path, 0);
}

ssize_t file_read_fully(int descriptor, void *data, size_t size)
{
    size_t done = 0;
    while (done < size) {
        ssize_t count = read(descriptor, (char *)data + done, size - done);
        if (count == 0)
            break;
        if (count > 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return -1;
    }
    return (ssize_t)done;
}

bool file_write_fully(int descriptor, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(descriptor, (const char *)data + done, size - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

char *file_read_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *path = memory_format_list(format, arguments);
    va_end(arguments);

    AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    AUTO_BUFFER struct buffer text = {0};
    for (;;) {
        size_t wanted = MAXIMUM(text.size, (size_t)4096);
        ssize_t count = file_read_fully(descriptor, buffer_reserve(&text, wanted), wanted);
        if (count < 0)
            return NULL;
        text.size += (size_t)count;
        if ((size_t)count < wanted)
            return buffer_take_text(&text);
    }
}

long file_read_number(const char *path, long fallback)
{
    AUTO_FREE char *text = file_read_text("%s", path);
    if (!text)
        return fallback;
    char *end;
    long number = strtol(text, &end, 10);
    return end == text ? fallback : number;
}

static char **list_folder(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return NULL;
    char **names = NULL;
    for (struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            arrput(names, memory_copy_string(entry->d_name));
    closedir(folder);
    return names;
}

uint32_t *file_list_numbers(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *path = memory_format_list(format, arguments);
    va_end(arguments);

    CLEANUP(array_free_strings) char **names = list_folder(path);
    uint32_t *numbers = NULL;
    array_each (name, names)
        if (isdigit((unsigned char)**name))
            arrput(numbers, (uint32_t)strtoul(*name, NULL, 10));
    return numbers;
}

static int compare_names(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

char **file_list_names(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *path = memory_format_list(format, arguments);
    va_end(arguments);

    char **names = list_folder(path);
    array_sort(names, compare_names);
    return names;
}

bool file_is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool file_paths_are_same(const char *path, const char *other)
{
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && file_is_same(&a, &b);
}

const char *file_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

void file_send_descriptor(int channel, int descriptor, const void *data, size_t size)
{
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(int))];
    } control = {.bytes = {0}};
    control.header = (struct cmsghdr){CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(&control.header), &descriptor, sizeof(int));
    struct msghdr message = {.msg_iov = &(struct iovec){(void *)data, size},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    sendmsg(channel, &message, MSG_NOSIGNAL);
}

void *file_map_shared_memory(const char *name, size_t size, int *descriptor)
{
    *descriptor = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    void *start = MAP_FAILED;
    if (*descriptor >= 0 && ftruncate(*descriptor, (off_t)size) == 0 &&
        fcntl(*descriptor, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)
        start =
            mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, *descriptor, 0);
    if (start == MAP_FAILED) {
        file_close(descriptor);
        return NULL;
    }
    madvise(start, size, MADV_DONTDUMP);
    return start;
}

uint64_t file_most_shared_memory(void)
{
    struct rlimit file = {RLIM_INFINITY}, memory = {RLIM_INFINITY};
    getrlimit(RLIMIT_FSIZE, &file);
    getrlimit(RLIMIT_AS, &memory);
    return MINIMUM(file.rlim_cur, memory.rlim_cur / 4);
}

#include "capture/runtime/library.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/embed.h"
#include "base/file.h"

EMBED(runtime, DOGFISH_RUNTIME_FILE);

struct bytes runtime_library_bytes(void)
{
    return (struct bytes){runtime_start,
                          (size_t)((uintptr_t)runtime_end - (uintptr_t)runtime_start)};
}

// Whoever could replace the file could as well replace dogfish.
static bool is_our_copy(const char *path, uid_t owner)
{
    struct bytes wanted = runtime_library_bytes();
    struct stat status;
    AUTO_CLOSE int descriptor = file_open_regular(path, &status);
    if (descriptor < 0 || (size_t)status.st_size != wanted.size || status.st_uid != owner)
        return false;
    AUTO_FREE uint8_t *found = memory_resize(NULL, wanted.size);
    return file_read_fully(descriptor, found, wanted.size) == (ssize_t)wanted.size &&
           memcmp(found, wanted.data, wanted.size) == 0;
}

// For free(), or NULL.
static char *find_file(void)
{
    static const char *const folders[] = {".", DOGFISH_RUNTIME_FOLDER};
    AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
    struct stat status;
    for (size_t i = 0; self && i < COUNT_OF(folders) && stat(self, &status) == 0; i++) {
        AUTO_FREE char *place = memory_format("%.*s%s/%s", (int)(file_base_name(self) - self), self,
                                              folders[i], file_base_name(DOGFISH_RUNTIME_FILE));
        char *path = realpath(place, NULL);
        // The loader splits a list at the first two, and expands the third.
        if (path && !strpbrk(path, ": $") && is_our_copy(path, status.st_uid))
            return path;
        free(path);
    }
    return NULL;
}

struct error *runtime_library_open(struct runtime_library *library)
{
    *library = (struct runtime_library){find_file(), -1};
    if (library->path)
        return NULL;
    struct bytes bytes = runtime_library_bytes();
    library->descriptor = memfd_create("dogfish-runtime", MFD_CLOEXEC);
    if (library->descriptor < 0 || !file_write_fully(library->descriptor, bytes.data, bytes.size))
        return error_advise(error_from_errno(errno, "cannot unpack the runtime"),
                            "Put %s beside dogfish, or raise `ulimit -f`.",
                            file_base_name(DOGFISH_RUNTIME_FILE));
    library->path = memory_format("/proc/%d/fd/%d", getpid(), library->descriptor);
    return NULL;
}

void runtime_library_close(struct runtime_library *library)
{
    file_close(&library->descriptor);
    memory_replace_string(&library->path, NULL);
}

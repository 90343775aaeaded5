#include "capture/runtime/library.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/embed.h"
#include "base/file.h"

enum { KEPT_DESCRIPTOR = 3 };

#define NAME "libdogfish-runtime.so"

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
        AUTO_FREE char *place =
            memory_format("%.*s%s/%s", (int)(file_base_name(self) - self), self, folders[i], NAME);
        char *path = realpath(place, NULL);
        // The loader splits a list at the first two, and expands the third.
        if (path && !strpbrk(path, ": $") && is_our_copy(path, status.st_uid))
            return path;
        free(path);
    }
    return NULL;
}

static _Noreturn void keep(const struct user_account *user, int library, int channel)
{
    library = fcntl(library, F_DUPFD, KEPT_DESCRIPTOR + 1);
    if (setsid() >= 0 && dup2(channel, STDIN_FILENO) >= 0 && dup2(channel, STDOUT_FILENO) >= 0 &&
        dup2(channel, STDERR_FILENO) >= 0 && dup2(library, KEPT_DESCRIPTOR) >= 0 &&
        user_become(user)) {
        closefrom(KEPT_DESCRIPTOR + 1);
        execve("/bin/cat", (char *[]){"cat", NULL}, (char *[]){NULL});
    }
    _exit(EXIT_FAILURE);
}

// A user can open only the descriptors of their own processes, so a `cat` of theirs holds the copy.
// A file in /tmp would not do: after the recording, anyone could put another library in its place.
static struct error *start_keeper(const struct user_account *user, struct runtime_library *library)
{
    int ends[2];
    if (fcntl(library->descriptor, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return error_from_errno(errno, "cannot unpack the runtime");
    library->leash = ends[0];
    if ((library->keeper = fork()) == 0)
        keep(user, library->descriptor, ends[1]);
    close(ends[1]);
    char echo = 0;
    if (send(library->leash, &echo, 1, MSG_NOSIGNAL) != 1 ||
        file_read_fully(library->leash, &echo, 1) != 1)
        return error_advise(error_new("cannot pass the runtime to %s", user->name),
                            "Put %s beside dogfish, where they can read it.", NAME);
    library->path = memory_format("/proc/%d/fd/%d", library->keeper, KEPT_DESCRIPTOR);
    return NULL;
}

static char *find_file_for(const struct user_account *user)
{
    AUTO_GUISE struct user_guise guise = user_guise_wear(user);
    return find_file();
}

struct error *runtime_library_open(const struct user_account *user, struct runtime_library *library)
{
    *library = (struct runtime_library){find_file_for(user), -1, .leash = -1};
    if (library->path)
        return NULL;
    struct bytes bytes = runtime_library_bytes();
    library->descriptor = memfd_create("dogfish-runtime", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (library->descriptor < 0 || !file_write_fully(library->descriptor, bytes.data, bytes.size))
        return error_advise(error_from_errno(errno, "cannot unpack the runtime"),
                            "Put %s beside dogfish, or raise `ulimit -f`.", NAME);
    if (user)
        return start_keeper(user, library);
    library->path = memory_format("/proc/%d/fd/%d", getpid(), library->descriptor);
    return NULL;
}

void runtime_library_close(struct runtime_library *library)
{
    file_close(&library->descriptor);
    if (library->keeper) {
        file_close(&library->leash);
        if (library->keeper > 0 && kill(library->keeper, SIGKILL) == 0)
            waitpid(library->keeper, NULL, 0);
        library->keeper = 0;
    }
    memory_replace_string(&library->path, NULL);
}

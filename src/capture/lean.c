#include "capture/lean.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"

#define NAME "dogfish-recorder"

struct error *lean_recorder_find(char **path)
{
    static const char *const folders[] = {".", DOGFISH_RUNTIME_FOLDER};
    AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
    struct stat own, found;
    for (size_t i = 0; self && i < COUNT_OF(folders) && stat(self, &own) == 0; i++) {
        AUTO_FREE char *place =
            memory_format("%.*s%s/" NAME, (int)(file_base_name(self) - self), self, folders[i]);
        // Beside a dogfish in /tmp, anyone could have put a file of that name.
        if (stat(place, &found) == 0 && S_ISREG(found.st_mode) &&
            (found.st_uid == own.st_uid || found.st_uid == geteuid() || found.st_uid == 0) &&
            (*path = realpath(place, NULL)))
            return NULL;
    }
    return error_advise(error_new(NAME " is neither beside dogfish nor installed with it"),
                        "Build with -DDOGFISH_LEAN_RECORDER=ON and keep the two together, or "
                        "install dogfish on the host.");
}

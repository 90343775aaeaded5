#include "remote/checkup.h"

#include "base/array.h"
#include "base/file.h"
#include "base/quantity.h"
#include "capture/launch.h"
#include "capture/lean.h"
#include "remote/avahi.h"

// Takes over `error`, and else `detail`.
static void add(struct check **checks, const char *name, struct error *error, char *detail)
{
    struct check check = {name, CHECK_WORKS, detail};
    if (error) {
        check = (struct check){name, CHECK_LIMITED, error->cause, error->remedy};
        free(detail);
        free(error);
    }
    arrput(*checks, check);
}

void checkup_add_remote(struct check **checks)
{
    AUTO_FREE char *ssh = launch_find_program("ssh");
    struct error *error =
        ssh ? NULL
            : error_advise(error_new("not in $PATH, so --host cannot work"),
                           "On Debian and Ubuntu: `sudo apt install openssh-client`.");
    add(checks, "ssh", error, error ? NULL : memory_format("--host uses %s", ssh));

    AUTO_FREE char *lean = NULL;
    struct stat status = {0};
    if (!(error = lean_recorder_find(&lean)))
        stat(lean, &status);
    add(checks, "lean recorder", error,
        memory_format("%s, for hosts that have no dogfish",
                      quantity_bytes((uint64_t)status.st_size).text));

    add(checks, "Avahi", avahi_check(),
        memory_copy_string("its daemon runs, so `dogfish hosts` can look for machines"));
}

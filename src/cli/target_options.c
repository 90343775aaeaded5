#include "cli/target_options.h"

#include <pwd.h>

#include "base/array.h"
#include "base/parse.h"

// Also takes what `pidof` and `pgrep` print.
static struct error *add_pids(void *settings, const char *value)
{
    struct target *target = settings;
    AUTO_FREE char *list = memory_copy_string(value);
    for (char *rest = list, *word; (word = strtok_r(rest, ", \n", &rest));) {
        uint64_t pid;
        if (!parse_unsigned(word, INT32_MAX, &pid) || pid == 0)
            return error_advise(error_usage("'%s' is not a pid", word),
                                "To go by name: `-p \"$(pgrep NAME)\"`.");
        bool is_new = true;
        array_each (known, target->pids)
            is_new &= *known != pid;
        if (is_new)
            arrput(target->pids, (uint32_t)pid);
    }
    return target->pids ? NULL : error_usage("no pid was given");
}

static struct error *want_machine(void *settings, UNUSED const char *value)
{
    ((struct target *)settings)->kind = RUN_MACHINE;
    return NULL;
}

static struct error *set_uid(void *settings, const char *value)
{
    struct target *target = settings;
    uint64_t uid;
    if (!parse_unsigned(value, UINT32_MAX - 1, &uid)) {
        const struct passwd *user = getpwnam(value);
        if (!user)
            return error_advise(error_usage("there is no user '%s'", value),
                                "Give a login name or a number.");
        uid = user->pw_uid;
    }
    target->has_uid = true;
    target->uid = (uid_t)uid;
    return NULL;
}

static struct error *set_cgroup(void *settings, const char *value)
{
    ((struct target *)settings)->cgroup = value;
    return NULL;
}

const struct option_row target_options[] = {
    {"pid", 'p', "PID[,PID]", "attach to running processes, and all that they start", add_pids},
    {"all", 'a', NULL, "the whole machine, kernel included; needs privilege", want_machine},
    {"uid", 0, "USER", "with -a: only this user's processes", set_uid},
    {"cgroup", 0, "PATH", "with -a: only this cgroup and those under it", set_cgroup},
    {0},
};

struct error *target_options_settle(char *const *command, const char *verb, struct target *target)
{
    bool is_machine = target->kind == RUN_MACHINE;
    if ((target->has_uid || target->cgroup) && !is_machine)
        return error_advise(error_usage("--uid and --cgroup narrow the whole machine"), "Add -a.");
    int count = (command[0] != NULL) + (target->pids != NULL) + is_machine;
    if (count != 1)
        return error_advise(count ? error_usage("there is more than one target")
                                  : error_usage("nothing to %s", verb),
                            "Give one of `-- COMMAND`, `-p PID` and `-a`; --duration sets a time.");
    if (target->pids)
        target->kind = RUN_ATTACHED;
    return NULL;
}

#include "cli/target_options.h"

#include "base/array.h"
#include "base/parse.h"
#include "capture/launch.h"
#include "cli/console.h"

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
    const struct user_account *user;
    TRY(user_find(value, &user));
    target->has_uid = true;
    target->uid = user->uid;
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

struct error *target_options_check_user(const struct target *target, const char *user_name)
{
    if (user_name && target->kind != RUN_LAUNCHED)
        return error_advise(error_usage("--user says who runs a command, and there is none"),
                            "For one user's running processes, give `-a --uid USER`.");
    return launch_find_user(user_name, &(const struct user_account *){NULL});
}

void target_options_warn_of_root(char *const *command, const char *user_name)
{
    const struct user_account *caller = user_sudo_caller();
    if (!caller || user_name || !command[0])
        return;
    AUTO_FREE char *text = memory_format(
        "The command runs as root. To run it as %s, add `--user " USER_CALLER "`.", caller->name);
    render_paragraph(text, 0, 0, console_terminal(stderr), stderr);
}

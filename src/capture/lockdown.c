#include "capture/lockdown.h"

#include <errno.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/file.h"
#include "capture/procfs.h"

enum { USUAL_PARANOID = 2 };
enum { YAMA_DESCENDANTS = 1, YAMA_ADMIN = 2, YAMA_NOBODY = 3 };

// How each kind of container is given something.
static const struct setting {
    const char *opening; // ends within backquotes, as does all but `closing`
    const char *before_capability;
    const char *after_capability;
    const char *between_capabilities;
    const char *as_root;
    const char *unconfined;
    const char *closing;
} settings[] = {
    [CONTAINER_DOCKER] = {"Start the container with `docker run ", "--cap-add ", "", " --cap-add ",
                          " --user root", "--security-opt seccomp=unconfined", "`"},
    [CONTAINER_PODMAN] = {"Start the container with `podman run ", "--cap-add ", "", " --cap-add ",
                          " --user root", "--security-opt seccomp=unconfined", "`"},
    [CONTAINER_KUBERNETES] = {"Give the container `securityContext: {", "capabilities: {add: [",
                              "]}", ", ", ", runAsUser: 0", "seccompProfile: {type: Unconfined}",
                              "}`"},
};

static enum container find_container(void)
{
    return getenv("KUBERNETES_SERVICE_HOST")         ? CONTAINER_KUBERNETES
           : access("/run/.containerenv", F_OK) == 0 ? CONTAINER_PODMAN
           : access("/.dockerenv", F_OK) == 0        ? CONTAINER_DOCKER
                                                     : CONTAINER_NONE;
}

struct lockdown lockdown_read(void)
{
    // Only the first namespace maps every user.
    AUTO_FREE char *users = file_read_text("/proc/self/uid_map");
    return (struct lockdown){
        .paranoid = file_read_number("/proc/sys/kernel/perf_event_paranoid", USUAL_PARANOID),
        .yama_scope = file_read_number("/proc/sys/kernel/yama/ptrace_scope", 0),
        .capabilities = procfs_status_number((uint32_t)getpid(), "CapEff:", 16),
        .container = find_container(),
        .has_filter = prctl(PR_GET_SECCOMP) > 0,
        .is_root = geteuid() == 0,
        .has_user_namespace = users && !strstr(users, " 4294967295"),
    };
}

static bool has_capability(const struct lockdown *lockdown, unsigned capability)
{
    return lockdown->capabilities >> capability & 1;
}

static bool has_on_host(const struct lockdown *lockdown, unsigned capability)
{
    return !lockdown->has_user_namespace && has_capability(lockdown, capability);
}

// A sentence, for free(). `second` may be NULL.
static char *advise_capabilities(const struct lockdown *lockdown, const char *first,
                                 const char *second)
{
    const struct setting *setting = &settings[lockdown->container];
    if (setting->opening)
        return memory_format("%s%s%s%s%s%s%s%s.", setting->opening, setting->before_capability,
                             first, second ? setting->between_capabilities : "",
                             second ? second : "", setting->after_capability,
                             lockdown->is_root ? "" : setting->as_root, setting->closing);
    if (!lockdown->is_root)
        return memory_copy_string("Run dogfish with sudo.");
    const char *joint = second ? " CAP_" : "";
    return memory_format("Root lacks a capability here. A systemd service gets it with "
                         "`CapabilityBoundingSet=CAP_%s%s%s`.",
                         first, joint, second ? second : "");
}

static char *advise_unconfined(const struct lockdown *lockdown)
{
    const struct setting *setting = &settings[lockdown->container];
    if (setting->opening)
        return memory_format("%s%s%s.", setting->opening, setting->unconfined, setting->closing);
    return memory_copy_string("Run dogfish outside the sandbox. A container needs `--security-opt "
                              "seccomp=unconfined`, and a systemd service "
                              "`SystemCallFilter=@debug`.");
}

// Docker's own profile lets the call through for this capability, and keeps the rest of the filter.
static char *advise_on_perf_filter(const struct lockdown *lockdown)
{
    if (lockdown->container != CONTAINER_DOCKER || has_capability(lockdown, CAP_PERFMON))
        return advise_unconfined(lockdown);
    return memory_copy_string("Start the container with `docker run --cap-add PERFMON`, or before "
                              "Docker 23 with `--security-opt seccomp=unconfined`.");
}

static const char *on_host(const struct lockdown *lockdown)
{
    return lockdown->container ? " on the host" : "";
}

// The levels above 2 are Debian's and Ubuntu's, and yield to CAP_SYS_ADMIN alone.
static struct error *explain_paranoia(const struct lockdown *lockdown, bool is_filtered)
{
    AUTO_FREE char *filter = is_filtered ? advise_on_perf_filter(lockdown) : NULL;
    bool may_use_sudo = !lockdown->container && !lockdown->is_root && !is_filtered;
    return error_advise(
        error_new("this system forbids perf events to users (perf_event_paranoid is %ld)%s",
                  lockdown->paranoid, is_filtered ? ", and so does a seccomp filter" : ""),
        "Allow them with `sudo sysctl kernel.perf_event_paranoid=2`%s%s.%s%s", on_host(lockdown),
        may_use_sudo ? ", or run dogfish with sudo" : "", filter ? " And: " : "",
        filter ? filter : "");
}

struct error *lockdown_explain_perf(const struct lockdown *lockdown, int number)
{
    // The kernel's own refusal is EACCES.
    bool is_filtered = lockdown->has_filter && number != EACCES;
    if (lockdown->paranoid > USUAL_PARANOID && !has_on_host(lockdown, CAP_SYS_ADMIN))
        return explain_paranoia(lockdown, is_filtered);
    if (lockdown->has_filter) {
        AUTO_FREE char *remedy = advise_on_perf_filter(lockdown);
        return error_advise(error_new("a seccomp filter forbids perf events here"), "%s", remedy);
    }
    struct error *error = error_from_errno(number, "the kernel refuses perf events");
    if (number == ENOSYS)
        return error_advise(error, "It needs to be built with CONFIG_PERF_EVENTS.");
    return error_advise(error, "SELinux or AppArmor forbids them: `sudo dmesg | grep -i denied` "
                               "shows the rule.");
}

struct error *lockdown_check_yama(const struct lockdown *lockdown,
                                  const struct lockdown_subject *subject)
{
    long scope = lockdown->yama_scope;
    if (scope >= YAMA_NOBODY)
        return error_advise(
            error_new("Yama forbids all use of ptrace (ptrace_scope is %ld)", scope),
            "That lasts until a restart. Set `kernel.yama.ptrace_scope = %d` in /etc/sysctl.d%s, "
            "and restart.",
            subject->is_launched, on_host(lockdown));
    if (has_capability(lockdown, CAP_SYS_PTRACE) ||
        scope < (subject->is_launched ? YAMA_ADMIN : YAMA_DESCENDANTS))
        return NULL;
    AUTO_FREE char *privilege = advise_capabilities(lockdown, "SYS_PTRACE", NULL);
    return error_advise(
        scope == YAMA_ADMIN
            ? error_new("Yama keeps ptrace for administrators (ptrace_scope is 2)")
            : error_new("Yama lets dogfish trace only what it starts (ptrace_scope is 1)"),
        "%s Or allow it with `sudo sysctl kernel.yama.ptrace_scope=%d`%s%s.", privilege,
        subject->is_launched, on_host(lockdown),
        scope == YAMA_ADMIN ? "" : ", or have dogfish start the program: `dogfish -- COMMAND`");
}

struct error *lockdown_explain_ptrace(const struct lockdown *lockdown,
                                      const struct lockdown_subject *subject, int number)
{
    if (subject->holder)
        return error_advise(error_new("%s is already traced by %s, and can have only one tracer",
                                      subject->name, subject->holder),
                            subject->holder_is_ours
                                ? "Run dogfish without that, or keep it from following forks."
                                : "Detach that first.");
    if (subject->is_foreign && !has_capability(lockdown, CAP_SYS_PTRACE)) {
        AUTO_FREE char *remedy = advise_capabilities(lockdown, "SYS_PTRACE", NULL);
        return error_advise(
            error_new("%s belongs to another user, or has shut debuggers out", subject->name), "%s",
            remedy);
    }
    bool is_refusal = number == EPERM || number == EACCES || number == ENOSYS;
    if (!is_refusal)
        return error_from_errno(number, "cannot trace %s", subject->name);
    TRY(lockdown_check_yama(lockdown, subject));
    if (lockdown->has_filter) {
        AUTO_FREE char *remedy = advise_unconfined(lockdown);
        return error_advise(error_new("a seccomp filter or a security module forbids ptrace here"),
                            "%s", remedy);
    }
    return error_advise(error_from_errno(number, "cannot trace %s", subject->name),
                        "SELinux or AppArmor may forbid it: `sudo dmesg | grep -i denied` shows "
                        "the rule.");
}

char *lockdown_advise_on_bpf(const struct lockdown *lockdown)
{
    if (has_on_host(lockdown, CAP_SYS_ADMIN) ||
        (has_on_host(lockdown, CAP_BPF) && has_on_host(lockdown, CAP_PERFMON)))
        return NULL;
    if (lockdown->has_user_namespace)
        return memory_copy_string("Root in a user namespace is not enough: record from the host, "
                                  "with `sudo dogfish record -p PID`.");
    return advise_capabilities(lockdown, "PERFMON", "BPF");
}

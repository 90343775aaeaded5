#include "capture/target.h"

#include <fts.h>
#include <linux/magic.h>
#include <mntent.h>
#include <sched.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "base/text.h"
#include "capture/machine.h"
#include "capture/procfs.h"

static bool is_cgroup(const char *path)
{
    struct statfs status;
    return statfs(path, &status) == 0 && status.f_type == CGROUP2_SUPER_MAGIC;
}

struct error *target_cgroup_folder(const char *name, char **folder)
{
    *folder = memory_copy_string(name);
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    for (struct mntent *mount; mounts && !is_cgroup(*folder) && (mount = getmntent(mounts));)
        if (strcmp(mount->mnt_type, "cgroup2") == 0)
            memory_replace_string(folder, memory_format("%s/%s", mount->mnt_dir, name));
    if (mounts)
        endmntent(mounts);
    if (is_cgroup(*folder))
        return NULL;
    memory_replace_string(folder, NULL);
    return error_advise(error_new("%s is not a version 2 cgroup", name),
                        "Give its folder, or the path on the `0::` line of /proc/PID/cgroup.");
}

// Takes over `text`.
static void append_numbers(char *text, uint32_t **numbers)
{
    for (char *rest = text, *word; text && (word = strtok_r(rest, " \n", &rest));)
        arrput(*numbers, (uint32_t)strtoul(word, NULL, 10));
    free(text);
}

static uint32_t *list_cgroup(const char *name)
{
    AUTO_FREE char *folder = NULL;
    error_free(target_cgroup_folder(name, &folder));
    FTS *walk =
        folder ? fts_open((char *[]){folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL) : NULL;
    uint32_t *pids = NULL;
    for (FTSENT *entry; walk && (entry = fts_read(walk));)
        if (entry->fts_info == FTS_D)
            append_numbers(file_read_text("%s/cgroup.procs", entry->fts_path), &pids);
    if (walk)
        fts_close(walk);
    return pids;
}

static uint32_t *list_machine(const struct target *target)
{
    AUTO_ARRAY uint32_t *all =
        target->cgroup ? list_cgroup(target->cgroup) : file_list_numbers("/proc");
    uint32_t *pids = NULL;
    array_each (pid, all)
        if (!target->has_uid || procfs_is_owned_by(*pid, target->uid))
            arrput(pids, *pid);
    return pids;
}

bool target_admits(const struct target *target, uint32_t pid)
{
    if (target->has_uid && !procfs_is_owned_by(pid, target->uid))
        return false;
    AUTO_ARRAY uint32_t *members = target->cgroup ? list_cgroup(target->cgroup) : NULL;
    array_each (member, members)
        if (*member == pid)
            return true;
    return !target->cgroup;
}

uint32_t *target_list_processes(const struct target *target)
{
    if (target->kind == RUN_MACHINE)
        return list_machine(target);
    uint32_t *pids = NULL;
    array_each (pid, target->pids)
        arrput(pids, *pid);
    // The children that an attached process already had are not part of the target.
    for (size_t i = 0; target->kind == RUN_LAUNCHED && i < arrlenu(pids); i++) {
        AUTO_ARRAY uint32_t *tids = procfs_threads(pids[i]);
        array_each (tid, tids)
            append_numbers(file_read_text("/proc/%u/task/%u/children", pids[i], *tid), &pids);
    }
    return pids;
}

static uint64_t microseconds_after(const char *text, const char *key)
{
    const char *found = text ? strstr(text, key) : NULL;
    return found ? strtoull(found + strlen(key), NULL, 10) : 0;
}

struct cpu_times target_machine_times(const struct target *target)
{
    if (target->has_uid) {
        AUTO_ARRAY uint32_t *pids = list_machine(target);
        struct cpu_times sum = {0}, times;
        array_each (pid, pids)
            if (procfs_cpu_times(*pid, true, &times))
                sum = (struct cpu_times){sum.user_ns + times.user_ns,
                                         sum.kernel_ns + times.kernel_ns};
        return sum;
    }
    if (target->cgroup) {
        AUTO_FREE char *folder = NULL;
        error_free(target_cgroup_folder(target->cgroup, &folder));
        AUTO_FREE char *text = folder ? file_read_text("%s/cpu.stat", folder) : NULL;
        return (struct cpu_times){1000 * microseconds_after(text, "user_usec"),
                                  1000 * microseconds_after(text, "system_usec")};
    }
    struct machine_times times = machine_read_times();
    return (struct cpu_times){times.user_ns, times.kernel_ns};
}

static void describe_attached(const uint32_t *pids, struct buffer *command, struct run *run)
{
    array_each (pid, pids) {
        AUTO_FREE char *name = procfs_name(*pid);
        buffer_format(command, "%s%s (pid %u)", pid == pids ? "" : ", ", name ? name : "?", *pid);
        if (pid == pids)
            run->title =
                memory_format(arrlenu(pids) > 1 ? "%s and others" : "%s", name ? name : "?");
    }
}

// The least quota of a process's cgroup and those above it, in whole CPUs.
static uint64_t count_quota_cpus(uint32_t pid)
{
    AUTO_FREE char *groups = file_read_text("/proc/%u/cgroup", pid);
    char *name = groups ? strstr(groups, "0::") : NULL;
    AUTO_FREE char *folder = NULL;
    if (name) {
        name[strcspn(name, "\n")] = '\0';
        error_free(target_cgroup_folder(name + strlen("0::"), &folder));
    }
    uint64_t least = UINT64_MAX;
    for (char *end = folder ? folder + strlen(folder) : NULL; end; end = strrchr(folder, '/')) {
        *end = '\0';
        AUTO_FREE char *text = file_read_text("%s/cpu.max", folder);
        char *rest = NULL;
        uint64_t quota = text ? strtoull(text, &rest, 10) : 0;
        uint64_t period = quota ? strtoull(rest, NULL, 10) : 0;
        least = period ? MINIMUM(least, MAXIMUM(quota / period, 1U)) : least;
    }
    return least;
}

static uint64_t count_usable_cpus(uint32_t pid)
{
    cpu_set_t cpus;
    if (sched_getaffinity((pid_t)pid, sizeof cpus, &cpus) != 0)
        return 0;
    uint64_t quota = count_quota_cpus(pid);
    return MINIMUM((uint64_t)CPU_COUNT(&cpus), quota);
}

void target_describe(const struct target *target, char *const *words, struct run *run)
{
    struct buffer command = {0};
    run->target = target->kind;
    // A launched command inherits the recorder's limits.
    if (target->kind != RUN_MACHINE)
        run->usable_cpus = count_usable_cpus(target->pids ? target->pids[0] : (uint32_t)getpid());
    if (target->kind == RUN_LAUNCHED) {
        run->title = memory_copy_string(file_base_name(words[0]));
        for (char *const *word = words; *word; word++) {
            buffer_repeat(&command, ' ', command.size > 0);
            text_append_shell_word(&command, *word);
        }
    } else if (target->kind == RUN_ATTACHED) {
        describe_attached(target->pids, &command, run);
    } else {
        run->title = target->has_uid  ? memory_format("uid %u", target->uid)
                     : target->cgroup ? memory_format("cgroup %s", file_base_name(target->cgroup))
                                      : memory_copy_string("machine");
        buffer_append_string(&command, "all processes");
        if (target->has_uid)
            buffer_format(&command, " of uid %u", target->uid);
        if (target->cgroup)
            buffer_format(&command, " in cgroup %s", target->cgroup);
    }
    run->command = buffer_take_text(&command);
}

#include "capture/ptrace/exemptions.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <sched.h>
#include <sys/ptrace.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "binary/image.h"
#include "capture/calls/code_memory.h"
#include "capture/procfs.h"

enum { LONGEST_NAMES = 60, MOST_AUXILIARY_VALUES = 64, MOST_VARIABLE_BYTES = 1 << 16 };

static const char *const debuggers[] = {"gdb",    "gdb-multiarch", "*-gdb", "gdbserver", "strace",
                                        "ltrace", "lldb-server*",  "rr",    "dlv",       "dogfish"};
// Among the dynamic symbols and libraries of a program, or in its LD_PRELOAD.
static const char *const sanitizer_marks[] = {"__asan_init", "__lsan_init", "__lsan_is_turned_off",
                                              "libasan.so",  "liblsan.so",  "libclang_rt.asan"};

void exemptions_init(struct exemptions *exemptions)
{
    *exemptions = (struct exemptions){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void exemptions_deinit(struct exemptions *exemptions)
{
    map_deinit(&exemptions->sanitized);
    for (size_t kind = 0; kind < EXEMPTION_COUNT; kind++)
        free(exemptions->names[kind]);
}

static bool lists(const char *names, const char *name)
{
    AUTO_FREE char *all = memory_format(", %s,", names);
    AUTO_FREE char *one = memory_format(", %s,", name);
    return strstr(all, one) != NULL;
}

void exemptions_note(struct exemptions *exemptions, enum exemption kind, uint32_t pid)
{
    AUTO_FREE char *name = procfs_name(pid);
    pthread_mutex_lock(&exemptions->lock);
    char **names = &exemptions->names[kind];
    if (name && !*names)
        *names = memory_copy_string(name);
    else if (name && !lists(*names, name) && !lists(*names, "and others"))
        memory_replace_string(
            names,
            memory_format("%s, %s", *names, strlen(*names) < LONGEST_NAMES ? name : "and others"));
    pthread_mutex_unlock(&exemptions->lock);
}

void exemptions_report(struct exemptions *exemptions, struct run *run)
{
    char **places[EXEMPTION_COUNT] = {
        [EXEMPT_PRIVILEGED] = &run->let_go_privileged,
        [EXEMPT_TOO_LATE] = &run->lost_privileges,
        [EXEMPT_DEBUGGER] = &run->let_go_debuggers,
        [EXEMPT_SANITIZED] = &run->let_go_sanitized,
    };
    pthread_mutex_lock(&exemptions->lock);
    for (size_t kind = 0; kind < EXEMPTION_COUNT; kind++)
        if (places[kind] && exemptions->names[kind])
            memory_replace_string(places[kind], memory_copy_string(exemptions->names[kind]));
    pthread_mutex_unlock(&exemptions->lock);
}

static size_t read_start(uint32_t pid, const char *file, void *data, size_t size)
{
    AUTO_CLOSE int descriptor = procfs_open(pid, file, O_RDONLY);
    ssize_t count = file_read_fully(descriptor, data, size);
    return count > 0 ? (size_t)count : 0;
}

static bool has_sanitizer_mark(const void *data, size_t size)
{
    for (size_t i = 0; size && i < COUNT_OF(sanitizer_marks); i++)
        if (memmem(data, size, sanitizer_marks[i], strlen(sanitizer_marks[i])))
            return true;
    return false;
}

static bool links_sanitizer(struct exemptions *exemptions, const char *executable)
{
    struct stat status;
    if (stat(executable, &status) != 0)
        return false;
    uint64_t key = status.st_ino ^ (uint64_t)status.st_ctim.tv_nsec << 32 ^ status.st_dev << 48;
    uint64_t known = map_get(&exemptions->sanitized, key);
    if (known)
        return known - 1;
    struct image *image = image_open(executable);
    AUTO_BUFFER struct buffer storage = {0};
    struct bytes names = {0};
    if (image)
        names = image_section_bytes(image, image_section(image, ".dynstr"), &storage);
    bool has_it = has_sanitizer_mark(names.data, names.size);
    image_destroy(image);
    map_put(&exemptions->sanitized, key, 1 + has_it);
    return has_it;
}

static bool checks_leaks(struct exemptions *exemptions, uint32_t pid, const char *executable)
{
    static char variables[MOST_VARIABLE_BYTES + 1];
    size_t size = read_start(pid, "environ", variables, MOST_VARIABLE_BYTES);
    variables[size] = '\0';
    bool is_preloaded = false;
    for (const char *each = variables; each < variables + size; each += strlen(each) + 1) {
        if (fnmatch("[AL]SAN_OPTIONS=*detect_leaks=[0fn]*", each, 0) == 0)
            return false;
        is_preloaded |=
            text_starts_with(each, "LD_PRELOAD=") && has_sanitizer_mark(each, strlen(each));
    }
    return is_preloaded || links_sanitizer(exemptions, executable);
}

enum exemption exemptions_judge(struct exemptions *exemptions, uint32_t pid)
{
    AUTO_FREE char *executable = memory_format("/proc/%u/exe", pid);
    char path[PATH_MAX] = "";
    if (readlink(executable, path, sizeof path - 1) <= 0)
        return EXEMPT_NOT;
    for (size_t i = 0; i < COUNT_OF(debuggers); i++)
        if (fnmatch(debuggers[i], file_base_name(path), 0) == 0)
            return EXEMPT_DEBUGGER;
    return checks_leaks(exemptions, pid, executable) ? EXEMPT_SANITIZED : EXEMPT_NOT;
}

// The second number on a line of the status file.
static uint64_t effective_id(const char *status, const char *key)
{
    char *rest = strstr(status, key);
    if (rest)
        strtoull(rest + strlen(key), &rest, 10);
    return rest ? strtoull(rest, NULL, 10) : 0;
}

static bool was_denied_privileges(uint32_t pid, const char *executable, const struct stat *file)
{
    bool sets_user = file->st_mode & S_ISUID;
    bool sets_group = file->st_mode & S_ISGID && file->st_mode & S_IXGRP;
    bool has_capabilities = getxattr(executable, "security.capability", NULL, 0) > 0;
    struct statvfs mount;
    if (!(sets_user || sets_group || has_capabilities) || statvfs(executable, &mount) != 0 ||
        mount.f_flag & ST_NOSUID)
        return false;
    AUTO_FREE char *status = file_read_text("/proc/%u/status", pid);
    return status && ((sets_user && effective_id(status, "\nUid:") != file->st_uid) ||
                      (sets_group && effective_id(status, "\nGid:") != file->st_gid) ||
                      (has_capabilities && !procfs_status_number(pid, "CapPrm:", 16)));
}

// Where the kernel has put the path that was given to exec, if that leads to `file`; else 0.
static uint64_t find_exec_path(uint32_t pid, int memory, const struct stat *file)
{
    Elf64_auxv_t values[MOST_AUXILIARY_VALUES] = {0};
    read_start(pid, "auxv", values, sizeof values);
    uint64_t address = 0;
    for (size_t i = 0; i < COUNT_OF(values); i++)
        address = values[i].a_type == AT_EXECFN ? values[i].a_un.a_val : address;
    char given[PATH_MAX] = "";
    if (!address || pread(memory, given, sizeof given - 1, (off_t)address) <= 0)
        return 0;
    AUTO_FREE char *path =
        memory_format("/proc/%u/%s/%s", pid, *given == '/' ? "root" : "cwd", given);
    struct stat found;
    return stat(path, &found) == 0 && file_is_same(&found, file) ? address : 0;
}

// None of the program has run, so a second exec, untraced, is as good as the first.
static enum exemption judge_privileges(uint32_t pid)
{
    AUTO_FREE char *executable = memory_format("/proc/%u/exe", pid);
    struct stat file;
    if (stat(executable, &file) != 0)
        return errno == EACCES ? EXEMPT_TOO_LATE : EXEMPT_NOT;
    if (!was_denied_privileges(pid, executable, &file) ||
        procfs_status_number(pid, "NoNewPrivs:", 10))
        return EXEMPT_NOT;
    AUTO_CLOSE int memory = code_memory_open(pid);
    uint64_t path_address = memory >= 0 ? find_exec_path(pid, memory, &file) : 0;
    return path_address && exemption_plant_exec(pid, memory, path_address) ? EXEMPT_PRIVILEGED
                                                                           : EXEMPT_TOO_LATE;
}

enum exemption exemptions_judge_exec(struct exemptions *exemptions, uint32_t pid)
{
    enum exemption kind = judge_privileges(pid);
    if (!kind)
        return exemptions_judge(exemptions, pid);
    exemptions_note(exemptions, kind, pid);
    return kind;
}

bool exemption_is_leak_check(uint32_t tid)
{
    struct __ptrace_syscall_info call;
    uint64_t flags = CLONE_VM | CLONE_UNTRACED;
    return ptrace(PTRACE_GET_SYSCALL_INFO, (pid_t)tid, sizeof call, &call) > 0 &&
           call.op == PTRACE_SYSCALL_INFO_ENTRY && call.entry.nr == SYS_clone &&
           (call.entry.args[0] & flags) == flags;
}

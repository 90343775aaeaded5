#include "capture/simulation.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "base/map.h"
#include "base/parse.h"
#include "base/text.h"
#include "base/trust.h"

// In the folder, a process's log is named by its pid alone.
#define FRESH_PREFIX "fresh."

enum { LEAST_CACHE_BYTES = 64 << 10, DEFAULT_CACHE_BYTES = 8 << 20, MOST_CACHE_BYTES = 1 << 30 };

static const char *const fixed_options[] = {
    "--tool=callgrind",
    "--command-line-only=yes", // a .valgrindrc is usually meant for memcheck
    "--vgdb=no",
    "--trace-children=yes",
    "--dump-instr=yes",
    "--branch-sim=yes",
    "--cache-sim=yes",
    // Without it, a walk in order would seem to wait for memory as much as any other.
    "--simulate-hwpref=yes",
    // The same everywhere, so that runs compare. A virtual machine claims all its host's cache.
    "--I1=32768,8,64",
    "--D1=32768,8,64",
    // A child would inherit the counts so far and repeat them, and an exec would drop them. Such a
    // dump takes only its own thread's, which is why threads are not kept apart.
    "--dump-before=fork",
    "--dump-before=_Fork",
    "--dump-before=vfork",
    "--dump-before=__spawni*",
    "--dump-before=posix_spawn*",
    "--dump-before=execve",
    "--dump-before=execveat",
    "--dump-before=fexecve",
};

struct error *simulation_read_cache_size(const char *text, uint32_t *cache_bytes)
{
    uint64_t bytes;
    if (!parse_bytes(text, &bytes) || bytes < LEAST_CACHE_BYTES || bytes > MOST_CACHE_BYTES ||
        bytes & (bytes - 1))
        return error_advise(error_usage("'%s' is not a power of two from 64k to 1g", text),
                            "Give a size such as 2m or 32m.");
    *cache_bytes = (uint32_t)bytes;
    return NULL;
}

static struct error *find_valgrind(char **path)
{
    AUTO_FREE char *found = launch_find_program("valgrind");
    if (!found)
        return error_advise(error_new("--simulate needs Valgrind, which is not in $PATH"),
                            "Install it, as with `sudo apt install valgrind`.");
    // Debian's is a script that changes where libraries are found, and how C++ allocates.
    *path = memory_format("%s.bin", found);
    if (access(*path, X_OK) != 0)
        memory_replace_string(path, memory_copy_string(found));
    return NULL;
}

// Another user could swap a folder of theirs in /tmp for a link, but not one inside ours.
static struct error *make_folder(const struct user_account *user, char **folder)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    AUTO_FREE char *real = realpath(parent, NULL);
    AUTO_FREE char *path = real ? memory_format("%s/dogfish-XXXXXX", real) : NULL;
    if (!path || !mkdtemp(path))
        return error_advise(error_from_errno(errno, "cannot make a folder in %s", parent),
                            "Set TMPDIR to one that you can write to.");
    *folder = memory_format("%s/counts", path);
    if (mkdir(*folder, 0700) != 0 ||
        (user && (chown(*folder, user->uid, user->gid) != 0 || chmod(path, 0711) != 0)))
        return error_from_errno(errno, "cannot make %s", *folder);
    return NULL;
}

static char *path_option(const char *option, const char *folder, const char *prefix)
{
    struct buffer text = {0};
    buffer_format(&text, "%s=", option);
    for (; *folder; folder++)
        buffer_repeat(&text, *folder, *folder == '%' ? 2 : 1);
    buffer_format(&text, "/%s%%p", prefix);
    return buffer_take_text(&text);
}

struct error *simulation_prepare(char *const *command, const char *user_name, uint32_t cache_bytes,
                                 struct simulation *simulation)
{
    *simulation = (struct simulation){0};
    char *valgrind = NULL;
    TRY(find_valgrind(&valgrind));
    arrput(simulation->words, valgrind);
    TRY(launch_check(command[0], &simulation->launch));
    const struct user_account *user;
    TRY(launch_find_user(user_name, &user));
    if (launch_gains_privileges(command[0], user))
        return error_advise(error_new("Valgrind cannot run %s, which gains privileges", command[0]),
                            "Simulate a copy of it, which has none.");
    TRY(make_folder(user, &simulation->folder));
    for (size_t i = 0; i < COUNT_OF(fixed_options); i++)
        arrput(simulation->words, memory_copy_string(fixed_options[i]));
    arrput(simulation->words,
           memory_format("--LL=%u,16,64", cache_bytes ? cache_bytes : DEFAULT_CACHE_BYTES));
    arrput(simulation->words, path_option("--log-file", simulation->folder, ""));
    arrput(simulation->words,
           path_option("--callgrind-out-file", simulation->folder, FRESH_PREFIX));
    arrput(simulation->words, memory_copy_string("--"));
    for (; *command; command++)
        arrput(simulation->words, memory_copy_string(*command));
    arrput(simulation->words, NULL);
    return launch_prepare(simulation->words, user_name, &simulation->launch);
}

// After an exec, callgrind starts over with the same names. It takes many steps' time to get going,
// so by then the files are out of its way. One that is still being written just goes on under its
// new name.
void simulation_gather(struct simulation *simulation)
{
    DIR *folder = opendir(simulation->folder);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (!text_starts_with(entry->d_name, FRESH_PREFIX))
            continue;
        char *path = memory_format("%s/kept.%zu", simulation->folder, arrlenu(simulation->files));
        if (renameat(dirfd(folder), entry->d_name, dirfd(folder), path) == 0)
            arrput(simulation->files, path);
        else
            free(path);
    }
    closedir(folder);
}

int simulation_open_file(const struct simulation *simulation, const char *path, struct stat *status)
{
    const struct user_account *user = simulation->launch.user;
    return trust_open_named_by(user ? user->uid : 0, NULL, path, status);
}

// For free(), or NULL.
static char *read_log(const struct simulation *simulation, uint32_t pid)
{
    AUTO_FREE char *path = memory_format("%s/%u", simulation->folder, pid);
    AUTO_CLOSE int descriptor = simulation_open_file(simulation, path, &(struct stat){0});
    return descriptor < 0 ? NULL : file_read_text("%s", file_link_of(descriptor).path);
}

// The rest of the line after the last `start` in a log, for free(); or NULL.
static char *find_in_log(const char *log, const char *start)
{
    const char *last = NULL;
    for (const char *at = log; at && (at = strstr(at, start));)
        last = at += strlen(start);
    return last ? memory_copy_text(last, strcspn(last, "\n")) : NULL;
}

struct error *simulation_check(const struct simulation *simulation)
{
    AUTO_ARRAY uint32_t *pids = file_list_numbers("%s", simulation->folder);
    array_each (pid, pids) {
        AUTO_FREE char *log = read_log(simulation, *pid);
        AUTO_FREE char *bytes = find_in_log(log, "unhandled instruction bytes: ");
        // A program may try an instruction, and catch the signal.
        const char *death = bytes ? strstr(log, "default action of signal 4 (SIGILL)") : NULL;
        if (!death)
            continue;
        const char *frame = strstr(death, " at 0x");
        const char *place = frame && strchr(frame, ':') ? strchr(frame, ':') + 1 : " the program";
        return error_advise(
            error_new("Valgrind lacks an instruction of%.*s, which starts with %.24s",
                      (int)strcspn(place, "\n"), place, bytes),
            "It has no AVX-512, for one. Build with -march=x86-64-v3 in place of -march=native, "
            "or leave --simulate out.");
    }
    return NULL;
}

struct error *simulation_explain_silence(const struct simulation *simulation)
{
    if (launch_ending(&simulation->launch).signal == SIGKILL)
        return error_advise(error_new("the command was killed before Valgrind wrote its counts"),
                            "End it with Ctrl-C or SIGTERM. If memory ran out, use less input.");
    struct statvfs disk;
    if (statvfs(simulation->folder, &disk) == 0 && disk.f_blocks && !disk.f_bavail)
        return error_advise(
            error_from_errno(ENOSPC, "cannot keep Valgrind's counts in %s", simulation->folder),
            "Free some space, or set TMPDIR to another disk.");
    AUTO_FREE char *log = read_log(simulation, (uint32_t)simulation->launch.pid);
    AUTO_FREE char *words = find_in_log(log, "algrind: ");
    return error_advise(error_new("Valgrind wrote no counts%s%s", words ? ": " : "",
                                  words ? words + strspn(words, " ") : ""),
                        "`valgrind --tool=callgrind COMMAND` shows all that it has to say. If it "
                        "cannot read the debug info, build with -gdwarf-4.");
}

static bool is_running(uint32_t pid)
{
    char state = procfs_thread_state(pid);
    return state && state != 'Z';
}

void simulation_count_missing(const struct simulation *simulation, const uint32_t *ended_pids,
                              struct run *run)
{
    CLEANUP(map_deinit) struct map has_ended = {0};
    for (size_t i = 0; i < arrlenu(ended_pids); i++)
        map_put(&has_ended, ended_pids[i], true);
    AUTO_ARRAY uint32_t *pids = file_list_numbers("%s", simulation->folder);
    array_each (pid, pids)
        if (!map_get(&has_ended, *pid))
            ++*(is_running(*pid) ? &run->left_running : &run->unfinished);
}

static bool is_in_use(const char *folder)
{
    AUTO_ARRAY uint32_t *pids = file_list_numbers("%s", folder);
    array_each (pid, pids)
        if (is_running(*pid))
            return true;
    return false;
}

static void remove_folder(const char *path)
{
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder)
        closedir(folder);
    rmdir(path);
    AUTO_FREE char *outer = memory_copy_text(path, (size_t)(file_base_name(path) - path));
    rmdir(outer);
}

// Valgrind ends a process whose files it cannot write, so the folder stays while a daemon lives.
static void remove_folder_later(const char *path)
{
    if (fork() != 0)
        return;
    setsid();
    closefrom(0);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    while (is_in_use(path))
        sleep(1);
    remove_folder(path);
    _exit(EXIT_SUCCESS);
}

void simulation_deinit(struct simulation *simulation)
{
    if (simulation->launch.pid > 0)
        launch_abandon(&simulation->launch);
    if (simulation->folder)
        (is_in_use(simulation->folder) ? remove_folder_later : remove_folder)(simulation->folder);
    free(simulation->folder);
    array_free_strings(&simulation->words);
    array_free_strings(&simulation->files);
    *simulation = (struct simulation){0};
}

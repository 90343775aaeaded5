#include "server/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "base/user.h"

enum { QUICK_FAILURE_MS = 200, POLL_MS = 10 };

// A threaded process can do little between fork and exec, so setpriv changes the user.
static void add_change_of_user(char ***words)
{
    const struct user_account *user = user_sudo_caller();
    if (!user || !user->home)
        return;
    arrput(*words, memory_copy_string("setpriv"));
    arrput(*words, memory_format("--reuid=%u", user->uid));
    arrput(*words, memory_format("--regid=%u", user->gid));
    arrput(*words, memory_copy_string("--init-groups"));
    arrput(*words, memory_copy_string("env"));
    arrput(*words, memory_format("HOME=%s", user->home));
    arrput(*words, memory_format("USER=%s", user->name));
    arrput(*words, memory_format("XDG_RUNTIME_DIR=/run/user/%u", user->uid));
}

static void plan_files(const struct spawn_request *request, posix_spawn_file_actions_t *actions)
{
    posix_spawn_file_actions_init(actions);
    if (!request->shares_terminal) {
        posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDWR, 0);
        posix_spawn_file_actions_adddup2(actions, request->output, STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(actions, request->output, STDERR_FILENO);
    }
    posix_spawn_file_actions_addclosefrom_np(actions, STDERR_FILENO + 1);
    if (request->folder)
        posix_spawn_file_actions_addchdir_np(actions, request->folder);
}

static void plan_signals(const struct spawn_request *request, posix_spawnattr_t *attributes)
{
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(attributes);
    posix_spawnattr_setsigmask(attributes, &none);
    posix_spawnattr_setsigdefault(attributes, &all);
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                             (request->shares_terminal ? 0 : POSIX_SPAWN_SETSID));
}

struct error *spawn_start(const struct spawn_request *request, pid_t *pid)
{
    CLEANUP(array_free_strings) char **words = NULL;
    if (request->is_for_desktop)
        add_change_of_user(&words);
    for (char *const *word = request->arguments; *word; word++)
        arrput(words, memory_copy_string(*word));
    arrput(words, NULL);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    plan_files(request, &actions);
    plan_signals(request, &attributes);
    int number = posix_spawnp(pid, request->path ? request->path : words[0], &actions, &attributes,
                              words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return number ? error_from_errno(number, "cannot run %s", words[0]) : NULL;
}

bool spawn_has_ended(pid_t pid, int *status)
{
    siginfo_t info = {0};
    bool is_gone = waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0;
    *status = info.si_status + (info.si_pid && info.si_code != CLD_EXITED ? 128 : 0);
    return is_gone || info.si_pid;
}

static void *reap(void *pid)
{
    while (waitpid((pid_t)(intptr_t)pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    return NULL;
}

void spawn_forget(pid_t pid)
{
    pthread_t thread;
    if (waitpid(pid, NULL, WNOHANG) == 0 &&
        pthread_create(&thread, NULL, reap, (void *)(intptr_t)pid) == 0)
        pthread_detach(thread);
}

struct error *spawn_detached(const struct spawn_request *request)
{
    pid_t pid;
    TRY(spawn_start(request, &pid));
    int status = 0;
    for (int waited_ms = 0; waited_ms < QUICK_FAILURE_MS && !spawn_has_ended(pid, &status);
         waited_ms += POLL_MS)
        usleep(POLL_MS * 1000);
    spawn_forget(pid);
    return status ? error_new("%s failed with status %d", request->arguments[0], status) : NULL;
}

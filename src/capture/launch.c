#include "capture/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

char *launch_find_program(const char *name)
{
    if (strchr(name, '/'))
        return memory_copy_string(name);
    AUTO_FREE char *folders = memory_copy_string(getenv("PATH") ? getenv("PATH") : "/bin:/usr/bin");
    for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));) {
        char *path = memory_format("%s/%s", *folder ? folder : ".", name);
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
            return path;
        free(path);
    }
    return NULL;
}

// The kernel ignores the privileges of a script.
static bool is_script(const char *path)
{
    char first = 0;
    AUTO_CLOSE int descriptor = file_open_regular(path, &(struct stat){0});
    file_read_fully(descriptor, &first, sizeof first);
    return first == '#';
}

bool launch_gains_privileges(const char *name, const struct user_account *user)
{
    uid_t uid = user ? user->uid : getuid();
    gid_t gid = user ? user->gid : getgid();
    AUTO_FREE char *path = launch_find_program(name);
    struct stat status;
    struct statvfs mount;
    if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        statvfs(path, &mount) != 0 || mount.f_flag & ST_NOSUID ||
        prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1 || is_script(path))
        return false;
    return (status.st_mode & S_ISUID && status.st_uid != uid) ||
           (status.st_mode & S_ISGID && status.st_mode & S_IXGRP && status.st_gid != gid) ||
           (uid != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

struct error *launch_find_user(const char *name, const struct user_account **user)
{
    *user = NULL;
    if (!name)
        return NULL;
    TRY(user_find(name, user));
    if ((*user)->uid == geteuid())
        *user = NULL;
    else if (geteuid() != 0)
        return error_advise(error_new("only root can run a command as %s", (*user)->name),
                            "Run dogfish with sudo, or leave --user out.");
    return NULL;
}

static int status_of_failed_exec(int number)
{
    return number == ENOENT || number == ENOTDIR ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
}

static bool is_ignored(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

struct launch_setup launch_note_setup(void)
{
    struct launch_setup setup = {0};
    sigprocmask(SIG_BLOCK, NULL, &setup.blocked);
    sigemptyset(&setup.ignored);
    for (int number = 1; number < NSIG; number++)
        if (is_ignored(number))
            sigaddset(&setup.ignored, number);
    getrlimit(RLIMIT_NOFILE, &setup.descriptors);
    return setup;
}

static void restore(const struct launch_setup *setup)
{
    AUTO_CLOSE int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (stream == STDIN_FILENO ? setup->has_no_input : setup->has_no_output)
            dup2(nothing, stream);
    for (int number = 1; number < NSIG; number++) {
        bool was_ignored = sigismember(&setup->ignored, number) == 1;
        if (is_ignored(number) != was_ignored)
            signal(number, was_ignored ? SIG_IGN : SIG_DFL);
    }
    setrlimit(RLIMIT_NOFILE, &setup->descriptors);
    sigprocmask(SIG_SETMASK, &setup->blocked, NULL);
}

static _Noreturn void run_child(char *const *command, int channel)
{
    size_t size;
    if (file_read_fully(channel, &size, sizeof size) != sizeof size)
        _exit(EXIT_OWN_FAILURE);
    char *variables = ALLOCATE(char, size + 1);
    if (file_read_fully(channel, variables, size) != (ssize_t)size)
        _exit(EXIT_OWN_FAILURE);
    for (char *variable = variables; *variable; variable += strlen(variable) + 1)
        putenv(variable);
    uint64_t now_ns = clock_now_ns();
    send(channel, &now_ns, sizeof now_ns, MSG_NOSIGNAL);
    execvp(command[0], command);
    int number = errno;
    send(channel, &number, sizeof number, MSG_NOSIGNAL);
    _exit(status_of_failed_exec(number));
}

// The kernel then keeps that user from looking into this copy of dogfish, up to its exec.
static void change_user(const struct user_account *user, int channel)
{
    int number = user_become(user) ? 0 : errno;
    send(channel, &number, sizeof number, MSG_NOSIGNAL);
    if (number)
        _exit(EXIT_OWN_FAILURE);
}

static struct error *await_user(struct launch *launch)
{
    const struct user_account *user = launch->user;
    int number = ESRCH;
    file_read_fully(launch->channel, &number, sizeof number);
    if (number) {
        launch_abandon(launch);
        return error_advise(error_from_errno(number, "cannot become the user %s", user->name),
                            "In a container, that takes the capabilities SETUID and SETGID, and "
                            "a user that is mapped there.");
    }
    launch_set_variable(launch, "HOME", user->home ? user->home : "/");
    launch_set_variable(launch, "USER", user->name);
    launch_set_variable(launch, "LOGNAME", user->name);
    // sudo drops it, and programs find the desktop's sockets by it.
    AUTO_FREE char *session = memory_format("/run/user/%u", user->uid);
    if (access(session, F_OK) == 0)
        launch_set_variable(launch, "XDG_RUNTIME_DIR", session);
    return NULL;
}

struct error *launch_prepare(char *const *command, const char *user_name, struct launch *launch)
{
    return launch_prepare_with(command, user_name, NULL, launch);
}

struct error *launch_prepare_with(char *const *command, const char *user_name,
                                  const struct launch_setup *setup, struct launch *launch)
{
    const struct user_account *user;
    TRY(launch_find_user(user_name, &user));
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return error_from_errno(errno, "cannot start %s", command[0]);
    *launch = (struct launch){command, user, .pid = fork(), .channel = ends[0]};
    if (launch->pid == 0) {
        close(ends[0]);
        if (setup)
            restore(setup);
        if (user)
            change_user(user, ends[1]);
        run_child(command, ends[1]);
    }
    file_close(&ends[1]);
    if (launch->pid < 0) {
        file_close(&launch->channel);
        return error_advise(error_from_errno(errno, "cannot start %s", command[0]),
                            "Check `ulimit -u` and free memory.");
    }
    // If it came to us ignored, the kernel would discard the child's status.
    signal(SIGCHLD, SIG_DFL);
    return user ? await_user(launch) : NULL;
}

static void collect(struct launch *launch, int flags)
{
    while (launch->is_traced && !(flags & WNOHANG))
        nanosleep(&(struct timespec){.tv_nsec = NS_PER_MS}, NULL);
    // Only look at first: /proc forgets a child once it is collected.
    siginfo_t info = {0};
    if (launch->has_ended || launch->is_traced ||
        waitid(P_PID, (id_t)launch->pid, &info, WEXITED | WNOWAIT | flags) != 0 || !info.si_pid)
        return;
    launch->ended_ns = clock_now_ns();
    launch->schedule = procfs_thread_times((uint32_t)launch->pid, (uint32_t)launch->pid);
    launch->has_ended = wait4(launch->pid, &launch->wait_status, 0, &launch->usage) > 0;
}

static struct error *explain(const char *program, int number)
{
    if (number == ENOENT && !strchr(program, '/'))
        return error_advise(error_new("%s: command not found", program),
                            access(program, F_OK) == 0
                                ? "To run the one in this folder, write ./%s."
                                : "Check the spelling of %s, and $PATH.",
                            program);
    struct error *error = error_from_errno(number, "cannot run %s", program);
    if (number == ENOENT && access(program, F_OK) == 0)
        return error_advise(error, "The file is there, so its interpreter or loader is missing.");
    return error_advise(error, number == EACCES ? "It must be an executable file: try `chmod +x`."
                                                : "Check the path.");
}

static bool lacks_interpreter(const char *path)
{
    char line[256] = "";
    AUTO_CLOSE int descriptor = file_open_regular(path, &(struct stat){0});
    file_read_fully(descriptor, line, sizeof line - 1);
    if (line[0] != '#' || line[1] != '!')
        return false;
    char *interpreter = line + 2 + strspn(line + 2, " \t");
    interpreter[strcspn(interpreter, " \t\n")] = '\0';
    return *interpreter && access(interpreter, F_OK) != 0;
}

struct error *launch_check(const char *program, struct launch *launch)
{
    AUTO_FREE char *path = launch_find_program(program);
    struct stat status;
    int number = !path                                                 ? ENOENT
                 : stat(path, &status) != 0 || access(path, X_OK) != 0 ? errno
                 : !S_ISREG(status.st_mode)                            ? EACCES
                 : lacks_interpreter(path)                             ? ENOENT
                                                                       : 0;
    if (!number)
        return NULL;
    *launch = (struct launch){.channel = -1,
                              .has_failed = true,
                              .has_ended = true,
                              .wait_status = W_EXITCODE(status_of_failed_exec(number), 0)};
    return explain(program, number);
}

void launch_set_variable(struct launch *launch, const char *name, const char *value)
{
    buffer_format(&launch->variables, "%s=%s", name, value);
    buffer_repeat(&launch->variables, '\0', 1);
}

void launch_let_go(struct launch *launch)
{
    struct buffer *variables = &launch->variables;
    send(launch->channel, &variables->size, sizeof variables->size, MSG_NOSIGNAL);
    send(launch->channel, variables->data, variables->size, MSG_NOSIGNAL);
    buffer_deinit(variables);
}

struct error *launch_release(struct launch *launch)
{
    launch_let_go(launch);
    return launch_await_exec(launch);
}

struct error *launch_await_exec(struct launch *launch)
{
    int number;
    file_read_fully(launch->channel, &launch->started_ns, sizeof launch->started_ns);
    launch->has_failed = file_read_fully(launch->channel, &number, sizeof number) == sizeof number;
    file_close(&launch->channel);
    if (!launch->has_failed)
        return NULL;
    collect(launch, 0);
    struct error *error = explain(launch->command[0], number);
    if (launch->user && number == EACCES)
        error_advise(error,
                     "It must be in $PATH or at the path given, executable by %s, and in folders "
                     "that they may enter.",
                     launch->user->name);
    return error;
}

void launch_abandon(struct launch *launch)
{
    if (launch->channel < 0)
        return;
    buffer_deinit(&launch->variables);
    file_close(&launch->channel);
    collect(launch, 0);
}

void launch_kill(struct launch *launch)
{
    if (!launch->has_ended)
        kill(launch->pid, SIGKILL);
    // Its last stop is reported once more, as it was only looked at.
    while (!launch->has_ended && waitpid(launch->pid, &launch->wait_status, __WALL) > 0)
        launch->has_ended = !WIFSTOPPED(launch->wait_status);
}

bool launch_poll(struct launch *launch)
{
    collect(launch, WNOHANG);
    return launch->has_ended;
}

struct ending launch_ending(const struct launch *launch)
{
    return WIFSIGNALED(launch->wait_status)
               ? (struct ending){.signal = (uint64_t)WTERMSIG(launch->wait_status)}
               : (struct ending){.status = (uint64_t)WEXITSTATUS(launch->wait_status)};
}

int launch_exit_status(const struct launch *launch)
{
    return ending_exit_status(launch_ending(launch));
}

#include "remote/ssh.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "capture/launch.h"

enum { SSH_FAILURE = 255, MOST_HOST_BYTES = 200, TERMINATION_MS = 1000 };

struct error *ssh_check_host(const char *host)
{
    const char *name = strrchr(host, '@') ? strrchr(host, '@') + 1 : host;
    bool is_plain = *name && *name != '-' && *host != '-' && *host != '@' &&
                    strlen(host) <= MOST_HOST_BYTES && !strpbrk(host, "'\"`$;&|<>(){}*?");
    for (const char *next = host; *next; next++)
        is_plain &= (unsigned char)*next > ' ' && *next != '\177';
    if (is_plain)
        return NULL;
    return error_advise(error_usage("'%s' is not a [USER@]HOST", host),
                        "Give a name or an address. Options for ssh, such as a port, belong in a "
                        "Host block of ~/.ssh/config.");
}

char **ssh_arguments(const char *host, const char *const *options, const char *command)
{
    // A terminal would change the bytes, and a RemoteCommand cannot stand beside ours.
    const char *const first[] = {"ssh", "-T", "-oRemoteCommand=none"};
    const char *const last[] = {"--", host, command};
    char **arguments = NULL;
    for (size_t i = 0; i < COUNT_OF(first); i++)
        arrput(arguments, memory_copy_string(first[i]));
    for (; options && *options; options++)
        arrput(arguments, memory_copy_string(*options));
    for (size_t i = 0; i < COUNT_OF(last); i++)
        arrput(arguments, memory_copy_string(last[i]));
    arrput(arguments, NULL);
    return arguments;
}

static _Noreturn void become_ssh(const char *program, char **arguments, int pipes[3][2])
{
    // Ignoring is not enough: the client of a shared connection sets handlers regardless.
    static const int keys[] = {SIGINT, SIGQUIT, SIGTSTP};
    sigset_t blocked;
    sigemptyset(&blocked);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        sigaddset(&blocked, keys[i]);
        signal(keys[i], SIG_IGN);
    }
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    signal(SIGTTOU, SIG_DFL);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        dup2(pipes[stream][stream != STDIN_FILENO], stream);
    execv(program, arguments);
    _exit(EXIT_CANNOT_EXECUTE);
}

struct error *ssh_start(const char *host, const char *command, struct ssh *ssh)
{
    *ssh = (struct ssh){0, -1, -1, -1};
    AUTO_FREE char *program = launch_find_program("ssh");
    if (!program)
        return error_advise(error_new("--host needs ssh, and there is none in $PATH"),
                            "Install OpenSSH's client: `apt install openssh-client`.");
    CLEANUP(array_free_strings) char **arguments = ssh_arguments(host, NULL, command);
    int pipes[3][2] = {{-1, -1}, {-1, -1}, {-1, -1}};
    bool has_pipes = true;
    for (size_t i = 0; i < COUNT_OF(pipes); i++)
        has_pipes = has_pipes && pipe2(pipes[i], O_CLOEXEC) == 0;
    signal(SIGCHLD, SIG_DFL);
    pid_t pid = has_pipes ? fork() : -1;
    if (pid == 0)
        become_ssh(program, arguments, pipes);
    struct error *error = pid > 0
                              ? NULL
                              : error_advise(error_from_errno(errno, "cannot run ssh for %s", host),
                                             "Check `ulimit -n` and `ulimit -u`.");
    *ssh = (struct ssh){MAXIMUM(pid, 0), pipes[0][1], pipes[1][0], pipes[2][0]};
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        file_close(&pipes[stream][stream != STDIN_FILENO]);
        if (!error)
            fcntl(pipes[stream][stream == STDIN_FILENO], F_SETFL, O_NONBLOCK);
    }
    if (error)
        ssh_end(ssh, 0);
    return error;
}

static bool await_end(pid_t pid, unsigned patience_ms, int *status)
{
    uint64_t until_ns = clock_now_ns() + patience_ms * NS_PER_MS;
    while (waitpid(pid, status, WNOHANG) == 0) {
        if (clock_now_ns() >= until_ns)
            return false;
        nanosleep(&(struct timespec){.tv_nsec = NS_PER_MS}, NULL);
    }
    return true;
}

int ssh_end(struct ssh *ssh, unsigned patience_ms)
{
    int status = 0;
    file_close(&ssh->input);
    // SIGTERM comes first, so that it can give back the terminal's echo.
    if (ssh->pid && !await_end(ssh->pid, patience_ms, &status) && kill(ssh->pid, SIGTERM) == 0 &&
        !await_end(ssh->pid, TERMINATION_MS, &status) && kill(ssh->pid, SIGKILL) == 0)
        waitpid(ssh->pid, &status, 0);
    ssh->pid = 0;
    file_close(&ssh->output);
    file_close(&ssh->errors);
    return status;
}

static const struct symptom {
    const char *words; // of ssh's
    const char *cause;
    const char *remedy;
} symptoms[] = {
    {"Could not resolve hostname", "the name is unknown",
     "Check its spelling, or give it a Host block in ~/.ssh/config."},
    {"Connection refused", "nothing listens there",
     "Start its sshd, or give the Port in ~/.ssh/config."},
    {"IDENTIFICATION HAS CHANGED", "its host key has changed",
     "Find out why before you trust the new one."},
    {"Host key verification failed", "its host key was not accepted",
     "Check the key's fingerprint, and accept it at a terminal."},
    {"Permission denied", "the login was refused",
     "Check the user's name, and install your key there with ssh-copy-id."},
    {"timed out", "it does not answer", "Check that it is up, and the network."},
    {"No route to host", "it cannot be reached", "Check that it is up, and the network."},
    {"Network is unreachable", "it cannot be reached", "Check the network."},
    {"", "it gave up", "See its words above."},
};

struct error *ssh_explain(const char *host, int wait_status, const char *errors)
{
    AUTO_BUFFER struct buffer trial = {0};
    buffer_append_string(&trial, "To try ssh alone: `ssh ");
    text_append_shell_word(&trial, host);
    buffer_append_string(&trial, " sh -c true`");
    if (WIFSIGNALED(wait_status))
        return error_advise(
            error_new("ssh to %s was ended by signal %d", host, WTERMSIG(wait_status)), "%s",
            buffer_text(&trial));
    if (WEXITSTATUS(wait_status) != SSH_FAILURE)
        return error_advise(error_new("the login on %s ended with status %d, and started no sh",
                                      host, WEXITSTATUS(wait_status)),
                            "The account must be allowed to run commands. %s", buffer_text(&trial));
    const struct symptom *symptom = symptoms;
    while (!strstr(errors, symptom->words))
        symptom++;
    return error_advise(error_new("ssh could not log in to %s: %s", host, symptom->cause), "%s %s",
                        symptom->remedy, buffer_text(&trial));
}

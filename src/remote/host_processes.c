#include "remote/host_processes.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "remote/ssh.h"

enum {
    PATIENCE_S = 20,
    MOST_OUTPUT_BYTES = 32 << 20,
    NAME_COLUMNS = 16,
    SSH_FAILURE = 255,
};

// What a login prints of its own comes before the marker. The script reads the same in every shell.
#define MARKER "dogfish-processes "
#define SCRIPT                                                                                     \
    "exec sh -c 'echo " MARKER "$$; u=`id -u`; if [ $u = 0 ]; then set -- -e; else set -- -u $u; " \
    "fi; LC_ALL=C.UTF-8 exec ps \"$@\" --cols 360 -o pid,vsz:20,times:12,comm:16,args'"

struct answer {
    struct buffer streams[2]; // standard output and error
    int status;
};

static void answer_deinit(struct answer *answer)
{
    buffer_deinit(&answer->streams[0]);
    buffer_deinit(&answer->streams[1]);
}

// In a session of its own, so that it cannot reach the terminal.
static struct error *start_ssh(const char *host, int output, int errors, pid_t *pid)
{
    static const char *const options[] = {"-oBatchMode=yes", "-oConnectTimeout=10",
                                          "-oClearAllForwardings=yes", NULL};
    CLEANUP(array_free_strings) char **words = ssh_arguments(host, options, SCRIPT);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSID);
    int number = posix_spawnp(pid, words[0], &actions, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return number ? error_advise(error_from_errno(number, "cannot run ssh"),
                                 "On Debian and Ubuntu: `sudo apt install openssh-client`.")
                  : NULL;
}

// Until ssh has ended and all is read. A master connection that it leaves may hold the pipes open.
static struct error *collect(const char *host, pid_t pid, struct pollfd *pipes,
                             struct answer *answer)
{
    uint64_t end_ns = clock_now_ns() + PATIENCE_S * NS_PER_SECOND;
    while (clock_now_ns() < end_ns) {
        siginfo_t ending = {0};
        waitid(P_PID, (id_t)pid, &ending, WEXITED | WNOHANG | WNOWAIT);
        if (poll(pipes, 2, ending.si_pid ? 0 : 20) == 0 && ending.si_pid)
            return NULL;
        for (size_t i = 0; i < 2; i++) {
            struct buffer *stream = &answer->streams[i];
            if (!pipes[i].revents)
                continue;
            ssize_t size = read(pipes[i].fd, buffer_reserve(stream, 1 << 16), 1 << 16);
            stream->size += (size_t)MAXIMUM(size, 0);
            if (size <= 0)
                pipes[i].fd = -1;
            if (stream->size > MOST_OUTPUT_BYTES)
                return error_new("%s sent more than %d MiB", host, MOST_OUTPUT_BYTES >> 20);
        }
    }
    return error_advise(error_new("%s did not answer within %d s", host, PATIENCE_S),
                        "Check that ssh reaches it from a terminal.");
}

static struct error *ask(const char *host, struct answer *answer)
{
    int output[2] = {-1, -1}, errors[2] = {-1, -1};
    pid_t pid = 0;
    struct error *error = pipe2(output, O_CLOEXEC) != 0 || pipe2(errors, O_CLOEXEC) != 0
                              ? error_from_errno(errno, "cannot make a pipe")
                              : start_ssh(host, output[1], errors[1], &pid);
    file_close(&output[1]);
    file_close(&errors[1]);
    if (!error) {
        error =
            collect(host, pid, (struct pollfd[]){{output[0], POLLIN}, {errors[0], POLLIN}}, answer);
        if (error)
            kill(-pid, SIGKILL);
        waitpid(pid, &answer->status, 0);
    }
    file_close(&output[0]);
    file_close(&errors[0]);
    return error;
}

static struct error *explain(const char *host, struct answer *answer)
{
    const char *last = "it said nothing";
    for (char *rest = buffer_text(&answer->streams[1]), *line; (line = strsep(&rest, "\r\n"));)
        last = *line ? line : last;
    int size = (int)MINIMUM(strlen(last) - text_ends_with(last, "."), 300);
    if (WEXITSTATUS(answer->status) != SSH_FAILURE)
        return error_advise(error_new("cannot list the processes of %s: %.*s", host, size, last),
                            "It needs `ps`, of the package procps.");
    return error_advise(error_new("cannot log in to %s: %.*s", host, size, last),
                        "The viewer cannot ask for a password, or whether to trust a new host. "
                        "Make sure that ssh gets in from a terminal with no question.");
}

// Kernel threads and zombies have no memory.
static void write_process(char *line, unsigned long own_pid, struct json *json)
{
    unsigned long pid = strtoul(line, &line, 10), memory = strtoul(line, &line, 10);
    uint64_t cpu_s = strtoull(line, &line, 10);
    if (!pid || pid == own_pid || !memory || *line++ != ' ')
        return;
    size_t size = 0;
    for (int columns = 0; line[size] && columns < NAME_COLUMNS; size++)
        columns += (line[size + 1] & 0xc0) != 0x80;
    const char *command = line + size + strspn(line + size, " ");
    while (size && line[size - 1] == ' ')
        size--;
    AUTO_FREE char *name = memory_copy_text(line, size);
    json_open(json, NULL, '{');
    json_number(json, "pid", pid);
    json_text(json, "name", name);
    json_text(json, "command", command);
    json_number(json, "cpu_ns", cpu_s * NS_PER_SECOND);
    json_close(json, '}');
}

struct error *host_processes_write_json(const char *host, struct json *json)
{
    CLEANUP(answer_deinit) struct answer answer = {0};
    TRY(ssh_check_host(host));
    TRY(ask(host, &answer));
    char *rest = strstr(buffer_text(&answer.streams[0]), MARKER);
    if (answer.status != 0 || !rest)
        return explain(host, &answer);
    unsigned long own_pid = strtoul(rest + strlen(MARKER), &rest, 10);
    json_open(json, "rows", '[');
    for (char *line; (line = strsep(&rest, "\n"));)
        write_process(line, own_pid, json);
    json_close(json, ']');
    return NULL;
}

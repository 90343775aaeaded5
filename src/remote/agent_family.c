#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "remote/agent_state.h"

// A recorder that is asked to end takes its patches out of attached processes.
#define RECORDER_GRACE_NS (10 * NS_PER_SECOND)
#define COMMAND_GRACE_NS NS_PER_SECOND
#define KILLING_NS (3 * NS_PER_SECOND)

static _Noreturn void become_recorder(struct agent *agent, const int *ends)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    signal(SIGPIPE, SIG_DFL);
    sigprocmask(SIG_SETMASK, &agent->first_mask, NULL);
    for (int i = 0; i < PIPE_COUNT; i++)
        close(agent->pipes[i]);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        dup2(ends[stream], stream);
        close(ends[stream]);
    }
    stderr = memory_require(fdopen(ends[PIPE_WORDS], "w"));
    setvbuf(stderr, NULL, _IONBF, 0);
    struct file_link pipe = file_link_of(ends[PIPE_RECORDING]);
    exit(agent->record(&agent->order, agent->flight_path ? agent->flight_path : pipe.path,
                       agent->post));
}

struct error *agent_start_recorder(struct agent *agent)
{
    TRY(agent->order.is_flight ? agent_open_folder(agent) : NULL);
    // Orphans come to us, so not even a daemon of the command's gets away.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    int ends[PIPE_COUNT];
    for (int i = 0; i < PIPE_COUNT; i++) {
        int pair[2];
        if (pipe2(pair, O_CLOEXEC) != 0)
            return error_from_errno(errno, "cannot make a pipe");
        agent->pipes[i] = pair[i == PIPE_INPUT];
        ends[i] = pair[i != PIPE_INPUT];
        fcntl(agent->pipes[i], F_SETFL, O_NONBLOCK);
    }
    pid_t pid = fork();
    if (pid == 0)
        become_recorder(agent, ends);
    for (int i = 0; i < PIPE_COUNT; i++)
        file_close(&ends[i]);
    if (pid < 0)
        return error_advise(error_from_errno(errno, "cannot start the recorder"),
                            "Check `ulimit -u` and free memory.");
    setpgid(pid, pid);
    agent->recorder = pid;
    return NULL;
}

bool agent_reap(struct agent *agent)
{
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        if (pid != agent->recorder)
            continue;
        agent->has_ended = true;
        agent->exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
    }
    return pid == 0;
}

// To the whole group, as a terminal would.
void agent_signal(const struct agent *agent, int number)
{
    if (agent->recorder && !agent->has_ended)
        kill(-agent->recorder, number);
}

// A child's pid stays its own until we collect it, so this can hit no stranger.
static void kill_children(void)
{
    AUTO_FREE char *children = file_read_text("/proc/self/task/%d/children", getpid());
    for (char *rest = children, *word; children && (word = strtok_r(rest, " \n", &rest));) {
        long pid = strtol(word, NULL, 10);
        if (pid > 0)
            kill((pid_t)pid, SIGKILL);
    }
}

// Nobody may be left waiting at a full pipe.
static void pass_time(struct agent *agent)
{
    agent_move_streams(agent, true);
    queue_deinit(&agent->to_desk);
    nanosleep(&(struct timespec){.tv_nsec = 2 * NS_PER_MS}, NULL);
}

void agent_end_family(struct agent *agent)
{
    agent_signal(agent, SIGTERM);
    agent_signal(agent, SIGCONT);
    for (uint64_t start_ns = clock_now_ns(); agent_reap(agent); pass_time(agent)) {
        bool is_tidy = agent->has_ended || agent->post->is_recorded;
        if (clock_now_ns() - start_ns > (is_tidy ? COMMAND_GRACE_NS : RECORDER_GRACE_NS))
            break;
    }
    agent_signal(agent, SIGKILL);
    for (uint64_t until_ns = clock_now_ns() + KILLING_NS;
         agent_reap(agent) && clock_now_ns() < until_ns; pass_time(agent))
        kill_children();
}

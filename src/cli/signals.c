#include "cli/signals.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/endings.h"
#include "capture/ptrace/ptracer.h"
#include "cli/serve_desk.h"

static const int others[] = {SIGQUIT, SIGUSR1, SIGUSR2, SIGTSTP, SIGCHLD, PTRACER_END_SIGNAL};
static sigset_t taken;
static pid_t group_sender;

void signals_take_over(void)
{
    taken = endings_set();
    for (size_t i = 0; i < COUNT_OF(others); i++)
        sigaddset(&taken, others[i]);
    sigprocmask(SIG_BLOCK, &taken, NULL);
    // A failed write is an error to report, not a reason to die.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGTTOU, SIG_IGN);
}

void signals_note_group_sender(pid_t sender)
{
    group_sender = sender;
}

// The terminal signals the whole process group, and so do a desk's agent and a command that
// signals its own.
static bool has_reached(const siginfo_t *info, pid_t command)
{
    return info->si_code == SI_KERNEL || info->si_pid == command ||
           (served_desk && info->si_pid == getppid()) ||
           (group_sender && info->si_pid == group_sender && getpgid(command) == getpgrp());
}

enum signal_event signals_wait(const struct launch *launch, unsigned timeout_ms)
{
    struct timespec timeout = {timeout_ms / 1000, (long)(timeout_ms % 1000 * NS_PER_MS)};
    siginfo_t info;
    sigset_t awaited = taken;
    if (ptracer_current())
        sigdelset(&awaited, SIGCHLD);
    int number = sigtimedwait(&awaited, &info, &timeout);
    if (number < 0 || number == SIGCHLD || number == PTRACER_END_SIGNAL)
        return SIGNAL_NONE;
    if (launch && !launch->has_ended && !has_reached(&info, launch->pid))
        kill(launch->pid, number);
    if (number == SIGUSR1 || number == SIGUSR2 || (launch && number == SIGQUIT))
        return SIGNAL_NONE;
    return number == SIGTSTP ? SIGNAL_SUSPEND : SIGNAL_END;
}

int signals_open_descriptor(void)
{
    sigset_t awaited = taken;
    sigdelset(&awaited, SIGCHLD);
    sigdelset(&awaited, PTRACER_END_SIGNAL);
    return signalfd(-1, &awaited, SFD_NONBLOCK | SFD_CLOEXEC);
}

void signals_suspend(void)
{
    ptracer_settle(ptracer_current());
    sigset_t suspend;
    sigemptyset(&suspend);
    sigaddset(&suspend, SIGTSTP);
    raise(SIGTSTP);
    pthread_sigmask(SIG_UNBLOCK, &suspend, NULL);
    pthread_sigmask(SIG_BLOCK, &suspend, NULL);
}

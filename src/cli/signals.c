#include "cli/signals.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "capture/ptrace/ptracer.h"
#include "cli/serve_desk.h"

static const int handled[] = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT,           SIGUSR1,
                              SIGUSR2, SIGTSTP, SIGCHLD, PTRACER_END_SIGNAL};
static sigset_t taken;

void signals_take_over(void)
{
    sigemptyset(&taken);
    for (size_t i = 0; i < COUNT_OF(handled); i++) {
        struct sigaction action;
        // What `nohup` has us ignore stays ignored. A script's background job ignores SIGINT too,
        // but there `kill -INT` is the usual way to end a recorder.
        if (handled[i] != SIGHUP || sigaction(SIGHUP, NULL, &action) != 0 ||
            action.sa_handler != SIG_IGN)
            sigaddset(&taken, handled[i]);
    }
    sigprocmask(SIG_BLOCK, &taken, NULL);
    // A failed write is an error to report, not a reason to die.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGTTOU, SIG_IGN);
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
    // The terminal signals the whole process group, and so do a desk's agent and a command that
    // signals its own.
    bool is_for_all = info.si_code == SI_KERNEL || (served_desk && info.si_pid == getppid());
    bool is_for_us_alone = !is_for_all && launch && info.si_pid != launch->pid;
    if (is_for_us_alone && !launch->has_ended)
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

#include "base/endings.h"

#include <stddef.h>

sigset_t endings_set(void)
{
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) != 0 || hangup.sa_handler != SIG_IGN)
        sigaddset(&endings, SIGHUP);
    return endings;
}

void endings_catch(void (*handler)(int number))
{
    const sigset_t endings = endings_set();
    const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESETHAND};
    for (int number = 1; number < NSIG; number++)
        if (sigismember(&endings, number) == 1)
            sigaction(number, &action, NULL);
}

bool endings_are_pending(void)
{
    const sigset_t endings = endings_set();
    sigset_t pending;
    return sigpending(&pending) == 0 && sigandset(&pending, &pending, &endings) == 0 &&
           !sigisemptyset(&pending);
}

// Tells the recorder of the program when it starts, and of the names that it gives its threads.
#include <stdarg.h>

#include "next.h"
#include "writer.h"

__attribute__((constructor)) static void start(void)
{
    if (process_start() && process.shared)
        writer_announce();
}

// The kernel's encoding, which is the only way from a pthread_t to its tid.
static uint32_t tid_of_clock(clockid_t clock)
{
    return (uint32_t)~clock >> 3;
}

EXPORT int pthread_setname_np(pthread_t thread, const char *name)
{
    process_start();
    int error = next.pthread_setname_np(thread, name);
    clockid_t clock;
    if (!error && process.shared && pthread_getcpuclockid(thread, &clock) == 0)
        writer_put_name(tid_of_clock(clock), name);
    return error;
}

EXPORT int prctl(int option, ...)
{
    unsigned long arguments[4];
    va_list rest;
    va_start(rest, option);
    for (size_t i = 0; i < sizeof arguments / sizeof *arguments; i++)
        arguments[i] = va_arg(rest, unsigned long);
    va_end(rest);
    process_start();
    int result = next.prctl(option, arguments[0], arguments[1], arguments[2], arguments[3]);
    char name[16];
    if (option == PR_SET_NAME && process.shared && SYSTEM(prctl, PR_GET_NAME, name) == 0)
        writer_put_name((uint32_t)SYSTEM(gettid), name);
    return result;
}

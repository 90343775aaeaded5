#include "capture/stopwatch.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

struct stopwatch {
    pthread_t thread;
    int process; // a pidfd
    int stop;    // an eventfd
    uint64_t ended_ns;
};

static void *run(void *context)
{
    struct stopwatch *stopwatch = context;
    struct pollfd waits[] = {{stopwatch->process, POLLIN}, {stopwatch->stop, POLLIN}};
    if (poll(waits, COUNT_OF(waits), -1) > 0 && waits[0].revents)
        stopwatch->ended_ns = clock_now_ns();
    return NULL;
}

static void destroy(struct stopwatch *stopwatch)
{
    file_close(&stopwatch->process);
    file_close(&stopwatch->stop);
    free(stopwatch);
}

struct stopwatch *stopwatch_start(pid_t pid)
{
    struct stopwatch *stopwatch = ALLOCATE(struct stopwatch, 1);
    *stopwatch = (struct stopwatch){.process = (int)syscall(SYS_pidfd_open, pid, 0),
                                    .stop = eventfd(0, EFD_CLOEXEC),
                                    .ended_ns = UINT64_MAX};
    if (stopwatch->process < 0 || stopwatch->stop < 0 ||
        pthread_create(&stopwatch->thread, NULL, run, stopwatch) != 0) {
        destroy(stopwatch);
        return NULL;
    }
    pthread_setname_np(stopwatch->thread, "dogfish-watch");
    return stopwatch;
}

uint64_t stopwatch_stop(struct stopwatch *stopwatch)
{
    if (!stopwatch)
        return UINT64_MAX;
    eventfd_write(stopwatch->stop, 1);
    pthread_join(stopwatch->thread, NULL);
    uint64_t ended_ns = stopwatch->ended_ns;
    destroy(stopwatch);
    return ended_ns;
}

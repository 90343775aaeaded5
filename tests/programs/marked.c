// Marks zones, frames and counters whose numbers are known.
#include "allocate.h"

#include <dlfcn.h>
#include <dogfish.h>
#include <errno.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

FRAME static void descend(int depth)
{
    DOGFISH_FUNCTION();
    if (depth > 1)
        descend(depth - 1);
}

FRAME static void *work(UNUSED void *argument)
{
    DOGFISH_ZONE("job");
    DOGFISH_ZONE("<inner> \"job\"");
    return NULL;
}

FRAME static void frames(UNUSED char **arguments)
{
    errno = EDOM;
    DOGFISH_FRAME();
    CHECK(errno == EDOM);
    for (int frame = 1; frame <= 10; frame++) {
        DOGFISH_COUNTER("load", frame * 1.5);
        DOGFISH_BEGIN("update");
        descend(3);
        SPIN_US(5000);
        DOGFISH_END("update");
        if (frame == 7) {
            DOGFISH_ZONE("nap");
            usleep(150000);
        }
        DOGFISH_FRAME();
    }
}

// Several times what a ring holds.
FRAME static void flood(UNUSED char **arguments)
{
    for (int i = 0; i < 200000; i++)
        descend(3);
}

FRAME static void threads_and_forks(UNUSED char **arguments)
{
    DOGFISH_ZONE("whole");
    for (int i = 0; i < 200; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, work, NULL) == 0 && pthread_join(thread, NULL) == 0);
    }
    for (int i = 0; i < 5; i++) {
        pid_t child = fork();
        descend(2);
        if (child == 0)
            _exit(0);
        CHECK(waitpid(child, NULL, 0) == child);
    }
}

FRAME static void unbalanced(UNUSED char **arguments)
{
    DOGFISH_END("never begun");
    {
        DOGFISH_ZONE("outer");
        DOGFISH_BEGIN("never ended");
    }
    DOGFISH_ZONE("crashing");
    __builtin_trap();
}

FRAME static void steering(UNUSED char **arguments)
{
    descend(1);
    DOGFISH_BEGIN("begun early");
    DOGFISH_START();
    work(NULL);
    SPIN_US(50000);
    DOGFISH_END("begun early");
    DOGFISH_STOP();
    descend(1);
}

FRAME static void plugin(char **arguments)
{
    DOGFISH_ZONE("host");
    void *library = kept(dlopen(arguments[0], RTLD_NOW));
    ((void (*)(void))kept(dlsym(library, "plugin_run")))();
    dlclose(library);
    // Only our own doorbell is left.
    char line[512];
    int doorbells = 0;
    FILE *maps = kept(fopen("/proc/self/maps", "r"));
    while (fgets(line, sizeof line, maps))
        doorbells += strstr(line, "/SYSV") != NULL;
    CHECK(doorbells == 1 && fclose(maps) == 0);
    // Its handler for forks must have gone with it.
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

FRAME void plugin_run(void)
{
    work(NULL);
}

// Each line of input begins a frame: `z` has a zone, `f` floods, `w` works for 200 ms,
// `l` is long, and `b` and `e` begin and end a zone.
FRAME static void stepwise(UNUSED char **arguments)
{
    char line[2];
    while (write(1, "ready\n", 6) == 6 && read(0, line, 2) > 0) {
        DOGFISH_FRAME();
        if (line[0] == 'z')
            descend(1);
        if (line[0] == 'f')
            flood(NULL);
        if (line[0] == 'w')
            SPIN_US(200000);
        if (line[0] == 'b')
            DOGFISH_BEGIN("level");
        if (line[0] == 'e')
            DOGFISH_END("level");
        if (line[0] == 'l')
            usleep(1300000);
    }
}

SCENES(SCENE(frames), SCENE(flood), SCENE(threads_and_forks), SCENE(unbalanced), SCENE(steering),
       SCENE(plugin), SCENE(stepwise))

// A library to preload: kills its process and that one's group just after a shmget.
#include <signal.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

static pid_t group;

__attribute__((constructor)) static void note_group(void)
{
    group = getpgrp();
}

int shmget(key_t key, size_t size, int flags)
{
    int id = (int)syscall(SYS_shmget, key, size, flags);
    kill(-group, SIGKILL);
    return id;
}

#include "capture/marks/porch.h"

#include <dogfish/shared.h>
#include <stdio.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "capture/procfs.h"

enum { MOST_ANCESTORS = 64 };

static bool listen_for(struct porch *porch, uint32_t key)
{
    struct sockaddr_un address = {AF_UNIX};
    int length = snprintf(address.sun_path + 1, sizeof address.sun_path - 1,
                          DOGFISH_SOCKET_PREFIX_ "%u", key);
    socklen_t size = offsetof(struct sockaddr_un, sun_path) + 1 + (socklen_t)length;
    int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, size) != 0 ||
        listen(listener, SOMAXCONN) != 0) {
        file_close(&listener);
        return false;
    }
    porch->key = porch->listeners ? porch->key : key;
    arrput(porch->listeners, listener);
    return true;
}

// An event_handler. A mapping's inode is the id of its segment, but in another IPC namespace that
// means another segment here: so its maker is checked too.
static void ring_doorbell(void *context, const struct event *event)
{
    const struct porch *porch = context;
    struct shmid_ds status;
    if (!text_starts_with(event->text, "/SYSV00000000") ||
        shmctl((int)event->map.inode, IPC_STAT, &status) != 0 ||
        status.shm_segsz != DOGFISH_DOORBELL_BYTES_ || (uint32_t)status.shm_cpid != event->pid)
        return;
    volatile uint32_t *doorbell = shmat((int)event->map.inode, NULL, 0);
    if (doorbell == (void *)-1)
        return;
    *doorbell = porch->key;
    shmdt((const void *)doorbell);
}

void porch_open(struct porch *porch, const struct target *target)
{
    *porch = (struct porch){target, .opened_boot_ns = clock_read_ns(CLOCK_BOOTTIME)};
    array_each (pid, target->pids)
        listen_for(porch, *pid);
    if (target->kind == RUN_MACHINE) {
        listen_for(porch, (uint32_t)getpid());
        porch->hears_all = listen_for(porch, DOGFISH_LAST_KEY_) || porch->key == DOGFISH_LAST_KEY_;
    }
    AUTO_ARRAY uint32_t *pids = target_list_processes(target);
    array_each (pid, pids) {
        map_put(&porch->invited, *pid, true);
        if (porch->listeners && target->kind != RUN_LAUNCHED)
            procfs_mappings(*pid, ring_doorbell, porch);
    }
}

void porch_close(struct porch *porch)
{
    array_each (listener, porch->listeners)
        file_close(listener);
    arrfree(porch->listeners);
    map_deinit(&porch->invited);
}

// The children that an attached process already had are no part of the target.
static bool belongs(const struct porch *porch, uint32_t pid)
{
    if (porch->target->kind == RUN_MACHINE)
        return pid && target_admits(porch->target, pid);
    for (int i = 0; pid && i < MOST_ANCESTORS; i++) {
        if (map_get(&porch->invited, pid))
            return true;
        if (porch->target->kind == RUN_ATTACHED && procfs_is_older_than(pid, porch->opened_boot_ns))
            return false;
        pid = (uint32_t)procfs_status_number(pid, "PPid:", 10);
    }
    return false;
}

int porch_admit(const struct porch *porch, int listener, uint32_t *pid)
{
    int visitor = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    struct ucred peer = {0};
    if (visitor >= 0 &&
        (getsockopt(visitor, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0 ||
         !belongs(porch, (uint32_t)peer.pid)))
        file_close(&visitor);
    *pid = (uint32_t)peer.pid;
    return visitor;
}

#include "capture/marks/porch.h"

#include <dogfish/shared.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "capture/marks/abroad.h"
#include "capture/procfs.h"

enum { MOST_ANCESTORS = 64, MOST_LOADS = 1024 };

// One process that is to find the porch.
struct visit {
    struct porch *porch;
    uint32_t pid;
    bool has_doorbell;
    bool is_rung;
    bool is_awaited;  // there is a socket where it looks by itself
    bool was_awaited; // before this visit
};

// In the network namespace of the calling thread.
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
    struct visit *visit = context;
    struct shmid_ds status;
    if (!text_starts_with(event->text, "/SYSV00000000") ||
        shmctl((int)event->map.inode, IPC_STAT, &status) != 0 ||
        status.shm_segsz != DOGFISH_DOORBELL_BYTES_ || (uint32_t)status.shm_cpid != event->pid)
        return;
    volatile uint32_t *doorbell = shmat((int)event->map.inode, NULL, 0);
    if (doorbell == (void *)-1)
        return;
    *doorbell = visit->porch->key;
    shmdt((const void *)doorbell);
    visit->is_rung = true;
}

// An event_handler, for what may be a doorbell.
static void spot_doorbell(void *context, const struct event *event)
{
    struct visit *visit = context;
    visit->has_doorbell |= text_starts_with(event->text, "/SYSV00000000") &&
                           event->map.size == (uint64_t)getpagesize();
}

static bool enter(uint32_t pid, const char *kind)
{
    AUTO_FREE char *path = memory_format("/proc/%u/ns/%s", pid, kind);
    AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    return !abroad_has_other(pid, kind) || setns(descriptor, 0) == 0;
}

// Sets `*is_old` if it listened there already.
static bool listen_abroad(struct porch *porch, uint32_t key, bool *is_old)
{
    struct stat network = {0};
    stat("/proc/thread-self/ns/net", &network);
    uint64_t place = map_pair((uint32_t)network.st_ino, key);
    *is_old = map_get(&porch->outposts, place);
    if (!*is_old && listen_for(porch, key))
        map_put(&porch->outposts, place, true);
    return map_get(&porch->outposts, place);
}

// On a thread of its own, which it leaves in the namespaces of the process. The socket comes before
// the doorbell, as a program makes its doorbell before it looks for sockets.
static void *pay_visit(void *context)
{
    struct visit *visit = context;
    struct porch *porch = visit->porch;
    if (!enter(visit->pid, "net"))
        return NULL;
    bool is_old;
    if (abroad_has_other(visit->pid, "net"))
        listen_abroad(porch, porch->key, &is_old);
    visit->is_awaited = listen_abroad(porch, DOGFISH_LAST_KEY_, &visit->was_awaited) ||
                        listen_abroad(porch, procfs_innermost_pid(visit->pid), &visit->was_awaited);
    procfs_mappings(visit->pid, spot_doorbell, visit);
    if (visit->has_doorbell && enter(visit->pid, "ipc"))
        procfs_mappings(visit->pid, ring_doorbell, visit);
    return NULL;
}

static void go_abroad(struct visit *visit)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, pay_visit, visit) == 0)
        pthread_join(thread, NULL);
}

void porch_reach(struct porch *porch, uint32_t pid)
{
    struct visit visit = {porch, pid};
    if (porch->hears_all && !abroad_has_other(pid, "net"))
        return;
    go_abroad(&visit);
    // One that is gone by now may have marked too.
    bool may_have_marked = visit.has_doorbell || !procfs_pid_namespace(pid);
    porch->has_missed |= !visit.is_awaited || (may_have_marked && !visit.was_awaited);
}

// Under -a, only the namespaces of programs that have marked are entered.
static void call_running(struct porch *porch, uint32_t pid)
{
    struct visit visit = {porch, pid};
    if (!abroad_has_other(pid, "net") && !abroad_has_other(pid, "ipc") &&
        (porch->hears_all || !abroad_has_other(pid, "pid"))) {
        procfs_mappings(pid, ring_doorbell, &visit);
        return;
    }
    procfs_mappings(pid, spot_doorbell, &visit);
    if (visit.has_doorbell || porch->target->kind == RUN_ATTACHED)
        go_abroad(&visit);
    porch->has_missed |= visit.has_doorbell && !visit.is_rung;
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
            call_running(porch, *pid);
    }
}

void porch_close(struct porch *porch)
{
    array_each (listener, porch->listeners)
        file_close(listener);
    arrfree(porch->listeners);
    map_deinit(&porch->sated);
    map_deinit(&porch->invited);
    map_deinit(&porch->outposts);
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

// An event_handler.
static void count_load(void *count, const struct event *event)
{
    *(unsigned *)count +=
        !event->map.file_offset && text_starts_with(event->text, "/memfd:dogfish-marks");
}

bool porch_has_had_enough(struct porch *porch, uint32_t pid, uint64_t shared_bytes)
{
    if (procfs_status_number(pid, "VmSize:", 10) * 1024 / MOST_LOADS < shared_bytes)
        return false;
    unsigned count = 0;
    if (!map_get(&porch->sated, pid))
        procfs_mappings(pid, count_load, &count);
    if (count >= MOST_LOADS)
        map_put(&porch->sated, pid, true);
    return map_get(&porch->sated, pid);
}

#include "capture/roots.h"

#include <sys/resource.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "capture/procfs.h"

#define CHECK_INTERVAL_NS (200 * NS_PER_MS)
// Long enough for the last events of a process to be drained, and for their frames to be flushed.
#define GRACE_NS (800 * NS_PER_MS)

// A root takes two descriptors, and all together may take a quarter of them.
enum { LIMIT_PER_ROOT = 8 };

struct held_root {
    struct root_identity identity;
    struct root *root;
    uint64_t vacated_ns; // 0 while a process lives in it
    bool is_occupied;    // while checking
};

void roots_init(struct roots *roots)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    *roots = (struct roots){.most_open = limit.rlim_cur / LIMIT_PER_ROOT};
    root_identify((uint32_t)getpid(), &roots->own);
}

static void destroy(struct held_root *held)
{
    root_release(held->root);
    free(held);
}

void roots_deinit(struct roots *roots)
{
    array_each (held, roots->held)
        destroy(*held);
    arrfree(roots->held);
    map_deinit(&roots->by_pid);
    map_deinit(&roots->departed);
}

static bool is_same(const struct root_identity *a, const struct root_identity *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

static struct held_root *hold(struct roots *roots, uint32_t tid,
                              const struct root_identity *identity)
{
    array_each (held, roots->held)
        if (is_same(&(*held)->identity, identity))
            return *held;
    struct root *root = root_hold(tid, identity);
    if (!root)
        return NULL;
    if (arrlenu(roots->held) >= roots->most_open)
        root_close(root);
    struct held_root *held = ALLOCATE(struct held_root, 1);
    *held = (struct held_root){*identity, root};
    arrput(roots->held, held);
    return held;
}

static void settle(struct roots *roots, uint32_t pid, struct held_root *held)
{
    map_remove(&roots->departed, pid);
    if (held) {
        held->vacated_ns = 0;
        map_put_pointer(&roots->by_pid, pid, held);
    } else {
        map_remove(&roots->by_pid, pid);
    }
}

static struct held_root *last_seen(const struct roots *roots, uint32_t pid)
{
    struct held_root *held = map_get_pointer(&roots->by_pid, pid);
    return held ? held : map_get_pointer(&roots->departed, pid);
}

// Returns false if the thread cannot be asked.
static bool look_up(struct roots *roots, uint32_t tid, struct held_root **held)
{
    struct root_identity identity;
    if (!root_identify(tid, &identity))
        return false;
    bool is_own = is_same(&identity, &roots->own);
    *held = is_own ? NULL : hold(roots, tid, &identity);
    return is_own || *held;
}

struct root *roots_of_event(struct roots *roots, const struct event *event)
{
    struct held_root *held = NULL;
    if (!look_up(roots, event->tid, &held) && !look_up(roots, event->pid, &held))
        held = last_seen(roots, event->pid);
    settle(roots, event->pid, held);
    return held ? held->root : NULL;
}

void roots_inherit(struct roots *roots, const struct event *event)
{
    settle(roots, event->pid, last_seen(roots, event->parent.pid));
}

// A main thread that has exited is a zombie, while the others run on.
static bool is_alive(uint32_t pid)
{
    char state = procfs_thread_state(pid);
    return state == 'Z' ? procfs_status_number(pid, "Threads:", 10) > 1 : state != '\0';
}

// One living process is enough for a root, so the dead are found only by and by.
static void find_vacated(struct roots *roots, uint64_t now_ns)
{
    map_deinit(&roots->departed);
    array_each (held, roots->held)
        (*held)->is_occupied = false;
    AUTO_ARRAY uint32_t *dead = NULL;
    for (size_t i = 0; i < roots->by_pid.capacity; i++) {
        uint32_t pid = (uint32_t)roots->by_pid.entries[i].key;
        struct held_root *held = (struct held_root *)(uintptr_t)roots->by_pid.entries[i].value;
        if (!held || held->is_occupied)
            continue;
        held->is_occupied = is_alive(pid);
        if (!held->is_occupied)
            arrput(dead, pid);
    }
    array_each (pid, dead)
        map_put(&roots->departed, *pid, map_take(&roots->by_pid, *pid));
    array_each (held, roots->held)
        if (!(*held)->is_occupied && !(*held)->vacated_ns)
            (*held)->vacated_ns = now_ns;
}

void roots_tend(struct roots *roots, uint64_t now_ns, bool is_all_named)
{
    if (now_ns >= roots->checked_ns + CHECK_INTERVAL_NS) {
        roots->checked_ns = now_ns;
        find_vacated(roots, now_ns);
    }
    for (size_t i = arrlenu(roots->held); is_all_named && i-- > 0;) {
        struct held_root *held = roots->held[i];
        if (held->vacated_ns && now_ns >= held->vacated_ns + GRACE_NS) {
            root_close(held->root);
            destroy(held);
            arrdelswap(roots->held, i);
        }
    }
}

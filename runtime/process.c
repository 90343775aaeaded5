#include "process.h"

#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "launches.h"
#include "mappings.h"
#include "next.h"
#include "sampler.h"

enum {
    SHORTEST_WAIT_NS = 50000000,
    WAIT_NS_OF_WAITER = 1000000,
    ADDRESS_SPACE_SHARE = 8, // of a limit on it, we take one part in this many
};

extern void *__libc_stack_end;
extern HIDDEN const ElfW(Ehdr) __ehdr_start;

static const int loader_at_rest = RT_CONSISTENT;

struct process process = {.watch = WATCH_ALL, .loader_state = &loader_at_rest, .generation = 1};

// We start before libc has set `environ`.
static const char *find_setting(void)
{
    char **arguments = (char **)__libc_stack_end + 1;
    char **entry = environ ? environ : arguments + *(long *)__libc_stack_end + 1;
    for (; *entry; entry++)
        if (strncmp(*entry, RUNTIME_VARIABLE "=", sizeof RUNTIME_VARIABLE) == 0)
            return *entry;
    return "";
}

static long receive_descriptor(long channel)
{
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(int))];
    } control = {0};
    char byte;
    struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    long result;
    while ((result = SYSTEM(recvmsg, channel, &message, MSG_CMSG_CLOEXEC)) == -EINTR)
        ;
    int descriptor = -1;
    if (result == 1 && control.header.cmsg_type == SCM_RIGHTS)
        memcpy(&descriptor, CMSG_DATA(&control.header), sizeof descriptor);
    return descriptor;
}

// Once the recorder is gone anybody can take its socket's name, so the owner is checked.
static long fetch_memory(const char *name, const char *secret, uid_t owner)
{
    struct sockaddr_un address = {AF_UNIX};
    memcpy(address.sun_path + 1, name, RUNTIME_TOKEN_BYTES);
    size_t size = offsetof(struct sockaddr_un, sun_path) + 1 + RUNTIME_TOKEN_BYTES;
    long channel = SYSTEM(socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC);
    struct ucred peer = {0};
    socklen_t peer_size = sizeof peer;
    bool is_ours =
        SYSTEM(connect, channel, &address, size) == 0 &&
        SYSTEM(getsockopt, channel, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size) == 0 &&
        (peer.uid == owner || peer.uid == geteuid()) &&
        SYSTEM(sendto, channel, secret, RUNTIME_TOKEN_BYTES, MSG_NOSIGNAL) == RUNTIME_TOKEN_BYTES;
    long descriptor = is_ours ? receive_descriptor(channel) : -1;
    SYSTEM(close, channel);
    return descriptor;
}

// Rings become accessible as they are claimed, so that mlockall does not fill them all.
static struct runtime_shared *map_memory(long descriptor)
{
    struct rlimit limit = {RLIM_INFINITY};
    SYSTEM(getrlimit, RLIMIT_AS, &limit);
    uint32_t ring_count = runtime_rings_within(limit.rlim_cur / ADDRESS_SPACE_SHARE);
    size_t size = runtime_ring_offset(ring_count ? ring_count : ++ring_count);
    long start = SYSTEM(mmap, 0, size, PROT_NONE, MAP_SHARED | MAP_NORESERVE, descriptor);
    size_t read_only = offsetof(struct runtime_shared, doorbell);
    if (start < 0 || SYSTEM(mprotect, start, read_only, PROT_READ) < 0 ||
        SYSTEM(mprotect, start + (long)read_only, sizeof(struct runtime_shared) - read_only,
               PROT_READ | PROT_WRITE) < 0)
        return NULL;
    SYSTEM(madvise, start, size, MADV_DONTDUMP);
    struct runtime_shared *shared = (struct runtime_shared *)start;
    process.ring_count =
        ring_count < shared->recorder.ring_count ? ring_count : shared->recorder.ring_count;
    return shared;
}

static struct runtime_shared *connect_to_recorder(void)
{
    const char *setting = find_setting();
    size_t length = strlen(setting);
    size_t uid_offset = sizeof RUNTIME_VARIABLE + (size_t)2 * (RUNTIME_TOKEN_BYTES + 1);
    if (length <= uid_offset || length >= sizeof process.setting)
        return NULL;
    memcpy(process.setting, setting, length);
    const char *name = process.setting + sizeof RUNTIME_VARIABLE;
    const char *next_field = process.setting + uid_offset;
    uid_t owner = 0;
    for (; *next_field && *next_field != ':'; next_field++)
        owner = owner * 10 + (uid_t)(*next_field - '0');
    process.library = next_field + 1;
    process.start_uid = geteuid();

    long descriptor = fetch_memory(name, name + RUNTIME_TOKEN_BYTES + 1, owner);
    process.lifetime = descriptor < 0 ? NULL : system_map_private(sizeof *process.lifetime);
    struct runtime_shared *shared = process.lifetime ? map_memory(descriptor) : NULL;
    SYSTEM(close, descriptor);
    return shared;
}

// A program that refers to `_r_debug` has a copy of it, which the loader does not keep current.
static const volatile int *find_loader_state(void)
{
    const struct r_debug *debug = &_r_debug;
    for (const ElfW(Dyn) *entry = debug->r_map ? debug->r_map->l_ld : NULL; entry && entry->d_tag;
         entry++)
        if (entry->d_tag == DT_DEBUG && entry->d_un.d_ptr)
            debug = (const struct r_debug *)entry->d_un.d_ptr;
    return (const volatile int *)&debug->r_state;
}

static void note_pid(void)
{
    process.lifetime->pid = (uint32_t)SYSTEM(getpid);
}

// It runs before there is a second thread, since starting one allocates.
void process_start_now(void)
{
    if (process.is_starting)
        return;
    process.is_starting = true;
    int saved_errno = errno;
    struct allocator_facts facts = next_find_all();
    // A sanitizer may start at our first call of libc, and allocate. That passes through unseen.
    process.is_started = true;
    struct runtime_shared *shared = connect_to_recorder();
    if (shared) {
        process.sample_bytes = shared->recorder.sample_bytes;
        process.has_cycle_stamps = shared->recorder.has_cycle_stamps;
        process.follows_glibc = facts.is_glibc && !process.sample_bytes;
        process.has_own_malloc = facts.is_hidden_by_program;
        process.loader_state = find_loader_state();
        process.runtime_base = (uint64_t)&__ehdr_start;
        note_pid();
        pthread_atfork(NULL, NULL, note_pid);
        mappings_start();
        launches_report_arrival(shared);
    }
    process.shared = shared;
    process.watch = shared && !process.sample_bytes ? WATCH_ALL : 0;
    sampler_bytes_left = 0;
    errno = saved_errno;
}

bool process_is_recorder_alive(void)
{
    const struct runtime_shared *shared = process.shared;
    if (shared && shared->recorder.state != RUNTIME_ENDED &&
        !runtime_life_has_ended(&shared->recorder.life))
        return true;
    process.shared = NULL;
    process.watch = 0;
    return false;
}

void process_call_recorder(struct runtime_shared *shared)
{
    shared->doorbell++;
    if (shared->is_asleep)
        SYSTEM(futex, &shared->doorbell, FUTEX_WAKE, 1);
}

// Thousands of threads that each woke often to see if the recorder lives would starve it.
bool process_wait(struct runtime_shared *shared, _Atomic uint32_t *futex, uint32_t value)
{
    if (!process_is_recorder_alive())
        return false;
    uint64_t most_ns =
        SHORTEST_WAIT_NS + (uint64_t)WAIT_NS_OF_WAITER * process.lifetime->waiter_count++;
    uint64_t start_ns = system_now_ns();
    SYSTEM(futex, futex, FUTEX_WAIT, value,
           (&(struct timespec){(time_t)(most_ns / 1000000000), (long)(most_ns % 1000000000)}));
    shared->held_ns += system_now_ns() - start_ns;
    process.lifetime->waiter_count--;
    return true;
}

// The loader frees its notes of a library after it has unmapped it, however it came to be unloaded.
// No stack runs through that code any more, so its rules are dropped just once, afterwards.
void process_follow_loader(void)
{
    if (*process.loader_state == RT_DELETE) {
        process.watch |= WATCH_UNLOAD;
    } else if (process.watch & WATCH_UNLOAD) {
        process.generation++;
        process.watch &= (uint8_t)~WATCH_UNLOAD;
    }
}

// AddressSanitizer refuses to start behind another library, unless it is told that this is meant.
EXPORT const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}

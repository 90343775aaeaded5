/* Part of dogfish.h: finds a recorder. It makes its system calls itself, so that it needs no header
 * or feature macro of the program's, keeps errno, and is no cancellation point. */
#pragma once

#include "shared.h"

#define DOGFISH_COLD_ __attribute__((noinline, cold, unused)) static
/* One for each executable or library, whichever of its files comes first. */
#define DOGFISH_ONE_ __attribute__((weak, visibility("hidden")))
#define DOGFISH_LOAD_(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define DOGFISH_STORE_(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#define DOGFISH_CALL_(name, a, b, c) \
    dogfish_call_(DOGFISH_SYS_##name##_, (long)(a), (long)(b), (long)(c), 0, 0)

/* Linux's numbers on x86-64. */
enum {
    DOGFISH_SYS_READ_ = 0,
    DOGFISH_SYS_OPEN_ = 2,
    DOGFISH_SYS_CLOSE_ = 3,
    DOGFISH_SYS_LSEEK_ = 8,
    DOGFISH_SYS_MMAP_ = 9,
    DOGFISH_SYS_MPROTECT_ = 10,
    DOGFISH_SYS_MADVISE_ = 28,
    DOGFISH_SYS_SHMGET_ = 29,
    DOGFISH_SYS_SHMAT_ = 30,
    DOGFISH_SYS_SHMCTL_ = 31,
    DOGFISH_SYS_NANOSLEEP_ = 35,
    DOGFISH_SYS_GETPID_ = 39,
    DOGFISH_SYS_SOCKET_ = 41,
    DOGFISH_SYS_CONNECT_ = 42,
    DOGFISH_SYS_RECVMSG_ = 47,
    DOGFISH_SYS_SETSOCKOPT_ = 54,
    DOGFISH_SYS_GETSOCKOPT_ = 55,
    DOGFISH_SYS_SHMDT_ = 67,
    DOGFISH_SYS_GETEUID_ = 107,
    DOGFISH_SYS_GETTID_ = 186,
    DOGFISH_SYS_CLOCK_GETTIME_ = 228,
    DOGFISH_EINTR_ = 4,
    DOGFISH_CLOEXEC_ = 02000000,
    DOGFISH_AF_UNIX_ = 1,
    DOGFISH_SEQPACKET_ = 5,
    DOGFISH_SOL_SOCKET_ = 1,
    DOGFISH_SO_PEERCRED_ = 17,
    DOGFISH_SO_RCVTIMEO_ = 20,
    DOGFISH_SO_SNDTIMEO_ = 21,
    DOGFISH_MSG_CMSG_CLOEXEC_ = 0x40000000,
    DOGFISH_READ_ONLY_ = 1,
    DOGFISH_READ_WRITE_ = 3,
    DOGFISH_MAP_SHARED_NORESERVE_ = 0x4001,
    DOGFISH_MAP_ZEROS_IN_PLACE_ = 0x32,
    DOGFISH_MADV_DONTDUMP_ = 16,
    DOGFISH_MADV_POPULATE_WRITE_ = 23,
    DOGFISH_IPC_CREAT_ = 01000,
    DOGFISH_SEEK_END_ = 2,
    DOGFISH_MONOTONIC_ = 1
};

/* Returns the result, or the negated error number. */
static __inline__ long dogfish_call_(long number, long a, long b, long c, long d, long e)
{
    __asm__ __volatile__("{movq %4, %%r10; movq %5, %%r8; xorl %%r9d, %%r9d|mov r10, %4; mov r8, "
                         "%5; xor r9d, r9d}; syscall"
                         : "+a"(number)
                         : "D"(a), "S"(b), "d"(c), "r"(d), "r"(e)
                         : "rcx", "r8", "r9", "r10", "r11", "memory");
    return number;
}

static __inline__ uint64_t dogfish_now_ns_(void)
{
    long now[2] = {0, 0};
    DOGFISH_CALL_(CLOCK_GETTIME, DOGFISH_MONOTONIC_, now, 0);
    return (uint64_t)now[0] * 1000000000 + (uint64_t)now[1];
}

static __inline__ void dogfish_nap_(long ns)
{
    long time[2] = {0, 0};
    time[1] = ns;
    DOGFISH_CALL_(NANOSLEEP, time, 0, 0);
}

/* Each of these returns the new end. */
static __inline__ char *dogfish_put_text_(char *end, const char *text)
{
    while (*text)
        *end++ = *text++;
    return end;
}

static __inline__ char *dogfish_put_number_(char *end, uint32_t number)
{
    uint32_t unit = 1;
    while (number / unit >= 10)
        unit *= 10;
    for (; unit; unit /= 10)
        *end++ = (char)('0' + number / unit % 10);
    return end;
}

/* 0 if it has none. The line is "PID (NAME) STATE PARENT ...", and the name may hold anything. */
DOGFISH_COLD_ uint32_t dogfish_parent_of_(uint32_t pid)
{
    char text[128] = {0};
    long file, size, at, name_end = 0;
    uint32_t parent = 0;
    dogfish_put_text_(dogfish_put_number_(dogfish_put_text_(text, "/proc/"), pid), "/stat");
    file = DOGFISH_CALL_(OPEN, text, DOGFISH_CLOEXEC_, 0);
    size = DOGFISH_CALL_(READ, file, text, sizeof text);
    DOGFISH_CALL_(CLOSE, file, 0, 0);
    for (at = 0; at < size; at++)
        name_end = text[at] == ')' ? at : name_end;
    for (at = name_end + 4; at < size && text[at] >= '0' && text[at] <= '9'; at++)
        parent = parent * 10 + (uint32_t)(text[at] - '0');
    return parent;
}

/* A descriptor of the memory, or a negative number. `pid` becomes ours as the recorder sees it. */
DOGFISH_COLD_ long dogfish_fetch_memory_(uint32_t key, uint32_t *pid)
{
    struct {
        uint16_t family;
        char name[48];
    } address = {DOGFISH_AF_UNIX_, {0}};
    struct {
        uint32_t pid, uid, gid;
    } peer = {0, 0, 0};
    struct {
        size_t size;
        int level, type, descriptor;
    } control = {0, 0, 0, -1};
    long patience[2] = {2, 0}, part[2] = {0, sizeof *pid}, message[7] = {0}, result = -1;
    uint32_t peer_size = sizeof peer;
    char *end =
        dogfish_put_number_(dogfish_put_text_(address.name + 1, DOGFISH_SOCKET_PREFIX_), key);
    long channel =
        DOGFISH_CALL_(SOCKET, DOGFISH_AF_UNIX_, DOGFISH_SEQPACKET_ | DOGFISH_CLOEXEC_, 0);
    dogfish_call_(DOGFISH_SYS_SETSOCKOPT_, channel, DOGFISH_SOL_SOCKET_, DOGFISH_SO_SNDTIMEO_,
                  (long)patience, sizeof patience);
    /* Anybody can take a socket's name, so only our own user and root are listened to. */
    if (DOGFISH_CALL_(CONNECT, channel, &address, end - (char *)&address) == 0 &&
        dogfish_call_(DOGFISH_SYS_GETSOCKOPT_, channel, DOGFISH_SOL_SOCKET_, DOGFISH_SO_PEERCRED_,
                      (long)&peer, (long)&peer_size) == 0 &&
        (peer.uid == 0 || (long)peer.uid == DOGFISH_CALL_(GETEUID, 0, 0, 0))) {
        dogfish_call_(DOGFISH_SYS_SETSOCKOPT_, channel, DOGFISH_SOL_SOCKET_, DOGFISH_SO_RCVTIMEO_,
                      (long)patience, sizeof patience);
        /* A struct iovec, and a struct msghdr. */
        part[0] = (long)pid;
        message[2] = (long)part;
        message[3] = 1;
        message[4] = (long)&control;
        message[5] = sizeof control;
        do
            result = DOGFISH_CALL_(RECVMSG, channel, message, DOGFISH_MSG_CMSG_CLOEXEC_);
        while (result == -DOGFISH_EINTR_);
    }
    DOGFISH_CALL_(CLOSE, channel, 0, 0);
    return result > 0 ? control.descriptor : -1;
}

/* NULL if no recorder has that key. Rings become accessible as they are claimed, so that mlockall
 * does not fill them all. */
DOGFISH_COLD_ struct dogfish_shared_ *dogfish_connect_(uint32_t key, uint32_t *pid)
{
    long memory = dogfish_fetch_memory_(key, pid), size, start;
    size_t own_page = offsetof(struct dogfish_shared_, request);
    if (memory < 0)
        return NULL;
    size = DOGFISH_CALL_(LSEEK, memory, 0, DOGFISH_SEEK_END_);
    start = dogfish_call_(DOGFISH_SYS_MMAP_, 0, size, 0, DOGFISH_MAP_SHARED_NORESERVE_, memory);
    DOGFISH_CALL_(CLOSE, memory, 0, 0);
    if (start < 0 || DOGFISH_CALL_(MPROTECT, start, own_page, DOGFISH_READ_ONLY_) < 0 ||
        DOGFISH_CALL_(MPROTECT, start + (long)own_page, sizeof(struct dogfish_shared_) - own_page,
                      DOGFISH_READ_WRITE_) < 0)
        return NULL;
    DOGFISH_CALL_(MADVISE, start, size, DOGFISH_MADV_DONTDUMP_);
    return (struct dogfish_shared_ *)start;
}

/* NULL if the system has no room for one. */
DOGFISH_COLD_ uint32_t *dogfish_make_doorbell_(void)
{
    long id = DOGFISH_CALL_(SHMGET, 0, DOGFISH_DOORBELL_BYTES_, DOGFISH_IPC_CREAT_ | 0600);
    long start = id < 0 ? -1 : DOGFISH_CALL_(SHMAT, id, 0, 0);
    if (id >= 0)
        DOGFISH_CALL_(SHMCTL, id, 0, 0); /* to be removed when nobody has it attached */
    return start < 0 ? NULL : (uint32_t *)start;
}

static __inline__ int dogfish_is_listening_(const struct dogfish_shared_ *shared)
{
    return shared && DOGFISH_LOAD_(shared->gate) != DOGFISH_GATE_ENDED_ &&
           DOGFISH_LOAD_(shared->life.owner) & 0x3fffffff;
}

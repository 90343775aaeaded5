// Makes calls that a stop would break, while a child sends it a stream of signals that it ignores.
// Each must end as it does for a program that nobody traces, with its registers as they were.
// The argument names a group of them. It aborts at the first that does not.
#include "spin.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/aio_abi.h>
#include <linux/filter.h>
#include <linux/io_uring.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/sem.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

enum { TIMEOUT_MS = 20, SIZE = 1 << 20, THIRD = SIZE / 3 };

static const struct timespec timeout = {0, TIMEOUT_MS * 1000000L};
static unsigned char data[SIZE], copy[SIZE];
static struct epoll_event event;
static int epoll;

#define CALL(...) CALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define CALL_PADDED(name, a, b, c, d, e, f, ...) \
    call(SYS_##name, (long[]){(long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f)})

FRAME long call(long number, const long *given)
{
    register long fourth __asm__("r10") = given[3];
    register long fifth __asm__("r8") = given[4];
    register long sixth __asm__("r9") = given[5];
    long first = given[0], second = given[1], third = given[2];
    __asm__ volatile("syscall"
                     : "+a"(number), "+D"(first), "+S"(second), "+d"(third), "+r"(fourth),
                       "+r"(fifth), "+r"(sixth)
                     :
                     : "rcx", "r11", "memory");
    long after[] = {first, second, third, fourth, fifth, sixth};
    CHECK(memcmp(after, given, sizeof after) == 0);
    return number;
}

static long long now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

// The kernel's own time-outs of sockets and semaphores count in ticks.
#define TIMES_OUT(result, ...)                                  \
    do {                                                        \
        long long start_us = now_us();                          \
        CHECK(CALL(__VA_ARGS__) == (result));                   \
        CHECK(now_us() - start_us >= TIMEOUT_MS * 1000 - 4000); \
    } while (0)

// Returns 0 in the child, which ends with its parent.
static pid_t start_child(void)
{
    pid_t child = fork();
    CHECK(child >= 0 && (child || prctl(PR_SET_PDEATHSIG, SIGKILL) == 0));
    return child;
}

static pid_t pester(int signal, useconds_t pause_us)
{
    pid_t parent = getpid(), child = start_child();
    while (!child && usleep(pause_us) == 0)
        kill(parent, signal);
    return child;
}

static void await(pid_t child)
{
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void set_timeouts(int socket)
{
    struct timeval time = {0, TIMEOUT_MS * 1000L};
    CHECK(setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &time, sizeof time) == 0);
    CHECK(setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &time, sizeof time) == 0);
}

static void wait_on_sockets(void)
{
    int ends[2];
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    set_timeouts(ends[0]);
    TIMES_OUT(-EAGAIN, read, ends[0], copy, 1);
    TIMES_OUT(-EAGAIN, recvfrom, ends[0], copy, 1);
    long sent = CALL(write, ends[0], data, SIZE);
    CHECK(sent > 0 && sent < SIZE);
    TIMES_OUT(-EAGAIN, sendto, ends[0], data, SIZE);

    struct sockaddr_un address = {AF_UNIX, ""};
    socklen_t size = sizeof address;
    int server = socket(AF_UNIX, SOCK_STREAM, 0), first = socket(AF_UNIX, SOCK_STREAM, 0);
    int second = socket(AF_UNIX, SOCK_STREAM, 0);
    CHECK(CALL(bind, server, &address, sizeof address.sun_family) == 0 && listen(server, 0) == 0);
    CHECK(CALL(getsockname, server, &address, &size) == 0);
    set_timeouts(server);
    set_timeouts(second);
    TIMES_OUT(-EAGAIN, accept, server, NULL);
    CHECK(CALL(connect, first, &address, size) == 0);
    TIMES_OUT(-EAGAIN, connect, second, &address, size);
}

// A kernel may lack these, and a container may forbid them.
static void wait_on_queues(void)
{
    int semaphore = semget(IPC_PRIVATE, 1, 0600);
    if (semaphore >= 0) {
        struct sembuf take = {0, -1, 0};
        long result = CALL(semtimedop, semaphore, &take, 1, &timeout);
        CHECK(semctl(semaphore, 0, IPC_RMID) == 0 && result == -EAGAIN);
    }
    aio_context_t context = 0;
    if (CALL(io_setup, 1, &context) == 0) {
        TIMES_OUT(0, io_getevents, context, 1, 1, copy, &timeout);
        TIMES_OUT(0, io_pgetevents, context, 1, 1, copy, &timeout);
    }
    struct io_uring_params parameters = {0};
    struct io_uring_getevents_arg extra = {.ts = (unsigned long)&timeout};
    long ring = CALL(io_uring_setup, 1, &parameters);
    if (ring >= 0 && parameters.features & IORING_FEAT_EXT_ARG)
        TIMES_OUT(-ETIME, io_uring_enter, ring, 0, 1, IORING_ENTER_GETEVENTS | IORING_ENTER_EXT_ARG,
                  &extra, sizeof extra);
}

FRAME void waits(void)
{
    sigset_t set;
    sigemptyset(&set);
    pester(SIGWINCH, 2000);
    TIMES_OUT(0, epoll_wait, epoll, &event, 1, TIMEOUT_MS);
    TIMES_OUT(0, epoll_pwait, epoll, &event, 1, TIMEOUT_MS, &set, 8);
    if (CALL(epoll_pwait2, -1, NULL) != -ENOSYS)
        TIMES_OUT(0, epoll_pwait2, epoll, &event, 1, &timeout);
    TIMES_OUT(-EAGAIN, rt_sigtimedwait, &set, NULL, &timeout, 8);
    TIMES_OUT(0, nanosleep, &timeout);
    TIMES_OUT(0, poll, NULL, 0, TIMEOUT_MS);
    wait_on_sockets();
    wait_on_queues();
}

static pid_t start_reader(int end)
{
    pid_t child = start_child();
    for (long done = 0, count; !child && done < SIZE; done += count) {
        usleep(done % THIRD < 4096 ? 3000 : 0);
        CHECK((count = read(end, copy + done, (size_t)(SIZE - done))) > 0);
    }
    if (!child)
        _exit(memcmp(copy, data, SIZE) != 0);
    return child;
}

#define SENDS_ALL(other_end, ...)               \
    do {                                        \
        pid_t reader = start_reader(other_end); \
        CHECK(CALL(__VA_ARGS__) == SIZE);       \
        await(reader);                          \
    } while (0)

static void connect_by_tcp(int *ends)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int server = socket(AF_INET, SOCK_STREAM, 0), room = 100000;
    CHECK(setsockopt(server, SOL_SOCKET, SO_SNDBUF, &room, sizeof room) == 0);
    CHECK(CALL(bind, server, &address, size) == 0 && listen(server, 1) == 0);
    CHECK(CALL(getsockname, server, &address, &size) == 0);
    CHECK(CALL(connect, ends[0] = socket(AF_INET, SOCK_STREAM, 0), &address, size) == 0);
    CHECK((ends[1] = accept(server, NULL, NULL)) >= 0);
}

static void receive_all(const int *ends, long number, void *place, long third, long fourth)
{
    pid_t writer = start_child();
    for (long part = 0; !writer && part < 4; part++, usleep(4000))
        CHECK(write(ends[1], data + part * SIZE / 4, SIZE / 4) == SIZE / 4);
    if (!writer)
        _exit(0);
    memset(copy, 0, SIZE);
    CHECK(call(number, (long[]){ends[0], (long)place, third, fourth, 0, 0}) == SIZE);
    CHECK(memcmp(copy, data, SIZE) == 0);
    await(writer);
}

FRAME void transfers(void)
{
    struct iovec parts[] = {{data, THIRD}, {NULL, 0}, {data + THIRD, SIZE - THIRD}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = 3};
    int ends[2], file = open(".", O_TMPFILE | O_RDWR, 0600);
    CHECK(write(file, data, SIZE) == SIZE && lseek(file, 0, SEEK_SET) == 0 && pipe(ends) == 0);
    pester(SIGWINCH, 1000);
    SENDS_ALL(ends[0], write, ends[1], data, SIZE);
    SENDS_ALL(ends[0], writev, ends[1], parts, 3);
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    SENDS_ALL(ends[0], sendmsg, ends[1], &message);
    receive_all(ends, SYS_recvfrom, copy, SIZE, MSG_WAITALL);
    connect_by_tcp(ends);
    SENDS_ALL(ends[0], sendto, ends[1], data, SIZE);
    SENDS_ALL(ends[0], sendfile, ends[1], file, NULL, SIZE);
    CHECK(parts[0].iov_base == data && parts[2].iov_len == SIZE - THIRD);
    parts[0].iov_base = copy;
    parts[2].iov_base = copy + THIRD;
    receive_all(ends, SYS_recvmsg, &message, MSG_WAITALL, 0);

    struct termios raw;
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    CHECK(terminal >= 0 && unlockpt(terminal) == 0);
    CHECK((ends[1] = open(ptsname(terminal), O_RDWR | O_NOCTTY)) >= 0);
    CHECK(tcgetattr(ends[1], &raw) == 0);
    cfmakeraw(&raw);
    CHECK(tcsetattr(ends[1], TCSANOW, &raw) == 0);
    SENDS_ALL(terminal, write, ends[1], data, SIZE);

    for (int i = 0; i < 20; i++) {
        int folder = open("/usr/bin", O_RDONLY);
        CHECK(CALL(getdents64, folder, copy, SIZE) > 0);
        CHECK(CALL(getdents64, folder, copy, SIZE) == 0 && close(folder) == 0);
    }

    int zero = open("/dev/zero", O_RDONLY), random = open("/dev/urandom", O_RDONLY);
    for (int i = 0; i < 5; i++) {
        CHECK(CALL(getrandom, copy, SIZE) == SIZE && CALL(read, random, copy, SIZE) == SIZE);
        CHECK(CALL(read, zero, copy, SIZE) == SIZE);
        CHECK(!copy[0] && memcmp(copy, copy + 1, SIZE - 1) == 0);
    }
}

static void handle(int signal)
{
    (void)signal;
}

// What a handler or job control breaks must stay broken.
FRAME void signals(void)
{
    int ends[2];
    CHECK(pipe(ends) == 0);
    CHECK(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_RESTART},
                    NULL) == 0);
    pester(SIGWINCH, 1000);
    pid_t sender = pester(SIGUSR1, 10000);
    CHECK(CALL(epoll_wait, epoll, &event, 1, -1) == -EINTR);
    CHECK(CALL(epoll_wait, epoll, &event, 1, 100000) == -EINTR);
    CHECK(CALL(write, ends[1], data, SIZE) == fcntl(ends[1], F_GETPIPE_SZ));
    kill(sender, SIGKILL);
    waitpid(sender, NULL, 0);
    pester(SIGSTOP, 10000);
    pester(SIGCONT, 7000);
    CHECK(CALL(epoll_wait, epoll, &event, 1, 100000) == -EINTR);
}

// One signal comes late in a wait, and a deadline of our own well before twice that time.
FRAME void late_signal(void)
{
    int ends[2];
    CHECK(pipe(ends) == 0);
    CHECK(epoll_ctl(epoll, EPOLL_CTL_ADD, ends[0], &(struct epoll_event){EPOLLIN, {0}}) == 0);
    pid_t parent = getpid();
    if (!start_child())
        _exit(usleep(450000) || kill(parent, SIGWINCH) || usleep(450000) || write(ends[1], "", 1));
    long long start_us = now_us();
    CHECK(CALL(epoll_wait, epoll, &event, 1, 500) == 0 && now_us() - start_us >= 500000);
}

// Says its pid, and then writes all its data to the standard error.
FRAME void one_write(void)
{
    CHECK(dprintf(STDOUT_FILENO, "%d\n", getpid()) > 0);
    CHECK(CALL(write, STDERR_FILENO, data, SIZE) == SIZE);
}

// Says its pid, and then waits for its input.
FRAME void one_wait(void)
{
    CHECK(epoll_ctl(epoll, EPOLL_CTL_ADD, 0, &(struct epoll_event){EPOLLIN, {0}}) == 0);
    CHECK(dprintf(STDOUT_FILENO, "%d\n", getpid()) > 0);
    CHECK(CALL(epoll_wait, epoll, &event, 1, -1) == 1);
}

// Runs a command as Docker does, which keeps other processes' descriptors from it.
static void deny_descriptors(char **command)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_pidfd_getfd, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}) == 0);
    CHECK(execvp(command[0], command) == 0);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } groups[] = {{"waits", waits},      {"transfers", transfers}, {"signals", signals},
                  {"late", late_signal}, {"one-write", one_write}, {"one-wait", one_wait}};
    if (argc > 2)
        deny_descriptors(argv + 2);
    for (size_t i = 0; i < SIZE; i++)
        data[i] = (unsigned char)('a' + i % 23);
    CHECK((epoll = epoll_create1(0)) >= 0);
    for (size_t i = 0; argc == 2 && i < sizeof groups / sizeof *groups; i++) {
        if (strcmp(argv[1], groups[i].name) == 0) {
            groups[i].run();
            return puts("undisturbed") < 0;
        }
    }
    return 2;
}

#include "capture/ptrace/blocking_calls.h"

#include <errno.h>
#include <linux/major.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <sys/xattr.h>

#include "base/clock.h"
#include "base/file.h"
#include "capture/calls/code_memory.h"

enum { MOST_TRANSFER_BYTES = 0x7ffff000, MOST_TIMEOUT_SECONDS = 1 << 30 };
// Flags of io_uring_enter, some of them newer than the headers that we may be built with.
enum { RING_EXTENDED = 1 << 3, RING_ABSOLUTE = 1 << 5, RING_REGISTERED_WAIT = 1 << 6 };

static const struct blocking_call calls[] = {
    {SYS_read, TIMEOUT_OF_RECEIVING, 0, EAGAIN, DATA_BUFFER},
    {SYS_write, TIMEOUT_OF_SENDING, 0, EAGAIN, DATA_BUFFER},
    {SYS_readv, TIMEOUT_OF_RECEIVING, 0, EAGAIN, DATA_VECTOR},
    {SYS_writev, TIMEOUT_OF_SENDING, 0, EAGAIN, DATA_VECTOR},
    {SYS_pread64, TIMEOUT_OF_RECEIVING, 0, EAGAIN, DATA_BUFFER},
    {SYS_preadv, TIMEOUT_OF_RECEIVING, 0, EAGAIN, DATA_VECTOR},
    {SYS_preadv2, TIMEOUT_OF_RECEIVING, 0, EAGAIN, DATA_VECTOR},
    {SYS_pwritev2, TIMEOUT_OF_SENDING, 0, EAGAIN, DATA_VECTOR},
    {SYS_recvfrom, TIMEOUT_OF_RECEIVING, 0, EAGAIN, DATA_BUFFER, 3},
    {SYS_sendto, TIMEOUT_OF_SENDING, 0, EAGAIN, DATA_BUFFER, 3},
    {SYS_recvmsg, TIMEOUT_OF_RECEIVING, 0, EAGAIN, DATA_MESSAGE, 2},
    {SYS_sendmsg, TIMEOUT_OF_SENDING, 0, EAGAIN, DATA_MESSAGE, 2},
    {SYS_recvmmsg, TIMEOUT_OF_RECEIVING, 0, EAGAIN, DATA_BATCH},
    {SYS_sendmmsg, TIMEOUT_OF_SENDING, 0, EAGAIN, DATA_BATCH},
    {SYS_sendfile, TIMEOUT_OF_SENDING, 0, EAGAIN, DATA_FILE},
    {SYS_accept, TIMEOUT_OF_RECEIVING, 0, EAGAIN},
    {SYS_accept4, TIMEOUT_OF_RECEIVING, 0, EAGAIN},
    {SYS_connect, TIMEOUT_OF_SENDING, 0, EINPROGRESS},
    {SYS_getdents64, .data = DATA_BUFFER},
    {SYS_getrandom, .data = DATA_RANDOM},
    {SYS_epoll_wait, TIMEOUT_MILLISECONDS, 3},
    {SYS_epoll_pwait, TIMEOUT_MILLISECONDS, 3},
    {SYS_epoll_pwait2, TIMEOUT_POINTER, 3},
    {SYS_rt_sigtimedwait, TIMEOUT_POINTER, 2, EAGAIN},
    {SYS_semop},
    {SYS_semtimedop, TIMEOUT_POINTER, 3, EAGAIN},
    {SYS_io_getevents, TIMEOUT_POINTER, 4, 0, DATA_BATCH},
    {SYS_io_pgetevents, TIMEOUT_POINTER, 4, 0, DATA_BATCH},
    {SYS_io_uring_enter, TIMEOUT_OF_RING, 4, ETIME, DATA_BATCH},
};

const struct blocking_call *blocking_call_find(int number)
{
    number = call_number_widen(number);
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (calls[i].number == number)
            return &calls[i];
    return NULL;
}

bool blocking_call_bears_stop(int number, const uint64_t *arguments, bool knows_start)
{
    static const uint16_t resumed[] = {
        SYS_futex,  SYS_nanosleep,       SYS_clock_nanosleep, SYS_poll,
        SYS_ppoll,  SYS_select,          SYS_pselect6,        SYS_wait4,
        SYS_waitid, SYS_pause,           SYS_flock,           SYS_fcntl,
        SYS_open,   SYS_openat,          SYS_rt_sigsuspend,   SYS_msgrcv,
        SYS_msgsnd, SYS_mq_timedreceive, SYS_mq_timedsend,    SYS_restart_syscall,
    };
    for (size_t i = 0; i < COUNT_OF(resumed); i++)
        if (resumed[i] == number)
            return true;
    const struct blocking_call *call = blocking_call_find(number);
    if (!call || call->data == DATA_BATCH ||
        (call->data == DATA_MESSAGE && arguments[call->flags_argument] & MSG_WAITALL))
        return false;
    uint64_t timeout = arguments[call->argument];
    bool has_timeout = call->timeout == TIMEOUT_MILLISECONDS
                           ? (int)timeout >= 0
                           : call->timeout == TIMEOUT_POINTER && timeout;
    return knows_start || !has_timeout;
}

uint64_t blocking_call_timeout_ns(const struct blocking_call *call, const struct call_site *site,
                                  int memory)
{
    uint64_t value = site->arguments[call->argument];
    if (call->timeout == TIMEOUT_MILLISECONDS)
        return (int)value < 0 ? NO_TIMEOUT : (uint32_t)value * NS_PER_MS;
    if (call->timeout == TIMEOUT_OF_RING) {
        uint64_t flags = site->arguments[3];
        if ((flags & (RING_EXTENDED | RING_ABSOLUTE | RING_REGISTERED_WAIT)) != RING_EXTENDED ||
            !code_memory_read(memory, value + 2 * sizeof value, sizeof value, &value))
            return NO_TIMEOUT;
    }
    struct timespec time;
    return call->timeout && value && code_memory_read(memory, value, sizeof time, &time) &&
                   time.tv_sec < MOST_TIMEOUT_SECONDS
               ? clock_timespec_ns(time)
               : NO_TIMEOUT;
}

static enum file_kind kind_of_socket(const char *path)
{
    static const struct {
        const char *protocol;
        enum file_kind kind;
    } kinds[] = {
        {"TCP", FILE_TCP},     {"TCPv6", FILE_TCP},          {"MPTCP", FILE_TCP},
        {"MPTCPv6", FILE_TCP}, {"UNIX", FILE_LOCAL_PACKETS}, {"UNIX-STREAM", FILE_LOCAL_STREAM},
    };
    char protocol[32] = {0};
    getxattr(path, "system.sockprotoname", protocol, sizeof protocol - 1);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strcmp(protocol, kinds[i].protocol) == 0)
            return kinds[i].kind;
    return FILE_OTHER_SOCKET;
}

static enum file_kind kind_of_device(dev_t device)
{
    enum { ZERO = 1 << 5, FULL = 1 << 7, RANDOM = 1 << 8, URANDOM = 1 << 9 };
    enum { SERIAL_MODEM_MAJOR = 166, SERIAL_USB_MAJOR = 188 };
    unsigned family = major(device);
    if (family == MEM_MAJOR && minor(device) < 32 &&
        1U << minor(device) & (ZERO | FULL | RANDOM | URANDOM))
        return FILE_ENDLESS;
    return family == TTY_MAJOR || family == TTYAUX_MAJOR || family == SERIAL_MODEM_MAJOR ||
                   family == SERIAL_USB_MAJOR ||
                   family - UNIX98_PTY_SLAVE_MAJOR < UNIX98_PTY_MAJOR_COUNT
               ? FILE_PIPE_OR_TERMINAL
               : FILE_OTHER;
}

enum file_kind blocking_call_file(const struct blocking_call *call, const struct call_site *site,
                                  uint32_t tid)
{
    if (!blocking_call_is_of_socket(call))
        return call->data == DATA_RANDOM || call->data == DATA_BUFFER ? FILE_ENDLESS : FILE_OTHER;
    int descriptor = (int)site->arguments[call->argument];
    AUTO_FREE char *path = memory_format("/proc/%u/fd/%d", tid, descriptor);
    struct stat status;
    if (stat(path, &status) != 0)
        return FILE_OTHER;
    enum file_kind kind = S_ISSOCK(status.st_mode)   ? kind_of_socket(path)
                          : S_ISCHR(status.st_mode)  ? kind_of_device(status.st_rdev)
                          : S_ISFIFO(status.st_mode) ? FILE_PIPE_OR_TERMINAL
                                                     : FILE_OTHER;
    if (kind == FILE_OTHER || kind == FILE_ENDLESS)
        return kind;
    AUTO_FREE char *facts = file_read_text("/proc/%u/fdinfo/%d", tid, descriptor);
    const char *flags = facts ? strstr(facts, "flags:") : NULL;
    return flags && !(strtoul(flags + strlen("flags:"), NULL, 8) & O_NONBLOCK) ? kind : FILE_OTHER;
}

// Of a buffer or a file.
static size_t size_argument(const struct blocking_call *call)
{
    return call->data == DATA_RANDOM ? 1 : call->data == DATA_FILE ? 3 : 2;
}

bool blocking_call_may_be_cut(const struct blocking_call *call, const struct call_site *site)
{
    enum { PLAIN_FLAGS = MSG_WAITALL | MSG_NOSIGNAL | MSG_MORE | MSG_CMSG_CLOEXEC };
    unsigned flags = call->flags_argument ? (unsigned)site->arguments[call->flags_argument] : 0;
    if (call->data == DATA_NONE || call->data == DATA_BATCH || site->number >= SYSCALL_LIMIT ||
        site->result <= 0 || site->result >= MOST_TRANSFER_BYTES || flags & ~PLAIN_FLAGS)
        return false;
    if (call->flags_argument && call->timeout == TIMEOUT_OF_RECEIVING && !(flags & MSG_WAITALL))
        return false;
    return call->data == DATA_VECTOR || call->data == DATA_MESSAGE ||
           (uint64_t)site->result < site->arguments[size_argument(call)];
}

static bool insists_on_all(const struct blocking_call *call, enum file_kind file)
{
    bool is_stream = file == FILE_TCP || file == FILE_LOCAL_STREAM;
    if (call->flags_argument || call->data == DATA_FILE)
        return is_stream;
    return file == FILE_ENDLESS ||
           (call->timeout == TIMEOUT_OF_SENDING && (is_stream || file == FILE_PIPE_OR_TERMINAL));
}

// The rest of the element that byte `done` lies in, as the two words of another.
static bool find_element(int memory, uint64_t vector, uint64_t count, uint64_t done, uint64_t *rest)
{
    uint64_t elements[UIO_MAXIOV][2];
    if (count > UIO_MAXIOV || !code_memory_read(memory, vector, count * sizeof *elements, elements))
        return false;
    for (uint64_t i = 0, offset = done; i < count; offset -= elements[i++][1]) {
        if (offset < elements[i][1]) {
            rest[0] = elements[i][0] + offset;
            rest[1] = MINIMUM(elements[i][1] - offset, MOST_TRANSFER_BYTES - done);
            return true;
        }
    }
    return false;
}

static bool plan_message(const struct blocking_call *call, const struct call_site *site, int memory,
                         struct detour_call *rest)
{
    uint64_t scratch = detour_scratch_address(site);
    struct msghdr message;
    // What came with the later data would have nowhere to go.
    if (!code_memory_read(memory, site->arguments[1], sizeof message, &message) ||
        (call->timeout == TIMEOUT_OF_RECEIVING && message.msg_control))
        return false;
    struct msghdr next = {.msg_iov = (struct iovec *)(uintptr_t)scratch, .msg_iovlen = 1};
    memcpy(rest->scratch + 2, &next, sizeof next);
    rest->arguments[1] = scratch + sizeof(struct iovec);
    return find_element(memory, (uintptr_t)message.msg_iov, message.msg_iovlen,
                        (uint64_t)site->result, rest->scratch);
}

bool blocking_call_plan_rest(const struct blocking_call *call, const struct call_site *site,
                             enum file_kind file, int memory, struct detour_call *rest)
{
    if (!insists_on_all(call, file))
        return false;
    uint64_t done = (uint64_t)site->result;
    *rest = (struct detour_call){site->number, .done = site->result};
    memcpy(rest->arguments, site->arguments, sizeof rest->arguments);
    // A call that has sent something raises no SIGPIPE.
    if (call->flags_argument && call->timeout == TIMEOUT_OF_SENDING)
        rest->arguments[call->flags_argument] |= MSG_NOSIGNAL;
    if (call->data == DATA_MESSAGE)
        return plan_message(call, site, memory, rest);
    if (call->data == DATA_VECTOR) {
        rest->arguments[1] = detour_scratch_address(site);
        rest->arguments[2] = 1;
        return find_element(memory, site->arguments[1], site->arguments[2], done, rest->scratch);
    }
    uint64_t *size = &rest->arguments[size_argument(call)];
    *size = MINIMUM(*size, (uint64_t)MOST_TRANSFER_BYTES) - done;
    if (call->data != DATA_FILE) // which has moved its offset itself
        size[-1] += done;
    return true;
}

#include "capture/languages/java/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

#define SOCKET_NAME ".java_pid%u"
// For a listener that exists, but has not made its socket yet.
#define LISTENER_START_NS (2 * NS_PER_SECOND)
#define SIGNAL_ANSWER_NS (5 * NS_PER_SECOND)
#define REPLY_NS (30 * NS_PER_SECOND)

enum { PAUSE_MS = 4, MOST_REPLY_BYTES = 4096 };

// Sleeps a moment. Returns false if the deadline has passed, or the JVM is gone.
static bool channel_pause(const struct channel *channel)
{
    poll(NULL, 0, PAUSE_MS);
    return clock_now_ns() < channel->deadline_ns && !jvm_is_gone(channel->jvm);
}

// A JVM takes commands from its own user and group, and from root only where it sees root as such.
// Unlike libc's functions, these calls change just this thread.
static int connect_as(int descriptor, const struct sockaddr_un *address, const struct stat *owner)
{
    int was_dumpable = prctl(PR_GET_DUMPABLE);
    gid_t group = getegid();
    bool changes_user = geteuid() == 0 && owner->st_uid != 0;
    if (changes_user) {
        syscall(SYS_setresgid, -1, owner->st_gid, -1);
        syscall(SYS_setresuid, -1, owner->st_uid, -1);
    }
    int number = connect(descriptor, address, sizeof *address) == 0 ? 0 : errno;
    if (changes_user) {
        syscall(SYS_setresuid, -1, 0, -1);
        syscall(SYS_setresgid, -1, group, -1);
        prctl(PR_SET_DUMPABLE, was_dumpable);
    }
    return number;
}

// Anyone may write to that folder, so both the file and who listens on it must be the JVM's.
// Returns 0 or an errno.
static int connect_to(const struct jvm *jvm, int *descriptor)
{
    const struct jit_home *home = jvm->home;
    AUTO_FREE char *name = memory_format(SOCKET_NAME, home->own_pid);
    AUTO_CLOSE int file = openat(home->temporary_folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0)
        return errno;
    if (!S_ISSOCK(status.st_mode) || status.st_uid != home->uid)
        return EPERM;
    struct sockaddr_un address = {AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", file_link_of(file).path);
    *descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    int number = connect_as(*descriptor, &address, &status);
    struct ucred peer = {0};
    getsockopt(*descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    return number ? number : (uint32_t)peer.pid == home->pid ? 0 : EPERM;
}

static int probe(const struct jvm *jvm)
{
    AUTO_CLOSE int descriptor = -1;
    return connect_to(jvm, &descriptor);
}

static bool is_absent(int number)
{
    return number == ENOENT || number == ECONNREFUSED;
}

static int await_socket(const struct channel *channel, uint64_t longest_ns)
{
    uint64_t end_ns = clock_now_ns() + longest_ns;
    int number;
    while (is_absent(number = probe(channel->jvm)) && clock_now_ns() < end_ns &&
           channel_pause(channel))
        continue;
    return number;
}

int channel_create_file(const struct jvm *jvm, int folder, const char *name)
{
    int descriptor = openat(folder, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor >= 0 &&
        (fchmod(descriptor, 0600) != 0 || fchown(descriptor, (uid_t)jvm->home->uid, -1) != 0)) {
        unlinkat(folder, name, 0);
        file_close(&descriptor);
    }
    return descriptor;
}

// The file tells the JVM what the signal means, so it stays until that was seen, deadline or not.
static const char *wake(const struct jvm *jvm)
{
    const struct jit_home *home = jvm->home;
    const char *cause = jvm_forbids_signal(jvm);
    if (cause)
        return cause;
    AUTO_FREE char *name = memory_format(".attach_pid%u", home->own_pid);
    AUTO_CLOSE int trigger = channel_create_file(jvm, home->temporary_folder, name);
    if (trigger < 0)
        return "its /tmp cannot be written to";
    if (kill((pid_t)home->pid, SIGQUIT) != 0)
        cause = "it is another user's";
    else if (await_socket(&(struct channel){jvm, UINT64_MAX}, SIGNAL_ANSWER_NS) != 0)
        cause = CHANNEL_NO_ANSWER;
    unlinkat(home->temporary_folder, name, 0);
    return cause;
}

const char *channel_open(struct channel *channel)
{
    const struct jvm *jvm = channel->jvm;
    if (jvm->home->temporary_folder < 0)
        return "its /tmp cannot be reached";
    while (!jvm_has_started(jvm))
        if (!channel_pause(channel))
            return CHANNEL_NO_ANSWER;
    bool has_listener =
        jvm_flag(jvm, "DisableAttachMechanism") != '+' &&
        (jvm_flag(jvm, "StartAttachListener") == '+' || jvm_has_thread(jvm, "Attach Listener"));
    int number = await_socket(channel, has_listener ? LISTENER_START_NS : 0);
    if (!is_absent(number))
        return number ? "its socket in /tmp is not its own, or may not be used" : NULL;
    return channel_pause(channel) ? wake(jvm) : CHANNEL_NO_ANSWER;
}

// The JVM closes the connection after its reply.
static bool receive(const struct channel *channel, int descriptor, struct buffer *reply)
{
    uint64_t end_ns = clock_now_ns() + REPLY_NS;
    while (clock_now_ns() < MINIMUM(end_ns, (uint64_t)channel->deadline_ns)) {
        if (poll(&(struct pollfd){descriptor, POLLIN}, 1, 10 * PAUSE_MS) <= 0)
            continue;
        ssize_t count = read(descriptor, buffer_reserve(reply, MOST_REPLY_BYTES), MOST_REPLY_BYTES);
        reply->size += (size_t)MAXIMUM(count, 0);
        if (count <= 0 || reply->size > MOST_REPLY_BYTES)
            return reply->size;
    }
    return false;
}

const char *channel_ask(struct channel *channel, const char *const words[4], struct buffer *reply)
{
    static const char version[] = "1";
    AUTO_BUFFER struct buffer request = {0};
    buffer_append(&request, version, sizeof version);
    for (size_t i = 0; i < 4; i++)
        buffer_append(&request, words[i] ? words[i] : "", words[i] ? strlen(words[i]) + 1 : 1);
    AUTO_CLOSE int descriptor = -1;
    reply->size = 0;
    bool has_reply =
        connect_to(channel->jvm, &descriptor) == 0 &&
        send(descriptor, request.data, request.size, MSG_NOSIGNAL) == (ssize_t)request.size &&
        receive(channel, descriptor, reply);
    return has_reply ? NULL : CHANNEL_NO_ANSWER;
}

void channel_remove_dead_socket(const struct jvm *jvm)
{
    AUTO_FREE char *name = memory_format(SOCKET_NAME, jvm->home->own_pid);
    if (probe(jvm) == ECONNREFUSED)
        unlinkat(jvm->home->temporary_folder, name, 0);
}

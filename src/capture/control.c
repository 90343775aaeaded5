#include "capture/control.h"

#include <errno.h>
#include <sys/time.h>

#include "base/array.h"
#include "base/file.h"
#include "base/parse.h"
#include "base/user.h"
#include "capture/control_protocol.h"

// A status is asked of every recorder in turn, so one that is suspended must not cost much.
enum { STATUS_PATIENCE_SECONDS = 1, PATIENCE_SECONDS = 4 };

static struct error *explain(uint32_t pid, int number)
{
    struct error *error;
    if (number == ECONNREFUSED)
        error = error_advise(error_new("process %u is not a recorder of this user", pid),
                             "Give the pid of a running `dogfish record`, or leave --pid out.");
    else if (number == EAGAIN)
        error = error_advise(error_new("recorder %u does not answer", pid),
                             "If it is suspended, continue it with `fg` or `kill -CONT %u`.", pid);
    else if (number == ECONNRESET || number == EPIPE)
        error = error_new("recorder %u has ended", pid);
    else
        error = error_from_errno(number, "cannot reach recorder %u", pid);
    error->number = number;
    return error;
}

static struct error *connect_to(uint32_t pid, time_t patience_seconds, int *descriptor)
{
    uid_t owner = user_caller_uid();
    struct control_address address = control_address_of(owner, pid);
    struct timeval patience = {patience_seconds};
    *descriptor = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (*descriptor < 0 ||
        setsockopt(*descriptor, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) != 0 ||
        setsockopt(*descriptor, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) != 0 ||
        connect(*descriptor, (struct sockaddr *)&address.name, address.size) != 0)
        return explain(pid, errno);
    if (!control_is_peer_trusted(*descriptor, owner))
        return error_new("the socket of recorder %u belongs to another user", pid);
    return NULL;
}

static ssize_t receive(int descriptor, void *data, size_t size)
{
    ssize_t count;
    do
        count = recv(descriptor, data, size, 0);
    while (count < 0 && errno == EINTR);
    return count;
}

struct error *control_send(uint32_t pid, enum control_request request, struct control_reply *reply)
{
    *reply = (struct control_reply){0};
    AUTO_CLOSE int descriptor = -1;
    TRY(connect_to(pid, request == CONTROL_STATUS ? STATUS_PATIENCE_SECONDS : PATIENCE_SECONDS,
                   &descriptor));
    uint8_t byte = (uint8_t)request;
    if (send(descriptor, &byte, 1, MSG_NOSIGNAL) != 1)
        return explain(pid, errno);
    struct control_answer answer;
    ssize_t size = receive(descriptor, &answer, sizeof answer);
    if (size != sizeof answer)
        return explain(pid, size < 0 ? errno : size ? EPROTO : ECONNRESET);
    *reply = (struct control_reply){
        .is_sampling = answer.is_sampling,
        .path = memory_copy_text(answer.path, strnlen(answer.path, sizeof answer.path)),
        .is_complete =
            answer.will_complete ? receive(descriptor, &byte, 1) == 1 : answer.is_complete,
        .has_saved = answer.has_saved,
        .has_sampled = answer.has_sampled,
        .was_started_paused = answer.was_started_paused,
        .started_ns = answer.started_ns,
    };
    return NULL;
}

// A socket's line ends with its name, and a recorder's connections repeat it.
static uint32_t *list_recorders(char *sockets)
{
    AUTO_FREE char *prefix = memory_format(" @" CONTROL_NAME_PREFIX "%u/", user_caller_uid());
    uint32_t *pids = NULL;
    for (char *line; (line = strsep(&sockets, "\n"));) {
        const char *name = strstr(line, prefix);
        uint64_t pid;
        if (!name || !parse_unsigned(name + strlen(prefix), INT32_MAX, &pid))
            continue;
        bool is_new = true;
        array_each (known, pids)
            is_new &= *known != pid;
        if (is_new)
            arrput(pids, (uint32_t)pid);
    }
    return pids;
}

static bool is_preferred(const struct control_reply *a, const struct control_reply *b)
{
    return a->was_started_paused != b->was_started_paused ? a->was_started_paused
                                                          : a->started_ns > b->started_ns;
}

struct error *control_choose(uint32_t *pid, size_t *count)
{
    AUTO_FREE char *sockets = file_read_text("/proc/net/unix");
    if (!sockets)
        return error_advise(error_from_errno(errno, "cannot read /proc/net/unix"),
                            "Name the recorder with --pid.");
    AUTO_ARRAY uint32_t *pids = list_recorders(sockets);
    struct error *last_error = error_advise(error_new("no recorder of this user is running"),
                                            "Start one with `dogfish record --paused -- COMMAND`.");
    struct control_reply best = {0};
    *count = 0;
    array_each (candidate, pids) {
        struct control_reply reply;
        struct error *error = control_send(*candidate, CONTROL_STATUS, &reply);
        memory_replace_string(&reply.path, NULL);
        if (error) {
            error_free(last_error);
            last_error = error;
        } else if (++*count == 1 || is_preferred(&reply, &best)) {
            best = reply;
            *pid = *candidate;
        }
    }
    if (!*count)
        return last_error;
    error_free(last_error);
    return NULL;
}

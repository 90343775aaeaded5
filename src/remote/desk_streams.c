#include <limits.h>
#include <unistd.h>

#include "base/array.h"
#include "remote/desk.h"

static bool takes_input(const struct link *link)
{
    return link->stage == LINK_RUNNING && !link->is_closed[STDIN_FILENO];
}

// Every host gets all of it, so the slowest sets the pace.
static bool wants_input(const struct desk *desk)
{
    bool is_wanted = false;
    array_each (link, desk->links) {
        if (takes_input(link) && link->input_under_way >= WIRE_WINDOW_BYTES)
            return false;
        is_wanted |= takes_input(link);
    }
    if (!is_wanted || !desk->request.has_command || desk->has_input_ended)
        return false;
    // A job in the background would be stopped for reading the terminal.
    pid_t foreground = tcgetpgrp(STDIN_FILENO);
    return foreground < 0 || foreground == getpgrp();
}

bool desk_holds_output(const struct desk *desk, int stream)
{
    array_each (link, desk->links)
        if (queue_bytes(&link->streams[stream]).size)
            return true;
    return false;
}

void desk_list_stream_waits(const struct desk *desk, struct pollfd waits[LINK_STREAM_COUNT])
{
    waits[STDIN_FILENO] = wire_wait_for(STDIN_FILENO, POLLIN, wants_input(desk));
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
        waits[stream] = wire_wait_for(stream, POLLOUT, desk_holds_output(desk, stream));
}

// Our standard streams are shared with other processes, so they stay blocking, and are asked first.
static bool is_ready(int stream, short event)
{
    return poll(&(struct pollfd){stream, event}, 1, 0) == 1;
}

static void move_input(struct desk *desk)
{
    CLEANUP(queue_deinit) struct queue piece = {0};
    ssize_t count = queue_read(&piece, STDIN_FILENO);
    desk->has_input_ended = count < 0;
    array_each (link, desk->links) {
        if (!count || !takes_input(link))
            continue;
        wire_put(&link->to_host, WIRE_INPUT, queue_bytes(&piece));
        link->input_under_way += queue_bytes(&piece).size;
    }
}

// A piece ends with a line where it can, so that the lines of several hosts stay whole.
static size_t measure_piece(struct bytes held)
{
    const uint8_t *end = held.size > PIPE_BUF ? memrchr(held.data, '\n', PIPE_BUF) : NULL;
    return end ? (size_t)(end - held.data) + 1 : PIPE_BUF;
}

static void move_output(struct link *link, int stream)
{
    struct queue *queue = &link->streams[stream];
    uint64_t taken = 0;
    ssize_t count = 1;
    while (count > 0 && queue_bytes(queue).size && is_ready(stream, POLLOUT)) {
        count = queue_write(queue, stream, measure_piece(queue_bytes(queue)));
        taken += (uint64_t)MAXIMUM(count, 0);
    }
    if (taken)
        WIRE_PUT(&link->to_host, WIRE_TAKEN, (uint64_t)stream, taken);
    if (count >= 0)
        return;
    queue_deinit(queue);
    link->is_closed[stream] = true;
    WIRE_PUT(&link->to_host, WIRE_CLOSED, (uint64_t)stream);
}

void desk_move_streams(struct desk *desk)
{
    if (wants_input(desk) && is_ready(STDIN_FILENO, POLLIN))
        move_input(desk);
    array_each (link, desk->links) {
        move_output(link, STDOUT_FILENO);
        move_output(link, STDERR_FILENO);
    }
}

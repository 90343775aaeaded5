#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/file.h"
#include "remote/agent_state.h"

// So much waits here for a slow link before the recorder has to, and loses samples.
enum { MOST_BACKLOG_BYTES = 64 << 20 };

static const enum wire_type frame_types[PIPE_COUNT] = {[PIPE_OUTPUT] = WIRE_OUTPUT,
                                                       [PIPE_ERRORS] = WIRE_ERRORS,
                                                       [PIPE_WORDS] = WIRE_WORDS,
                                                       [PIPE_RECORDING] = WIRE_RECORDING};

bool agent_has_room(const struct agent *agent, enum agent_pipe which)
{
    return which <= PIPE_ERRORS ? agent->under_way[which] < WIRE_WINDOW_BYTES
                                : queue_bytes(&agent->to_desk).size < MOST_BACKLOG_BYTES;
}

// Returns how many bytes.
static size_t pass_on(struct agent *agent, enum agent_pipe which)
{
    uint8_t piece[WIRE_PIECE_BYTES];
    ssize_t size = read(agent->pipes[which], piece, sizeof piece);
    if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR))
        file_close(&agent->pipes[which]);
    if (size <= 0)
        return 0;
    // A copy goes before the words that tell of it.
    if (which == PIPE_WORDS)
        agent_send_copies(agent);
    wire_put(&agent->to_desk, frame_types[which], (struct bytes){piece, (size_t)size});
    agent->under_way[which] += (size_t)size;
    return (size_t)size;
}

static void feed_input(struct agent *agent)
{
    int *input = &agent->pipes[PIPE_INPUT];
    ssize_t count = *input < 0 ? 0 : queue_write(&agent->input, *input, SIZE_MAX);
    if (count > 0)
        WIRE_PUT(&agent->to_desk, WIRE_TAKEN, PIPE_INPUT, (uint64_t)count);
    if (count < 0)
        WIRE_PUT(&agent->to_desk, WIRE_CLOSED, PIPE_INPUT);
    if (count < 0 || (agent->has_input_ended && !queue_bytes(&agent->input).size))
        file_close(input);
}

void agent_move_streams(struct agent *agent, bool is_thorough)
{
    feed_input(agent);
    for (enum agent_pipe which = PIPE_OUTPUT; which < PIPE_COUNT; which++) {
        if (agent->pipes[which] < 0)
            continue;
        // No more than is there now, since a process that runs on may never stop writing.
        int held = agent_has_room(agent, which);
        if (is_thorough)
            ioctl(agent->pipes[which], FIONREAD, &held);
        for (size_t moved = 0, size = 1; size && moved < (size_t)held; moved += size)
            size = pass_on(agent, which);
    }
}

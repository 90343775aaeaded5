// The host's end of a link: runs one recorder as the desk orders, and passes its streams on. It
// lasts as long as the link, and when that drops, it ends all that it has started.
#pragma once

#include "capture/recorder.h"
#include "remote/order.h"

// Memory that the recorder's process shares with the agent.
struct agent_post {
    struct recorder_status status; // the agent uses its numbers and flags alone
    atomic_bool has_begun;
    atomic_bool is_recorded;
};

// Is called in a process of its own, whose standard streams are for the command, while `stderr`
// goes to the desk apart from them. Returns the exit status.
typedef int agent_recorder(const struct order *order, const char *output_path,
                           struct agent_post *post);

// Speaks through standard input and output, after the line "TOKEN serves". Call it before starting
// any thread.
struct error *agent_serve(const char *token, uint64_t silence_ns, agent_recorder *record);

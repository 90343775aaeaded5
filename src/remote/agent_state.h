// What the files behind agent.h share.
#pragma once

#include <pthread.h>

#include "capture/control.h"
#include "remote/agent.h"
#include "remote/wire.h"

// The first three are the command's standard streams.
enum agent_pipe { PIPE_INPUT, PIPE_OUTPUT, PIPE_ERRORS, PIPE_WORDS, PIPE_RECORDING, PIPE_COUNT };

// A request to the recorder. It waits in a thread, as the recorder may wait for us.
struct errand {
    bool is_under_way;
    atomic_bool is_done;
    pthread_t thread;
    uint32_t pid;
    enum control_request request;
    struct control_reply reply;
};

struct agent {
    agent_recorder *record;
    struct order order;
    struct agent_post *post;
    struct queue from_desk;
    struct queue to_desk;
    uint64_t heard_ns;
    uint64_t beaten_ns;
    sigset_t first_mask;
    int signals;
    bool is_dropped;
    struct error *error;

    pid_t recorder; // 0 until it is ordered
    bool has_ended;
    int exit_status; // or minus a signal
    bool told_begun;
    bool told_recorded;
    bool told_exit;

    int pipes[PIPE_COUNT];
    uint64_t under_way[PIPE_COUNT]; // bytes that the desk has not taken yet
    struct queue input;
    bool has_input_ended;

    enum control_request *requests; // an array of those that wait
    struct errand errand;

    // Of a flight recorder, which needs real files.
    char *folder;
    char *flight_path;
    int folder_watch;
};

// agent.c: obeys what it can of `from_desk`.
void agent_hear_frames(struct agent *agent);

// agent_family.c: the recorder's process and its descendants.
struct error *agent_start_recorder(struct agent *agent);
// Collects those that have ended. Returns whether any is left.
bool agent_reap(struct agent *agent);
void agent_signal(const struct agent *agent, int number);
void agent_end_family(struct agent *agent);

// agent_flight.c: the files of a flight recorder. The last three do nothing for any other.
struct error *agent_open_folder(struct agent *agent);
void agent_send_flight(struct agent *agent);
void agent_send_copies(struct agent *agent);
void agent_remove_folder(struct agent *agent);

// agent_streams.c: the pipes.
bool agent_has_room(const struct agent *agent, enum agent_pipe which);
// Passes on a piece of each that has room; or with `is_thorough`, all that they hold now.
void agent_move_streams(struct agent *agent, bool is_thorough);

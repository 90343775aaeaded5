// The system calls that the kernel does not resume by itself after a stop: those that fail with
// EINTR, those that begin their time-out again, and those that return after a part of their data.
#pragma once

#include "capture/ptrace/call_site.h"

#define NO_TIMEOUT UINT64_MAX

enum timeout_place {
    TIMEOUT_NONE,
    TIMEOUT_MILLISECONDS, // in an argument
    TIMEOUT_POINTER,      // an argument points to a timespec
    TIMEOUT_OF_RING,      // io_uring_enter's extended argument points to one
    TIMEOUT_OF_RECEIVING, // an option of the socket in an argument
    TIMEOUT_OF_SENDING,
};

// What the second and third arguments say of the data.
enum data_shape {
    DATA_NONE,
    DATA_BUFFER,
    DATA_VECTOR,
    DATA_MESSAGE,
    DATA_FILE,   // sendfile's
    DATA_RANDOM, // getrandom's
    DATA_BATCH,  // it counts messages or events, and cannot be completed
};

struct blocking_call {
    uint16_t number;
    enum timeout_place timeout;
    uint8_t argument; // that holds the time-out, or the descriptor
    int timeout_error;
    enum data_shape data;
    uint8_t flags_argument; // of a socket call; else 0
};

// NULL for any other call.
const struct blocking_call *blocking_call_find(int number);

static inline bool blocking_call_is_of_socket(const struct blocking_call *call)
{
    return call->timeout >= TIMEOUT_OF_RECEIVING;
}

// Whether a thread that is blocked in this call can be stopped and never tell. Without
// `knows_start`, a time-out would come late.
bool blocking_call_bears_stop(int number, const uint64_t *arguments, bool knows_start);

// Of a call that is not of a socket. `memory` is from calls/code_memory.h, here and below.
uint64_t blocking_call_timeout_ns(const struct blocking_call *call, const struct call_site *site,
                                  int memory);

// The kinds of files whose calls differ.
enum file_kind {
    FILE_OTHER, // also a pipe, socket or terminal that never blocks
    FILE_PIPE_OR_TERMINAL,
    FILE_ENDLESS, // it gives what it has at once, as /dev/zero and folders do
    FILE_TCP,
    FILE_LOCAL_STREAM,
    FILE_LOCAL_PACKETS,
    FILE_OTHER_SOCKET,
};

enum file_kind blocking_call_file(const struct blocking_call *call, const struct call_site *site,
                                  uint32_t tid);
// Whether the arguments alone leave open that the result is short. It costs nothing.
bool blocking_call_may_be_cut(const struct blocking_call *call, const struct call_site *site);
// Plans a call for the next stretch of the data. False if there is none, or if the call is one that
// may return early by itself.
bool blocking_call_plan_rest(const struct blocking_call *call, const struct call_site *site,
                             enum file_kind file, int memory, struct detour_call *rest);

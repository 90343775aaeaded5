// What control.h and control_server.h agree on.
//
// A recorder listens on the abstract socket "dogfish/OWNER/PID". Such a name goes with its process,
// and is found without any environment; but anyone can take or call it, so each end checks who the
// other is. A client sends one byte, an `enum control_request`, and gets a `struct control_answer`
// at once. If that says `will_complete`, one more byte follows when the file is complete.
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

#define CONTROL_NAME_PREFIX "dogfish/"

struct control_answer {
    uint64_t started_ns;
    uint8_t is_sampling;
    uint8_t is_complete;
    uint8_t will_complete;
    uint8_t has_sampled;
    uint8_t has_saved;
    uint8_t was_started_paused;
    char path[PATH_MAX];
};

struct control_address {
    struct sockaddr_un name;
    socklen_t size;
};

// The owner of a recorder is user_caller_uid().
struct control_address control_address_of(uid_t owner, uint32_t pid);
// Whether the other end is `owner` or root.
bool control_is_peer_trusted(int descriptor, uid_t owner);

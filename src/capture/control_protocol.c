#include "capture/control_protocol.h"

#include <stddef.h>
#include <stdio.h>

struct control_address control_address_of(uid_t owner, uint32_t pid)
{
    struct control_address address = {.name.sun_family = AF_UNIX};
    int length = snprintf(address.name.sun_path + 1, sizeof address.name.sun_path - 1,
                          CONTROL_NAME_PREFIX "%u/%u", owner, pid);
    address.size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
    return address;
}

bool control_is_peer_trusted(int descriptor, uid_t owner)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           (peer.uid == owner || peer.uid == 0);
}

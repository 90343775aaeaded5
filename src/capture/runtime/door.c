#include "capture/runtime/door.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "abi/runtime.h"
#include "base/file.h"
#include "base/random.h"

// Anybody can connect, so nobody is waited for: one who says nothing is pushed out by later ones.
enum { MOST_VISITORS = 512 };

struct door {
    char name[RUNTIME_TOKEN_BYTES + 1];
    char secret[RUNTIME_TOKEN_BYTES + 1];
    int memory;
    pthread_t thread;
    struct pollfd waits[1 + MOST_VISITORS]; // the listener, then the visitors, oldest first
    size_t wait_count;
};

static void answer(const struct door *door, int visitor)
{
    char said[RUNTIME_TOKEN_BYTES];
    if (recv(visitor, said, sizeof said, 0) != sizeof said)
        return;
    int difference = 0;
    for (size_t i = 0; i < sizeof said; i++)
        difference |= said[i] ^ door->secret[i];
    if (!difference)
        file_send_descriptor(visitor, door->memory, "", 1);
}

static void see_out(struct door *door, size_t place)
{
    close(door->waits[place].fd);
    memmove(&door->waits[place], &door->waits[place + 1],
            (--door->wait_count - place) * sizeof *door->waits);
}

static void *run(void *context)
{
    struct door *door = context;
    while (poll(door->waits, door->wait_count, -1) < 0 || !(door->waits[0].revents & POLLHUP)) {
        for (size_t place = door->wait_count; place-- > 1;) {
            if (door->waits[place].revents) {
                answer(door, door->waits[place].fd);
                see_out(door, place);
            }
        }
        int visitor = accept4(door->waits[0].fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
        if (visitor >= 0 && door->wait_count == COUNT_OF(door->waits))
            see_out(door, 1);
        if (visitor >= 0)
            door->waits[door->wait_count++] = (struct pollfd){visitor, POLLIN};
    }
    return NULL;
}

static int start(struct door *door)
{
    int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    door->waits[door->wait_count++] = (struct pollfd){listener, POLLIN};
    if (listener < 0 || !random_token(RUNTIME_TOKEN_BYTES, door->name) ||
        !random_token(RUNTIME_TOKEN_BYTES, door->secret))
        return errno;
    struct sockaddr_un address = {AF_UNIX};
    memcpy(address.sun_path + 1, door->name, RUNTIME_TOKEN_BYTES);
    socklen_t size = offsetof(struct sockaddr_un, sun_path) + 1 + RUNTIME_TOKEN_BYTES;
    if (bind(listener, (struct sockaddr *)&address, size) != 0 || listen(listener, SOMAXCONN) != 0)
        return errno;
    return pthread_create(&door->thread, NULL, run, door);
}

static void destroy(struct door *door)
{
    for (size_t i = 0; i < door->wait_count; i++)
        file_close(&door->waits[i].fd);
    free(door);
}

struct error *door_open(int memory, struct door **door)
{
    struct door *created = ALLOCATE(struct door, 1);
    created->memory = memory;
    int number = start(created);
    if (number) {
        destroy(created);
        return error_advise(error_from_errno(number, "cannot listen for the traced programs"),
                            "Check `ulimit -n` and `ulimit -u`.");
    }
    pthread_setname_np(created->thread, "dogfish-door");
    *door = created;
    return NULL;
}

char *door_describe(const struct door *door)
{
    return memory_format("%s:%s:%u", door->name, door->secret, geteuid());
}

void door_close(struct door *door)
{
    if (!door)
        return;
    shutdown(door->waits[0].fd, SHUT_RDWR);
    pthread_join(door->thread, NULL);
    destroy(door);
}

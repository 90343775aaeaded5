#include "capture/control_server.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "base/user.h"

// Of each kind. Past this the oldest is dropped, so silent clients cannot lock others out.
enum { MAX_CLIENTS = 16 };

struct control_server {
    uid_t owner;
    int listener;
    int *unheard; // clients, oldest first, whose request is yet to come
    int *waiting; // for the file to be complete
};

struct error *control_server_open(struct control_server **server)
{
    uid_t owner = user_caller_uid();
    struct control_address address = control_address_of(owner, (uint32_t)getpid());
    int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address.name, address.size) != 0 ||
        listen(listener, SOMAXCONN) != 0) {
        file_close(&listener);
        return error_advise(error_from_errno(errno, "cannot listen for `dogfish ctl` on @%s",
                                             address.name.sun_path + 1),
                            "Try again, or use --delay in place of --paused.");
    }
    *server = ALLOCATE(struct control_server, 1);
    **server = (struct control_server){owner, listener};
    return NULL;
}

static void add_client(int **clients, int client)
{
    if (arrlenu(*clients) == MAX_CLIENTS) {
        close((*clients)[0]);
        arrdel(*clients, 0);
    }
    arrput(*clients, client);
}

static void accept_clients(struct control_server *server)
{
    // accept4() makes a socket before it looks for a client, which is dear at every step.
    struct pollfd state = {server->listener, POLLIN};
    for (int i = 0; i < MAX_CLIENTS && poll(&state, 1, 0) == 1; i++) {
        int client = accept4(server->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
        if (client < 0)
            return;
        if (control_is_peer_trusted(client, server->owner))
            add_client(&server->unheard, client);
        else
            close(client);
    }
}

// Takes over `client`, unless it has said nothing yet: then it returns false.
static bool hear(struct control_server *server, int client, control_handler *handler, void *context)
{
    struct pollfd state = {client, POLLIN};
    if (poll(&state, 1, 0) != 1)
        return false;
    struct control_answer answer;
    memset(&answer, 0, sizeof answer); // the padding is sent too
    uint8_t request;
    // A client that has hung up has told its user that the request failed.
    if (!(state.revents & POLLHUP) && recv(client, &request, 1, 0) == 1 &&
        request < CONTROL_REQUEST_COUNT) {
        handler(context, request, &answer);
        send(client, &answer, sizeof answer, MSG_NOSIGNAL);
    }
    if (answer.will_complete)
        add_client(&server->waiting, client);
    else
        close(client);
    return true;
}

void control_server_serve(struct control_server *server, control_handler *handler, void *context)
{
    if (!server)
        return;
    accept_clients(server);
    for (size_t i = 0; i < arrlenu(server->unheard);) {
        if (hear(server, server->unheard[i], handler, context))
            arrdel(server->unheard, i);
        else
            i++;
    }
}

void control_server_release(struct control_server *server, bool is_complete)
{
    if (!server)
        return;
    array_each (client, server->waiting)
        if (is_complete)
            send(*client, "", 1, MSG_NOSIGNAL);
    file_close_all(&server->waiting);
}

void control_server_stop_listening(struct control_server *server)
{
    if (!server)
        return;
    file_close(&server->listener);
    file_close_all(&server->unheard);
}

void control_server_close(struct control_server *server)
{
    control_server_stop_listening(server);
    control_server_release(server, false);
    free(server);
}

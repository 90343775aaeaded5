#include "server/guard.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/file.h"
#include "base/random.h"
#include "base/text.h"

enum { SOCKET_OWNER_FIELD = 4 }; // in /proc/net/tcp, counted from the state

static struct error *make_secret(char *secret)
{
    return random_token(GUARD_SECRET_SIZE, secret)
               ? NULL
               : error_from_errno(errno, "cannot make a random token");
}

struct error *guard_init(struct guard *guard, uid_t ticket_holder)
{
    guard->ticket_holder = ticket_holder;
    TRY(make_secret(guard->token));
    return make_secret(guard->ticket);
}

const char *guard_skip_secret(const char *secret, const char *path)
{
    if (path[0] != '/' || strcspn(path + 1, "/") != GUARD_SECRET_SIZE)
        return NULL;
    // The time that this takes must not tell how much of a guess was right.
    volatile int difference = 0;
    for (size_t i = 0; i < GUARD_SECRET_SIZE; i++)
        difference |= secret[i] ^ path[i + 1];
    return difference ? NULL : path + 1 + GUARD_SECRET_SIZE;
}

// Any port will do, as `ssh -L` may have changed it.
static bool is_loopback(const char *host)
{
    static const char *const names[] = {"127.0.0.1", "localhost", "[::1]"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strncasecmp(host, names[i], strlen(names[i])) != 0)
            continue;
        const char *port = host + strlen(names[i]);
        return !*port || (*port == ':' && !port[1 + strspn(port + 1, "0123456789")]);
    }
    return false;
}

struct error *guard_check_headers(const char *host, const char *origin)
{
    if (!host || !is_loopback(host))
        return error_advise(error_new("this server answers only as 127.0.0.1 or localhost"),
                            "From another machine, reach it through `ssh -L`.");
    if (origin &&
        !(text_starts_with(origin, "http://") && strcasecmp(origin + strlen("http://"), host) == 0))
        return error_new("this server does not answer other sites' pages");
    return NULL;
}

bool guard_is_ticket_holder(const struct guard *guard, const struct sockaddr_in *peer,
                            uint16_t own_port)
{
    AUTO_FREE char *sockets = file_read_text("/proc/net/tcp");
    AUTO_FREE char *ends = memory_format(": %08X:%04X %08X:%04X ", peer->sin_addr.s_addr,
                                         ntohs(peer->sin_port), htonl(INADDR_LOOPBACK), own_port);
    const char *field = sockets ? strstr(sockets, ends) : NULL;
    // A socket that is closing shows no owner, which reads as root.
    if (!field || !text_starts_with(field += strlen(ends), "01 "))
        return false;
    for (int i = 0; i < SOCKET_OWNER_FIELD; i++) {
        field += strcspn(field, " ");
        field += strspn(field, " ");
    }
    return strtoul(field, NULL, 10) == guard->ticket_holder;
}

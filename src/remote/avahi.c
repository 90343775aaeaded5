#include "remote/avahi.h"

#if DOGFISH_AVAHI

#include <avahi-client/lookup.h>
#include <avahi-common/error.h>
#include <avahi-common/simple-watch.h>
#include <net/if.h>
#include <pthread.h>
#include <string.h>

#include "base/clock.h"
#include "base/library.h"
#include "base/text.h"

// Each takes a call to the daemon, so a flood must not keep us past the time-out for long.
enum { MOST_SERVICES = 4000, LONGEST_WAIT_MS = 1000 };

#define FUNCTIONS(EACH)                 \
    EACH(avahi_, simple_poll_new)       \
    EACH(avahi_, simple_poll_get)       \
    EACH(avahi_, simple_poll_iterate)   \
    EACH(avahi_, simple_poll_free)      \
    EACH(avahi_, client_new)            \
    EACH(avahi_, client_errno)          \
    EACH(avahi_, client_get_state)      \
    EACH(avahi_, client_free)           \
    EACH(avahi_, service_browser_new)   \
    EACH(avahi_, service_resolver_new)  \
    EACH(avahi_, service_resolver_free) \
    EACH(avahi_, address_snprint)       \
    EACH(avahi_, strerror)

static struct {
    FUNCTIONS(LIBRARY_POINTER)
} avahi;
static bool is_loaded;

struct session {
    AvahiSimplePoll *poll;
    AvahiClient *client;
    announcement_handler *handler;
    void *context;
    size_t seen;
    size_t resolved;
    bool has_failed;
};

static void load(void)
{
    is_loaded = LIBRARY_LOAD("libavahi-client.so.3", FUNCTIONS, &avahi);
}

static struct error *open_session(struct session *session)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (!is_loaded)
        return error_advise(error_new("Avahi's library is not installed"),
                            "On Debian and Ubuntu: `sudo apt install avahi-daemon "
                            "libavahi-client3`. Hosts that you name work without it.");
    session->poll = memory_require(avahi.simple_poll_new());
    int number = 0;
    session->client =
        avahi.client_new(avahi.simple_poll_get(session->poll), 0, NULL, NULL, &number);
    if (session->client)
        return NULL;
    return error_advise(number == AVAHI_ERR_NO_DAEMON
                            ? error_new("Avahi's daemon is not running")
                            : error_new("cannot reach Avahi's daemon: %s", avahi.strerror(number)),
                        "On Debian and Ubuntu: `sudo apt install avahi-daemon`, or `sudo systemctl "
                        "start avahi-daemon`. Hosts that you name work without it.");
}

// The client takes its browsers and resolvers with it.
static void close_session(struct session *session)
{
    if (session->client)
        avahi.client_free(session->client);
    if (session->poll)
        avahi.simple_poll_free(session->poll);
}

static char *format_address(const AvahiAddress *address, AvahiIfIndex interface)
{
    char text[AVAHI_ADDRESS_STR_MAX] = "", name[IF_NAMESIZE];
    avahi.address_snprint(text, sizeof text, address);
    return text_starts_with(text, "fe80:") && if_indextoname((unsigned)interface, name)
               ? memory_format("%s%%%s", text, name)
               : memory_copy_string(text);
}

static void on_resolved(AvahiServiceResolver *resolver, AvahiIfIndex interface,
                        UNUSED AvahiProtocol protocol, AvahiResolverEvent event, const char *name,
                        const char *type, UNUSED const char *domain, const char *host,
                        const AvahiAddress *address, uint16_t port, UNUSED AvahiStringList *texts,
                        UNUSED AvahiLookupResultFlags flags, void *context)
{
    struct session *session = context;
    if (event == AVAHI_RESOLVER_FOUND && name && address) {
        AUTO_FREE char *numeric = format_address(address, interface);
        session->handler(session->context, &(struct announcement){type, name, host, numeric, port});
        session->resolved++;
    }
    avahi.service_resolver_free(resolver);
}

static void on_browsed(UNUSED AvahiServiceBrowser *browser, AvahiIfIndex interface,
                       AvahiProtocol protocol, AvahiBrowserEvent event, const char *name,
                       const char *type, const char *domain, UNUSED AvahiLookupResultFlags flags,
                       void *context)
{
    struct session *session = context;
    session->has_failed |= event == AVAHI_BROWSER_FAILURE;
    if (event == AVAHI_BROWSER_NEW && ++session->seen <= MOST_SERVICES)
        avahi.service_resolver_new(session->client, interface, protocol, name, type, domain,
                                   protocol, AVAHI_LOOKUP_NO_TXT, on_resolved, session);
}

struct error *avahi_check(void)
{
    CLEANUP(close_session) struct session session = {0};
    return open_session(&session);
}

struct error *avahi_browse(const char *const *types, uint64_t duration_ns,
                           announcement_handler *handler, void *context, size_t *unresolved)
{
    CLEANUP(close_session) struct session session = {.handler = handler, .context = context};
    TRY(open_session(&session));
    for (; *types && !session.has_failed; types++)
        session.has_failed =
            !avahi.service_browser_new(session.client, AVAHI_IF_UNSPEC, AVAHI_PROTO_UNSPEC, *types,
                                       "local", 0, on_browsed, &session);
    uint64_t start_ns = clock_now_ns();
    for (uint64_t spent_ns = 0; spent_ns < duration_ns && !session.has_failed;
         spent_ns = clock_now_ns() - start_ns) {
        uint64_t left_ms = (duration_ns - spent_ns) / NS_PER_MS + 1;
        int status =
            avahi.simple_poll_iterate(session.poll, (int)MINIMUM(left_ms, LONGEST_WAIT_MS));
        session.has_failed |=
            status != 0 || avahi.client_get_state(session.client) == AVAHI_CLIENT_FAILURE;
    }
    *unresolved = session.seen - session.resolved;
    if (!session.has_failed)
        return NULL;
    return error_advise(
        error_new("Avahi stopped looking: %s", avahi.strerror(avahi.client_errno(session.client))),
        "Check it with `systemctl status avahi-daemon`, and try again.");
}

#else

struct error *avahi_check(void)
{
    return error_advise(error_new("this dogfish was built without Avahi"),
                        "Install libavahi-client-dev and build again. Hosts that you name work "
                        "without it.");
}

struct error *avahi_browse(UNUSED const char *const *types, UNUSED uint64_t duration_ns,
                           UNUSED announcement_handler *handler, UNUSED void *context,
                           size_t *unresolved)
{
    *unresolved = 0;
    return avahi_check();
}

#endif

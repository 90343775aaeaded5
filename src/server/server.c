// HTTP: the socket, the checks that come before any route, and the headers of every answer.
#include "server/server.h"

#include <errno.h>

#include "base/array.h"
#include "base/file.h"
#include "base/text.h"
#include "base/user.h"
#include "server/assets.h"
#include "server/browser.h"
#include "server/guard.h"
#include "server/http_library.h"
#include "server/routes.h"

enum {
    MOST_CONNECTIONS = 64,
    MOST_REQUEST_BYTES = 256 << 10,
    MOST_PARAMETERS = 512,
    IDLE_SECONDS = 30,
};

#define JSON_TYPE "application/json"
#define TEXT_TYPE "text/plain; charset=utf-8"

static const char *const headers[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
     "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
     "require-trusted-types-for 'script'"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
};

struct server {
    struct MHD_Daemon *daemon;
    struct guard guard;
    uint16_t port;
    char *url;
    struct workspace workspace;
};

struct reply {
    unsigned status;
    const char *type;
    struct buffer body;
    char *location; // owned; may be NULL
    bool is_lasting;
};

// Takes over `error`. A person reads the refusals of the page, and a program those of the API.
static void refuse(struct reply *reply, unsigned status, struct error *error)
{
    reply->status = status;
    reply->body.size = 0;
    if (strcmp(reply->type, JSON_TYPE) == 0) {
        struct json json = {&reply->body};
        json_open(&json, NULL, '{');
        json_text(&json, "error", error->cause);
        json_text(&json, "remedy", error->remedy);
        if (error->excerpt) {
            AUTO_FREE char *before = memory_copy_text(error->excerpt, error->spot);
            json_text(&json, "before_spot", before);
            json_text(&json, "from_spot", error->excerpt + error->spot);
        }
        json_close(&json, '}');
    } else {
        buffer_format(&reply->body, "dogfish: %s.\n%s\n", error->cause,
                      error->remedy ? error->remedy : "");
    }
    error_free(error);
}

static enum MHD_Result add_parameter(void *parameters, UNUSED enum MHD_ValueKind kind,
                                     const char *name, const char *value)
{
    if (*name)
        arrput(*(struct parameter **)parameters, ((struct parameter){name, value ? value : ""}));
    return MHD_YES;
}

static void answer_route(struct server *server, struct MHD_Connection *connection, const char *name,
                         const char *method, struct reply *reply)
{
    const struct route *route = routes_find(name);
    const char *allowed = route && route->changes_state ? "POST" : "GET";
    AUTO_ARRAY struct parameter *parameters = NULL;
    http.get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_parameter, &parameters);
    struct error *error;
    if (!route)
        refuse(reply, MHD_HTTP_NOT_FOUND, error_new("there is no route '%s'", name));
    else if (strcmp(method, allowed) != 0)
        refuse(reply, MHD_HTTP_METHOD_NOT_ALLOWED, error_new("%s takes only %s", name, allowed));
    else if (arrlenu(parameters) > MOST_PARAMETERS)
        refuse(reply, MHD_HTTP_URI_TOO_LONG,
               error_new("a request may have %d parameters at most", MOST_PARAMETERS));
    else if ((error = routes_answer(route, &server->workspace, parameters, &reply->body)))
        refuse(reply, error->is_usage ? MHD_HTTP_BAD_REQUEST : MHD_HTTP_UNPROCESSABLE_CONTENT,
               error);
    else if (route->gives_file)
        reply->type = "application/octet-stream";
}

static void answer_asset(const char *name, const char *method, struct reply *reply)
{
    const struct asset *asset = assets_find(name);
    if (!asset) {
        refuse(reply, MHD_HTTP_NOT_FOUND, error_new("there is no such page"));
    } else if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0) {
        refuse(reply, MHD_HTTP_METHOD_NOT_ALLOWED, error_new("a page takes only GET"));
    } else {
        reply->type = asset->type;
        reply->is_lasting = *name; // as no other build will have this token
        buffer_append(&reply->body, asset->start, (size_t)(asset->end - asset->start));
    }
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return http.lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static bool has_body(struct MHD_Connection *connection)
{
    const char *length = header(connection, "Content-Length");
    return (length && strcmp(length, "0") != 0) || header(connection, "Transfer-Encoding");
}

static bool holds_ticket(struct server *server, struct MHD_Connection *connection, const char *path)
{
    const struct sockaddr *peer =
        http.get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    return guard_skip_secret(server->guard.ticket, path) &&
           guard_is_ticket_holder(&server->guard, (const struct sockaddr_in *)peer, server->port);
}

static void answer(struct server *server, struct MHD_Connection *connection, const char *path,
                   const char *method, struct reply *reply)
{
    *reply = (struct reply){MHD_HTTP_OK, strstr(path, "/api/") ? JSON_TYPE : TEXT_TYPE};
    const char *rest = guard_skip_secret(server->guard.token, path);
    struct error *error =
        guard_check_headers(header(connection, "Host"), header(connection, "Origin"));
    if (error) {
        refuse(reply, MHD_HTTP_FORBIDDEN, error);
    } else if (rest ? !*rest : holds_ticket(server, connection, path)) {
        reply->status = MHD_HTTP_SEE_OTHER;
        reply->location = memory_format("/%s/", server->guard.token);
    } else if (!rest) {
        refuse(reply, MHD_HTTP_FORBIDDEN,
               error_advise(error_new("the address lacks this server's token"),
                            "Open the whole address that `dogfish view` printed."));
    } else if (has_body(connection)) {
        refuse(reply, MHD_HTTP_CONTENT_TOO_LARGE,
               error_advise(error_new("a request takes no body"), "Put parameters in the URL."));
    } else if (text_starts_with(rest, "/api/")) {
        answer_route(server, connection, rest + strlen("/api/"), method, reply);
    } else {
        answer_asset(rest + 1, method, reply);
    }
}

static enum MHD_Result handle(void *server, struct MHD_Connection *connection, const char *path,
                              const char *method, UNUSED const char *version,
                              UNUSED const char *body, UNUSED size_t *body_size, void **progress)
{
    // An answer to the first call closes the connection, which suits only a body that is refused.
    if (!*progress && !has_body(connection)) {
        *progress = server;
        return MHD_YES;
    }
    struct reply reply;
    answer(server, connection, path, method, &reply);
    AUTO_FREE char *location = reply.location;
    struct MHD_Response *response =
        http.create_response_from_buffer(reply.body.size, reply.body.data, MHD_RESPMEM_MUST_FREE);
    if (!response) {
        buffer_deinit(&reply.body);
        return MHD_NO;
    }
    http.add_response_header(response, "Content-Type", reply.type);
    http.add_response_header(response, "Cache-Control",
                             reply.is_lasting ? "private, max-age=86400" : "no-store");
    if (location)
        http.add_response_header(response, "Location", location);
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        http.add_response_header(response, headers[i][0], headers[i][1]);
    enum MHD_Result result = http.queue_response(connection, reply.status, response);
    http.destroy_response(response);
    return result;
}

static struct error *listen_on_loopback(uint16_t *port, int *descriptor)
{
    struct sockaddr_in address = {AF_INET, htons(*port), {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    *descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (*descriptor < 0 ||
        setsockopt(*descriptor, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(*descriptor, (struct sockaddr *)&address, size) != 0 ||
        listen(*descriptor, SOMAXCONN) != 0 ||
        getsockname(*descriptor, (struct sockaddr *)&address, &size) != 0)
        return error_advise(error_from_errno(errno, "cannot listen on 127.0.0.1:%u", *port),
                            *port ? "Give another --port, or leave it out for a free one."
                                  : "Check that the loopback interface is up.");
    *port = ntohs(address.sin_port);
    return NULL;
}

struct error *server_start(const struct server_options *options, struct server **result)
{
    AUTO_FREE struct server *server = ALLOCATE(struct server, 1);
    AUTO_CLOSE int descriptor = -1;
    server->port = options->port;
    TRY(http_library_load());
    TRY(guard_init(&server->guard, user_caller_uid()));
    TRY(listen_on_loopback(&server->port, &descriptor));
    workspace_init(&server->workspace, options);
    server->daemon = http.start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0, NULL, NULL,
        handle, server, MHD_OPTION_LISTEN_SOCKET, descriptor, MHD_OPTION_CONNECTION_LIMIT,
        (unsigned)MOST_CONNECTIONS, MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)MOST_REQUEST_BYTES,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_END);
    if (!server->daemon)
        return error_advise(error_new("cannot start the HTTP server"),
                            "Check the limits on threads and open files: `ulimit -u -n`.");
    descriptor = -1;
    server->url = memory_format("http://127.0.0.1:%u/%s/", server->port, server->guard.token);
    *result = server;
    server = NULL;
    return NULL;
}

const char *server_url(const struct server *server)
{
    return server->url;
}

struct error *server_preload(struct server *server, struct progress *progress)
{
    struct workspace *workspace = &server->workspace;
    pthread_mutex_lock(&workspace->document_lock);
    const char **compared = workspace->options->compared;
    struct error *error =
        compared ? workspace_open_all(workspace, compared, arrlenu(compared), false, progress)
                 : workspace_open(workspace, NULL, false, progress);
    pthread_mutex_unlock(&workspace->document_lock);
    return error;
}

struct error *server_open_browser(struct server *server)
{
    AUTO_FREE char *url =
        memory_format("http://127.0.0.1:%u/%s", server->port, server->guard.ticket);
    return browser_open(url);
}

void server_stop(struct server *server)
{
    http.stop_daemon(server->daemon);
    workspace_deinit(&server->workspace);
    free(server->url);
    free(server);
}

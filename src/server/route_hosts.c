// The routes that say which other machines could be recorded, and what runs there.
#include "remote/discovery.h"
#include "remote/host_processes.h"
#include "remote/ssh_config.h"
#include "server/routes.h"

struct error *route_configured_hosts(const struct request *request)
{
    CLEANUP(array_free_strings) char **hosts = ssh_config_hosts();
    json_open(request->json, "rows", '[');
    array_each (host, hosts)
        json_text(request->json, NULL, *host);
    json_close(request->json, ']');
    return NULL;
}

struct error *route_announced_hosts(const struct request *request)
{
    CLEANUP(discovery_deinit) struct discovery discovery = {0};
    TRY(discovery_run(DISCOVERY_DEFAULT_NS, &discovery));
    discovery_write_json(&discovery, request->json);
    return NULL;
}

struct error *route_host_processes(const struct request *request)
{
    const char *host = request_word(request, "host");
    if (!host)
        return error_usage("host-processes needs `host`");
    return host_processes_write_json(host, request->json);
}

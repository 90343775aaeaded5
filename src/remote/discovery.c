#include "remote/discovery.h"

#include <ctype.h>

#include "base/array.h"
#include "base/file.h"
#include "base/text.h"
#include "remote/avahi.h"

#define SSH_TYPE "_ssh._tcp"
#define DOGFISH_TYPE "_dogfish._tcp"

enum { SSH_PORT = 22 };

static struct discovered_host *find_or_add(struct discovery *discovery,
                                           const struct announcement *announcement)
{
    array_each (host, discovery->hosts)
        if (host->port == announcement->port && strcasecmp(host->host, announcement->host) == 0)
            return host;
    arrput(discovery->hosts,
           ((struct discovered_host){.host = memory_copy_string(announcement->host),
                                     .port = announcement->port}));
    return &arrlast(discovery->hosts);
}

static void note(void *discovery, const struct announcement *announcement)
{
    struct discovered_host *host = find_or_add(discovery, announcement);
    bool is_dogfish = strcasecmp(announcement->type, DOGFISH_TYPE) == 0;
    if (!host->name || (is_dogfish && !host->has_dogfish))
        memory_replace_string(&host->name, memory_copy_string(announcement->name));
    host->has_dogfish |= is_dogfish;
    host->has_ssh |= !is_dogfish;
    array_each (address, host->addresses)
        if (strcmp(*address, announcement->address) == 0)
            return;
    arrput(host->addresses, memory_copy_string(announcement->address));
}

// IPv4, IPv6, link-local IPv6, and last the loopback, on which a machine hears itself.
static int address_order(const char *address)
{
    if (text_starts_with(address, "127.") || strcmp(address, "::1") == 0)
        return 3;
    return !!strchr(address, ':') + !!strchr(address, '%');
}

static int compare_addresses(const void *first, const void *second)
{
    const char *a = *(char *const *)first, *b = *(char *const *)second;
    int order = address_order(a) - address_order(b);
    return order ? order : strverscmp(a, b);
}

static int compare_hosts(const void *first, const void *second)
{
    const struct discovered_host *a = first, *b = second;
    int order = strverscmp(a->name, b->name);
    return order ? order : strcmp(a->target, b->target);
}

// Avahi may run while the C library, and so ssh, knows nothing of mDNS.
static bool resolves_local_names(void)
{
    AUTO_FREE char *text = file_read_text("/etc/nsswitch.conf");
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        if (text_starts_with(line, "hosts:"))
            return strstr(strsep(&line, "#"), "mdns") != NULL;
    return false;
}

// A name outside .local could pose as one that the user's ssh config trusts.
static bool is_plain_local_name(const char *name)
{
    const char *end = name;
    while (isalnum((unsigned char)*end) || (*end == '-' && end > name))
        end++;
    return end > name && strcmp(end, ".local") == 0;
}

static char *make_target(const struct discovered_host *host, bool may_use_name)
{
    const char *place =
        may_use_name && is_plain_local_name(host->host) ? host->host : host->addresses[0];
    if (host->port == SSH_PORT)
        return memory_copy_string(place);
    return memory_format(strchr(place, ':') ? "ssh://[%s]:%u" : "ssh://%s:%u", place, host->port);
}

struct error *discovery_run(uint64_t duration_ns, struct discovery *discovery)
{
    static const char *const types[] = {DOGFISH_TYPE, SSH_TYPE, NULL};
    TRY(avahi_browse(types, duration_ns, note, discovery, &discovery->unresolved));
    bool may_use_names = resolves_local_names();
    array_each (host, discovery->hosts) {
        array_sort(host->addresses, compare_addresses);
        host->target = make_target(host, may_use_names);
    }
    array_sort(discovery->hosts, compare_hosts);
    return NULL;
}

void discovery_write_json(const struct discovery *discovery, struct json *json)
{
    json_open(json, "rows", '[');
    array_each (host, discovery->hosts) {
        json_open(json, NULL, '{');
        json_text(json, "name", host->name);
        json_text(json, "target", host->target);
        json_text(json, "host", host->host);
        json_open(json, "addresses", '[');
        array_each (address, host->addresses)
            json_text(json, NULL, *address);
        json_close(json, ']');
        json_number(json, "port", host->port);
        json_flag(json, "ssh", host->has_ssh);
        json_flag(json, "dogfish", host->has_dogfish);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_number(json, "unresolved", discovery->unresolved);
}

void discovery_deinit(struct discovery *discovery)
{
    array_each (host, discovery->hosts) {
        free(host->name);
        free(host->host);
        free(host->target);
        array_free_strings(&host->addresses);
    }
    arrfree(discovery->hosts);
}

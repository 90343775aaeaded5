// The machines that announce ssh or dogfish over mDNS. Anyone on the network can announce anything,
// so only `target` is fit to be given to ssh. Any thread may call.
#pragma once

#include "base/clock.h"
#include "base/error.h"
#include "base/json.h"

#define DISCOVERY_DEFAULT_NS (2 * NS_PER_SECOND)

struct discovered_host {
    char *name;       // for people: any bytes
    char *host;       // as announced: any bytes
    char **addresses; // an array, with the most useful first
    uint16_t port;
    bool has_ssh;
    bool has_dogfish;
    char *target; // for --host: a plain name or an address, with the port unless that is 22
};

struct discovery {
    struct discovered_host *hosts; // an array, by name
    size_t unresolved;             // announcements that are left out, as no address came in time
};

// `discovery` starts zeroed, and needs discovery_deinit() even after an error.
struct error *discovery_run(uint64_t duration_ns, struct discovery *discovery);
// Writes members of an object.
void discovery_write_json(const struct discovery *discovery, struct json *json);
void discovery_deinit(struct discovery *discovery);

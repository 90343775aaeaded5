// Asks the Avahi daemon which services are announced. Its library is loaded on first use, so
// dogfish runs without it. Any thread may call.
#pragma once

#include <stdint.h>

#include "base/error.h"

// Its texts come from the network, and are valid only during the call of the handler.
struct announcement {
    const char *type;
    const char *name;
    const char *host;
    const char *address; // numeric; a link-local one of IPv6 ends in %INTERFACE
    uint16_t port;
};

typedef void announcement_handler(void *context, const struct announcement *announcement);

// Whether the daemon answers. Nothing is sent to the network.
struct error *avahi_check(void);
// Listens for that long. `types` end with NULL. A service may be reported once for each interface
// and protocol; `unresolved` counts those whose address did not come in time.
struct error *avahi_browse(const char *const *types, uint64_t duration_ns,
                           announcement_handler *handler, void *context, size_t *unresolved);

#include "readable.h"

static bool is_known(const struct readable *readable, uint64_t page)
{
    return readable->pages[page % READABLE_PAGES] == ~page;
}

// The kernel reads the new mask before it finds fault with the request.
static bool probe(uint64_t address)
{
    enum { NO_SUCH_REQUEST = -1, BAD_REQUEST = -22 };
    return address &&
           SYSTEM(rt_sigprocmask, NO_SUCH_REQUEST, address, 0, sizeof address) == BAD_REQUEST;
}

bool readable_learn(struct readable *readable, uint64_t address)
{
    uint64_t first = address / RUNTIME_PAGE_BYTES, last = first;
    if (address % sizeof address || (!is_known(readable, first) && !probe(address)))
        return false;
    readable->pages[first % READABLE_PAGES] = ~first;
    while (is_known(readable, last + 1))
        last++;
    readable->start = first * RUNTIME_PAGE_BYTES;
    readable->span = (last + 1 - first) * RUNTIME_PAGE_BYTES - sizeof address + 1;
    return true;
}

// Records what the macros of dogfish.h report.
#include <dogfish/pools.h>

#include "next.h"
#include "sampler.h"
#include "writer.h"

static struct sampled_set sampled;

// Two pools can have a block at one address, if one lies in the other.
static uint64_t key_of(const char *pool, uint64_t address)
{
    uint64_t hash = 0;
    for (size_t i = 0; process.sample_bytes && pool[i] && i < RUNTIME_NAME_BYTES - 1; i++)
        hash = hash * 31 + (uint8_t)pool[i];
    return address ^ hash << 48;
}

// A dogfish_pool_hook_.
static void report(int event, const char *pool, const volatile void *block, size_t size)
{
    uint64_t address = (uint64_t)block;
    pool = pool && *pool ? pool : "pool";
    enum runtime_state state = process_state();
    if (event == DOGFISH_ALLOC_ && address && !sampler_skips(size) &&
        sampler_picks(&sampled, key_of(pool, address), size))
        writer_put_in_pool(pool, RUNTIME_POOL_ALLOCATE, address, size, THIS_FRAME);
    if (event == DOGFISH_FREE_ && address && sampler_releases(&sampled, key_of(pool, address)))
        writer_put_in_pool(pool, RUNTIME_POOL_FREE, address, 0, THIS_FRAME);
    if (event == DOGFISH_FREE_ALL_ && (state == RUNTIME_RECORDING || state == RUNTIME_PAUSED))
        writer_put_in_pool(pool, RUNTIME_POOL_RESET, 0, 0, THIS_FRAME);
    KEEP_FRAME();
}

EXPORT size_t confstr(int name, char *value, size_t size)
{
    process_start();
    dogfish_pool_hook_ *hook = report;
    if (name != DOGFISH_POOL_QUERY_ || size != sizeof hook || !process.shared)
        return next.confstr(name, value, size);
    memcpy(value, &hook, size);
    return size;
}

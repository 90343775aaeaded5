#include "symbolize/debuginfod.h"

#include <elfutils/debuginfod.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/library.h"
#include "base/parse.h"
#include "base/private_file.h"
#include "base/trust.h"

#define DEFAULT_STALL_NS (5 * NS_PER_SECOND)
#define LONGEST_DOWNLOAD_NS (300 * NS_PER_SECOND)

#define FUNCTIONS(EACH)               \
    EACH(debuginfod_, begin)          \
    EACH(debuginfod_, set_progressfn) \
    EACH(debuginfod_, find_debuginfo) \
    EACH(debuginfod_, end)

struct functions {
    FUNCTIONS(LIBRARY_POINTER)
};

struct download {
    struct debuginfod *servers;
    uint64_t stall_ns;
    uint64_t started_ns;
    uint64_t last_data_ns;
    long received;
};

static _Thread_local struct download *current;

static bool load(struct functions *library)
{
    return LIBRARY_LOAD("libdebuginfod.so.1", FUNCTIONS, library);
}

bool debuginfod_is_available(void)
{
    return load(&(struct functions){0});
}

static int should_stop(UNUSED debuginfod_client *client, long received, long total)
{
    uint64_t now_ns = clock_now_ns();
    // Without a total, `received` may be a mere count of rounds.
    if (total > 0 && received != current->received)
        current->last_data_ns = now_ns;
    current->received = received;
    struct debuginfod *servers = current->servers;
    servers->has_failed = now_ns - current->last_data_ns > current->stall_ns ||
                          now_ns - current->started_ns > LONGEST_DOWNLOAD_NS ||
                          (servers->cancel && *servers->cancel);
    return servers->has_failed;
}

// As the library chooses it; for free().
static char *find_cache(void)
{
    static const struct {
        const char *variable;
        const char *rest;
    } places[] = {{"DEBUGINFOD_CACHE_PATH", ""},
                  {"XDG_CACHE_HOME", "/debuginfod_client"},
                  {"HOME", "/.cache/debuginfod_client"}};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *base = getenv(places[i].variable);
        if (base && *base)
            return memory_format("%s%s", base, places[i].rest);
    }
    return memory_copy_string("/.cache/debuginfod_client");
}

struct image *debuginfod_fetch(struct debuginfod *servers, const struct build_id *build_id)
{
    const char *urls = getenv("DEBUGINFOD_URLS");
    if (!urls || !*urls || !build_id->size || servers->has_failed)
        return NULL;
    struct functions library;
    if (!load(&library))
        return NULL;
    // The library follows any link in its cache, and `sudo -E` makes that the caller's.
    AUTO_FREE char *cache = find_cache();
    const struct user_account *writer = NULL;
    if (geteuid() == 0 && !private_folder_prepare(cache, &writer))
        return NULL;
    AUTO_GUISE struct user_guise guise = user_guise_wear(writer);
    debuginfod_client *client = library.begin();
    if (!client)
        return NULL;
    struct download download = {servers, DEFAULT_STALL_NS, clock_now_ns(), clock_now_ns(), 0};
    const char *timeout = getenv("DEBUGINFOD_TIMEOUT");
    if (timeout && (!parse_seconds(timeout, &download.stall_ns) || !download.stall_ns))
        download.stall_ns = DEFAULT_STALL_NS;
    current = &download;
    library.set_progressfn(client, should_stop);
    AUTO_FREE char *path = NULL;
    AUTO_CLOSE int descriptor =
        library.find_debuginfo(client, build_id->bytes, build_id->size, &path);
    library.end(client);
    current = NULL;
    // The library has time-outs of its own, which may strike first.
    servers->has_failed |=
        descriptor < 0 && clock_now_ns() - download.last_data_ns > download.stall_ns / 2;

    struct image *image = descriptor >= 0 && path ? image_open(path) : NULL;
    if (image && trust_believes(&image->status, 0) && build_id_equal(&image->build_id, build_id))
        return image;
    image_destroy(image);
    return NULL;
}

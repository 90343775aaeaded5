#include "store/peak_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

#include "base/file.h"

// NULL if the user has no home. Each machine has a file, as homes are often shared.
static char *make_path(const struct run *machine)
{
    const char *cache = getenv("XDG_CACHE_HOME");
    bool has_cache = cache && *cache == '/';
    const char *base = has_cache ? cache : getenv("HOME");
    if (!base || !*base || !machine->host)
        return NULL;
    AUTO_FREE char *key =
        memory_format("%s\n%s\n%" PRIu64, machine->host,
                      machine->cpu_model ? machine->cpu_model : "", machine->cpu_count);
    return memory_format("%s%s/dogfish/bandwidth-%016" PRIx64, base, has_cache ? "" : "/.cache",
                         (uint64_t)XXH3_64bits(key, strlen(key)));
}

uint64_t peak_cache_find(const struct run *machine)
{
    AUTO_FREE char *path = make_path(machine);
    long peak = path ? file_read_number(path, 0) : 0;
    return peak > 0 ? (uint64_t)peak : 0;
}

// Opening the file tells if this failed.
static void make_folders_of(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        mkdir(path, 0700);
        *slash = '/';
    }
}

struct error *peak_cache_save(const struct run *machine, uint64_t bytes_per_second, char **path)
{
    const char *remedy = "Set XDG_CACHE_HOME to a folder that you can write to.";
    *path = make_path(machine);
    if (!*path)
        return error_advise(error_new("there is no home folder to keep the peak in"), "%s", remedy);
    make_folders_of(*path);
    AUTO_FREE char *text = memory_format("%" PRIu64 " bytes a second\n", bytes_per_second);
    AUTO_CLOSE int file = open(*path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0644);
    if (file < 0 || !file_write_fully(file, text, strlen(text)))
        return error_advise(error_from_errno(errno, "cannot write %s", *path), "%s", remedy);
    return NULL;
}

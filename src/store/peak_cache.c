#include "store/peak_cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/file.h"
#include "base/private_file.h"
#include "base/trust.h"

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
    AUTO_CLOSE int file = path ? trust_open_believed(path, &(struct stat){0}) : -1;
    char text[sizeof "18446744073709551615"] = "";
    if (file >= 0)
        file_read_fully(file, text, sizeof text - 1);
    long peak = strtol(text, NULL, 10);
    return peak > 0 ? (uint64_t)peak : 0;
}

static bool save(const char *path, const char *text)
{
    AUTO_FREE char *folder = memory_copy_text(path, (size_t)(file_base_name(path) - path));
    const struct user_account *writer;
    if (!private_folder_prepare(folder, &writer))
        return false;
    AUTO_GUISE struct user_guise guise = user_guise_wear(writer);
    unlink(path);
    AUTO_CLOSE int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    return file >= 0 && file_write_fully(file, text, strlen(text));
}

struct error *peak_cache_save(const struct run *machine, uint64_t bytes_per_second, char **path)
{
    const char *remedy = "Set XDG_CACHE_HOME to a folder that you can write to.";
    *path = make_path(machine);
    if (!*path)
        return error_advise(error_new("there is no home folder to keep the peak in"), "%s", remedy);
    AUTO_FREE char *text = memory_format("%" PRIu64 " bytes a second\n", bytes_per_second);
    return save(*path, text) ? NULL : trust_explain("write", *path, remedy);
}

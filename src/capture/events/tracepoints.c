// The kernel's tracepoints, whose numbers only tracefs tells.
#include <ctype.h>
#include <errno.h>
#include <sys/mount.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "base/text.h"
#include "capture/events/sources.h"

// Containers rarely mount tracefs. This mount is attached nowhere, and ends with its descriptor.
static int mount_privately(void)
{
    AUTO_CLOSE int context = fsopen("tracefs", FSOPEN_CLOEXEC);
    if (context < 0 || fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) != 0)
        return -1;
    return fsmount(context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
}

static const char *find_folder(struct event_catalog *catalog)
{
    if (catalog->has_sought_tracefs)
        return catalog->tracepoints;
    catalog->has_sought_tracefs = true;
    AUTO_FREE char *folder = memory_format("%s/kernel/tracing/events", catalog->sysfs);
    if (access(folder, R_OK | X_OK) == 0)
        catalog->tracepoints = memory_copy_string(folder);
    else if (catalog->is_this_machine && (catalog->tracefs_mount = mount_privately()) >= 0)
        catalog->tracepoints =
            memory_format("%s/events", file_link_of(catalog->tracefs_mount).path);
    return catalog->tracepoints;
}

bool event_catalog_has_tracepoints(struct event_catalog *catalog)
{
    return find_folder(catalog) != NULL;
}

static char *describe(const char *name)
{
    static const struct {
        const char *prefix;
        const char *words;
    } families[] = {
        {"syscalls:sys_enter_", "Entries to the system call"},
        {"syscalls:sys_exit_", "Returns from the system call"},
    };
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (text_starts_with(name, families[i].prefix))
            return memory_format("%s %s", families[i].words, name + strlen(families[i].prefix));
    return memory_copy_string("");
}

static bool is_tracepoint_name(const char *name)
{
    size_t colons = 0;
    for (const char *letter = name; *letter; letter++)
        if (*letter == ':')
            colons++;
        else if (!isalnum((unsigned char)*letter) && *letter != '_' && *letter != '-')
            return false;
    return colons == 1 && name[0] != ':' && !text_ends_with(name, ":");
}

// Negative with errno set if there is none.
static long read_id(const char *folder, const char *name)
{
    const char *colon = strchr(name, ':');
    AUTO_FREE char *path =
        memory_format("%s/%.*s/%s/id", folder, (int)(colon - name), name, colon + 1);
    return file_read_number(path, -1);
}

struct error *tracepoint_resolve(struct event_catalog *catalog, const char *name,
                                 struct named_event *event)
{
    AUTO_FREE char *system = memory_copy_text(name, strcspn(name, ":"));
    if (!is_tracepoint_name(name) || generic_has(system)) // as in "cycles:typo"
        return NULL;
    const char *folder = find_folder(catalog);
    AUTO_FREE char *exact = memory_copy_string(name);
    long id = folder ? read_id(folder, exact) : -1;
    if (folder && id < 0) {
        for (char *letter = exact; *letter; letter++)
            *letter = (char)tolower((unsigned char)*letter);
        if ((id = read_id(folder, exact)) < 0 && errno != EACCES)
            return NULL;
    }
    event->name = memory_copy_string(exact);
    event->description = describe(exact);
    event->source = SOURCE_TRACEPOINT;
    // Those of system calls pass the registers of the caller.
    event->is_only_in_kernel = !text_starts_with(exact, "syscalls:");
    if (id < 0)
        event->absence = memory_copy_string("tracepoints need tracefs, which takes sudo to read");
    else
        pmu_add_part(&(struct pmu){.name = "tracepoint"},
                     (struct perf_event_attr){.type = PERF_TYPE_TRACEPOINT, .config = (uint64_t)id},
                     event);
    return NULL;
}

void tracepoint_list(struct event_catalog *catalog, struct event_entry **entries)
{
    const char *folder = find_folder(catalog);
    CLEANUP(array_free_strings) char **systems = folder ? file_list_names("%s", folder) : NULL;
    array_each (system, systems) {
        if (strcmp(*system, "ftrace") == 0) // the records of the kernel's own tracers
            continue;
        CLEANUP(array_free_strings) char **files = file_list_names("%s/%s", folder, *system);
        array_each (file, files) {
            if (strcmp(*file, "enable") == 0 || strcmp(*file, "filter") == 0)
                continue;
            char *name = memory_format("%s:%s", *system, *file);
            arrput(*entries, ((struct event_entry){name, describe(name), SOURCE_TRACEPOINT}));
        }
    }
}

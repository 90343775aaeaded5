// The routes that say what could be opened or recorded.
#include <unistd.h>

#include "base/file.h"
#include "base/version.h"
#include "capture/procfs.h"
#include "server/routes.h"

enum { MOST_RECORDINGS = 200, SHOWN_COMMAND_BYTES = 300 };

struct error *route_state(const struct request *request)
{
    const struct server_options *options = request->workspace->options;
    struct json *json = request->json;
    AUTO_FREE char *folder = getcwd(NULL, 0);
    json_text(json, "version", dogfish_version);
    json_text(json, "file", options->path);
    json_open(json, "compared", '[');
    array_each (path, options->compared)
        json_text(json, NULL, *path);
    json_close(json, ']');
    json_text(json, "sizes", options->sizes);
    json_text(json, "element_bytes", options->element_bytes);
    json_text(json, "folder", folder);
    json_flag(json, "root", geteuid() == 0);
    route_write_presets(json);
    return NULL;
}

struct error *route_recordings(const struct request *request)
{
    CLEANUP(recording_list_free) struct recording_file *files = recording_list();
    struct json *json = request->json;
    json_number(json, "count", arrlenu(files));
    json_open(json, "rows", '[');
    for (size_t i = 0; i < arrlenu(files) && i < MOST_RECORDINGS; i++) {
        json_open(json, NULL, '{');
        json_text(json, "name", files[i].name);
        json_number(json, "bytes", files[i].bytes);
        json_number(json, "modified_unix_ns", files[i].modified_unix_ns);
        json_close(json, '}');
    }
    json_close(json, ']');
    return NULL;
}

// Kernel threads and zombies have none.
static bool read_command(uint32_t pid, char *command)
{
    AUTO_FREE char *path = memory_format("/proc/%u/cmdline", pid);
    AUTO_CLOSE int descriptor = file_open_regular(path, &(struct stat){0});
    ssize_t size = file_read_fully(descriptor, command, SHOWN_COMMAND_BYTES);
    for (ssize_t i = 0; i + 1 < size; i++)
        if (!command[i])
            command[i] = ' ';
    return size > 0;
}

static void write_process(uint32_t pid, struct json *json)
{
    char command[SHOWN_COMMAND_BYTES + 1] = "";
    struct cpu_times times;
    AUTO_FREE char *name = procfs_name(pid);
    if (!name || !read_command(pid, command) || !procfs_cpu_times(pid, false, &times))
        return;
    json_open(json, NULL, '{');
    json_number(json, "pid", pid);
    json_text(json, "name", name);
    json_text(json, "command", command);
    json_number(json, "cpu_ns", times.user_ns + times.kernel_ns);
    json_close(json, '}');
}

struct error *route_processes(const struct request *request)
{
    AUTO_ARRAY uint32_t *pids = file_list_numbers("/proc");
    json_open(request->json, "rows", '[');
    array_each (pid, pids)
        if (*pid != (uint32_t)getpid() && (geteuid() == 0 || procfs_is_owned_by(*pid, geteuid())))
            write_process(*pid, request->json);
    json_close(request->json, ']');
    return NULL;
}

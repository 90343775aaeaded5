// The routes that make a recording. `dogfish record` checks the values, as it does for anyone.
#include "base/file.h"
#include "base/words.h"
#include "capture/procfs.h"
#include "remote/ssh.h"
#include "server/routes.h"

static void add_options(const struct request *request, char ***arguments)
{
    static const char *const names[] = {"preset", "frequency", "duration", "sample-bytes",
                                        "pid",    "uid",       "cgroup",   "host"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (request_word(request, names[i]))
            arrput(*arguments, memory_format("--%s=%s", names[i], request_word(request, names[i])));
    if (request_flag(request, "all"))
        arrput(*arguments, memory_copy_string("--all"));
}

// Returns a title, for free().
static char *add_command(const char *command, char ***arguments)
{
    CLEANUP(array_free_strings) char **words = NULL;
    arrput(*arguments, memory_copy_string("--"));
    if (words_split(command, &words) && words) {
        array_each (word, words)
            arrput(*arguments, memory_copy_string(*word));
    } else {
        arrput(*arguments, memory_copy_string("/bin/sh"));
        arrput(*arguments, memory_copy_string("-c"));
        arrput(*arguments, memory_copy_string(command));
    }
    return memory_copy_string(words ? file_base_name(words[0]) : "sh");
}

// Where the command runs, for free(); or NULL. No shell has seen it, so `~` is expanded here.
static char *folder_of(const struct request *request)
{
    const char *folder = request_word(request, "folder");
    const char *home = getenv("HOME");
    if (!folder)
        return NULL;
    bool is_in_home = home && folder[0] == '~' && (folder[1] == '/' || !folder[1]);
    return is_in_home ? memory_format("%s%s", home, folder + 1) : memory_copy_string(folder);
}

static struct error *check_start(const struct request *request, const char *folder)
{
    struct job *job = request->workspace->job;
    struct stat status;
    if (job && !job_is_over(job))
        return error_advise(error_new("a recording is under way"), "Stop it first.");
    if (!!request_word(request, "command") + !!request_word(request, "pid") +
            request_flag(request, "all") !=
        1)
        return error_usage("start needs one of `command`, `pid` and `all`");
    const char *host = request_word(request, "host");
    if (host && (folder || request_flag(request, "keep")))
        return error_usage("start takes neither `folder` nor `keep` with `host`");
    if (host)
        return ssh_check_host(host);
    if (folder && (stat(folder, &status) != 0 || !S_ISDIR(status.st_mode)))
        return error_advise(error_usage("%s is not a folder", folder),
                            "Correct it, or leave it empty for the viewer's own.");
    return NULL;
}

struct error *route_start(const struct request *request)
{
    AUTO_FREE char *folder = folder_of(request);
    TRY(check_start(request, folder));
    CLEANUP(array_free_strings) char **arguments = NULL;
    add_options(request, &arguments);
    const char *command = request_word(request, "command");
    const char *pid = request_word(request, "pid");
    const char *host = request_word(request, "host");
    AUTO_FREE char *title = command ? add_command(command, &arguments)
                            : host  ? memory_copy_string(file_base_name(host))
                            : pid   ? procfs_name((uint32_t)strtoul(pid, NULL, 10))
                                    : memory_copy_string("machine");
    struct job *job;
    TRY(job_start(&(struct job_request){title ? title : "process", arguments, folder,
                                        command && !request_flag(request, "keep"), host != NULL},
                  &job));
    job_destroy(request->workspace->job);
    request->workspace->job = job;
    return route_live(request);
}

struct error *route_stop(const struct request *request)
{
    if (!request->workspace->job)
        return error_new("no recording was started");
    job_stop(request->workspace->job);
    return route_live(request);
}

struct error *route_live(const struct request *request)
{
    if (request->workspace->job)
        job_write_json(request->workspace->job, request->json);
    else
        json_text(request->json, "state", "idle");
    return NULL;
}

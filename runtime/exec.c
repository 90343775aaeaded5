// The hooks of exec and its kin. They hand the runtime on to a program that is given an environment
// of its own, and keep it from one whose loader would complain of it.
#include <stdarg.h>

#include "launches.h"
#include "next.h"

#define PRELOAD "LD_PRELOAD="

struct launch_request {
    enum { BY_EXECVE, BY_EXECVPE, BY_EXECVEAT, BY_FEXECVE, BY_SPAWN, BY_SPAWNP } way;
    const char *file;
    char *const *arguments;
    int descriptor;
    int flags;
    pid_t *pid;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
};

static int launch_with(const struct launch_request *request, char *const *environment)
{
    switch (request->way) {
    case BY_EXECVE:
        return next.execve(request->file, request->arguments, environment);
    case BY_EXECVPE:
        return next.execvpe(request->file, request->arguments, environment);
    case BY_EXECVEAT:
        return next.execveat(request->descriptor, request->file, request->arguments, environment,
                             request->flags);
    case BY_FEXECVE:
        return next.fexecve(request->descriptor, request->arguments, environment);
    default:
        return (request->way == BY_SPAWN ? next.posix_spawn : next.posix_spawnp)(
            request->pid, request->file, request->actions, request->attributes, request->arguments,
            environment);
    }
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_library_readable(void)
{
    // The recorder's descriptors are closed to another user, whatever rights the exec will drop.
    return SYSTEM(faccessat, AT_FDCWD, process.library, R_OK) == 0 &&
           (!starts_with(process.library, "/proc/") || geteuid() == process.start_uid);
}

// Appends the libraries of a list, but for ours, after a colon each unless `end` is `start`.
static char *append_others(const char *start, char *end, const char *list)
{
    for (size_t length; *(list += strspn(list, ": ")); list += length) {
        length = strcspn(list, ": ");
        if (length == strlen(process.library) && starts_with(list, process.library))
            continue;
        if (end != start)
            *end++ = ':';
        end = (char *)memmove(end, list, length) + length;
    }
    *end = '\0';
    return end;
}

// The copy is on the stack, as this may be the child of a vfork.
static int launch_edited(const struct launch_request *request, char *const *environment,
                         size_t count, const char *preloaded, bool is_traced)
{
    char *entries[count + 3];
    char preload[sizeof PRELOAD + strlen(process.library) + 1 + strlen(preloaded)];
    char *list = stpcpy(preload, PRELOAD);
    char *end = append_others(list, is_traced ? stpcpy(list, process.library) : list, preloaded);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!starts_with(environment[i], PRELOAD) && strcmp(environment[i], process.setting) != 0)
            entries[kept++] = environment[i];
    if (end != list)
        entries[kept++] = preload;
    if (is_traced)
        entries[kept++] = process.setting;
    entries[kept] = NULL;
    return launch_with(request, entries);
}

static int launch(struct launch_request request, char *const *environment)
{
    process_start();
    const char *preloaded = "";
    bool is_ours = process.library != NULL;
    size_t count = 0;
    for (; environment && environment[count]; count++) {
        const char *entry = environment[count];
        preloaded = starts_with(entry, PRELOAD) ? entry + strlen(PRELOAD) : preloaded;
        // Another recorder, started under ours, has taken this program for itself.
        if (starts_with(entry, RUNTIME_VARIABLE "=") && strcmp(entry, process.setting) != 0)
            is_ours = false;
    }
    if (!is_ours)
        return launch_with(&request, environment);
    if (!process_is_recorder_alive())
        return launch_edited(&request, environment, count, preloaded, false);

    bool is_searched = request.way == BY_EXECVPE || request.way == BY_SPAWNP;
    bool is_readable = is_library_readable();
    enum program_kind kind =
        is_readable ? launches_inspect(request.file, is_searched) : PROGRAM_OUT_OF_REACH;
    struct runtime_launch *note = launches_note(request.file, kind, request.way >= BY_SPAWN);
    int result =
        launch_edited(&request, environment, count, preloaded, kind < PROGRAM_OUT_OF_REACH);
    if (result)
        launches_withdraw(note);
    return result;
}

// `rest` follows the first argument. With `takes_environment`, that comes after the last.
static int launch_listed(struct launch_request request, const char *first, va_list rest,
                         bool takes_environment)
{
    va_list counted;
    va_copy(counted, rest);
    size_t count = 0;
    for (const char *argument = first; argument; argument = va_arg(counted, const char *))
        count++;
    char *const *environment = takes_environment ? va_arg(counted, char *const *) : environ;
    va_end(counted);
    char *arguments[count + 1];
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(rest, char *);
    request.arguments = arguments;
    return launch(request, environment);
}

// NOLINTBEGIN(bugprone-macro-parentheses): `name` is being defined
#define DEFINE_LISTED(name, way, takes_environment)                                            \
    EXPORT int name(const char *file, const char *first, ...)                                  \
    {                                                                                          \
        va_list rest;                                                                          \
        va_start(rest, first);                                                                 \
        int result =                                                                           \
            launch_listed((struct launch_request){way, file}, first, rest, takes_environment); \
        va_end(rest);                                                                          \
        return result;                                                                         \
    }
#define DEFINE_SPAWN(name, way)                                                              \
    EXPORT int name(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions, \
                    const posix_spawnattr_t *attributes, char *const arguments[],            \
                    char *const environment[])                                               \
    {                                                                                        \
        return launch(                                                                       \
            (struct launch_request){way, file, arguments, 0, 0, pid, actions, attributes},   \
            environment);                                                                    \
    }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_LISTED(execl, BY_EXECVE, false)
DEFINE_LISTED(execle, BY_EXECVE, true)
DEFINE_LISTED(execlp, BY_EXECVPE, false)
DEFINE_SPAWN(posix_spawn, BY_SPAWN)
DEFINE_SPAWN(posix_spawnp, BY_SPAWNP)

EXPORT int execve(const char *file, char *const arguments[], char *const environment[])
{
    return launch((struct launch_request){BY_EXECVE, file, arguments}, environment);
}

EXPORT int execv(const char *file, char *const arguments[])
{
    return launch((struct launch_request){BY_EXECVE, file, arguments}, environ);
}

EXPORT int execvpe(const char *file, char *const arguments[], char *const environment[])
{
    return launch((struct launch_request){BY_EXECVPE, file, arguments}, environment);
}

EXPORT int execvp(const char *file, char *const arguments[])
{
    return launch((struct launch_request){BY_EXECVPE, file, arguments}, environ);
}

EXPORT int execveat(int folder, const char *file, char *const arguments[],
                    char *const environment[], int flags)
{
    return launch((struct launch_request){BY_EXECVEAT, file, arguments, folder, flags},
                  environment);
}

EXPORT int fexecve(int descriptor, char *const arguments[], char *const environment[])
{
    return launch((struct launch_request){BY_FEXECVE, "", arguments, descriptor}, environment);
}

// These two pass on `environ` unseen. If the library went with its recorder, it is struck from
// there, in place, so that a thread that reads the environment meanwhile is safe.
static void strike_lost_library(void)
{
    process_start();
    char *list = process.library && !process_is_recorder_alive() ? getenv("LD_PRELOAD") : NULL;
    if (list && starts_with(process.library, "/proc/") && strstr(list, process.library))
        append_others(list, list, list);
}

EXPORT int system(const char *command)
{
    strike_lost_library();
    return next.system(command);
}

EXPORT FILE *popen(const char *command, const char *mode)
{
    strike_lost_library();
    return next.popen(command, mode);
}

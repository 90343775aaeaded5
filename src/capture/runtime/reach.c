#include "capture/runtime/reach.h"

#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

#define SLOWEST_START_NS (10 * NS_PER_SECOND)
#define SEE_FAULTS "`dogfish record --preset system` shows where it takes memory from the kernel"

enum { MOST_LINES = 8 };

static const struct {
    const char *why;
    const char *remedy;
} refusals[PROGRAM_KIND_COUNT] = {
    [PROGRAM_USUAL] = {"never reached the recorder, as happens in another network namespace"},
    [PROGRAM_STATIC] = {"is linked statically", "Link it without -static; or " SEE_FAULTS "."},
    [PROGRAM_PRIVILEGED] =
        {"gains privileges (setuid, setgid or capabilities)",
         "Run dogfish as the user that it becomes, or trace a plain copy of it."},
    [PROGRAM_OUT_OF_REACH] = {"ran where the runtime's file could not be read"},
    [PROGRAM_OTHER_PROCESSOR] = {"is not an x86-64 program",
                                 "Build it for x86-64; or " SEE_FAULTS "."},
    [PROGRAM_OTHER_LIBC] = {"uses musl and not glibc", "Build it with glibc; or " SEE_FAULTS "."},
};

static enum program_kind inspect(const char *name, const struct user_account *user)
{
    AUTO_FREE char *path = launch_find_program(name);
    if (!path || access(path, X_OK) != 0)
        return PROGRAM_USUAL;
    union program_start start = {.bytes = {0}};
    AUTO_CLOSE int descriptor = file_open_regular(path, &(struct stat){0});
    file_read_fully(descriptor, &start, sizeof start);
    enum program_kind kind = program_kind_of(path, &start);
    return kind == PROGRAM_USUAL && launch_gains_privileges(path, user) ? PROGRAM_PRIVILEGED : kind;
}

struct error *reach_check(const struct target *target, const struct launch *launch)
{
    if (target->kind != RUN_LAUNCHED)
        return error_advise(
            error_new("a malloc trace cannot %s: it loads a library into a program as that starts",
                      target->kind == RUN_ATTACHED ? "attach" : "take the whole machine"),
            "Start the program under dogfish: `dogfish record --preset malloc -- COMMAND`, with "
            "--paused to begin later. For one that must run on, " SEE_FAULTS ".");
    enum program_kind kind = inspect(launch->command[0], launch->user);
    if (kind == PROGRAM_USUAL)
        return NULL;
    return error_advise(error_new("%s %s, so a malloc trace cannot load its library into it",
                                  launch->command[0], refusals[kind].why),
                        "%s", refusals[kind].remedy);
}

void reach_note_command(struct runtime_shared *shared, uint32_t pid, const char *command)
{
    struct runtime_launch *launch = shared->launches;
    *launch = (struct runtime_launch){LAUNCH_NOTED, pid, PROGRAM_USUAL, clock_now_ns()};
    snprintf(launch->name, sizeof launch->name, "%s", file_base_name(command));
}

bool reach_is_awaited(const struct runtime_shared *shared, uint32_t pid)
{
    for (size_t i = 0; i < RUNTIME_LAUNCHES; i++)
        if (shared->launches[i].state == LAUNCH_NOTED && shared->launches[i].pid == pid)
            return true;
    return false;
}

void reach_add_line(char **lines, const char *line)
{
    AUTO_FREE char *added = memory_copy_string(line);
    for (char *end = added; (end = strchr(end, '\n'));)
        *end = ' ';
    AUTO_FREE char *known = *lines ? memory_copy_string(*lines) : NULL;
    size_t count = 0;
    for (char *rest = known, *other; (other = strsep(&rest, "\n"));)
        if (strcmp(other, added) == 0 || ++count == MOST_LINES)
            return;
    memory_replace_string(lines,
                          memory_format("%s%s%s", *lines ? *lines : "", *lines ? "\n" : "", added));
}

void reach_count_untraced(struct runtime_shared *shared, bool is_end, struct run *run)
{
    uint64_t now_ns = clock_now_ns();
    for (size_t i = 0; i < RUNTIME_LAUNCHES; i++) {
        struct runtime_launch *launch = &shared->launches[i];
        if (launch->state != LAUNCH_NOTED)
            continue;
        uint32_t kind = *(volatile uint32_t *)&launch->kind % PROGRAM_KIND_COUNT;
        // One that is known to be out of reach is only given time to fail.
        uint64_t grace_ns = kind == PROGRAM_USUAL ? SLOWEST_START_NS : SLOWEST_START_NS / 100;
        if (!is_end && launch->noted_ns + grace_ns >= now_ns)
            continue;
        // Before the note is freed, as another launch may then take its place.
        AUTO_FREE char *line =
            memory_format("%.*s: it %s", RUNTIME_NAME_BYTES,
                          *launch->name ? launch->name : "a program", refusals[kind].why);
        if (atomic_compare_exchange_strong(&launch->state, &(uint32_t){LAUNCH_NOTED},
                                           LAUNCH_FREE)) {
            run->untraced_count++;
            reach_add_line(&run->untraced, line);
        }
    }
}

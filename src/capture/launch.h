// Starts a command in two steps, so that an engine can attach between the fork and the exec.
#pragma once

#include <signal.h>
#include <sys/resource.h>
#include <sys/types.h>

#include "base/user.h"
#include "capture/procfs.h"
#include "model/run.h"

#define LAUNCH_USER_HELP \
    "as root: run the command as this user; `" USER_CALLER "` is whoever typed sudo"

enum { EXIT_OWN_FAILURE = 125, EXIT_CANNOT_EXECUTE = 126, EXIT_NOT_FOUND = 127 };

struct launch {
    char *const *command;            // borrowed
    const struct user_account *user; // that it runs as; NULL for our own
    pid_t pid;
    int channel;
    struct buffer variables; // "NAME=VALUE", each with a NUL, until they are sent
    bool has_failed;         // to exec
    bool has_ended;
    _Atomic bool is_traced; // by the ptrace engine, which must see its end before it is collected
    int wait_status;
    // By clock_now_ns(): just before its exec, and when its end was found.
    uint64_t started_ns;
    uint64_t ended_ns;
    struct rusage usage;
    struct thread_times schedule; // of its main thread, at its end
};

// What a command inherits, as far as recording changes it.
struct launch_setup {
    sigset_t blocked;
    sigset_t ignored;
    struct rlimit descriptors;
    // These go to /dev/null.
    bool has_no_input;
    bool has_no_output; // and error
};

// As things are now.
struct launch_setup launch_note_setup(void);

// The file that execvp would run; for free(), or NULL.
char *launch_find_program(const char *name);
// Whether this command would gain privileges if we ran it as `user`, or as ourselves for NULL: by
// setuid, setgid or capabilities.
bool launch_gains_privileges(const char *name, const struct user_account *user);
// The value of --user, which may be NULL. Sets NULL where that changes nothing.
struct error *launch_find_user(const char *name, const struct user_account **user);

// For a program that another is to start: fails where an exec of it would, and then leaves `launch`
// as launch_release() would.
struct error *launch_check(const char *program, struct launch *launch);

// Forks a child that waits. The command inherits signals, limits and descriptors as they are at
// this call, so make it before changing any, and before starting threads.
struct error *launch_prepare(char *const *command, const char *user_name, struct launch *launch);
// The same at any later time at which no other thread runs.
struct error *launch_prepare_with(char *const *command, const char *user_name,
                                  const struct launch_setup *setup, struct launch *launch);
// For the command's environment, before it is released.
void launch_set_variable(struct launch *launch, const char *name, const char *value);
// Lets the child exec. If that fails, the child ends with the status that a shell would give.
struct error *launch_release(struct launch *launch);
// Its two halves, for a caller that has to attend to the child between them.
void launch_let_go(struct launch *launch);
struct error *launch_await_exec(struct launch *launch);
// Ends a child that was never released.
void launch_abandon(struct launch *launch);
// Ends one that is held at its start.
void launch_kill(struct launch *launch);
// Collects the child's status if it has ended; returns whether it has.
bool launch_poll(struct launch *launch);
struct ending launch_ending(const struct launch *launch);
// As a shell reports it: 128+N for signal N.
int launch_exit_status(const struct launch *launch);

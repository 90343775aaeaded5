// Sets up the runtimes of language.h for a launched command, and finds and follows them in the
// target's processes. All calls come from the recorder's thread.
#pragma once

#include "base/map.h"
#include "capture/languages/language.h"
#include "capture/launch.h"

// Set `run`, and zero the rest.
struct languages {
    struct run *run;
    char *const *command;
    const struct user_account *user;     // that it runs as; NULL for our own
    bool may_ask;                        // the target's runtimes may be given commands
    struct language_setting *settings;   // an array, by row; empty unless they were made
    struct map findings;                 // by rule source: what `recognize` said
    struct language_process **processes; // an array
};

// Before the command is released.
void languages_set_up(struct languages *languages, struct launch *launch);
// These two add to `*found`, a program's array of its runtimes, which starts as NULL.
void languages_see_mapping(struct languages *languages, const struct event *event,
                           const struct rule_source *source, struct language_program program,
                           struct language_process ***found);
void languages_see_fork(struct languages *languages, struct language_process *const *parents,
                        uint32_t pid, struct language_program program,
                        struct language_process ***found);
// The program is gone. Frees the array.
void languages_release(struct language_process ***found);
// One before jit_tend(), and the other after it.
void languages_tend(struct languages *languages, bool is_last);
void languages_clean(struct languages *languages);
// After all programs are released.
void languages_deinit(struct languages *languages);

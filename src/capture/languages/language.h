// A language's runtime that needs options, or other help, before its functions have names. Each is
// one file here, and a row in the table of languages.c. All calls come from the recorder's thread,
// so a hook that waits delays the unwinding. Any hook but `recognize` may be NULL.
#pragma once

#include "capture/jit/files.h"
#include "capture/jit/jit.h"
#include "model/runtime_facts.h"
#include "unwind/address_space.h"

// What is added to one variable of a launched command's environment.
struct language_setting {
    const char *variable; // NULL if nothing is
    char *added;          // owned. It goes before what the variable holds, so that the user's wins
};

// The recorder's own parts of a program.
struct language_program {
    struct address_space *space; // valid until it is released
    struct jit_process *jit;     // NULL until it generates code; valid up to `end`
};

// One program in which a runtime was found.
struct language_process {
    const struct language *language;
    struct run *run;
    struct language_program program;
    // If the process was gone when it was found, this is a guess: that it was like dogfish.
    struct jit_home home;
    bool was_gone;
    uint64_t found_boot_ns; // on CLOCK_BOOTTIME
    char *version;          // "3.12.1", or NULL
    char *module;           // the path of the runtime's file, as the process sees it
    // What it has of ours in its environment, or NULL: as when it was attached to, or a wrapper
    // has replaced the variable.
    const struct language_setting *setting;
    char *const *command; // that was launched, or NULL
    bool may_be_asked;    // dogfish may give it commands
    bool is_fork;         // of a process with this runtime, and without an exec
    bool is_released;     // it is gone
    bool has_ended;       // `end` has been called
    void *state;          // the language's own; `clean` frees it
};

struct language {
    const char *name; // as in facts and notices
    // It may look at our environment, which is the command's. A value must do no harm to any
    // version of the runtime, nor to other programs.
    struct language_setting (*choose_setting)(char *const *command);
    // Whether a mapped file is this runtime. It is asked once for each file. `image` is never NULL.
    bool (*recognize)(const struct module *module, const struct image *image, char **version);

    void (*begin)(struct language_process *process);
    // Each later mapping of code, after capture/jit has seen it.
    void (*see_mapping)(struct language_process *process, const struct event *event);
    // At each flush, before the files of generated code are read.
    void (*tend)(struct language_process *process);
    // Once, before their last reading: the process is gone, or the recording ends.
    void (*end)(struct language_process *process);
    // Once, after that, and also where the recording has failed.
    void (*clean)(struct language_process *process);
};

// Stores a fact, unless it is there. views/notices_runtimes.c words it. `detail` may be NULL.
void language_note(const struct language_process *process, const char *id, const char *detail);
// The fact that our setting took effect in this process, which must have one.
void language_note_setting(const struct language_process *process);
// What follows `prefix` in the first word of /proc/PID/FILE that has it, for free(); or NULL.
char *language_find_word(uint32_t pid, const char *file, const char *prefix, bool *is_gone);
// The value in the environment that a process began with, for free(); or NULL.
char *language_read_variable(uint32_t pid, const char *name);
// Whether a word of its command line starts so; or, if it was gone, the launched command holds it.
bool language_has_argument(const struct language_process *process, const char *prefix);
// Removes a file that our setting made it write: only a regular one of its user's, that was written
// since it began.
void language_remove_file(const struct language_process *process, int folder, const char *name);
// The same for its /tmp/perf-PID.map.
void language_remove_map(const struct language_process *process);
// Whether that exists, whoever made it.
bool language_has_map(const struct language_process *process);

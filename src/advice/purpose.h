// What a function of a library or of the kernel is for, as its name tells.
#pragma once

#include "advice/rule.h"

enum purpose {
    PURPOSE_NONE,
    PURPOSE_ALLOCATE,
    PURPOSE_FREE,
    PURPOSE_FAULT,
    PURPOSE_THREAD, // to start, end or join one
    PURPOSE_LOCK,
    PURPOSE_UNLOCK,
    PURPOSE_IDLE, // to wait for the rest of a team, which may be done by spinning
    PURPOSE_DEAL, // to hand a team its work
    PURPOSE_READ,
    PURPOSE_WRITE,
    PURPOSE_SYSTEM_CALL, // any other
    PURPOSE_TRACING,     // dogfish's own
};

enum trait {
    TRAIT_USERS = 1, // the user can edit it, and it has no other trait
    TRAIT_KERNEL = 2,
    TRAIT_GATE = 4,      // it does nothing but make a system call
    TRAIT_COPIES = 8,    // between the kernel and the program
    TRAIT_CONTENDS = 16, // it runs only for a lock that another thread holds or wants
    TRAIT_GROWS = 32,    // it moves a container into a larger block
    TRAIT_OPENMP = 64,
    TRAIT_BLOCKED = 128, // the marker of a thread that sleeps
    TRAIT_FILE_PAGE = 256,
    TRAIT_FLUSHES = 512,
    TRAIT_IS_KNOWN = 1024,
};

struct role {
    enum purpose purpose;
    unsigned traits;
};

// Each function is looked at once, when it is first asked about.
struct roles {
    const struct review *review;
    struct role *of_function;
    struct intern_table system_calls;
};

void roles_init(struct roles *roles, const struct review *review);
void roles_deinit(struct roles *roles);
struct role roles_find(struct roles *roles, function_id function);
// "read" for the kernel's `__x64_sys_read`; any other name as it is.
const char *purpose_plain_name(const char *name);
// PURPOSE_READ, PURPOSE_WRITE or, for any other name and for NULL, neither.
enum purpose purpose_of_system_call(const char *name);

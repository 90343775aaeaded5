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
    PURPOSE_MPI,  // all that its library does, which is mostly to poll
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
    TRAIT_BLOCKED = 128, // a thread sleeps, or is about to
    TRAIT_FILE_PAGE = 256,
    TRAIT_FLUSHES = 512,

};

struct role {
    uint8_t purpose;
    uint16_t traits;
};

// By site of the review's index, for free().
struct role *purpose_find_roles(const struct review *review);
// "read" for the kernel's `__x64_sys_read`; any other name as it is.
const char *purpose_plain_name(const char *name);
// That of a library's function, of its stub, or of the system call that it makes. NULL has none.
enum purpose purpose_of_name(const char *name);

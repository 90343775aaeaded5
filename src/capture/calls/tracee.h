// Holds the launched command with ptrace, from its exec until its code is patched. It has one
// thread then. Every step leaves it able to run on, since that is what it does if the recorder is
// killed.
#pragma once

#include "base/error.h"
#include "capture/calls/architecture.h"

struct tracee {
    pid_t pid;
    bool is_held;
    int memory;            // its /proc/PID/mem
    uint64_t stub_address; // 0 until tracee_place_stub() has succeeded
};

// Before the command is released.
struct error *tracee_seize(pid_t pid, struct tracee *tracee);
// Lets it run up to the first instruction of its new program. False if it does not get there.
bool tracee_await_exec(struct tracee *tracee);
// Lets the loader run until it has mapped the libraries, none of whose code has run by then.
bool tracee_await_libraries(struct tracee *tracee);
// Offers it the unused bytes from `address` to the end of their executable page.
void tracee_place_stub(struct tracee *tracee, uint64_t address);
// Has it make a system call. Returns false with errno set.
bool tracee_call(struct tracee *tracee, long number,
                 const uint64_t arguments[SYSTEM_CALL_ARGUMENTS], uint64_t *result);
// Also to memory that it cannot write itself.
bool tracee_write(const struct tracee *tracee, uint64_t address, struct bytes bytes);
void tracee_release(struct tracee *tracee);

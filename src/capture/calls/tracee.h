// One thread that is stopped with ptrace, and made to work for us. Every step leaves it able to run
// on, since that is what it does if the recorder is killed. Only the thread that has seized it may
// call. While the ptrace engine runs that is its tracer, from which threads are borrowed.
#pragma once

#include "base/error.h"
#include "capture/calls/architecture.h"
#include "capture/launch.h"

struct tracee {
    pid_t tid;
    bool is_held;
    bool is_in_call;        // it is stopped at the start or the end of a system call
    struct ptracer *lender; // or NULL
    uint64_t deadline_ns;   // when to give up waiting for it; 0 for never
    int memory;             // of its process; -1 until it has been opened
    uint64_t stub_address;  // 0 until tracee_place_stub() has succeeded
};

// These three return false with errno set.
bool tracee_seize(pid_t tid, struct tracee *tracee);
// Waits for a thread that tracee_interrupt() has told to stop.
bool tracee_await_stop(struct tracee *tracee);
bool tracee_open_memory(struct tracee *tracee);
void tracee_interrupt(const struct tracee *tracee);

// Seizes a command that still waits to exec, and lets it go on. Refuses one that would not run as
// it does without us. `purpose` ends a sentence: "to count its calls".
struct error *tracee_seize_command(struct launch *launch, const char *purpose,
                                   struct tracee *tracee);
// For a command that is being launched. Lets it run up to the first instruction of its new program.
// False if it does not get there.
bool tracee_await_exec(struct tracee *tracee);
// Lets the loader run until it has mapped the libraries, none of whose code has run by then.
bool tracee_await_libraries(struct tracee *tracee);

// Offers it the unused bytes from `address` to the end of their executable page. Returns whether it
// has taken them.
bool tracee_place_stub(struct tracee *tracee, uint64_t address);
// Has it make a system call. Returns false with errno set.
bool tracee_call(struct tracee *tracee, long number,
                 const uint64_t arguments[SYSTEM_CALL_ARGUMENTS], uint64_t *result);
// Has it store a word, which other threads see whole or not at all. It must be allowed to.
bool tracee_store(struct tracee *tracee, uint64_t address, uint64_t word);
// Also to memory that it cannot write itself, but in no certain order.
bool tracee_write(const struct tracee *tracee, uint64_t address, struct bytes bytes);
void tracee_release(struct tracee *tracee);

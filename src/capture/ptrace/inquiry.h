// What the mender needs to know of a stopped thread, beyond its registers. Only its tracer may
// call.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/time.h>
#include <sys/types.h>

// Whether the signal neither runs a handler, nor stops or ends the process.
bool inquire_is_ignored(uint32_t tid, int signal);
// Whether any signal waits to be delivered.
bool inquire_has_signal(pid_t tid);
// Reads SO_RCVTIMEO or SO_SNDTIMEO of another process's socket. False where that is refused.
bool inquire_socket(uint32_t pid, int descriptor, int option, struct timeval *time);
// Whether the thread can be trusted to survive a system call that its program never makes.
bool inquire_may_call(uint32_t tid);
// Makes sure that a copy of detour_stub() lies at `*address`, which may be stale or 0. It goes into
// the padding at the end of the vDSO. False if there is no room.
bool inquire_stub(pid_t tid, uint64_t *address);

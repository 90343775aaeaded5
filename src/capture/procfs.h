// What /proc says about a process. It may be gone at any moment, so nothing here fails: it returns
// nothing instead.
#pragma once

#include <fcntl.h>
#include <sys/types.h>

#include "capture/event.h"
#include "capture/thread_times.h"

struct cpu_times {
    uint64_t user_ns;
    uint64_t kernel_ns;
};

// Whether its pids are those of our PID namespace.
bool procfs_is_ours(void);
// Opens one of its files, such as "mem". -1 with errno set.
int procfs_open(uint32_t tid, const char *file, int flags);
// An array.
uint32_t *procfs_threads(uint32_t pid);
// For free(); NULL if the thread is gone.
char *procfs_name(uint32_t tid);
// Its "environ" or "cmdline": words that each end in a NUL. The caller owns the buffer.
struct buffer procfs_words(uint32_t pid, const char *file);
// The kernel cuts names short. Whether `name` is what it leaves of an executable's file name.
bool procfs_is_cut_name(const char *name, const char *file);
// The process that a thread belongs to, or 0.
uint32_t procfs_process_of(uint32_t tid);
// Its inode, or 0.
uint64_t procfs_pid_namespace(uint32_t pid);
// What getpid() tells the process itself, or 0.
uint32_t procfs_innermost_pid(uint32_t pid);
bool procfs_is_owned_by(uint32_t pid, uid_t uid);
// On CLOCK_BOOTTIME, rounded down to a clock tick; UINT64_MAX if it is gone.
uint64_t procfs_started_ns(uint32_t pid);
// Whether it lives, and did at that time on CLOCK_BOOTTIME: else its pid has been used again.
bool procfs_is_older_than(uint32_t pid, uint64_t boot_time_ns);
// Whether its program is linked dynamically.
bool procfs_has_loader(uint32_t pid);
// Reports each mapping as an EVENT_MAP.
void procfs_mappings(uint32_t pid, event_handler *handler, void *context);
// The same as one thread shows them. False if it shows none.
bool procfs_thread_mappings(uint32_t pid, uint32_t tid, event_handler *handler, void *context);
// The stack pointer that its program started with, or 0.
uint64_t procfs_stack_start(uint32_t tid);
// Of all its threads, in clock ticks' steps; with the children that it has waited for, if asked.
bool procfs_cpu_times(uint32_t pid, bool with_children, struct cpu_times *times);
// Exact, or zeros.
struct thread_times procfs_thread_times(uint32_t pid, uint32_t tid);
// Reads memory and discards it. Pages that were never touched then share the kernel's page of
// zeros, which costs no memory and which the process cannot tell from before.
void procfs_map_pages(uint32_t tid, uint64_t address, size_t size);
// The number after `key` (such as "Tgid:") in the status file, or 0.
uint64_t procfs_status_number(uint32_t tid, const char *key, int base);
// The letter that `ps` shows, or 0.
char procfs_thread_state(uint32_t tid);
// Whether it has exited, reaped or not.
bool procfs_is_dead(uint32_t tid);

struct blocked_place {
    int call_number; // as in model/syscalls.h; negative outside a system call
    uint64_t arguments[SYSCALL_MAX_ARGUMENTS];
    uint64_t sp;
    uint64_t pc;
};

// For unwinding: its sp, and the pc of the instruction that it waits in.
struct registers blocked_place_registers(const struct blocked_place *place);

// These two need the right to trace the thread, but do not disturb it.

// False unless it is blocked now.
bool procfs_blocked_at(uint32_t tid, struct blocked_place *place);
// Appends up to `size` bytes: as many as are mapped.
void procfs_read_memory(uint32_t tid, uint64_t address, size_t size, struct buffer *memory);

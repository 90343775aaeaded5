// What the tracer keeps of each thread and process. Only its own thread may touch these.
#pragma once

#include "capture/event.h"
#include "capture/ptrace/exemptions.h"
#include "capture/ptrace/pace.h"
#include "capture/thread_times.h"

struct ptracer;

enum { THREAD_NAME_BYTES = 16 };

struct code_range {
    uint64_t start;
    uint64_t end;
    uint64_t file_offset;
    uint64_t inode;
};

struct traced_process {
    uint32_t pid;
    size_t thread_count;
    enum exemption exemption;
    bool is_parting;         // each thread is let go at its next stop
    int memory;              // /proc/PID/mem, or -1 until it is needed
    uint64_t stack_top;      // of its first stack; 0 until it is needed
    uint64_t stack_floor;    // as far as that can grow
    int maps;                // /proc/PID/maps, or -1 until it is needed
    struct code_range *code; // an array: what the recorder has been told, in order
    uint64_t code_read_ns;   // 0 if that may have changed since
    uint64_t code_rest_ns;   // until then it is too dear to read again on a mere suspicion

    size_t cold_count;     // threads that the sampler does not look at
    uint64_t clock_ns;     // its CPU time, when that was last read
    int64_t unseen_ns;     // the part of it that no thread has been seen to use
    int64_t was_unseen_ns; // at the audit before
    int64_t excused_ns;    // what of that is not worth a search
    bool is_searched;
};

// From a thread's files in /proc.
struct thread_sight {
    struct thread_times times;
    uint64_t faults;
    uint32_t cpu;
    char state; // as `ps` shows it
    char name[THREAD_NAME_BYTES];
};

// A thread at its last stop for a sample. Only the next one shows what that has cost it.
struct stop_mark {
    struct thread_sight seen;
    uint64_t time_ns;  // 0 unless it was caught running
    uint64_t stall_ns; // as far as the tracer saw it
    uint64_t copy_ns;  // for a deep stack, which has a ration of its own
};

struct traced_thread {
    uint32_t tid;
    struct traced_process *process;
    bool traces_calls; // for hooks to set: it is resumed with PTRACE_SYSCALL
    void *extra;       // the hooks' own
    struct thread_sight seen;
    uint64_t interrupted_ns; // when a stop was asked for that has not come yet, or 0

    uint64_t thread_pointer; // as at its last capture, or 0
    uint64_t stack_floor;    // memory below this is known not to be the stack that it was born with

    // The rest is the sampler's.
    int schedstat; // descriptors, or -1
    int stat;
    bool is_probed;        // the stop that is to come is for a sample
    uint64_t probe_tick;   // the number of the tick that asked for it
    uint64_t missed_ticks; // just before that, while the thread kept the tracer from its CPU
    uint64_t stopped_ns;   // when it last did
    struct stop_mark mark;
    uint64_t rival_ns;   // when the tracer took the CPU that the probed thread was on, or 0
    size_t hot_place;    // 1 + its index among those that are looked at, or 0
    uint32_t idle_looks; // in a row
    uint32_t patience;   // how many of those it takes to go cold
    uint64_t used_ns;    // of CPU, while sampling
    struct credit credit;
    struct ration ration;
    uint64_t call_history; // a bit for each stop from another CPU: whether it was in a system call
    uint32_t visits_left;  // see visits.c
    uint32_t stay;         // how many it was last given
};

// `parent` may be NULL.
struct traced_thread *threads_add(struct ptracer *tracer, uint32_t pid, uint32_t tid,
                                  const struct traced_thread *parent);
void threads_remove(struct ptracer *tracer, struct traced_thread *thread);
// For a thread that takes its process's id, by exec.
void threads_make_leader(struct ptracer *tracer, struct traced_thread *thread);
// Forgets what was known of its memory.
void process_forget_memory(struct traced_process *process);

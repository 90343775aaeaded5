// The programs of a malloc trace, from their first word to their exit or exec, and their threads.
#pragma once

#include "capture/job/labels.h"
#include "capture/runtime/code.h"
#include "capture/runtime/ledger.h"

struct traced_program {
    uint32_t number;
    uint32_t own_pid; // in its namespace
    int descriptor;   // a pidfd, or -1
    process_id row;
    struct rank_label label;
    thread_id first_thread;
    struct map threads; // rows, by tid
    struct traced_code code;
    struct books books;
    size_t ring_count;
    bool has_unseen_blocks;  // from before a fork
    enum origin_kind ending; // 0 until it is known to have ended
};

// Set the first four, and zero the rest.
struct traced_programs {
    struct ledger *ledger;
    struct code_base *code_base;
    const struct target *target;
    struct rank_labels *ranks;
    struct traced_program **all; // an array
    struct map by_number;
    struct map by_pid;
    uint64_t pid_namespace;
    bool expects_all_blocks; // so the end of an unknown one is worth counting
    int exits;               // an epoll of their descriptors
};

void programs_init(struct traced_programs *programs);
void programs_deinit(struct traced_programs *programs);
// Adds it if it is new. An earlier one of its pid has then ended.
struct traced_program *programs_find(struct traced_programs *programs,
                                     const struct runtime_identity *identity);
thread_id programs_add_thread(struct traced_programs *programs, struct traced_program *program,
                              const struct runtime_identity *identity);
// For a thread that may never have allocated, of a program that may have ended or never been
// traced.
thread_id programs_find_thread(struct traced_programs *programs, uint32_t pid, uint32_t tid);
void programs_rename_thread(struct traced_programs *programs, struct traced_program *program,
                            uint32_t tid, const char *name);
// After profile_renew(): all blocks are forgotten, and each program gets new rows.
void programs_renew(struct traced_programs *programs, const struct profile *old);
// The new row of a thread that `old` has.
thread_id programs_renew_thread(struct traced_programs *programs, struct traced_program *program,
                                const struct thread *thread);
// Sets the ending of those that have one, and returns them as an array.
struct traced_program **programs_list_ended(struct traced_programs *programs,
                                            const struct runtime_shared *shared);
// Records its end and frees it. It must have no rings left.
void programs_remove(struct traced_programs *programs, struct traced_program *program);

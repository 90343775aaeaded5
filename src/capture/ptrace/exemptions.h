// Programs that would not run under ptrace as they do without it, and what is done for each. For
// the tracer thread, but for exemptions_report().
#pragma once

#include <pthread.h>

#include "base/map.h"
#include "model/run.h"

enum exemption {
    EXEMPT_NOT,
    // It has just lost privileges at its exec, and will exec again as soon as it is let go.
    EXEMPT_PRIVILEGED,
    EXEMPT_TOO_LATE,  // the same may have happened, and cannot be undone
    EXEMPT_DEBUGGER,  // the processes that it forks must be let go before they run
    EXEMPT_SANITIZED, // it must be let go at the call that exemption_is_leak_check() knows
    EXEMPTION_COUNT,
};

struct exemptions {
    struct map sanitized; // by a hash of a file's identity: whether it has LeakSanitizer, plus 1
    pthread_mutex_t lock;
    char *names[EXEMPTION_COUNT];
};

void exemptions_init(struct exemptions *exemptions);
void exemptions_deinit(struct exemptions *exemptions);
// For a process that is stopped at its exec. Notes the first two kinds by itself.
enum exemption exemptions_judge_exec(struct exemptions *exemptions, uint32_t pid);
// For one that was running already.
enum exemption exemptions_judge(struct exemptions *exemptions, uint32_t pid);
// Notes that the exemption of this process has had its effect.
void exemptions_note(struct exemptions *exemptions, enum exemption kind, uint32_t pid);
// Any thread may call.
void exemptions_report(struct exemptions *exemptions, struct run *run);

// Whether a thread is stopped at the start of the call with which LeakSanitizer makes its tracer.
bool exemption_is_leak_check(uint32_t tid);
// The processor's part: replaces the first instructions of a program that is stopped at its exec
// with an exec of `path_address`, with the same arguments and environment.
bool exemption_plant_exec(uint32_t pid, int memory, uint64_t path_address);

// What stands between this process and perf events, BPF and ptrace, and the command that would lift
// it. Only lockdown_read() looks at the machine. Any thread may call.
#pragma once

#include <stdint.h>

#include "base/error.h"

enum container { CONTAINER_NONE, CONTAINER_DOCKER, CONTAINER_PODMAN, CONTAINER_KUBERNETES };

struct lockdown {
    long paranoid;   // kernel.perf_event_paranoid
    long yama_scope; // kernel.yama.ptrace_scope; 0 without Yama
    uint64_t capabilities;
    enum container container;
    bool has_filter; // of seccomp
    bool is_root;
    bool has_user_namespace; // whose capabilities count for neither perf events nor BPF
};

// A process that is to be traced.
struct lockdown_subject {
    const char *name; // in words: "process 12"
    bool is_launched;
    bool is_foreign;     // another user's, or one that has shut debuggers out
    const char *holder;  // what traces it already, in words, or NULL
    bool holder_is_ours; // it traces this process too, and so has followed the fork
};

struct lockdown lockdown_read(void);

// Why perf_event_open gives `number` even for the plainest event.
NEVER_NULL struct error *lockdown_explain_perf(const struct lockdown *lockdown, int number);
// Why PTRACE_SEIZE gave `number`.
NEVER_NULL struct error *lockdown_explain_ptrace(const struct lockdown *lockdown,
                                                 const struct lockdown_subject *subject,
                                                 int number);
// NULL unless Yama forbids tracing it.
struct error *lockdown_check_yama(const struct lockdown *lockdown,
                                  const struct lockdown_subject *subject);
// How to get the capabilities of the bpf engine, for free(); NULL if it has them.
char *lockdown_advise_on_bpf(const struct lockdown *lockdown);

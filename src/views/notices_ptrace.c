// The notices about what the ptrace engine sees differently, and whom it had to let go.
#include "base/quantity.h"
#include "views/notices.h"

enum { NOTABLE_KERNEL_PART = 20 };

static const struct exemption {
    const char *id;
    size_t offset; // of the names, in struct run
    const char *before;
    const char *after;
    const char *remedy;
} exemptions[] = {
    {"let-go-privileged", offsetof(struct run, let_go_privileged), "There are no samples of ",
     ", or of its children: ptrace would have cost it its setuid, setgid or file capabilities, so "
     "it ran untraced.",
     "Run dogfish with sudo to record it."},
    {"lost-privileges", offsetof(struct run, lost_privileges), "Under ptrace, ",
     " ran without any setuid, setgid or file capabilities that it has, and could not be let go "
     "in time: it is unreadable, 32-bit, or a script's interpreter.",
     "If it needs them, run dogfish with sudo."},
    {"let-go-debugger", offsetof(struct run, let_go_debuggers),
     "There are no samples of the programs started by ",
     ": it traces them itself, and a process can have only one tracer.",
     "Record them without it, or allow perf events: see `dogfish doctor`."},
    {"let-go-sanitizer", offsetof(struct run, let_go_sanitized), "There are no samples of ",
     " from its leak check on: LeakSanitizer needs ptrace for itself, so dogfish let go. Watching "
     "for that slowed its system calls.",
     "ASAN_OPTIONS=detect_leaks=0 avoids both, as does a build without the sanitizer."},
};

static void note_kernel_time(const struct analysis *analysis, struct notice **notices)
{
    const struct run *run = &analysis->index->profile->run;
    enum series_type type = analysis->filter.series->type;
    if (!run_stops_threads(run) || (type != SERIES_SAMPLES && type != SERIES_WALL) ||
        run->kernel_ns <= run->cpu_ns / NOTABLE_KERNEL_PART)
        return;
    notices_add(notices, "kernel-in-callers",
                memory_format("About %s (%s) of the CPU time was in the kernel. It counts as self "
                              "time of the function that made the system call, or of the "
                              "instruction that took the page fault.",
                              quantity_duration(run->kernel_ns).text,
                              quantity_share(run->kernel_ns, run->cpu_ns).text),
                NULL);
}

void notices_add_ptrace(const struct analysis *analysis, struct notice **notices)
{
    const char *run = (const char *)&analysis->index->profile->run;
    for (const struct exemption *row = exemptions; row < exemptions + COUNT_OF(exemptions); row++) {
        const char *names = *(char *const *)(run + row->offset);
        if (names)
            notices_add(notices, row->id, memory_format("%s%s%s", row->before, names, row->after),
                        memory_copy_string(row->remedy));
    }
    note_kernel_time(analysis, notices);
}

// The notices about what the ptrace engine sees differently, and whom it had to let go.
#include "base/quantity.h"
#include "views/notices.h"

#define TEXT memory_copy_string

enum { NOTABLE_KERNEL_PART = 20, NOTABLE_QUEUED_PART = 4 };

static void note_exemptions(const struct run *run, struct notice **notices)
{
    // Beside the perf engine, it is only what ptrace adds that is missing.
    const char *missing = run_stops_threads(run) ? "samples" : "system calls or stacks of waits";
    if (run->let_go_privileged)
        notices_add(notices, "let-go-privileged",
                    memory_format("There are no %s of %s, or of its children: ptrace would have "
                                  "cost it its setuid, setgid or file capabilities, so it ran "
                                  "untraced.",
                                  missing, run->let_go_privileged),
                    TEXT("Run dogfish with sudo to record it."));
    if (run->lost_privileges)
        notices_add(notices, "lost-privileges",
                    memory_format("Under ptrace, %s could not be inspected: it runs as another "
                                  "user, or is unreadable, 32-bit or a script's interpreter. It "
                                  "may lack stacks and names, and ran without any setuid, setgid "
                                  "or file capabilities that it has.",
                                  run->lost_privileges),
                    TEXT("Run dogfish with sudo, and a container with `--cap-add SYS_PTRACE`."));
    if (run->let_go_debuggers)
        notices_add(notices, "let-go-debugger",
                    memory_format("There are no %s of the programs that %s started: it may trace "
                                  "them itself, and a process can have only one tracer.",
                                  missing, run->let_go_debuggers),
                    TEXT("Record them without it, or with a better engine: see `dogfish doctor`."));
    if (run->let_go_sanitized)
        notices_add(notices, "let-go-sanitizer",
                    memory_format("There are no %s of %s from its leak check on: LeakSanitizer "
                                  "needs ptrace for itself, so dogfish let go. Watching for that "
                                  "slowed its system calls.",
                                  missing, run->let_go_sanitized),
                    TEXT("ASAN_OPTIONS=detect_leaks=0 avoids both, as does a build without the "
                         "sanitizer."));
}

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
                              "instruction that took the page fault. But stops often miss a "
                              "brief call or nap, whose time then swells the code around it.",
                              quantity_duration(run->kernel_ns).text,
                              quantity_share(run->kernel_ns, run->cpu_ns).text),
                TEXT("The other engines keep it apart: see `dogfish doctor`."));
}

static void note_rate(const struct analysis *analysis, struct notice **notices)
{
    const struct profile *profile = analysis->index->profile;
    const struct run *run = &profile->run;
    enum series_type type = analysis->filter.series->type;
    uint64_t samples = profile_sample_count(profile);
    // Chance alone makes a few stops count twice.
    if (!run->sampled_stops || (type != SERIES_SAMPLES && type != SERIES_WALL) ||
        run->sampled_stops + samples / 5 >= samples)
        return;
    bool is_lowered = run->slowed_ns > run->recorded_ns / 10;
    notices_add(
        notices, "lowered-rate",
        memory_format("%s from %s Hz to about %s Hz. Each stop counts for more: the %s rest on %s.",
                      is_lowered ? "To keep the slowdown small, dogfish lowered the rate"
                                 : "Threads were hard to catch running, so the rate fell",
                      quantity_count(run->frequency_hz).text,
                      quantity_count(run->frequency_hz * run->sampled_stops / samples).text,
                      quantity_of(samples, "sample").text,
                      quantity_of(run->sampled_stops, "stop").text),
        memory_copy_string(is_lowered ? "Record for longer, or accept more slowdown with a higher "
                                        "-F. Deep stacks and a busy machine make stops dearer."
                                      : "Record for longer, or leave the recorder a free core."));
}

// A thread that is seldom caught running is sampled where it was preempted.
static void note_crowding(const struct analysis *analysis, struct notice **notices)
{
    const struct run *run = &analysis->index->profile->run;
    enum series_type type = analysis->filter.series->type;
    if (!run_stops_threads(run) || (type != SERIES_SAMPLES && type != SERIES_WALL) ||
        run->queued_ns <= run->cpu_ns / NOTABLE_QUEUED_PART)
        return;
    notices_add(
        notices, "crowded",
        memory_format("Threads waited %s for a CPU. Without a free core, stops tend to land "
                      "where a thread lost its CPU, so shares may be off by more than "
                      "chance, above all those of system calls.",
                      quantity_duration(run->queued_ns).text),
        TEXT("Leave the recorder a free core, or use a better engine: see `dogfish doctor`."));
}

void notices_add_ptrace(const struct analysis *analysis, struct notice **notices)
{
    note_exemptions(&analysis->index->profile->run, notices);
    note_kernel_time(analysis, notices);
    note_rate(analysis, notices);
    note_crowding(analysis, notices);
}

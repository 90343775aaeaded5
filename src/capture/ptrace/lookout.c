// Reads from /proc how each thread fares, which does not disturb it. A hot thread is looked at in
// each tick. Where there are many, those that stay idle go cold, and are looked at only when their
// process has used CPU time that the hot ones do not explain.
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "capture/ptrace/state.h"

#define AUDIT_INTERVAL_NS (5 * NS_PER_MS)
#define LONGEST_SEARCH_NS (2 * NS_PER_MS) // at a time
#define LONGEST_DEFERRAL_NS NS_PER_SECOND
#define NOTABLE_UNSEEN_NS ((int64_t)NS_PER_MS / 2)

enum {
    ALWAYS_HOT_THREADS = 16,
    MANY_HOT_THREADS = 64,
    FIRST_PATIENCE = 8, // looks
    MOST_PATIENCE = 2048,
    FEWEST_QUESTIONS = 16,
    AUDIT_PAUSE_FACTOR = 50,
    // Counted from the state, which follows the name.
    STAT_MINOR_FAULTS = 7,
    STAT_MAJOR_FAULTS = 9,
    STAT_PROCESSOR = 36,
};

void lookout_warm(struct ptracer *tracer, struct traced_thread *thread)
{
    thread->idle_looks = 0;
    if (thread->hot_place)
        return;
    arrput(tracer->sampler.hot, thread);
    thread->hot_place = arrlenu(tracer->sampler.hot);
    thread->patience = MINIMUM(MAXIMUM(4 * thread->patience, FIRST_PATIENCE), MOST_PATIENCE);
    thread->process->cold_count--;
}

void lookout_welcome(struct ptracer *tracer, struct traced_thread *thread)
{
    struct sampler *sampler = &tracer->sampler;
    if (arrlenu(sampler->hot) < MANY_HOT_THREADS)
        lookout_warm(tracer, thread);
    // Each birth leaves time to explain, so a wave of them gets one search, at its end.
    uint64_t later_ns =
        MINIMUM(tracer->woke_ns + AUDIT_INTERVAL_NS, sampler->audited_ns + LONGEST_DEFERRAL_NS);
    if (tracer->threads.count > MANY_HOT_THREADS)
        sampler->audit_ns = MAXIMUM(sampler->audit_ns, later_ns);
}

void lookout_drop(struct ptracer *tracer, struct traced_thread *thread)
{
    file_close(&thread->schedstat);
    file_close(&thread->stat);
    if (!thread->hot_place)
        return;
    struct traced_thread *last = arrpop(tracer->sampler.hot);
    if (last != thread)
        tracer->sampler.hot[thread->hot_place - 1] = last;
    last->hot_place = thread->hot_place;
    thread->hot_place = 0;
    thread->process->cold_count++;
}

// Opening takes most of the time, so it stays open for a thread that is hot and has been seen to
// run.
static bool read_file(const struct traced_thread *thread, const char *name, int *descriptor,
                      char *text, size_t size)
{
    if (*descriptor < 0) {
        char path[64];
        snprintf(path, sizeof path, "/proc/%u/task/%u/%s", thread->process->pid, thread->tid, name);
        *descriptor = open(path, O_RDONLY | O_CLOEXEC);
    }
    ssize_t count = pread(*descriptor, text, size - 1, 0);
    text[MAXIMUM(count, 0)] = '\0';
    if (!thread->hot_place || !thread->seen.times.turns)
        file_close(descriptor);
    return count > 0;
}

bool lookout_read_times(struct ptracer *tracer, struct traced_thread *thread)
{
    char text[80];
    if (!read_file(thread, "schedstat", &thread->schedstat, text, sizeof text))
        return false;
    struct thread_times before = thread->seen.times, now = thread_times_parse(text);
    thread->seen.times = now;
    // In an exec, the leader's files come to show another thread.
    uint64_t used_ns = now.cpu_ns - MINIMUM(now.cpu_ns, before.cpu_ns);
    thread->process->unseen_ns -= (int64_t)used_ns;
    if (tracer->is_sampling) {
        thread->used_ns += used_ns;
        pace_charge(&tracer->sampler.pace, &thread->credit, used_ns);
        tracer->cpu_ns += used_ns;
    }
    return used_ns || now.turns != before.turns;
}

static void see_name(struct ptracer *tracer, struct traced_thread *thread, const char *name)
{
    if (strncmp(thread->seen.name, name, THREAD_NAME_BYTES - 1) == 0)
        return;
    snprintf(thread->seen.name, THREAD_NAME_BYTES, "%s", name);
    struct event event = ptracer_event(thread, EVENT_RENAME);
    event.text = name;
    ptracer_announce(tracer, &event);
}

// "TID (NAME) STATE NUMBER..."
void lookout_read_state(struct ptracer *tracer, struct traced_thread *thread)
{
    char text[1024];
    thread->seen.state = '\0';
    read_file(thread, "stat", &thread->stat, text, sizeof text);
    char *name = strchr(text, '('), *field = strrchr(text, ')');
    if (!name || !field || !field[1])
        return;
    *field = '\0';
    thread->seen.state = field[2];
    uint64_t faults = 0;
    for (int i = 0; i <= STAT_PROCESSOR && (field = strchr(field + 1, ' ')); i++) {
        if (i == STAT_MINOR_FAULTS || i == STAT_MAJOR_FAULTS)
            faults += strtoull(field, NULL, 10);
        else if (i == STAT_PROCESSOR)
            thread->seen.cpu = (uint32_t)strtoul(field, NULL, 10);
    }
    // Code that has just been mapped cannot run without a fault.
    if (faults != thread->seen.faults)
        thread->process->code_read_ns = 0;
    thread->seen.faults = faults;
    see_name(tracer, thread, name + 1);
}

bool lookout_look(struct ptracer *tracer, struct traced_thread *thread)
{
    if (lookout_read_times(tracer, thread)) {
        lookout_warm(tracer, thread);
        lookout_read_state(tracer, thread);
        // A library whose calls are counted must be found before a sample falls in it.
        if (tracer->plan.request->preset->counts_calls && !thread->process->code_read_ns)
            mappings_update(tracer, thread, 0);
        CALL_HOOK(tracer, has_run, thread);
        return true;
    }
    if (thread->seen.state != 'R' && ++thread->idle_looks >= thread->patience &&
        arrlenu(tracer->sampler.hot) > ALWAYS_HOT_THREADS)
        lookout_drop(tracer, thread);
    return false;
}

static bool has_unseen_time(struct traced_process *process)
{
    clockid_t clock;
    struct timespec time;
    if (clock_getcpuclockid((pid_t)process->pid, &clock) != 0 || clock_gettime(clock, &time) != 0)
        return false;
    process->unseen_ns += (int64_t)(clock_timespec_ns(time) - process->clock_ns);
    process->clock_ns = clock_timespec_ns(time);
    // A hot thread's time may be in the clock one audit before it is seen, so only what lasts
    // counts.
    int64_t lasting_ns = MINIMUM(process->unseen_ns, process->was_unseen_ns);
    process->was_unseen_ns = process->unseen_ns;
    return lasting_ns > process->excused_ns + NOTABLE_UNSEEN_NS;
}

static void name_suspects(struct ptracer *tracer)
{
    struct map suspected = {0};
    size_t cursor = 0;
    for (struct traced_process *process;
         (process = map_next_pointer(&tracer->processes, &cursor));) {
        // What the last search has not found was used by threads that are gone.
        if (process->is_searched)
            process->excused_ns = MINIMUM(process->unseen_ns, process->was_unseen_ns);
        process->is_searched = process->cold_count && has_unseen_time(process);
        if (process->is_searched)
            map_put(&suspected, process->pid, true);
    }
    cursor = 0;
    for (struct traced_thread *thread; suspected.count && (thread = ptracer_next(tracer, &cursor));)
        if (!thread->hot_place && map_get(&suspected, thread->process->pid))
            arrput(tracer->sampler.suspects, thread->tid);
    map_deinit(&suspected);
}

// Its birth alone does not make a thread worth watching.
static void question(struct ptracer *tracer, struct traced_thread *thread)
{
    bool is_new = !thread->seen.times.turns;
    if (!lookout_read_times(tracer, thread))
        return;
    if (!is_new || thread->seen.times.cpu_ns >= NOTABLE_UNSEEN_NS) {
        lookout_warm(tracer, thread);
        lookout_read_state(tracer, thread);
    }
    CALL_HOOK(tracer, has_run, thread);
}

void lookout_audit(struct ptracer *tracer, uint64_t now_ns)
{
    struct sampler *sampler = &tracer->sampler;
    if (!arrlenu(sampler->suspects) && now_ns >= sampler->audit_ns &&
        arrlenu(sampler->hot) < tracer->threads.count) {
        uint64_t start_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
        name_suspects(tracer);
        uint64_t cost_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
        sampler->audited_ns = now_ns;
        sampler->audit_ns = now_ns + MAXIMUM(AUDIT_INTERVAL_NS, AUDIT_PAUSE_FACTOR * cost_ns);
    }
    // It ends before the next tick, but always gets somewhere.
    uint64_t end_ns = MINIMUM(sampler->pace.due_ns, now_ns + LONGEST_SEARCH_NS);
    for (int i = 0; arrlenu(sampler->suspects) && (i < FEWEST_QUESTIONS || clock_now_ns() < end_ns);
         i++) {
        struct traced_thread *thread = ptracer_find(tracer, arrpop(sampler->suspects));
        if (thread && !thread->hot_place)
            question(tracer, thread);
    }
}

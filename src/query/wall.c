// A thread's runs are exact, but only samples say what it did in them. So its runs are laid end to
// end, and each sample gets an equal stretch of that line, as near as can be to where it was taken.
// Cut at the ends of runs, the stretches tile the runs: any range of time then adds up exactly.
#include "query/spans.h"

struct stretch {
    uint64_t start_ns; // on the line
    uint64_t end_ns;
    stack_id stack;
};

struct line {
    struct stretch *stretches; // an array
    size_t next;               // the first that has not been used up
    uint64_t length_ns;        // so far
    uint64_t run_end_ns;       // of the latest run, in the recording's time
    // Of what the stretches leave bare and is not yet cut: all, and the part in ptrace's stops.
    uint64_t bare_ns;
    uint64_t held_ns;
};

// Each stretch starts as an instant.
static void place_samples(const struct series *runs, const struct series *samples,
                          struct line *lines)
{
    size_t sample_count = series_count(samples);
    for (size_t run = 0, row = 0; run < series_count(runs) || row < sample_count;) {
        if (row == sample_count ||
            (run < series_count(runs) && runs->time_ns[run] <= samples->time_ns[row])) {
            struct line *line = &lines[runs->thread[run]];
            line->length_ns += runs->duration_ns[run];
            line->run_end_ns = runs->time_ns[run] + runs->duration_ns[run];
            run++;
            continue;
        }
        struct line *line = &lines[samples->thread[row]];
        uint64_t ahead_ns = line->run_end_ns - MINIMUM(line->run_end_ns, samples->time_ns[row]);
        uint64_t at_ns = line->length_ns - MINIMUM(line->length_ns, ahead_ns);
        arrput(line->stretches, ((struct stretch){at_ns, at_ns, samples->stack[row]}));
        row++;
    }
}

static uint64_t part_of(uint64_t whole, uint64_t parts, uint64_t count)
{
    return (uint64_t)((unsigned __int128)whole * parts / count);
}

// Time that gives no samples must not be blamed on the code that does: that in a kernel which may
// not be sampled, and that in the stops of ptrace.
static uint64_t longest_stretch_ns(const struct profile *profile)
{
    return run_misses_kernel(&profile->run) || run_samples_waits(&profile->run)
               ? profile->series[0].period_ns
               : UINT64_MAX;
}

// Under ptrace, runs take in its stops. Those are what a thread's CPU time leaves over.
static uint64_t find_held_ns(const struct profile *profile, thread_id thread,
                             const struct line *line)
{
    uint64_t cpu_ns = profile->threads[thread].cpu_ns;
    // That engine's samples add up to it.
    if (!cpu_ns && run_stops_threads(&profile->run))
        cpu_ns = arrlenu(line->stretches) * profile->series[0].period_ns;
    return cpu_ns && run_samples_waits(&profile->run)
               ? line->length_ns - MINIMUM(line->length_ns, cpu_ns)
               : 0;
}

static void stretch_samples(struct line *line, uint64_t longest_ns)
{
    size_t count = arrlenu(line->stretches);
    uint64_t covered_ns =
        (uint64_t)MINIMUM((unsigned __int128)count * longest_ns, line->length_ns - line->held_ns);
    line->bare_ns = line->length_ns - covered_ns;
    uint64_t end_ns = 0;
    for (size_t i = 0; i < count; i++) {
        struct stretch *stretch = &line->stretches[i];
        uint64_t used_ns = part_of(covered_ns, i, count);
        uint64_t size_ns = part_of(covered_ns, i + 1, count) - used_ns;
        uint64_t wanted_ns = stretch->start_ns - MINIMUM(stretch->start_ns, size_ns / 2);
        uint64_t latest_ns = line->length_ns - (covered_ns - used_ns);
        stretch->start_ns = MAXIMUM(end_ns, MINIMUM(wanted_ns, latest_ns));
        stretch->end_ns = end_ns = stretch->start_ns + size_ns;
    }
    line->length_ns = 0;
}

static void add_piece(struct span_row *piece, stack_id stack, uint64_t duration_ns,
                      struct series *wall)
{
    piece->stack = stack;
    piece->duration_ns = duration_ns;
    if (duration_ns)
        series_add_span(wall, piece);
    piece->time_ns += duration_ns;
}

// Only the sum of the stops is known, so each bare piece gets its share of them.
static uint64_t take_held_ns(struct line *line, uint64_t bare_ns)
{
    uint64_t held_ns = bare_ns < line->bare_ns ? part_of(line->held_ns, bare_ns, line->bare_ns)
                                               : MINIMUM(line->held_ns, bare_ns);
    line->bare_ns -= MINIMUM(line->bare_ns, bare_ns);
    line->held_ns -= held_ns;
    return held_ns;
}

static void cut_run(struct span_row run, struct line *line, struct wall_fillers fillers,
                    struct series *wall)
{
    struct span_row piece = {run.time_ns, .thread = run.thread, .cpu = run.cpu,
                             .kind = WAIT_STATE_COUNT};
    for (uint64_t end_ns = line->length_ns + run.duration_ns; line->length_ns < end_ns;) {
        struct stretch next = line->next < arrlenu(line->stretches)
                                  ? line->stretches[line->next]
                                  : (struct stretch){end_ns, UINT64_MAX};
        if (next.end_ns <= line->length_ns) {
            line->next++;
            continue;
        }
        bool is_sampled = next.start_ns <= line->length_ns;
        uint64_t size_ns =
            MINIMUM(end_ns, is_sampled ? next.end_ns : next.start_ns) - line->length_ns;
        uint64_t held_ns = is_sampled ? 0 : take_held_ns(line, size_ns);
        add_piece(&piece, fillers.held ? fillers.held : fillers.unsampled, held_ns, wall);
        add_piece(&piece, is_sampled ? next.stack : fillers.unsampled, size_ns - held_ns, wall);
        line->length_ns += size_ns;
    }
}

void wall_derive(const struct profile *profile, struct wall_fillers fillers, struct series *wall)
{
    const struct series *samples = &profile->series[0];
    const struct series *runs = profile_find_series(profile, SERIES_RUNS);
    const struct series *waits = profile_find_series(profile, SERIES_WAITS);
    size_t thread_count = arrlenu(profile->threads);
    AUTO_FREE struct line *lines = ALLOCATE(struct line, thread_count);
    place_samples(runs, samples, lines);
    for (thread_id i = 0; i < thread_count; i++) {
        lines[i].held_ns = find_held_ns(profile, i, &lines[i]);
        stretch_samples(&lines[i], longest_stretch_ns(profile));
    }
    for (size_t row = 0; row < series_count(runs); row++)
        cut_run(series_row(runs, row), &lines[runs->thread[row]], fillers, wall);
    for (size_t row = 0; row < series_count(waits); row++) {
        struct span_row wait = series_row(waits, row);
        wait.kind %= SPAN_UNFINISHED;
        if (wait.duration_ns)
            series_add_span(wall, &wait);
    }
    for (size_t i = 0; i < thread_count; i++)
        arrfree(lines[i].stretches);
}

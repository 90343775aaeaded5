#include "model/zones.h"

#include "model/profile.h"

enum { DEEPEST_COUNTED = (1 << 14) - 1 };

struct pairing {
    struct zones *zones;
    size_t **open;           // by thread: an array of rows, the innermost last
    struct map open_counts;  // by thread and name
    uint64_t *lap_starts;    // by process: 1 + the time of its last frame mark, or 0
    thread_id *busy;         // an array of the threads that may have open zones
    struct raw_mark *missed; // an array of the starts that recording came too late for, inner first
};

// Marks come in runs that are in order already, and are merged as they are taken.
struct mark_run {
    const struct raw_mark *next;
    const struct raw_mark *end;
};

// Marks of one time keep the order of the file.
static bool is_before(struct mark_run a, struct mark_run b)
{
    return a.next->time_ns != b.next->time_ns ? a.next->time_ns < b.next->time_ns : a.next < b.next;
}

static void sift_down(struct mark_run *runs, size_t at)
{
    struct mark_run run = runs[at];
    for (size_t child; (child = 2 * at + 1) < arrlenu(runs); at = child) {
        child += child + 1 < arrlenu(runs) && is_before(runs[child + 1], runs[child]);
        if (is_before(run, runs[child]))
            break;
        runs[at] = runs[child];
    }
    runs[at] = run;
}

// An array that is a binary heap, with the earliest first.
static struct mark_run *find_runs(const struct raw_mark *marks)
{
    struct mark_run *runs = NULL;
    for (size_t first = 0, i = 1; i <= arrlenu(marks); i++) {
        if (i < arrlenu(marks) && marks[i].time_ns >= marks[i - 1].time_ns)
            continue;
        arrput(runs, ((struct mark_run){marks + first, marks + i}));
        first = i;
    }
    for (size_t at = arrlenu(runs) / 2; at-- > 0;)
        sift_down(runs, at);
    return runs;
}

static const struct raw_mark *take_mark(struct mark_run *runs)
{
    const struct raw_mark *mark = runs->next++;
    if (runs->next == runs->end)
        arrdelswap(runs, 0);
    if (arrlenu(runs) > 1)
        sift_down(runs, 0);
    return mark;
}

// Counts are kept one too high, as a map has no zeros.
static uint64_t *open_count(struct pairing *pairing, thread_id thread, mark_name_id name)
{
    uint64_t *count = map_slot(&pairing->open_counts, map_pair(thread, name));
    *count += !*count;
    return count;
}

static void begin_zone(struct pairing *pairing, const struct raw_mark *mark)
{
    size_t **open = &pairing->open[mark->thread];
    if (!*open)
        arrput(pairing->busy, mark->thread);
    struct zone zone = {mark->time_ns,
                        .thread = mark->thread,
                        .name = mark->name,
                        .depth = (uint16_t)MINIMUM(arrlenu(*open), (size_t)DEEPEST_COUNTED),
                        .is_unfinished = mark->is_supposed,
                        .is_recursive = (*open_count(pairing, mark->thread, mark->name))++ > 1};
    arrput(*open, arrlenu(pairing->zones->spans));
    arrput(pairing->zones->spans, zone);
}

// Until a zone ends, its `self_ns` holds the time of those in it.
static void end_innermost(struct pairing *pairing, thread_id thread, uint64_t time_ns, bool is_seen)
{
    struct zones *zones = pairing->zones;
    size_t *open = pairing->open[thread];
    struct zone *zone = &zones->spans[arrpop(open)];
    zone->duration_ns = time_ns - zone->start_ns;
    zone->self_ns = zone->duration_ns - zone->self_ns;
    zone->is_unfinished |= !is_seen;
    zones->unfinished_count += zone->is_unfinished;
    --*open_count(pairing, thread, zone->name);
    if (arrlenu(open))
        zones->spans[arrlast(open)].self_ns += zone->duration_ns;
}

// `blind_ns` is 1 + the time before which its start would have gone unseen, or 0.
static void end_zone(struct pairing *pairing, const struct raw_mark *mark, uint64_t blind_ns)
{
    const size_t *open = pairing->open[mark->thread];
    bool is_open = *open_count(pairing, mark->thread, mark->name) > 1;
    pairing->zones->unmatched_ends += !is_open;
    if (!arrlenu(open) && blind_ns)
        arrput(pairing->missed,
               ((struct raw_mark){blind_ns - 1, 0, mark->thread, mark->name, .is_supposed = true}));
    while (is_open) {
        is_open = pairing->zones->spans[arrlast(open)].name != mark->name;
        end_innermost(pairing, mark->thread, mark->time_ns, !is_open);
    }
}

static void end_all(struct pairing *pairing, const uint64_t *last_ns, uint64_t least_ns)
{
    array_each (thread, pairing->busy) {
        while (arrlenu(pairing->open[*thread]))
            end_innermost(pairing, *thread, MAXIMUM(last_ns[*thread], least_ns), false);
        arrfree(pairing->open[*thread]);
    }
    array_clear(pairing->busy);
}

static void end_lap(struct pairing *pairing, process_id process, const struct raw_mark *mark,
                    uint64_t resumed_ns)
{
    uint64_t start = pairing->lap_starts[process];
    if (start > resumed_ns)
        arrput(pairing->zones->laps,
               ((struct lap){start - 1, mark->time_ns + 1 - start, mark->thread}));
    pairing->lap_starts[process] = mark->time_ns + 1;
}

static int compare_laps(const void *left, const void *right)
{
    return COMPARE(((const struct lap *)left)->start_ns, ((const struct lap *)right)->start_ns);
}

static void take_in_events(const struct profile *profile, uint64_t *last_ns)
{
    array_each (series, profile->series) {
        for (size_t row = 0; row < series_count(series); row++) {
            uint64_t end_ns =
                series->time_ns[row] + (series_has_spans(series) ? series->duration_ns[row] : 0);
            last_ns[series->thread[row]] = MAXIMUM(last_ns[series->thread[row]], end_ns);
        }
    }
}

// Marks may spill a moment into either end of a pause, so this is what parts them.
static uint64_t middle_ns(struct pause pause)
{
    return pause.start_ns + (pause.end_ns - pause.start_ns) / 2;
}

// A forked child ends the zones that its parent began, and was not there before.
static bool may_be_forked(const struct profile *profile, thread_id id)
{
    const struct thread *thread = &profile->threads[id];
    return thread->tid == profile->processes[thread->process].pid &&
           thread->process != profile->threads[profile->zones.marks->thread].process;
}

// Returns the starts that were missed, as an array.
static struct raw_mark *pair_marks(struct profile *profile)
{
    struct zones *zones = &profile->zones;
    AUTO_ARRAY struct mark_run *runs = find_runs(zones->marks);
    struct pairing pairing = {zones, ALLOCATE(size_t *, arrlenu(profile->threads)),
                              .lap_starts = ALLOCATE(uint64_t, arrlenu(profile->processes))};
    AUTO_FREE uint64_t *last_ns = ALLOCATE(uint64_t, arrlenu(profile->threads));
    AUTO_FREE uint64_t *blind_ns = ALLOCATE(uint64_t, arrlenu(profile->threads));
    for (thread_id thread = 1; thread < arrlenu(profile->threads); thread++)
        blind_ns[thread] = profile->run.target != RUN_LAUNCHED || profile->run.dropped_ns;
    size_t pause = 0;
    uint64_t resumed_ns = 0;
    while (arrlenu(runs)) {
        const struct raw_mark *mark = take_mark(runs);
        for (;
             pause < arrlenu(profile->pauses) && mark->time_ns > middle_ns(profile->pauses[pause]);
             pause++) {
            end_all(&pairing, last_ns, profile->pauses[pause].start_ns);
            resumed_ns = middle_ns(profile->pauses[pause]) + 1;
        }
        if (last_ns[mark->thread] < resumed_ns)
            blind_ns[mark->thread] =
                1 + MINIMUM(mark->time_ns, MAXIMUM(resumed_ns, profile->pauses[pause - 1].end_ns));
        last_ns[mark->thread] = mark->time_ns;
        enum mark_kind kind = zones->names[mark->name].kind;
        if (kind == MARK_COUNTER)
            arrput(zones->values,
                   ((struct counter_value){mark->time_ns, mark->value, mark->thread, mark->name}));
        else if (kind == MARK_FRAME)
            end_lap(&pairing, profile->threads[mark->thread].process, mark, resumed_ns);
        else if (mark->is_end)
            end_zone(&pairing, mark,
                     blind_ns[mark->thread] && !may_be_forked(profile, mark->thread)
                         ? blind_ns[mark->thread]
                         : 0);
        else
            begin_zone(&pairing, mark);
    }
    if (pause < arrlenu(profile->pauses))
        end_all(&pairing, last_ns, profile->pauses[pause].start_ns);
    if (pairing.busy)
        take_in_events(profile, last_ns);
    end_all(&pairing, last_ns, 0);
    arrfree(pairing.busy);
    map_deinit(&pairing.open_counts);
    free(pairing.open);
    free(pairing.lap_starts);
    return pairing.missed;
}

void zones_prepare(struct profile *profile)
{
    struct zones *zones = &profile->zones;
    if (!zones->marks)
        return;
    AUTO_ARRAY struct raw_mark *missed = pair_marks(profile);
    if (missed) {
        size_t count = arrlenu(missed);
        arrinsn(zones->marks, 0, count);
        for (size_t i = 0; i < count; i++)
            zones->marks[i] = missed[count - 1 - i];
        array_clear(zones->spans);
        array_clear(zones->laps);
        array_clear(zones->values);
        zones->unfinished_count = zones->unmatched_ends = 0;
        arrfree(missed);
        missed = pair_marks(profile);
    }
    array_sort(zones->laps, compare_laps);
    arrfree(zones->marks);
}

void zones_deinit(struct zones *zones)
{
    array_each (name, zones->names) {
        free(name->name);
        free(name->file);
    }
    arrfree(zones->names);
    arrfree(zones->marks);
    arrfree(zones->spans);
    arrfree(zones->laps);
    arrfree(zones->values);
}

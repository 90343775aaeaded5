#include "model/zones.h"

#include "base/sort.h"
#include "model/profile.h"

struct begun_zone {
    struct zone zone; // until it ends, its `self_ns` holds the time of those in it
    size_t row;
};

struct pairing {
    struct zones *zones;
    struct begun_zone **open; // by thread: an array, the innermost last
    struct map open_counts;   // by thread and name
    uint64_t *lap_starts;     // by process: 1 + the time of its last frame mark, or 0
    thread_id *busy;          // an array of the threads that may have open zones
    struct raw_mark *missed; // an array of the starts that recording came too late for, inner first
};

// Counts are kept one too high, as a map has no zeros.
static uint64_t *open_count(struct pairing *pairing, thread_id thread, mark_name_id name)
{
    uint64_t *count = map_slot(&pairing->open_counts, map_pair(thread, name));
    *count += !*count;
    return count;
}

static void begin_zone(struct pairing *pairing, const struct raw_mark *mark)
{
    struct begun_zone **open = &pairing->open[mark->thread];
    if (!*open)
        arrput(pairing->busy, mark->thread);
    uint16_t depth = (uint16_t)MINIMUM(arrlenu(*open), (size_t)ZONE_DEEPEST_COUNTED);
    bool is_recursive = (*open_count(pairing, mark->thread, mark->name))++ > 1;
    // Filled in place: to copy what was just written in small parts stalls the processor.
    struct begun_zone *begun = arraddnptr(*open, 1);
    begun->zone = (struct zone){mark->time_ns, .thread = mark->thread, mark->name,
                                depth,         mark->is_supposed,      is_recursive};
    begun->row = zone_table_begin(&pairing->zones->spans, &begun->zone);
}

static void end_innermost(struct pairing *pairing, thread_id thread, uint64_t time_ns, bool is_seen)
{
    struct begun_zone *open = pairing->open[thread];
    struct begun_zone *ended = &arrlast(open);
    struct zone *zone = &ended->zone;
    zone->duration_ns = time_ns - zone->start_ns;
    zone->self_ns = zone->duration_ns - zone->self_ns;
    zone->is_unfinished |= !is_seen;
    zone_table_end(&pairing->zones->spans, ended->row, zone);
    pairing->zones->unfinished_count += zone->is_unfinished;
    --*open_count(pairing, thread, zone->name);
    if (ended > open)
        ended[-1].zone.self_ns += zone->duration_ns;
    (void)arrpop(open);
}

// `blind_ns` is 1 + the time before which its start would have gone unseen, or 0.
static void end_zone(struct pairing *pairing, const struct raw_mark *mark, uint64_t blind_ns)
{
    const struct begun_zone *open = pairing->open[mark->thread];
    bool is_open = *open_count(pairing, mark->thread, mark->name) > 1;
    pairing->zones->unmatched_ends += !is_open;
    if (!arrlenu(open) && blind_ns)
        arrput(pairing->missed,
               ((struct raw_mark){blind_ns - 1, 0, mark->thread, mark->name, .is_supposed = true}));
    while (is_open) {
        is_open = arrlast(open).zone.name != mark->name;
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
           thread->process != profile->threads[profile->zones.marks.runs->thread].process;
}

// `supposed` are starts that stand before the file's own marks, inner first. Returns those that
// were still missed in the same way, as an array.
static struct raw_mark *pair_marks(struct profile *profile, const struct raw_mark *supposed)
{
    struct zones *zones = &profile->zones;
    CLEANUP(mark_log_deinit) struct mark_log starts = {0};
    for (size_t i = arrlenu(supposed); i-- > 0;)
        mark_log_add(&starts, &supposed[i]);
    CLEANUP(mark_merge_deinit) struct mark_merge merge = {0};
    mark_merge_add(&merge, &starts);
    mark_merge_add(&merge, &zones->marks);
    struct pairing pairing = {zones, ALLOCATE(struct begun_zone *, arrlenu(profile->threads)),
                              .lap_starts = ALLOCATE(uint64_t, arrlenu(profile->processes))};
    AUTO_FREE uint64_t *last_ns = ALLOCATE(uint64_t, arrlenu(profile->threads));
    AUTO_FREE uint64_t *blind_ns = ALLOCATE(uint64_t, arrlenu(profile->threads));
    for (thread_id thread = 1; thread < arrlenu(profile->threads); thread++)
        blind_ns[thread] = profile->run.target != RUN_LAUNCHED || profile->run.dropped_ns;
    size_t pause = 0;
    uint64_t resumed_ns = 0;
    struct raw_mark taken;
    for (const struct raw_mark *mark = &taken; mark_merge_take(&merge, &taken);) {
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

// The starts of the zones that were open when the stretch began, placed there, inner first.
static struct raw_mark *cut_earlier(struct open_zones *earlier)
{
    open_zones_settle(earlier);
    struct raw_mark *starts = NULL;
    for (size_t i = arrlenu(earlier->marks); i-- > 0;)
        arrput(starts, ((struct raw_mark){0, 0, earlier->marks[i].thread, earlier->marks[i].name,
                                          .is_supposed = true}));
    return starts;
}

void zones_prepare(struct profile *profile)
{
    struct zones *zones = &profile->zones;
    AUTO_ARRAY struct raw_mark *supposed = cut_earlier(&zones->earlier);
    if (!zones->marks.runs && !supposed)
        return;
    zones->cut_count = arrlenu(supposed);
    AUTO_ARRAY struct raw_mark *missed = pair_marks(profile, supposed);
    if (missed) {
        array_each (start, missed)
            arrput(supposed, *start);
        zone_table_deinit(&zones->spans);
        array_clear(zones->laps);
        array_clear(zones->values);
        zones->unfinished_count = zones->unmatched_ends = 0;
        arrfree(missed);
        missed = pair_marks(profile, supposed);
    }
    array_sort_by(zones->laps, start_ns);
    zones_drop_marks(zones);
}

void zones_drop_marks(struct zones *zones)
{
    mark_log_deinit(&zones->marks);
    open_zones_deinit(&zones->earlier);
}

void zones_deinit(struct zones *zones)
{
    array_each (name, zones->names) {
        free(name->name);
        free(name->file);
    }
    arrfree(zones->names);
    zones_drop_marks(zones);
    zone_table_deinit(&zones->spans);
    arrfree(zones->laps);
    arrfree(zones->values);
}

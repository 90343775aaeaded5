#include "query/rank_lanes.h"

#include "base/clock.h"

// A thread that waits for its turn on a CPU gives no samples, and is still in its call. After a
// longer silence than this, it may as well have slept between two calls.
enum { LONGEST_SILENCE_MS = 30, LONGEST_SILENCE_PERIODS = 3 };
// In a trace, a short run between two waits borrows a sample from elsewhere, and so says nothing
// of the call. There, only the time outside a call ends it.
enum { LONGEST_UNSAMPLED_NS = 250000 };

// By thread, for free(): the row of its rank or host. It means nothing for one that is left out.
static uint32_t *assign_threads(const struct profile *profile, const bool *passes,
                                struct rank_lane *all)
{
    const struct cluster *cluster = &profile->cluster;
    uint32_t *lane_of_thread = ALLOCATE(uint32_t, arrlenu(profile->threads));
    for (thread_id id = 1; id < arrlenu(profile->threads); id++) {
        if (!passes[id])
            continue;
        const struct process *process = &profile->processes[profile->threads[id].process];
        const struct rank *rank = cluster_find_rank(cluster, process->rank);
        lane_of_thread[id] = rank ? (uint32_t)(rank - cluster->ranks) : process->host;
        all[lane_of_thread[id]] = (struct rank_lane){rank, rank ? rank->host : process->host};
    }
    return lane_of_thread;
}

static void measure(const struct effort_spans *spans, size_t thread_count,
                    const uint32_t *lane_of_thread, struct rank_lane *all)
{
    AUTO_FREE bool *is_seen = ALLOCATE(bool, thread_count);
    for (size_t row = spans->filter.first; row < spans->filter.end; row++) {
        struct effort_span span;
        if (!effort_spans_get(spans, row, &span))
            continue;
        struct rank_lane *lane = &all[lane_of_thread[span.thread]];
        lane->row_count++;
        lane->times.ns[span.effort] += span.end_ns - span.start_ns;
        lane->thread_count += !is_seen[span.thread];
        is_seen[span.thread] = true;
    }
}

static uint32_t *sort_rows(const struct effort_spans *spans, const uint32_t *lane_of_thread,
                           struct rank_lane *all, size_t count)
{
    AUTO_FREE size_t *next = ALLOCATE(size_t, count);
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        next[i] = all[i].first_row = total;
        total += all[i].row_count;
    }
    uint32_t *rows = ALLOCATE(uint32_t, total);
    for (size_t row = spans->filter.first; row < spans->filter.end; row++) {
        struct effort_span span;
        if (effort_spans_get(spans, row, &span))
            rows[next[lane_of_thread[span.thread]]++] = (uint32_t)row;
    }
    return rows;
}

struct error *rank_lanes_init(struct rank_lanes *lanes, const struct profile *profile,
                              const struct efforts *efforts, const struct query *query)
{
    *lanes = (struct rank_lanes){0};
    TRY(effort_spans_init(&lanes->spans, profile, efforts, query));
    const struct cluster *cluster = &profile->cluster;
    const bool *passes = lanes->spans.filter.threads;
    size_t count = cluster->ranks ? arrlenu(cluster->ranks) : MAXIMUM(arrlenu(cluster->hosts), 1U);
    AUTO_FREE struct rank_lane *all = ALLOCATE(struct rank_lane, count);
    AUTO_FREE uint32_t *lane_of_thread = assign_threads(profile, passes, all);
    measure(&lanes->spans, arrlenu(profile->threads), lane_of_thread, all);
    lanes->rows = sort_rows(&lanes->spans, lane_of_thread, all, count);
    AUTO_FREE bool *is_kept = ALLOCATE(bool, count);
    for (thread_id id = 1; id < arrlenu(profile->threads); id++)
        is_kept[lane_of_thread[id]] |= passes[id];
    for (size_t i = 0; i < count; i++)
        if (is_kept[i])
            arrput(lanes->lanes, all[i]);
    return NULL;
}

void rank_lanes_deinit(struct rank_lanes *lanes)
{
    effort_spans_deinit(&lanes->spans);
    arrfree(lanes->lanes);
    free(lanes->rows);
    *lanes = (struct rank_lanes){0};
}

// Where a thread stands: 1 + the row of its last span, and of its open stretch, or 0.
struct trail {
    size_t span;
    size_t stretch;
};

// Samples never come exactly a period apart, so one within `slack_ns` of the last is made to meet
// it.
static void add_span(struct effort_span **spans, struct trail *trail, struct effort_span *span,
                     uint64_t slack_ns)
{
    struct effort_span *last = trail->span ? &(*spans)[trail->span - 1] : NULL;
    if (last && span->start_ns <= last->end_ns + slack_ns) {
        span->start_ns = last->end_ns;
        span->end_ns = MAXIMUM(span->end_ns, span->start_ns);
        if (last->effort == span->effort && last->mpi_call == span->mpi_call) {
            last->end_ns = span->end_ns;
            return;
        }
    }
    arrput(*spans, *span);
    trail->span = arrlenu(*spans);
}

static void add_to_stretch(struct mpi_stretch **stretches, struct trail *trail,
                           struct effort_span span, uint64_t seen_ns, uint64_t silence_ns)
{
    struct mpi_stretch *open = trail->stretch ? &(*stretches)[trail->stretch - 1] : NULL;
    if (span.mpi_call == MPI_CALL_NONE || span.mpi_call == MPI_CALL_PROGRESS) {
        trail->stretch = 0;
    } else if (open && open->mpi_call == span.mpi_call &&
               span.start_ns <= open->end_ns + silence_ns) {
        open->end_ns = span.end_ns;
        open->seen_ns += seen_ns;
    } else {
        arrput(*stretches, ((struct mpi_stretch){span.start_ns, span.end_ns, seen_ns, span.thread,
                                                 span.mpi_call}));
        trail->stretch = arrlenu(*stretches);
    }
}

struct lane_course lane_course_make(const struct rank_lanes *lanes, const struct rank_lane *lane)
{
    const struct sample_filter *filter = &lanes->spans.filter;
    uint64_t period_ns = filter->is_timed ? 0 : filter->series->period_ns;
    uint64_t silence_ns =
        period_ns ? MAXIMUM(LONGEST_SILENCE_PERIODS * period_ns, LONGEST_SILENCE_MS * NS_PER_MS)
                  : LONGEST_UNSAMPLED_NS;
    struct lane_course course = {0};
    AUTO_FREE struct trail *trails = ALLOCATE(struct trail, lane->thread_count + 1);
    struct map trail_of_thread = {0};
    size_t trail_count = 0;
    for (size_t i = 0; i < lane->row_count; i++) {
        struct effort_span span;
        if (!effort_spans_get(&lanes->spans, lanes->rows[lane->first_row + i], &span))
            continue;
        if (!map_get(&trail_of_thread, span.thread))
            map_put(&trail_of_thread, span.thread, ++trail_count);
        struct trail *trail = &trails[map_get(&trail_of_thread, span.thread)];
        uint64_t seen_ns = span.end_ns - span.start_ns;
        add_span(&course.spans, trail, &span, period_ns / 2);
        if (!filter->is_timed || span.mpi_call != MPI_CALL_NONE)
            add_to_stretch(&course.stretches, trail, span, seen_ns, silence_ns);
    }
    map_deinit(&trail_of_thread);
    return course;
}

void lane_course_deinit(struct lane_course *course)
{
    arrfree(course->spans);
    arrfree(course->stretches);
}

struct lane_cell *lane_course_cells(const struct lane_course *course, struct window window,
                                    size_t count)
{
    struct lane_cell *cells = ALLOCATE(struct lane_cell, count);
    uint64_t end_ns = window.from_ns + count * window.cell_ns;
    array_each (span, course->spans) {
        uint64_t to_ns = MINIMUM(span->end_ns, end_ns);
        for (uint64_t at_ns = MAXIMUM(span->start_ns, window.from_ns); at_ns < to_ns;) {
            size_t index = (at_ns - window.from_ns) / window.cell_ns;
            uint64_t part_ns =
                MINIMUM(to_ns, window.from_ns + (index + 1) * window.cell_ns) - at_ns;
            struct lane_cell *cell = &cells[index];
            cell->times.ns[span->effort] += part_ns;
            if (span->mpi_call != MPI_CALL_NONE && part_ns > cell->mpi_call_ns) {
                cell->mpi_call = span->mpi_call;
                cell->mpi_call_ns = part_ns;
            }
            at_ns += part_ns;
        }
    }
    return cells;
}

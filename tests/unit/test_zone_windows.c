// What the viewer gets of zones, frames and counters for a window, against plain loops over all.
#include <math.h>

#include "fixture.h"
#include "query/frame_chart.h"
#include "query/plots.h"

enum { OUTER = 1, INNER, FRAME, COUNTER, SEEDS = 10, WINDOWS = 25, MARKS = 3000 };

// Returns the time of the last. Some zones are left open, and some take no time.
static uint64_t add_random_marks(struct profile *profile, uint64_t *seed)
{
    static const enum mark_kind kinds[] = {[FRAME] = MARK_FRAME, [COUNTER] = MARK_COUNTER};
    for (size_t name = arrlenu(profile->zones.names); name <= COUNTER; name++)
        arrput(profile->zones.names, ((struct mark_name){kinds[name], memory_format("%zu", name)}));
    uint64_t time_ns = 0;
    for (size_t i = 0; i < MARKS; i++) {
        time_ns += random_below(seed, random_below(seed, 100) ? 4 : 500);
        size_t draw = 1 + random_below(seed, 6);
        mark_name_id name = (mark_name_id)MINIMUM(draw, (size_t)COUNTER);
        double value = random_below(seed, 50) ? (double)random_below(seed, 9999) - 5000 : NAN;
        mark_log_add(&profile->zones.marks,
                     &(struct raw_mark){time_ns, value,
                                        (thread_id)random_below(seed, FIXTURE_THREADS) + 1, name,
                                        name < FRAME && random_below(seed, 2)});
    }
    zones_prepare(profile);
    return time_ns;
}

static void for_random_windows(void (*check)(const struct profile *profile, struct window window))
{
    for (uint64_t round = 0; round < SEEDS; round++) {
        uint64_t seed = round;
        AUTO_FIXTURE struct fixture fixture;
        fixture_init(&fixture, "main 1");
        uint64_t end_ns = add_random_marks(&fixture.profile, &seed);
        for (size_t i = 0; i < WINDOWS; i++) {
            uint64_t cell_ns = 1 + random_below(&seed, 2U << random_below(&seed, 13));
            uint64_t first = random_below(&seed, end_ns / cell_ns + 2);
            uint64_t end = first + 1 + random_below(&seed, 200);
            check(&fixture.profile, (struct window){first * cell_ns, end * cell_ns, cell_ns});
        }
    }
}

static bool touches(struct window window, uint64_t start_ns, uint64_t duration_ns)
{
    return start_ns < window.to_ns &&
           (start_ns >= window.from_ns || start_ns + duration_ns > window.from_ns);
}

static void check_level(const struct timeline *timeline, size_t lane, size_t depth,
                        struct window window)
{
    const struct zone_table *spans = &timeline->profile->zones.spans;
    AUTO_ARRAY struct zone *zones = NULL;
    for (size_t row = 0; row < spans->count; row++)
        arrput(zones, zone_table_get(spans, row));
    AUTO_ARRAY uint32_t *rows = NULL;
    for (uint32_t row = 0; row < arrlenu(zones); row++)
        if (zones[row].thread == timeline->lanes[lane].thread && zones[row].depth == depth &&
            touches(window, zones[row].start_ns, zones[row].duration_ns))
            arrput(rows, row);
    AUTO_ARRAY struct piece *pieces = NULL;
    if (depth < timeline->lanes[lane].level_count)
        timeline_zone_pieces(timeline, lane, depth, window, &pieces);
    size_t at = 0;
    array_each (piece, pieces) {
        uint64_t busy_ns = 0;
        bool has_its_row = false;
        for (size_t end = at + piece->count; at < end && at < arrlenu(rows); at++) {
            const struct zone *zone = &zones[rows[at]];
            busy_ns += zone->duration_ns;
            has_its_row |= rows[at] == piece->row;
            assert_int_equal(piece->start_ns,
                             zone->start_ns -
                                 (piece->count > 1 ? zone->start_ns % window.cell_ns : 0));
            assert_true(piece->count == 1 || zone->duration_ns < window.cell_ns);
        }
        assert_true(has_its_row);
        assert_int_equal(piece->busy_ns, busy_ns);
    }
    assert_int_equal(at, arrlenu(rows));
    assert_true(arrlenu(pieces) <= 1 + 2 * (window.to_ns - window.from_ns) / window.cell_ns);
}

static void check_zones(const struct profile *profile, struct window window)
{
    CLEANUP(timeline_deinit) struct timeline timeline;
    assert_ok(timeline_init(&timeline, profile, &(struct query){0}, (struct timeline_layout){0}));
    assert_int_equal(arrlenu(timeline.lanes), FIXTURE_THREADS);
    for (size_t lane = 0; lane < arrlenu(timeline.lanes); lane++)
        for (size_t depth = 0; depth <= timeline.lanes[lane].level_count; depth++)
            check_level(&timeline, lane, depth, window);
}

TEST(each_zone_of_a_window_is_in_one_piece)
{
    for_random_windows(check_zones);
}

static void check_frames(const struct profile *profile, struct window window)
{
    const struct lap *laps = profile->zones.laps;
    // Both processes, whose frames overlap, or only the first.
    const bool threads[FIXTURE_THREADS + 1] = {false, true, true, window.cell_ns % 2};
    CLEANUP(frame_chart_deinit) struct frame_chart chart;
    frame_chart_init(&chart, profile, threads);
    assert_int_equal(chart.process_count, 1 + window.cell_ns % 2);
    AUTO_ARRAY struct frame_bar *bars = frame_chart_bars(&chart, window);
    size_t missing = 0, shorter = 0, longer = 0;
    array_each (lap, laps) {
        if (!threads[lap->thread])
            continue;
        missing += touches(window, lap->start_ns, lap->duration_ns);
        shorter += lap->duration_ns < chart.median_ns;
        longer += lap->duration_ns > chart.median_ns;
    }
    assert_true(MAXIMUM(shorter, longer) <= arrlenu(chart.rows) / 2);
    array_each (bar, bars) {
        uint64_t count = 0, total_ns = 0, longest_ns = 0;
        array_each (lap, laps) {
            if (!threads[lap->thread] || !touches(window, lap->start_ns, lap->duration_ns) ||
                lap->start_ns / window.cell_ns != bar->start_ns / window.cell_ns)
                continue;
            count++;
            total_ns += lap->duration_ns;
            longest_ns = MAXIMUM(longest_ns, lap->duration_ns);
        }
        assert_int_equal(bar->count, count);
        assert_int_equal(bar->total_ns, total_ns);
        assert_int_equal(laps[bar->slowest].duration_ns, longest_ns);
        missing -= count;
    }
    assert_int_equal(missing, 0);
}

TEST(a_bar_has_the_slowest_frame_of_its_cell)
{
    for_random_windows(check_frames);
}

static void check_plot(const struct profile *profile, const struct plot *plot, struct window window)
{
    AUTO_ARRAY struct plot_cell *wanted = NULL;
    array_each (value, profile->zones.values) {
        if (isnan(value->value) ||
            profile->threads[value->thread].process != profile->threads[plot->thread].process)
            continue;
        if (value->time_ns < window.from_ns)
            array_clear(wanted);
        if (!arrlenu(wanted) ||
            arrlast(wanted).time_ns / window.cell_ns != value->time_ns / window.cell_ns)
            arrput(wanted, ((struct plot_cell){.extremes = {INFINITY, -INFINITY}}));
        struct plot_cell *cell = &arrlast(wanted);
        *cell = (struct plot_cell){
            value->time_ns,
            cell->count + 1,
            value->value,
            {fmin(cell->extremes.least, value->value), fmax(cell->extremes.most, value->value)}};
        if (value->time_ns >= window.to_ns)
            break;
    }
    AUTO_ARRAY struct plot_cell *cells = plot_cells(plot, window);
    assert_int_equal(arrlenu(cells), arrlenu(wanted));
    assert_memory_equal(cells, wanted, arrlenu(cells) * sizeof *cells);
}

static void check_plots(const struct profile *profile, struct window window)
{
    CLEANUP(plots_free) struct plot *plots = plots_make(profile);
    assert_int_equal(arrlenu(plots), 2);
    array_each (plot, plots)
        check_plot(profile, plot, window);
}

TEST(a_plot_has_the_extremes_of_each_cell)
{
    for_random_windows(check_plots);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_zone_of_a_window_is_in_one_piece),
        cmocka_unit_test(a_bar_has_the_slowest_frame_of_its_cell),
        cmocka_unit_test(a_plot_has_the_extremes_of_each_cell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

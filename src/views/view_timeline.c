// The timeline as text: a strip of characters for each thread or CPU.
#include "base/quantity.h"
#include "model/members.h"
#include "query/split.h"
#include "query/timeline.h"
#include "views/site_columns.h"
#include "views/view.h"

enum { USUAL_CELLS = 64, FEWEST_CELLS = 16, MOST_CELLS = 200, ROOM_FOR_LABELS = 42 };

struct strip_row {
    struct row_head head;
    uint64_t id;
    const char *name;
    uint64_t running_ns;
    uint64_t start_ns;
    uint64_t cell_ns;
    const char *strip;
    const char *percents;
    struct site_cells site;
};

#define FIELD(key, title, type, member) COLUMN(key, title, type, struct strip_row, member)
#define STRIP_COLUMNS(key, title)                           \
    FIELD(key "_ns", title, COLUMN_DURATION, running_ns),   \
        FIELD("start_ns", NULL, COLUMN_DURATION, start_ns), \
        FIELD("cell_ns", NULL, COLUMN_DURATION, cell_ns),   \
        FIELD("strip", "", COLUMN_PICTURE, strip),          \
        FIELD(key "_percents", NULL, COLUMN_TEXT, percents)

static const struct column thread_columns[] = {
    FIELD("tid", "tid", COLUMN_NUMBER, id),
    FIELD("name", "thread", COLUMN_NAME, name),
    STRIP_COLUMNS("running", "on CPU"),
    {0},
};

static const struct column zone_columns[] = {
    FIELD("tid", "tid", COLUMN_NUMBER, id),
    FIELD("name", "thread", COLUMN_NAME, name),
    STRIP_COLUMNS("zoned", "in slices"),
    {0},
};

static const struct column cpu_columns[] = {
    FIELD("cpu", "cpu", COLUMN_NUMBER, id), STRIP_COLUMNS("running", "on CPU"), {0}};

// A trace-event file has no runs, and its slices stand in for them.
static bool is_of_zones(const struct profile *profile)
{
    return profile->foreign_format && profile->zones.spans.count;
}

static uint64_t busy_in(const struct timeline *timeline, enum series_type type, size_t lane,
                        uint64_t from_ns, uint64_t to_ns)
{
    if (type == SERIES_RUNS && is_of_zones(timeline->profile))
        return timeline_zoned_ns(timeline, lane, to_ns) -
               timeline_zoned_ns(timeline, lane, from_ns);
    return timeline_busy_ns(timeline, type, lane, to_ns) -
           timeline_busy_ns(timeline, type, lane, from_ns);
}

static void mark_cells(struct window window, uint64_t start_ns, uint64_t end_ns, char mark,
                       char *marks)
{
    start_ns = MAXIMUM(start_ns, window.from_ns);
    end_ns = MINIMUM(end_ns, window.to_ns);
    if (start_ns < end_ns) {
        size_t first = (start_ns - window.from_ns) / window.cell_ns;
        memset(marks + first, mark, (end_ns - 1 - window.from_ns) / window.cell_ns + 1 - first);
    }
}

// By cell: what was not recorded in it, or 0.
static void mark_holes(const struct profile *profile, struct window window, char *marks)
{
    struct pause last = split_last_pause(profile);
    if (last.end_ns - last.start_ns >= window.cell_ns)
        mark_cells(window, last.start_ns, last.end_ns, '/', marks);
    array_each (pause, profile->pauses)
        mark_cells(window, pause->start_ns, pause->end_ns, '/', marks);
    const struct series *gaps = profile_find_series(profile, SERIES_GAPS);
    for (size_t row = 0; row < series_count(gaps); row++)
        mark_cells(window, gaps->time_ns[row], gaps->time_ns[row] + gaps->duration_ns[row] + 1, '!',
                   marks);
}

static void draw_strip(const struct timeline *timeline, size_t lane, struct window window,
                       const char *marks, struct strip_row *row, struct table *table)
{
    static const char *const levels[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    AUTO_BUFFER struct buffer strip = {0};
    AUTO_BUFFER struct buffer percents = {0};
    for (uint64_t at_ns = window.from_ns; at_ns < window.to_ns; at_ns += window.cell_ns, marks++) {
        uint64_t end_ns = MINIMUM(at_ns + window.cell_ns, window.to_ns);
        uint64_t busy_ns = busy_in(timeline, SERIES_RUNS, lane, at_ns, end_ns);
        double share = (double)busy_ns / (double)(end_ns - at_ns);
        bool waits = timeline->by_cpu || is_of_zones(timeline->profile) ||
                     busy_in(timeline, SERIES_WAITS, lane, at_ns, end_ns);
        buffer_format(&percents, "%s%.0f", percents.size ? " " : "", 100 * share);
        if (*marks == '!' || (*marks && !busy_ns))
            buffer_repeat(&strip, *marks, 1);
        else if (busy_ns)
            buffer_append_string(&strip,
                                 levels[MINIMUM((size_t)(share * 8), COUNT_OF(levels) - 1)]);
        else
            buffer_append_string(&strip, waits ? "·" : " ");
    }
    while (strip.size && strip.data[strip.size - 1] == ' ')
        strip.size--;
    row->strip = table_keep(table, buffer_text(&strip));
    row->percents = table_keep(table, buffer_text(&percents));
}

static struct window choose_window(const struct view_request *request)
{
    struct time_range range =
        filter_range(request->analysis->index->profile, request->analysis->query);
    size_t room = ROOM_FOR_LABELS + site_columns_width(request->analysis->index->profile);
    size_t cells =
        request->width ? MAXIMUM(request->width, room + FEWEST_CELLS) - room : USUAL_CELLS;
    cells = MINIMUM(cells, (size_t)MOST_CELLS);
    uint64_t from_ns = MINIMUM(range.from_ns, FILTER_NEVER_NS);
    uint64_t to_ns = events_end_ns(request->analysis->index->profile);
    to_ns = MAXIMUM(from_ns + 1, MINIMUM(range.to_ns, to_ns));
    return (struct window){from_ns, to_ns, (to_ns - from_ns + cells - 1) / cells};
}

static char *describe_strips(const struct timeline *timeline, struct window window,
                             const char *marks)
{
    bool by_cpu = timeline->by_cpu;
    bool by_zones = is_of_zones(timeline->profile);
    return memory_format(
        "From %s to %s, at %s a character. ▁ to █ is the share of it %s, and · is %s.%s%s",
        quantity_duration(window.from_ns).text, quantity_duration(window.to_ns).text,
        quantity_duration(window.cell_ns).text,
        by_cpu     ? "that these threads ran"
        : by_zones ? "in slices"
                   : "on a CPU",
        by_cpu || by_zones ? "none" : "waiting throughout",
        memchr(marks, '/', MOST_CELLS) ? " In / recording was paused." : "",
        memchr(marks, '!', MOST_CELLS) ? " In ! events were lost." : "");
}

static int compare_keys(const void *a, const void *b)
{
    return COMPARE(((const struct ranked *)a)->key, ((const struct ranked *)b)->key);
}

struct error *view_timeline(const struct view_request *request, struct table *table)
{
    if (request->analysis->query->cover)
        return error_advise(error_usage("the timeline view takes no --zone or --no-zone"),
                            "`--view time` and `--view trace` do.");
    if (request->by & (BY_INTERVAL | BY_PROCESS))
        return error_usage("the timeline has a row for each thread or cpu");
    const struct profile *profile = request->analysis->index->profile;
    if (!is_of_zones(profile))
        TRY(events_require(profile, SERIES_RUNS));
    CLEANUP(timeline_deinit) struct timeline timeline;
    TRY(timeline_init(&timeline, profile, request->analysis->query,
                      (struct timeline_layout){request->by == BY_CPU}));
    struct window window = choose_window(request);
    char marks[MOST_CELLS] = {0};
    mark_holes(profile, window, marks);
    table->columns = request->by == BY_CPU  ? cpu_columns
                     : is_of_zones(profile) ? zone_columns
                                            : thread_columns;
    table->row_size = sizeof(struct strip_row);
    site_columns_add(table, profile, timeline.by_cpu ? SITE_OF_CPUS : SITE_OF_TASKS,
                     offsetof(struct strip_row, site));
    table->caption = describe_strips(&timeline, window, marks);
    AUTO_ARRAY struct ranked *ranking = NULL;
    for (uint32_t lane = 0; lane < arrlenu(timeline.lanes); lane++)
        if (timeline.lanes[lane].start_ns < window.to_ns &&
            timeline.lanes[lane].end_ns > window.from_ns)
            arrput(ranking, ((struct ranked){lane, busy_in(&timeline, SERIES_RUNS, lane,
                                                           window.from_ns, window.to_ns)}));
    // A limit keeps the busiest, but they stand in their own order.
    table_rank(table, ranking, request->limit);
    array_sort(ranking, compare_keys);
    array_each (ranked, ranking) {
        const struct lane *lane = &timeline.lanes[ranked->key];
        struct strip_row row = {.id = timeline.by_cpu ? members_local_cpu(profile, lane->id)
                                                      : lane->id,
                                profile->threads[lane->thread].name,
                                ranked->first,
                                window.from_ns,
                                window.cell_ns,
                                .site = timeline.by_cpu ? site_of_cpu(profile, lane->id)
                                                        : site_of_thread(profile, lane->thread)};
        draw_strip(&timeline, ranked->key, window, marks, &row, table);
        table_add(table, &row);
    }
    return NULL;
}

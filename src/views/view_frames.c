// The view of a program's frames: how long they took, and which stand out.
#include "base/clock.h"
#include "base/quantity.h"
#include "model/members.h"
#include "views/zone_rows.h"

struct set_row {
    struct row_head head;
    const char *process;
    uint64_t pid;
    struct spread spread;
    uint64_t spike_count;
    const char *rate;
    const char *label; // where there are several processes
};

#define SET(key, title, type, member) COLUMN(key, title, type, struct set_row, member)
#define SPARE(key, title, type, member) SPARE_COLUMN(key, title, type, struct set_row, member)

static const struct column set_columns[] = {
    SET("process", NULL, COLUMN_TEXT, process),
    SET("pid", NULL, COLUMN_NUMBER, pid),
    SET("count", "frames", COLUMN_COUNT, spread.count),
    SET("mean_ns", "mean", COLUMN_DURATION, spread.mean_ns),
    SET("deviation_ns", "deviation", COLUMN_DURATION, spread.deviation_ns),
    SPARE("min_ns", "min", COLUMN_DURATION, spread.min_ns),
    SET("median_ns", "median", COLUMN_DURATION, spread.median_ns),
    SET("p99_ns", "p99", COLUMN_DURATION, spread.p99_ns),
    SET("max_ns", "max", COLUMN_DURATION, spread.max_ns),
    SET("spikes", "spikes", COLUMN_COUNT, spike_count),
    SPARE(NULL, "fps", COLUMN_FIGURE, rate),
    SET(NULL, "process", COLUMN_LABEL, label),
    {0},
};

static const char *label_process(const struct profile *profile, const struct process *process,
                                 struct table *table)
{
    AUTO_FREE char *label = memory_format("%s (%u)%s", process->name, process->pid,
                                          members_place(profile, process).text);
    return table_keep(table, label);
}

void zone_rows_list_lap_sets(const struct analysis *analysis, const struct lap_set *sets,
                             struct table *table)
{
    table->columns = set_columns;
    table->row_size = sizeof(struct set_row);
    array_each (set, sets) {
        const struct process *process = &analysis->index->profile->processes[set->process];
        double per_second = (double)NS_PER_SECOND / (double)MAXIMUM(set->spread.mean_ns, 1U);
        AUTO_FREE char *rate = memory_format("%.*f", per_second < 1 ? 3 : 1, per_second);
        struct set_row row = {.process = process->name,
                              process->pid,
                              set->spread,
                              set->spike_count,
                              table_keep(table, rate)};
        row.label =
            arrlenu(sets) > 1 ? label_process(analysis->index->profile, process, table) : NULL;
        table_add(table, &row);
    }
}

struct lap_row {
    struct row_head head;
    uint64_t number;
    struct lap lap;
    bool is_spike;
    const char *zone;
    uint64_t excess_ns;
    const char *excess;
    uint64_t pid;
    const char *label;
};

#define FIELD(key, title, type, member) COLUMN(key, title, type, struct lap_row, member)

static const struct column lap_columns[] = {
    FIELD("frame", "frame", COLUMN_NUMBER, number),
    FIELD("start_ns", "start", COLUMN_MOMENT, lap.start_ns),
    FIELD("duration_ns", "time", COLUMN_DURATION, lap.duration_ns),
    FIELD("spike", "spike", COLUMN_FLAG, is_spike),
    FIELD("zone", "grew most", COLUMN_LABEL, zone),
    FIELD("zone_excess_ns", NULL, COLUMN_DURATION, excess_ns),
    FIELD(NULL, "by", COLUMN_FIGURE, excess),
    FIELD("pid", NULL, COLUMN_NUMBER, pid),
    FIELD(NULL, "process", COLUMN_TEXT, label),
    {0},
};

static void list_laps(const struct view_request *request, const struct lap_set *sets,
                      const struct ranked *ranking, struct table *table)
{
    const struct profile *profile = request->analysis->index->profile;
    AUTO_FREE struct lap_growth *growths =
        ALLOCATE(struct lap_growth, arrlenu(profile->zones.laps));
    AUTO_FREE const struct lap_set **set_of =
        ALLOCATE(const struct lap_set *, arrlenu(profile->processes));
    array_each (set, sets) {
        set_of[set->process] = set;
        if (profile->zones.spans.count)
            laps_find_growths(request->analysis, set, growths);
    }
    array_each (ranked, ranking) {
        const struct lap *lap = &profile->zones.laps[ranked->key];
        process_id process = profile->threads[lap->thread].process;
        struct lap_growth growth = growths[ranked->key];
        struct lap_row row = {.number = ranked->key + 1,
                              *lap,
                              laps_is_spike(set_of[process], lap),
                              .excess_ns = CELL_UNKNOWN,
                              .pid = profile->processes[process].pid};
        if (growth.excess_ns) {
            row.zone = zone_rows_name(profile, growth.name);
            row.excess_ns = growth.excess_ns;
        }
        if (growth.excess_ns && table->is_for_people)
            row.excess = table_keep(table, quantity_duration(growth.excess_ns).text);
        if (arrlenu(sets) > 1 && table->is_for_people)
            row.label = label_process(profile, &profile->processes[process], table);
        table_add(table, &row);
    }
}

struct error *view_frames(const struct view_request *request, struct table *table)
{
    const struct analysis *analysis = request->analysis;
    const struct lap *laps = analysis->index->profile->zones.laps;
    uint64_t frame = analysis->query->frame;
    TRY(zone_require(analysis->index->profile, MARK_FRAME));
    CLEANUP(laps_free_sets) struct lap_set *sets = laps_find_sets(analysis);
    table->columns = lap_columns;
    table->row_size = sizeof(struct lap_row);
    uint64_t spike_count = 0;
    array_each (set, sets)
        spike_count += set->spike_count;
    bool lists_spikes = request->is_brief && spike_count && !frame;
    AUTO_ARRAY struct ranked *ranking = NULL;
    array_each (set, sets)
        array_each (row, set->rows)
            if (frame ? *row + 1 == frame : !lists_spikes || laps_is_spike(set, &laps[*row]))
                arrput(ranking, ((struct ranked){*row, laps[*row].duration_ns}));
    table_rank(table, ranking, request->limit);
    list_laps(request, sets, ranking, table);
    table->caption = memory_format(
        "%sA spike takes over 1.5 times the median. `--view spike --frame N` explains any frame.",
        frame          ? ""
        : lists_spikes ? "The spikes, slowest first. "
                       : "Frames, slowest first. ");
    struct table *section = table_add_section(table, "statistics", true);
    zone_rows_list_lap_sets(analysis, sets, section);
    section->caption = memory_copy_string(frame ? "All frames, for comparison:" : "Frame times:");
    return NULL;
}

// Why a frame was slow: its zones and its samples against those of a typical frame.
#include "base/quantity.h"
#include "views/function_rows.h"
#include "views/zone_rows.h"

enum {
    FEW_SAMPLES = 10,
    UNSURE_PERIODS = 3, // samples cannot tell a shorter time off the CPU from chance
};

#define TEXT memory_copy_string

struct comparison {
    const struct view_request *request;
    const struct profile *profile;
    uint32_t row;
    bool is_spike;
    struct lap_costs own;
    struct lap_costs typical;
};

struct change_row {
    struct row_head head;
    const char *name;
    struct place place;
    uint64_t self_ns;
    uint64_t typical_ns;
    int64_t excess_ns;
};

#define FIELD(key, title, type, member) COLUMN(key, title, type, struct change_row, member)
#define CHANGE_COLUMNS(name_title, place_title)                                                    \
    FIELD("name", NULL, COLUMN_TEXT, name),                                                        \
        FIELD("excess_ns", "excess", COLUMN_CHANGE, excess_ns),                                    \
        FIELD("self_ns", "self", COLUMN_DURATION, self_ns),                                        \
        FIELD("typical_ns", "typical", COLUMN_DURATION, typical_ns),                               \
        FIELD(NULL, name_title, COLUMN_NAME, name), FIELD(NULL, place_title, COLUMN_PLACE, place), \
        FIELD("file", NULL, COLUMN_TEXT, place.file), FIELD("line", NULL, COLUMN_LINE, place.line)

static const struct column zone_columns[] = {CHANGE_COLUMNS("zone", "at"), {0}};
static const struct column function_columns[] = {
    CHANGE_COLUMNS("function", "defined at"),
    FIELD("module", NULL, COLUMN_TEXT, place.module),
    {0},
};

// Lists zones or functions, as the table's columns have it.
static void list_changes(const struct view_request *request, const uint64_t *own_ns,
                         const uint64_t *typical_ns, size_t count, struct table *table)
{
    const struct profile_index *index = request->analysis->index;
    table->row_size = sizeof(struct change_row);
    AUTO_ARRAY struct ranked *ranking = NULL;
    // A zone that the frame lacks says something, and a function without a sample does not.
    bool lists_absent = table->columns == zone_columns || !request->is_brief;
    // Ranks have no sign, so 0 is moved to the middle.
    for (uint32_t key = 0; key < count; key++)
        if (own_ns[key] || (typical_ns[key] && lists_absent))
            arrput(ranking, ((struct ranked){key, INT64_MAX + own_ns[key] - typical_ns[key]}));
    table_rank(table, ranking, request->limit);
    array_each (ranked, ranking) {
        uint32_t key = ranked->key;
        struct change_row row = {
            .self_ns = own_ns[key], typical_ns[key], (int64_t)(own_ns[key] - typical_ns[key])};
        if (table->columns == zone_columns) {
            row.name = zone_rows_name(index->profile, key);
            row.place = zone_rows_place(index->profile, key);
        } else {
            struct function_row function = function_row(index, key, (struct cost){0});
            row.head = function.head;
            row.name = function.name;
            row.place = function.place;
        }
        table_add(table, &row);
    }
}

static void add_functions(const struct comparison *comparison, struct table *table)
{
    const struct view_request *request = comparison->request;
    uint64_t count = comparison->own.sample_count;
    const struct series *samples = zone_samples(comparison->profile);
    if (!samples) {
        notices_add(&table->notices, "no-samples",
                    TEXT("This recording has no time samples, so it cannot tell which functions "
                         "ran, or whether the thread was on a CPU."),
                    TEXT("`--preset wall` tells both."));
        return;
    }
    if (count < FEW_SAMPLES)
        notices_add(&table->notices, "few-samples",
                    memory_format("With %s in this frame there is too little to tell which "
                                  "functions grew. The times of zones do not rest on samples.",
                                  quantity_of(count, "sample").text),
                    TEXT("Sample faster with -F, or add zones."));
    struct table *section = table_add_section(table, "functions", false);
    section->columns = function_columns;
    section->more = TEXT("--limit 0");
    section->caption = memory_format(
        "CPU time by function, estimated from %s of %s each:", quantity_of(count, "sample").text,
        quantity_duration(samples->period_ns).text);
    list_changes(request, comparison->own.function_ns, comparison->typical.function_ns,
                 request->analysis->index->by_function.count, section);
}

static uint64_t beyond(uint64_t time_ns, uint64_t usual_ns)
{
    return time_ns - MINIMUM(time_ns, usual_ns);
}

static void note_off_cpu(const struct comparison *comparison, struct table *table)
{
    const struct lap_costs *own = &comparison->own, *typical = &comparison->typical;
    const struct series *samples = zone_samples(comparison->profile);
    bool is_measured = profile_find_series(comparison->profile, SERIES_RUNS);
    uint64_t off_ns = beyond(own->duration_ns, own->running_ns);
    uint64_t usual_ns = beyond(typical->duration_ns, typical->running_ns);
    uint64_t excess_ns = beyond(own->duration_ns, typical->duration_ns);
    uint64_t more_ns = beyond(off_ns, usual_ns);
    if (!samples || !excess_ns || more_ns <= excess_ns / 5 ||
        (!is_measured && more_ns < UNSURE_PERIODS * samples->period_ns))
        return;
    if (is_measured)
        notices_add(&table->notices, "off-cpu",
                    memory_format("The frame's thread was off the CPU for %s, against %s in a "
                                  "typical frame. For %s of that it was ready, and had no CPU.",
                                  quantity_duration(off_ns).text, quantity_duration(usual_ns).text,
                                  quantity_duration(own->ready_ns).text),
                    memory_format("`--view waits --frame %u` shows where.", comparison->row + 1));
    else
        notices_add(&table->notices, "off-cpu",
                    memory_format("The frame's thread gave no samples for about %s, against %s in "
                                  "a typical frame: it was off the CPU%s. No function "
                                  "accounts for that time.",
                                  quantity_duration(off_ns).text, quantity_duration(usual_ns).text,
                                  !run_misses_kernel(&comparison->profile->run)
                                      ? ""
                                      : ", or in the kernel, which this user may not sample"),
                    TEXT("`--preset wall` shows whether it was blocked or had no CPU, and where."));
}

struct frame_row {
    struct row_head head;
    uint64_t number;
    struct lap lap;
    bool is_spike;
    uint64_t typical_ns;
    uint64_t typical_count;
    uint64_t sample_count;
};

#define FACT(key, type, member) COLUMN(key, NULL, type, struct frame_row, member)

static const struct column frame_columns[] = {
    FACT("frame", COLUMN_NUMBER, number),
    FACT("start_ns", COLUMN_MOMENT, lap.start_ns),
    FACT("duration_ns", COLUMN_DURATION, lap.duration_ns),
    FACT("spike", COLUMN_FLAG, is_spike),
    FACT("typical_ns", COLUMN_DURATION, typical_ns),
    FACT("typical_frames", COLUMN_COUNT, typical_count),
    FACT("samples", COLUMN_COUNT, sample_count),
    {0},
};

static void describe_frame(const struct comparison *comparison, struct table *table)
{
    const struct lap *lap = &comparison->profile->zones.laps[comparison->row];
    const struct lap_costs *typical = &comparison->typical;
    table->caption = memory_format(
        "Frame %u began at %s and took %s, against %s for a typical frame (the mean of %s).%s%s",
        comparison->row + 1, quantity_duration(lap->start_ns).text,
        quantity_duration(lap->duration_ns).text, quantity_duration(typical->duration_ns).text,
        quantity_count(typical->lap_count).text, comparison->is_spike ? "" : " It is no spike.",
        comparison->profile->zones.spans.count ? " Zones by self time, summed over threads:" : "");
    struct table *record = table_add_section(table, "frame", true);
    record->is_record = true;
    record->columns = frame_columns;
    record->row_size = sizeof(struct frame_row);
    table_add(record, &(struct frame_row){.number = comparison->row + 1,
                                          *lap,
                                          comparison->is_spike,
                                          typical->duration_ns,
                                          typical->lap_count,
                                          comparison->own.sample_count});
}

// That of --frame, or else the slowest. Returns its set, or NULL.
static const struct lap_set *choose_lap(const struct analysis *analysis, const struct lap_set *sets,
                                        uint32_t *chosen)
{
    const struct lap *laps = analysis->index->profile->zones.laps;
    uint64_t frame = analysis->query->frame;
    const struct lap_set *found = NULL;
    array_each (set, sets) {
        array_each (row, set->rows) {
            if (frame ? *row + 1 != frame
                      : found && laps[*row].duration_ns <= laps[*chosen].duration_ns)
                continue;
            found = set;
            *chosen = *row;
        }
    }
    return found;
}

static void comparison_deinit(struct comparison *comparison)
{
    lap_costs_deinit(&comparison->own);
    lap_costs_deinit(&comparison->typical);
}

struct error *view_spike(const struct view_request *request, struct table *table)
{
    const struct analysis *analysis = request->analysis;
    const struct profile *profile = analysis->index->profile;
    TRY(zone_require(profile, MARK_FRAME));
    CLEANUP(laps_free_sets) struct lap_set *sets = laps_find_sets(analysis);
    uint32_t row = 0;
    const struct lap_set *set = choose_lap(analysis, sets, &row);
    if (!set)
        return error_advise(error_new("the filters leave no frame to explain"),
                            "`dogfish report --view frames` lists them.");
    const struct lap *lap = &profile->zones.laps[row];
    CLEANUP(comparison_deinit)
    struct comparison comparison = {request,
                                    profile,
                                    row,
                                    laps_is_spike(set, lap),
                                    laps_measure_one(analysis, set, row),
                                    laps_measure_typical(analysis, set, lap)};
    if (!comparison.typical.lap_count)
        return error_advise(
            error_new("there is no typical frame to compare frame %u with", row + 1),
            "Record more frames, or widen the range. `--view zones --frame %u` "
            "shows this one alone.",
            row + 1);
    describe_frame(&comparison, table);
    table->columns = zone_columns;
    list_changes(request, comparison.own.zone_ns, comparison.typical.zone_ns,
                 arrlenu(profile->zones.names), table);
    note_off_cpu(&comparison, table);
    add_functions(&comparison, table);
    return NULL;
}

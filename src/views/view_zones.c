// The views of a program's zones and of its counters' values.
#include "base/quantity.h"
#include "views/function_rows.h"
#include "views/zone_rows.h"

enum { BRIEF_ROWS = 5 };

_Static_assert(SPREAD_UNKNOWN == CELL_UNKNOWN, "what was not measured must not show as a time");

struct zone_row {
    struct row_head head;
    const char *name;
    struct place place;
    struct zone_tally tally;
    const char *unfinished;
};

#define FIELD(key, title, type, member) COLUMN(key, title, type, struct zone_row, member)
#define SPARE(key, title, type, member) SPARE_COLUMN(key, title, type, struct zone_row, member)

static const struct column zone_columns[] = {
    FIELD("name", NULL, COLUMN_TEXT, name),
    FIELD("count", "count", COLUMN_COUNT, tally.spread.count),
    FIELD("total_ns", "total", COLUMN_DURATION, tally.total_ns),
    FIELD("self_ns", "self", COLUMN_DURATION, tally.self_ns),
    FIELD("mean_ns", "mean", COLUMN_DURATION, tally.spread.mean_ns),
    SPARE("deviation_ns", "deviation", COLUMN_DURATION, tally.spread.deviation_ns),
    SPARE("min_ns", "min", COLUMN_DURATION, tally.spread.min_ns),
    FIELD("median_ns", NULL, COLUMN_DURATION, tally.spread.median_ns),
    FIELD("p99_ns", "p99", COLUMN_DURATION, tally.spread.p99_ns),
    FIELD("max_ns", "max", COLUMN_DURATION, tally.spread.max_ns),
    FIELD("unfinished", NULL, COLUMN_COUNT, tally.unfinished),
    FIELD(NULL, "unfinished", COLUMN_FIGURE, unfinished),
    FIELD(NULL, "zone", COLUMN_NAME, name),
    SPARE(NULL, "at", COLUMN_PLACE, place),
    FIELD("file", NULL, COLUMN_TEXT, place.file),
    FIELD("line", NULL, COLUMN_LINE, place.line),
    {0},
};

// For the text of the summary.
static const struct column brief_columns[] = {
    FIELD(NULL, "count", COLUMN_COUNT, tally.spread.count),
    FIELD(NULL, "total", COLUMN_DURATION, tally.total_ns),
    FIELD(NULL, "self", COLUMN_DURATION, tally.self_ns),
    FIELD(NULL, "mean", COLUMN_DURATION, tally.spread.mean_ns),
    FIELD(NULL, "max", COLUMN_DURATION, tally.spread.max_ns),
    FIELD(NULL, "unfinished", COLUMN_FIGURE, unfinished),
    FIELD(NULL, "zone", COLUMN_NAME, name),
    FIELD(NULL, "at", COLUMN_PLACE, place),
    {0},
};

static void list_zones(const struct view_request *request, struct table *table)
{
    const struct profile *profile = request->analysis->index->profile;
    AUTO_FREE struct zone_tally *tallies = zone_tally_names(request->analysis);
    table->columns = zone_columns;
    table->row_size = sizeof(struct zone_row);
    AUTO_ARRAY struct ranked *ranking = NULL;
    for (uint32_t name = 1; name < arrlenu(profile->zones.names); name++)
        if (tallies[name].total_ns || tallies[name].spread.count || tallies[name].unfinished)
            arrput(ranking, ((struct ranked){name, tallies[name].self_ns, tallies[name].total_ns}));
    table_rank(table, ranking, request->limit);
    array_each (ranked, ranking) {
        struct zone_row row = {.name = zone_rows_name(profile, ranked->key),
                               zone_rows_place(profile, ranked->key),
                               tallies[ranked->key]};
        if (row.tally.unfinished)
            row.unfinished = table_keep(table, quantity_count(row.tally.unfinished).text);
        table_add(table, &row);
    }
}

#define OUTSIDE(key, title, type, member) COLUMN(key, title, type, struct function_row, member)

static const struct column outside_columns[] = {
    OUTSIDE("samples", "share", COLUMN_WEIGHT, cost.self),
    OUTSIDE("self_ns", "time", COLUMN_TIME, cost.self),
    OUTSIDE("name", "function", COLUMN_NAME, name),
    OUTSIDE(NULL, "defined at", COLUMN_PLACE, place),
    OUTSIDE("module", NULL, COLUMN_TEXT, place.module),
    {0},
};

static void list_outside(const struct view_request *request, const struct zone_gaps *gaps,
                         struct table *table)
{
    const struct profile_index *index = request->analysis->index;
    table->columns = outside_columns;
    table->row_size = sizeof(struct function_row);
    table->total = gaps->samples;
    table->unit = METRIC_COUNT;
    table->ns_per_unit = zone_samples(index->profile)->period_ns;
    table->more = memory_copy_string("--view heavy --no-zone");
    table->caption =
        memory_format("Outside any zone, these threads took %s (%s of theirs), or about %s of CPU:",
                      quantity_of(gaps->samples, "sample").text,
                      quantity_share(gaps->samples, gaps->samples + gaps->zoned_samples).text,
                      quantity_duration(gaps->samples * table->ns_per_unit).text);
    AUTO_ARRAY struct ranked *ranking = NULL;
    for (function_id id = 0; id < index->by_function.count; id++)
        if (gaps->by_function[id])
            arrput(ranking, ((struct ranked){id, gaps->by_function[id]}));
    table_rank(table, ranking, request->is_brief ? BRIEF_ROWS : request->limit);
    array_each (ranked, ranking) {
        struct function_row row = function_row(index, ranked->key, (struct cost){ranked->first});
        table_add(table, &row);
    }
}

struct error *view_zones(const struct view_request *request, struct table *table)
{
    const struct analysis *analysis = request->analysis;
    TRY(zone_require(analysis->index->profile, MARK_ZONE));
    list_zones(request, table);
    struct zone_gaps gaps = zone_tally_gaps(analysis);
    struct buffer text = {0};
    buffer_append_string(&text, "Zones by self time. All times are elapsed, waiting included.");
    if (!analysis->query->cover && gaps.between_ns)
        buffer_format(&text, " From each thread's first zone to its last, %s (%s) is in no zone.",
                      quantity_duration(gaps.between_ns).text,
                      quantity_share(gaps.between_ns, gaps.between_ns + gaps.zoned_ns).text);
    table->caption = buffer_take_text(&text);
    if (gaps.samples)
        list_outside(request, &gaps, table_add_section(table, "outside", false));
    free(gaps.by_function);
    return NULL;
}

void zone_rows_summarize(const struct view_request *request, struct table *table)
{
    const struct analysis *analysis = request->analysis;
    const struct zones *zones = &analysis->index->profile->zones;
    const struct query *query = analysis->query;
    if (query->mining || query->cpus || query->kinds)
        return;
    if (zones->laps && !query->frame && !query->cover) {
        CLEANUP(laps_free_sets) struct lap_set *sets = laps_find_sets(analysis);
        struct table *section = table_add_section(table, "frames", false);
        zone_rows_list_lap_sets(analysis, sets, section);
        section->caption = memory_copy_string("Frames (`--view spike` explains the slowest):");
    }
    if (zones->spans.count) {
        struct view_request brief = *request;
        brief.limit = request->is_brief ? BRIEF_ROWS : request->limit;
        struct table *section = table_add_section(table, "zones", false);
        list_zones(&brief, section);
        section->columns = request->is_brief ? brief_columns : zone_columns;
        section->caption = memory_copy_string("Zones, by self time:");
    }
}

struct value_row {
    struct row_head head;
    const char *name;
    struct place place;
    struct value_tally tally;
};

#define VALUE(key, title, type, member) COLUMN(key, title, type, struct value_row, member)

static const struct column value_columns[] = {
    VALUE("name", NULL, COLUMN_TEXT, name),
    VALUE("count", "count", COLUMN_COUNT, tally.count),
    VALUE("min", "min", COLUMN_REAL, tally.min),
    VALUE("mean", "mean", COLUMN_REAL, tally.mean),
    VALUE("max", "max", COLUMN_REAL, tally.max),
    VALUE("last", "last", COLUMN_REAL, tally.last),
    VALUE(NULL, "counter", COLUMN_NAME, name),
    VALUE(NULL, "at", COLUMN_PLACE, place),
    VALUE("file", NULL, COLUMN_TEXT, place.file),
    VALUE("line", NULL, COLUMN_LINE, place.line),
    {0},
};

struct error *view_values(const struct view_request *request, struct table *table)
{
    const struct profile *profile = request->analysis->index->profile;
    TRY(zone_require(profile, MARK_COUNTER));
    AUTO_FREE struct value_tally *tallies = zone_tally_values(request->analysis);
    table->columns = value_columns;
    table->row_size = sizeof(struct value_row);
    table->caption = memory_copy_string("The mean is of the values, however long each held.");
    AUTO_ARRAY struct ranked *ranking = NULL;
    for (uint32_t name = 1; name < arrlenu(profile->zones.names); name++)
        if (tallies[name].count)
            arrput(ranking, ((struct ranked){name, tallies[name].count}));
    table_rank(table, ranking, request->limit);
    array_each (ranked, ranking)
        table_add(table, &(struct value_row){.name = zone_rows_name(profile, ranked->key),
                                             zone_rows_place(profile, ranked->key),
                                             tallies[ranked->key]});
    return NULL;
}

// Speed-up and efficiency between runs of different size.
#include "query/scaling.h"

#include <math.h>

#include "views/diff/cells.h"

struct scaling_row {
    struct row_head head;
    const char *name;
    struct place place;
    const char *recording;
    const char *law;
    const char *worker;
    uint64_t size;
    uint64_t base_ns;
    uint64_t time_ns;
    struct scaling_point point;
    const char *base;
    const char *time;
    const char *speedup;
    const char *efficiency;
    const char *margin;
};

#define FIELD(key, title, type, member) COLUMN(key, title, type, struct scaling_row, member)

static const struct column columns[] = {
    FIELD("name", NULL, COLUMN_TEXT, name),
    FIELD("module", NULL, COLUMN_TEXT, place.module),
    FIELD("file", NULL, COLUMN_TEXT, place.file),
    FIELD("line", NULL, COLUMN_LINE, place.line),
    FIELD("recording", NULL, COLUMN_TEXT, recording),
    FIELD("scaling", NULL, COLUMN_TEXT, law),
    FIELD("worker", NULL, COLUMN_TEXT, worker),
    FIELD("size", "size", COLUMN_COUNT, size),
    FIELD("base_ns", NULL, COLUMN_DURATION, base_ns),
    FIELD("time_ns", NULL, COLUMN_DURATION, time_ns),
    FIELD("speedup", NULL, COLUMN_REAL, point.speedup),
    FIELD("efficiency", NULL, COLUMN_REAL, point.efficiency),
    FIELD("margin", NULL, COLUMN_REAL, point.margin),
    FIELD(NULL, "base", COLUMN_FIGURE, base),
    FIELD(NULL, "time", COLUMN_FIGURE, time),
    FIELD(NULL, "speed-up", COLUMN_FIGURE, speedup),
    FIELD(NULL, "efficiency", COLUMN_FIGURE, efficiency),
    FIELD(NULL, "noise", COLUMN_FIGURE, margin),
    FIELD(NULL, "what", COLUMN_NAME, name),
    {0},
};

static const char *worker_of(const struct scaling *scaling)
{
    return scaling->counts_ranks ? "rank" : "thread";
}

static const char *keep_figure(struct table *table, const char *lead, double value, int decimals,
                               const char *unit)
{
    return isnan(value)
               ? "-"
               : table_keep(table, quantity_print("%s%.*f%s", lead, decimals, value, unit).text);
}

static const char *keep_time(struct table *table, double time_ns)
{
    return table_keep(table, quantity_duration((uint64_t)llround(time_ns)).text);
}

static void add_rows(const struct diff_request *request, const struct scaling *scaling,
                     const struct scaled *row, struct table *table)
{
    for (size_t side = 0; side < arrlenu(scaling->runs); side++) {
        if (side == scaling->smallest && request->is_for_people)
            continue;
        struct scaling_point point = scaling_point(scaling, row, side);
        table_add(table, &(struct scaling_row){
                             {.is_kernel = row->function && row->function->is_kernel},
                             table_keep(table, row->name),
                             row->function ? diff_place(row->function) : (struct place){0},
                             request->labels[side],
                             scaling->law == SCALING_WEAK ? "weak" : "strong",
                             worker_of(scaling),
                             scaling->runs[side].size,
                             (uint64_t)llround(row->times_ns[scaling->smallest]),
                             (uint64_t)llround(row->times_ns[side]),
                             point,
                             keep_time(table, row->times_ns[scaling->smallest]),
                             keep_time(table, row->times_ns[side]),
                             keep_figure(table, "", point.speedup, 2, "×"),
                             keep_figure(table, "", 100 * point.efficiency, 0, "%"),
                             keep_figure(table, "±", 100 * point.margin, 0, "%")});
    }
}

static char *describe(const struct diff_request *request, const struct scaling *scaling)
{
    const char *worker = worker_of(scaling);
    struct buffer text = {0};
    buffer_format(&text, "From %s to %s",
                  quantity_of(scaling->runs[scaling->smallest].size, worker).text,
                  quantity_count(scaling->runs[scaling->largest].size).text);
    if (scaling->rows && scaling->rows->kind == SCALED_ELAPSED) {
        struct scaling_point whole = scaling_point(scaling, scaling->rows, scaling->largest);
        buffer_format(&text, ", the %sspeed-up is %.2f× and the efficiency %.0f%%",
                      scaling->law == SCALING_WEAK ? "scaled " : "", whole.speedup,
                      100 * whole.efficiency);
    }
    if (scaling->law == SCALING_WEAK)
        buffer_format(&text, ". That assumes weak scaling: the same work for each %s.", worker);
    else
        buffer_append_string(&text, ". That assumes strong scaling: the same problem in every run. "
                                    "If it grew with the runs, use `--view weak-scaling`.");
    const struct analysis *first = request->comparison->sides->analysis;
    buffer_format(
        &text,
        " Times of code are the %s of the mean %s, and 'noise' is only that of sampling them.",
        first->filter.is_timed ? "time" : "CPU time", worker);
    if (scaling->missing_ranks)
        buffer_format(&text, " The runs lack %s, so the means are of the rest.",
                      quantity_of(scaling->missing_ranks, "rank").text);
    array_each (run, scaling->runs) {
        if (!run->is_crowded)
            continue;
        buffer_format(&text,
                      " The run of %s had fewer CPUs than that, so those times overstate how much "
                      "sooner it ends.",
                      quantity_of(run->size, worker).text);
        break;
    }
    return buffer_take_text(&text);
}

static struct error *build(const struct diff_request *request, enum scaling_law law,
                           struct table *table)
{
    CLEANUP(scaling_deinit) struct scaling scaling;
    TRY(scaling_init(&scaling, request->comparison, law));
    diff_set_columns(request, table, columns, sizeof(struct scaling_row));
    struct table *whole = table_add_section(table, "whole", true);
    diff_set_columns(request, whole, columns, sizeof(struct scaling_row));
    whole->caption = describe(request, &scaling);
    table->caption = memory_copy_string("Functions by their own time, and MPI calls. Those that "
                                        "fall furthest short of the ideal come first:");
    double all_ns = 0;
    size_t shown = 0;
    array_each (row, scaling.rows) {
        double most_ns = fmax(row->times_ns[scaling.smallest], row->times_ns[scaling.largest]);
        all_ns += row->kind == SCALED_EFFORT ? most_ns : 0;
        if (row->kind != SCALED_FUNCTION)
            add_rows(request, &scaling, row, whole);
        else if ((request->is_brief && most_ns < all_ns / 100) ||
                 (request->limit && shown++ >= request->limit))
            table->omitted++;
        else
            add_rows(request, &scaling, row, table);
    }
    table->is_cut = table->omitted;
    return NULL;
}

struct error *diff_strong_scaling(const struct diff_request *request, struct table *table)
{
    return build(request, SCALING_STRONG, table);
}

struct error *diff_weak_scaling(const struct diff_request *request, struct table *table)
{
    return build(request, SCALING_WEAK, table);
}

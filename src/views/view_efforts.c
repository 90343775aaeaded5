// The split into compute, MPI, I/O and OpenMP waiting, over time and by source line.
#include "base/clock.h"
#include "base/quantity.h"
#include "views/effort_cells.h"
#include "views/function_rows.h"
#include "views/rank_views.h"

enum { USUAL_STEPS = 100, MOST_STEPS = 10000 };

struct step_row {
    struct effort_row efforts;
    uint64_t from_ns;
    uint64_t to_ns;
};

static const struct column step_columns[] = {
    COLUMN("from_ns", "from", COLUMN_MOMENT, struct step_row, from_ns),
    COLUMN("to_ns", NULL, COLUMN_MOMENT, struct step_row, to_ns),
    {0},
};

static const struct column picture_columns[] = {
    SPARE_COLUMN(NULL, "", COLUMN_PICTURE, struct effort_row, picture),
    {0},
};

// 1, 2 or 5 times a power of ten, from a millisecond on.
static uint64_t choose_step_ns(uint64_t length_ns, size_t most_steps)
{
    uint64_t step_ns = NS_PER_MS;
    for (unsigned i = 0; (length_ns - 1) / step_ns >= most_steps && step_ns < FILTER_NEVER_NS; i++)
        step_ns = i % 3 == 1 ? step_ns / 2 * 5 : step_ns * 2;
    return step_ns;
}

static void list_steps(const struct rank_tally *tally, struct time_range range, size_t most_steps,
                       struct table *table)
{
    uint64_t length_ns = range.to_ns - range.from_ns;
    uint64_t step_ns = choose_step_ns(length_ns, most_steps);
    size_t count = (length_ns - 1) / step_ns + 1;
    AUTO_FREE struct effort_split *steps = rank_tally_by_time(tally, range.from_ns, step_ns, count);
    uint64_t longest = 0;
    for (size_t i = 0; i < count; i++)
        longest = MAXIMUM(longest, effort_split_total(&steps[i]));
    for (size_t i = 0; i < count; i++)
        table_add(table, &(struct step_row){effort_cells_make(table, &steps[i], longest),
                                            range.from_ns + i * step_ns,
                                            i + 1 < count ? range.from_ns + (i + 1) * step_ns
                                                          : range.to_ns});
    AUTO_FREE char *legend = effort_cells_legend(tally);
    table->caption = memory_format(
        "In steps of %s, summed over all threads (%s):", quantity_duration(step_ns).text, legend);
}

struct error *view_rank_time(const struct view_request *request, struct table *table)
{
    const struct analysis *analysis = request->analysis;
    const struct profile *profile = analysis->index->profile;
    if (profile_has_sums(profile) || analysis->heap)
        return error_advise(error_new("the profile holds sums, which have no course in time"),
                            "Record with `--preset time` or `--preset wall`.");
    CLEANUP(rank_tally_deinit) struct rank_tally tally;
    rank_tally_init(&tally, analysis);
    effort_cells_begin(table, &tally, step_columns, picture_columns, sizeof(struct step_row));
    if (!table->total)
        return NULL;
    struct time_range range = filter_range(profile, analysis->query);
    uint64_t last_ns = analysis->filter.series->time_ns[analysis->filter.end - 1];
    uint64_t end_ns = MAXIMUM(profile->run.elapsed_ns, last_ns + 1);
    range.to_ns = MAXIMUM(MINIMUM(range.to_ns, end_ns), range.from_ns + 1);
    list_steps(&tally, range, request->limit ? MINIMUM(request->limit, MOST_STEPS) : USUAL_STEPS,
               table);
    effort_cells_note(&tally, &table->notices);
    return NULL;
}

struct line_row {
    struct effort_row efforts;
    const char *name;
    uint64_t function_id;
    struct place place;
    const char *mpi_call;
};

#define LINE(key, title, type, member) COLUMN(key, title, type, struct line_row, member)

static const struct column share_columns[] = {
    LINE(NULL, "share", COLUMN_WEIGHT, efforts.total),
    {0},
};

static const struct column line_columns[] = {
    LINE("name", "function", COLUMN_NAME, name),
    LINE("id", NULL, COLUMN_NUMBER, function_id),
    LINE("module", NULL, COLUMN_TEXT, place.module),
    LINE("file", NULL, COLUMN_TEXT, place.file),
    LINE("line", NULL, COLUMN_LINE, place.line),
    LINE(NULL, "line", COLUMN_PLACE, place),
    LINE("mpi_call", "MPI call", COLUMN_LABEL, mpi_call),
    {0},
};

struct error *view_rank_lines(const struct view_request *request, struct table *table)
{
    const struct profile_index *index = request->analysis->index;
    AUTO_FREE bool *chosen = NULL;
    if (request->function)
        TRY(index_match_functions(index, request->function, &chosen));
    CLEANUP(rank_tally_deinit) struct rank_tally tally;
    rank_tally_init(&tally, request->analysis);
    effort_cells_begin(table, &tally, share_columns, line_columns, sizeof(struct line_row));
    table->caption =
        memory_copy_string("Each line of your code, with the libraries that it calls:");
    AUTO_FREE struct line_split *lines = rank_tally_by_line(&tally);
    AUTO_ARRAY struct ranked *ranking = NULL;
    for (uint32_t line = 0; line < index->by_line.count; line++) {
        uint64_t total = effort_split_total(&lines[line].split);
        if (total && (!chosen || chosen[index->lines[line].function]))
            arrput(ranking, ((struct ranked){line, total}));
    }
    table_rank(table, ranking, request->limit);
    array_each (ranked, ranking) {
        const struct location *line = &index->lines[ranked->key];
        struct function_row function = function_row(index, line->function, (struct cost){0});
        function_row_set_line(&function, index, line);
        struct line_row row = {effort_cells_make(table, &lines[ranked->key].split, 0),
                               function.name, line->function, function.place};
        const char *call = efforts_call_name(&tally.efforts, lines[ranked->key].mpi_call);
        row.efforts.head = function.head;
        row.mpi_call = call ? table_keep(table, call) : NULL;
        table_add(table, &row);
    }
    effort_cells_note(&tally, &table->notices);
    return NULL;
}

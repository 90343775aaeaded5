#include "views/effort_cells.h"

#include <math.h>

#include "base/quantity.h"

enum { PICTURE_WIDTH = 20, NOTABLE_PART = 50 };

static const char *const glyphs[EFFORT_COUNT] = {"█", "░", "▒", "○", "·"};

static void add_columns(struct table *table, const struct column *columns)
{
    for (; columns->key || columns->title; columns++)
        arrput(table->own_columns, *columns);
}

void effort_cells_begin(struct table *table, const struct rank_tally *tally,
                        const struct column *before, const struct column *after, size_t row_size)
{
    static const struct column total[] = {
        COLUMN("total", NULL, COLUMN_WEIGHT, struct effort_row, total),
        COLUMN(NULL, "time", COLUMN_TIME, struct effort_row, total),
        {0},
    };
    add_columns(table, before);
    add_columns(table, total);
    for (enum effort effort = 0; effort < EFFORT_COUNT; effort++) {
        size_t weight = offsetof(struct effort_row, split) + effort * sizeof(uint64_t);
        size_t share = offsetof(struct effort_row, shares) + effort * sizeof(char *);
        arrput(table->own_columns,
               ((struct column){effort_key(effort), NULL, COLUMN_WEIGHT, weight}));
        if (tally->all.of[effort])
            arrput(table->own_columns,
                   ((struct column){NULL, effort_title(effort), COLUMN_FIGURE, share}));
    }
    add_columns(table, after);
    arrput(table->own_columns, (struct column){0});
    table->columns = table->own_columns;
    table->row_size = row_size;
    table->total = effort_split_total(&tally->all);
}

struct effort_row effort_cells_make(struct table *table, const struct effort_split *split,
                                    uint64_t longest)
{
    struct effort_row row = {.total = effort_split_total(split), .split = *split};
    AUTO_BUFFER struct buffer picture = {0};
    uint64_t sum = 0;
    long drawn = 0;
    for (enum effort effort = 0; row.total && effort < EFFORT_COUNT; effort++) {
        row.shares[effort] = table_keep(table, quantity_share(split->of[effort], row.total).text);
        sum += split->of[effort];
        for (; longest && drawn < lround(PICTURE_WIDTH * (double)sum / (double)longest); drawn++)
            buffer_append_string(&picture, glyphs[effort]);
    }
    row.picture = table_keep(table, buffer_text(&picture));
    return row;
}

char *effort_cells_legend(const struct rank_tally *tally)
{
    struct buffer text = {0};
    for (enum effort effort = 0; effort < EFFORT_COUNT; effort++)
        if (tally->all.of[effort] || effort == EFFORT_COMPUTE)
            buffer_format(&text, "%s%s %s", text.size ? ", " : "", glyphs[effort],
                          effort_title(effort));
    return buffer_take_text(&text);
}

static void note_basis(const struct rank_tally *tally, struct notice **notices)
{
    const struct analysis *analysis = tally->analysis;
    bool has_wall = profile_find_series(analysis->index->profile, SERIES_WALL);
    if (analysis->filter.series->type == SERIES_WALL)
        notices_add(notices, "split-sampled",
                    memory_copy_string("The split is read from sampled stacks, summed over "
                                       "threads. 'Other' is time outside MPI, I/O and OpenMP that "
                                       "was blocked, waiting for a CPU or not sampled."),
                    NULL);
    else if (analysis->filter.series->type == SERIES_SAMPLES)
        notices_add(notices, "split-sampled",
                    memory_copy_string("The split is of sampled CPU time: it has waits that poll, "
                                       "and neither blocked I/O nor waits that sleep."),
                    memory_copy_string(has_wall ? "`--metric wall-ns` has those too."
                                                : "`--preset wall` records those too."));
}

void effort_cells_note(const struct rank_tally *tally, struct notice **notices)
{
    uint64_t total = effort_split_total(&tally->all);
    const struct {
        const char *id;
        uint64_t weight;
        const char *words;
        const char *remedy;
    } doubts[] = {
        {"split-cut", tally->unsure.of[EFFORT_COMPUTE],
         "counts as compute, but has cut stacks, whose missing callers may be MPI or I/O"},
        {"split-cut-waits", tally->unsure.of[EFFORT_OTHER],
         "counts as other, but has cut stacks or none, and may be waiting in MPI, I/O or OpenMP"},
        {"split-unknown-call", tally->unknown_mpi,
         "is in an MPI library, on stacks that do not show the call. It may hold MPI-IO"},
        {"split-openmp", tally->unsure.of[EFFORT_OPENMP],
         "is in code of the OpenMP runtime whose name does not tell waiting from starting teams "
         "and tasks. It counts as waiting",
         "The runtime's debug symbols tell most of it apart."},
    };
    if (total)
        note_basis(tally, notices);
    for (size_t i = 0; i < COUNT_OF(doubts); i++)
        if (doubts[i].weight > total / NOTABLE_PART)
            notices_add(notices, doubts[i].id,
                        memory_format("%s of the split %s.",
                                      quantity_share(doubts[i].weight, total).text,
                                      doubts[i].words),
                        doubts[i].remedy ? memory_copy_string(doubts[i].remedy) : NULL);
    if (tally->unranked > total / NOTABLE_PART)
        notices_add(notices, "split-unranked",
                    memory_format("The split leaves out processes without a rank, such as the "
                                  "launcher, which have %s of the whole.",
                                  quantity_share(tally->unranked, tally->analysis->total).text),
                    NULL);
}

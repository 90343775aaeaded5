// The least, the mean and the most that the ranks spend in each function.
#include <math.h>

#include "base/quantity.h"
#include "query/rank_spread.h"
#include "views/function_rows.h"
#include "views/rank_views.h"

struct extreme_cells {
    uint64_t least;
    double mean;
    uint64_t most;
    uint64_t least_rank;
    uint64_t most_rank;
};

struct spread_row {
    struct function_row function;
    uint64_t function_id;
    struct extreme_cells self;
    struct extreme_cells total;
    const char *texts[3]; // the total's min, mean and max
    const char *ratio;
};

#define SPREAD(key, title, type, member) COLUMN(key, title, type, struct spread_row, member)
// NOLINTBEGIN(bugprone-macro-parentheses): `cells` is a member's name
#define EXTREMES(cells)                                                    \
    SPREAD(#cells "_min", NULL, COLUMN_WEIGHT, cells.least),               \
        SPREAD(#cells "_mean", NULL, COLUMN_REAL, cells.mean),             \
        SPREAD(#cells "_max", NULL, COLUMN_WEIGHT, cells.most),            \
        SPREAD(#cells "_min_rank", NULL, COLUMN_NUMBER, cells.least_rank), \
        SPREAD(#cells "_max_rank", NULL, COLUMN_NUMBER, cells.most_rank)
// NOLINTEND(bugprone-macro-parentheses)

static const struct column spread_columns[] = {
    SPREAD("name", NULL, COLUMN_TEXT, function.name),
    SPREAD("id", NULL, COLUMN_NUMBER, function_id),
    SPREAD("module", NULL, COLUMN_TEXT, function.place.module),
    SPREAD("file", NULL, COLUMN_TEXT, function.place.file),
    SPREAD("line", NULL, COLUMN_LINE, function.place.line),
    EXTREMES(self),
    EXTREMES(total),
    SPREAD(NULL, "min", COLUMN_FIGURE, texts[0]),
    SPREAD(NULL, "rank", COLUMN_NUMBER, total.least_rank),
    SPREAD(NULL, "mean", COLUMN_FIGURE, texts[1]),
    SPREAD(NULL, "max", COLUMN_FIGURE, texts[2]),
    SPREAD(NULL, "rank", COLUMN_NUMBER, total.most_rank),
    SPARE_COLUMN(NULL, "max/mean", COLUMN_FIGURE, struct spread_row, ratio),
    SPREAD(NULL, "function", COLUMN_NAME, function.name),
    SPREAD(NULL, "defined at", COLUMN_PLACE, function.place),
    {0},
};

static struct extreme_cells make_extremes(const struct rank_tally *tally,
                                          const struct rank_extremes *of)
{
    return (struct extreme_cells){of->least, (double)of->sum / (double)arrlenu(tally->ranks),
                                  of->most, tally->ranks[of->least_rank].number,
                                  tally->ranks[of->most_rank].number};
}

static const char *keep_amount(struct table *table, double weight)
{
    uint64_t rounded = (uint64_t)llround(weight * (double)MAXIMUM(table->ns_per_unit, 1U));
    return table_keep(table, (table->ns_per_unit            ? quantity_duration(rounded)
                              : table->unit == METRIC_BYTES ? quantity_bytes(rounded)
                                                            : quantity_count(rounded))
                                 .text);
}

struct error *view_rank_functions(const struct view_request *request, struct table *table)
{
    const struct profile_index *index = request->analysis->index;
    TRY(view_require_ranks(index->profile));
    CLEANUP(rank_tally_deinit) struct rank_tally tally;
    rank_tally_init(&tally, request->analysis);
    AUTO_FREE struct rank_spread *spreads = rank_spread_find(&tally);
    table->columns = spread_columns;
    table->row_size = sizeof(struct spread_row);
    table->caption = memory_format("Each function with all that it calls, over %s. The most uneven "
                                   "come first, and a rank that never ran one counts as 0:",
                                   quantity_of(arrlenu(tally.ranks), "rank").text);
    AUTO_ARRAY struct ranked *ranking = NULL;
    for (function_id id = 0; id < index->by_function.count; id++) {
        const struct rank_extremes *total = &spreads[id].total;
        if (total->sum)
            arrput(ranking, ((struct ranked){id, total->most * arrlenu(tally.ranks) - total->sum,
                                             spreads[id].self.sum}));
    }
    table_rank(table, ranking, request->limit);
    array_each (ranked, ranking) {
        struct extreme_cells total = make_extremes(&tally, &spreads[ranked->key].total);
        table_add(
            table,
            &(struct spread_row){
                function_row(index, ranked->key, (struct cost){0}),
                ranked->key,
                make_extremes(&tally, &spreads[ranked->key].self),
                total,
                {keep_amount(table, (double)total.least), keep_amount(table, total.mean),
                 keep_amount(table, (double)total.most)},
                table_keep(table, quantity_print("%.2f", (double)total.most / total.mean).text)});
    }
    return NULL;
}

// The view with a row for each rank, and its part of the summary.
#include <math.h>

#include "advice/balance_words.h"
#include "views/effort_cells.h"
#include "views/function_rows.h"
#include "views/rank_views.h"

enum { SUMMARY_RANKS = 8 };

struct rank_row {
    struct effort_row efforts;
    uint64_t rank;
    const char *host;
    uint64_t threads;
    bool is_straggler;
    bool is_cut;
    const char *role;
};

static const struct column rank_columns[] = {
    COLUMN("rank", "rank", COLUMN_NUMBER, struct rank_row, rank),
    COLUMN("host", "host", COLUMN_LABEL, struct rank_row, host),
    COLUMN("threads", NULL, COLUMN_COUNT, struct rank_row, threads),
    {0},
};

static const struct column role_columns[] = {
    COLUMN("is_straggler", NULL, COLUMN_FLAG, struct rank_row, is_straggler),
    COLUMN("is_cut", NULL, COLUMN_FLAG, struct rank_row, is_cut),
    SPARE_COLUMN(NULL, "", COLUMN_PICTURE, struct rank_row, efforts.picture),
    SPARE_COLUMN(NULL, "", COLUMN_PICTURE, struct rank_row, role),
    {0},
};

struct balance_row {
    struct row_head head;
    const char *verdict;
    const char *message;
    uint64_t straggler;
    const char *host;
    const char *function;
    uint64_t function_id;
    struct place place;
    double ratio;
    uint64_t saved_ns;
    uint64_t master;
    bool is_host_slow;
    bool is_crowded;
    const char *cause;
    uint64_t cut_ranks;
    uint64_t missing_ranks;
    uint64_t until_ns;
};

#define BALANCE(key, type, member) COLUMN(key, NULL, type, struct balance_row, member)

static const struct column balance_columns[] = {
    BALANCE("verdict", COLUMN_TEXT, verdict),
    BALANCE("message", COLUMN_TEXT, message),
    BALANCE("straggler", COLUMN_OPTIONAL, straggler),
    BALANCE("host", COLUMN_TEXT, host),
    BALANCE("function", COLUMN_TEXT, function),
    BALANCE("id", COLUMN_OPTIONAL, function_id),
    BALANCE("file", COLUMN_TEXT, place.file),
    BALANCE("line", COLUMN_LINE, place.line),
    BALANCE("ratio", COLUMN_REAL, ratio),
    BALANCE("saved_ns", COLUMN_DURATION, saved_ns),
    BALANCE("master", COLUMN_OPTIONAL, master),
    BALANCE("is_host_slow", COLUMN_FLAG, is_host_slow),
    BALANCE("is_crowded", COLUMN_FLAG, is_crowded),
    BALANCE("cause", COLUMN_TEXT, cause),
    BALANCE("cut_ranks", COLUMN_COUNT, cut_ranks),
    BALANCE("missing_ranks", COLUMN_COUNT, missing_ranks),
    BALANCE("until_ns", COLUMN_OPTIONAL, until_ns),
    {0},
};

struct error *view_require_ranks(const struct profile *profile)
{
    return profile->cluster.ranks
               ? NULL
               : error_advise(error_new("the recording has no ranks"),
                              "Record an MPI job, with any --preset: `mpirun -n 4 dogfish record "
                              "-o run -- COMMAND`, or on one host `dogfish -- mpirun ...`.");
}

// For free(); it may be empty.
static char *describe(const struct balance *balance)
{
    AUTO_FREE char *verdict = balance_describe(balance);
    AUTO_FREE char *evidence = balance_describe_evidence(balance);
    AUTO_FREE char *gain =
        balance->verdict == BALANCE_UNEVEN ? balance_describe_gain(balance) : NULL;
    const char *parts[] = {verdict, evidence, gain};
    struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i] && *parts[i])
            buffer_format(&text, "%s%s", text.size ? " " : "", parts[i]);
    return buffer_take_text(&text);
}

static void add_balance(const struct balance *balance, struct table *section)
{
    const struct rank_tally *tally = balance->tally;
    const struct profile_index *index = tally->analysis->index;
    section->columns = balance_columns;
    section->row_size = sizeof(struct balance_row);
    section->is_record = true;
    AUTO_FREE char *message = describe(balance);
    struct balance_row row = {
        .verdict = balance_verdict_name(balance->verdict),
        .message = table_keep(section, message),
        .straggler = CELL_UNKNOWN,
        .function_id = CELL_UNKNOWN,
        .ratio = balance->verdict && balance->verdict != BALANCE_DELAYED
                     ? balance_compute(balance->straggler) / balance->mean
                     : NAN,
        .saved_ns = CELL_UNKNOWN,
        .master = balance->master ? balance->master->number : CELL_UNKNOWN,
        .is_host_slow = balance->slow_host_ranks,
        .is_crowded = balance->crowded_ranks,
        .cut_ranks = tally->cut_count,
        .missing_ranks = tally->missing_count,
        .until_ns = tally->common_end_ns == UINT64_MAX ? CELL_UNKNOWN : tally->common_end_ns,
    };
    if (balance_has_straggler(balance)) {
        row.straggler = balance->straggler->number;
        row.host = index->profile->cluster.hosts[balance->straggler->host].name;
        row.cause = balance->verdict == BALANCE_UNEVEN ? "compute"
                    : balance->is_delay_io             ? "io"
                                                       : "sleep";
    }
    if (balance->verdict == BALANCE_UNEVEN) {
        const struct location *line = &index->lines[index->by_line.of_site[balance->site]];
        struct function_row function = function_row(index, line->function, (struct cost){0});
        function_row_set_line(&function, index, line);
        row.function = function.name;
        row.function_id = line->function;
        row.place = function.place;
        row.saved_ns = (uint64_t)balance->saved_ns;
    }
    table_add(section, &row);
}

static const char *name_role(const struct balance *balance, const struct tallied_rank *rank)
{
    if (balance_has_straggler(balance) && rank == balance->straggler)
        return rank->is_cut ? "straggler, cut short" : "straggler";
    if (rank == balance->master)
        return rank->is_cut ? "master, cut short" : "master";
    return rank->is_cut ? "cut short" : NULL;
}

static void list_ranks(const struct balance *balance, size_t limit, struct table *table)
{
    const struct rank_tally *tally = balance->tally;
    const struct cluster *cluster = &tally->analysis->index->profile->cluster;
    effort_cells_begin(table, tally, rank_columns, role_columns, sizeof(struct rank_row));
    bool is_cut = limit && arrlenu(tally->ranks) > limit;
    AUTO_ARRAY struct ranked *ranking = NULL;
    uint64_t longest = 0;
    for (uint32_t i = 0; i < arrlenu(tally->ranks); i++) {
        const struct effort_split *split = &tally->ranks[i].split;
        arrput(ranking, ((struct ranked){i, is_cut ? split->of[EFFORT_COMPUTE] : 0}));
        longest = MAXIMUM(longest, effort_split_total(split));
    }
    table_rank(table, ranking, limit);
    array_each (ranked, ranking) {
        const struct tallied_rank *rank = &tally->ranks[ranked->key];
        bool is_straggler = balance_has_straggler(balance) && rank == balance->straggler;
        table_add(table,
                  &(struct rank_row){effort_cells_make(table, &rank->split, longest), rank->number,
                                     cluster->hosts[rank->host].name, rank->threads, is_straggler,
                                     rank->is_cut, name_role(balance, rank)});
    }
    AUTO_FREE char *message = describe(balance);
    AUTO_FREE char *legend = effort_cells_legend(tally);
    table->caption = memory_format("%s%s%s (%s):", message, *message ? " " : "",
                                   is_cut ? "The ranks that compute most" : "By rank", legend);
}

static void add_verdict(const struct balance *balance, struct table *table)
{
    add_balance(balance, table_add_section(table, "balance", false));
    effort_cells_note(balance->tally, &table->notices);
}

struct error *view_ranks(const struct view_request *request, struct table *table)
{
    TRY(view_require_ranks(request->analysis->index->profile));
    CLEANUP(rank_tally_deinit) struct rank_tally tally;
    rank_tally_init(&tally, request->analysis);
    struct balance balance = balance_judge(&tally);
    list_ranks(&balance, request->limit, table);
    add_verdict(&balance, table);
    return NULL;
}

void view_ranks_summarize(const struct view_request *request, const struct balance *balance,
                          struct table *table)
{
    list_ranks(balance, request->is_brief ? SUMMARY_RANKS : request->limit,
               table_add_section(table, "ranks", true));
    add_verdict(balance, table);
    if (!table->caption && table_row_count(table))
        table->caption = memory_copy_string("All ranks together, by function:");
}

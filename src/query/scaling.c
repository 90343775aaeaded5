#include "query/scaling.h"

#include <math.h>

#include "base/quantity.h"
#include "query/rank_tally.h"

// Of the busiest thread's work, for a thread to count as a worker.
#define LEAST_WORK 0.05

struct head_count {
    double ranks; // that the filters admit; 0 if the recording has none
    double threads;
    double cpus;
};

static uint64_t work_of(const struct effort_split *split)
{
    return effort_split_total(split) - split->of[EFFORT_OTHER];
}

static struct head_count count_heads(const struct rank_tally *tally, size_t run_count)
{
    const struct profile *profile = tally->analysis->index->profile;
    struct head_count count = {profile->cluster.ranks ? (double)arrlenu(tally->ranks) : 0};
    uint64_t most = 1;
    for (thread_id id = 0; id < arrlenu(profile->threads); id++)
        most = MAXIMUM(most, work_of(&tally->of_thread[id]));
    for (thread_id id = 0; id < arrlenu(profile->threads); id++)
        count.threads += (double)work_of(&tally->of_thread[id]) >= LEAST_WORK * (double)most;
    count.threads = round(count.threads / (double)run_count);
    for (host_id host = 0; host < arrlenu(profile->cluster.hosts); host++)
        count.cpus += tally->cpus_of_host[host];
    return count;
}

static bool differ_only_in_ranks(const struct head_count *heads, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!heads[i].ranks || fmax(1, round(heads[i].threads / heads[i].ranks)) !=
                                   fmax(1, round(heads->threads / heads->ranks)))
            return false;
    return true;
}

// `key` is not 0, and tells the row from all others.
static struct scaled *find_row(struct scaling *scaling, struct map *rows, uint64_t key,
                               struct scaled fresh)
{
    uint64_t *number = map_slot(rows, key);
    if (!*number || !scaling->rows) {
        fresh.times_ns = ALLOCATE(double, arrlenu(scaling->runs));
        arrput(scaling->rows, fresh);
        *number = arrlenu(scaling->rows);
    }
    return &scaling->rows[*number - 1];
}

static void add_times(struct scaling *scaling, const struct comparison *comparison, size_t side,
                      const struct rank_tally *tally, double ns_per_weight, struct map *rows)
{
    const struct call_table *calls = tally->analysis->calls;
    for (enum effort effort = 0; effort < EFFORT_COUNT; effort++)
        if (tally->all.of[effort])
            find_row(scaling, rows, map_pair(1, effort),
                     (struct scaled){SCALED_EFFORT, effort_title(effort)})
                ->times_ns[side] = (double)tally->all.of[effort] * ns_per_weight;
    for (stack_id stack = 0; stack < calls->stack_count; stack++) {
        if (!tally->of_stack[stack])
            continue;
        uint32_t call = intern_string(
            &scaling->names,
            efforts_call_name(&tally->efforts, tally->efforts.of_stack[stack].mpi_call));
        uint32_t key =
            function_match_call(&comparison->match, side, tally->analysis, calls->leaf[stack]);
        const struct matched_function *function = &comparison->match.functions[key];
        struct scaled fresh = {SCALED_FUNCTION,
                               call ? intern_text(&scaling->names, call) : function->label,
                               call ? NULL : function};
        find_row(scaling, rows, call ? map_pair(2, call) : map_pair(3, key), fresh)
            ->times_ns[side] += (double)tally->of_stack[stack] * ns_per_weight;
    }
}

static void add_elapsed(struct scaling *scaling, const struct comparison *comparison,
                        struct map *rows)
{
    array_each (side, comparison->sides)
        if (query_has_filters(side->analysis->query) || side->analysis->drops_stacks ||
            !side->analysis->index->profile->run.elapsed_ns)
            return;
    struct scaled *row =
        find_row(scaling, rows, 1, (struct scaled){SCALED_ELAPSED, "elapsed time"});
    for (size_t i = 0; i < arrlenu(comparison->sides); i++) {
        const struct compared_side *side = &comparison->sides[i];
        row->times_ns[i] =
            comparison->elapsed.measure.values
                ? comparison_mean(comparison, &comparison->elapsed.measure, i)
                : (double)side->analysis->index->profile->run.elapsed_ns / (double)side->run_count;
    }
}

static double growth_to(const struct scaling *scaling, size_t side)
{
    return (double)scaling->runs[side].size / (double)scaling->runs[scaling->smallest].size;
}

static int compare_rows(const void *left, const void *right)
{
    const struct scaled *a = left, *b = right;
    return a->kind != b->kind         ? COMPARE(a->kind, b->kind)
           : a->lost_ns != b->lost_ns ? COMPARE(b->lost_ns, a->lost_ns)
                                      : strcmp(a->name, b->name);
}

static void add_run(struct scaling *scaling, const struct comparison *comparison, size_t i,
                    const struct rank_tally *tally, struct head_count heads, struct map *rows)
{
    const struct compared_side *side = &comparison->sides[i];
    const struct profile *profile = side->analysis->index->profile;
    double workers = fmax(1, scaling->counts_ranks ? heads.ranks : heads.threads);
    double parts = workers * (double)side->run_count;
    scaling->runs[i] = (struct scaling_run){
        scaling->counts_ranks ? MAXIMUM(profile->run.job_size, arrlenu(profile->cluster.ranks))
                              : (uint64_t)workers,
        side->sample_size / parts, heads.cpus && heads.cpus < workers && !profile->lacks_cpus};
    if (scaling->runs[i].size < scaling->runs[scaling->smallest].size)
        scaling->smallest = i;
    if (scaling->runs[i].size > scaling->runs[scaling->largest].size)
        scaling->largest = i;
    add_times(scaling, comparison, i, tally, side->unit_per_weight / parts, rows);
}

struct error *scaling_init(struct scaling *scaling, const struct comparison *comparison,
                           enum scaling_law law)
{
    *scaling = (struct scaling){law};
    if (comparison->unit != METRIC_NS)
        return error_advise(error_usage("scaling is of times, which this metric is not"),
                            "Record with `--preset time` or `wall`, and leave out --metric.");
    size_t count = arrlenu(comparison->sides);
    AUTO_FREE struct rank_tally *tallies = ALLOCATE(struct rank_tally, count);
    AUTO_FREE struct head_count *heads = ALLOCATE(struct head_count, count);
    for (size_t i = 0; i < count; i++) {
        rank_tally_init(&tallies[i], comparison->sides[i].analysis);
        heads[i] = count_heads(&tallies[i], comparison->sides[i].run_count);
        arrput(scaling->runs, (struct scaling_run){0});
    }
    scaling->counts_ranks = differ_only_in_ranks(heads, count);
    CLEANUP(map_deinit) struct map rows = {0};
    add_elapsed(scaling, comparison, &rows);
    size_t cut_count = 0;
    for (size_t i = 0; i < count; i++) {
        cut_count += tallies[i].cut_count;
        scaling->missing_ranks += tallies[i].missing_count;
        add_run(scaling, comparison, i, &tallies[i], heads[i], &rows);
        rank_tally_deinit(&tallies[i]);
    }
    if (cut_count)
        return error_advise(
            error_new("the recording of %s was cut short, so the runs' times do not compare",
                      quantity_of(cut_count, "rank").text),
            "Record that run again, or pick whole ranks with --rank. `--view ranks` of `dogfish "
            "report` marks the cut ones.");
    if (scaling->smallest == scaling->largest)
        return error_advise(error_new("the runs have the same number of ranks and busy threads"),
                            "Record the program at two sizes, as with `mpirun -n 4` and `-n 8`.");
    double shrinkage = law == SCALING_STRONG ? growth_to(scaling, scaling->largest) : 1;
    array_each (row, scaling->rows)
        row->lost_ns =
            row->times_ns[scaling->largest] - row->times_ns[scaling->smallest] / shrinkage;
    array_sort(scaling->rows, compare_rows);
    return NULL;
}

void scaling_deinit(struct scaling *scaling)
{
    array_each (row, scaling->rows)
        free(row->times_ns);
    arrfree(scaling->rows);
    arrfree(scaling->runs);
    intern_deinit(&scaling->names);
}

struct scaling_point scaling_point(const struct scaling *scaling, const struct scaled *row,
                                   size_t side)
{
    double base_ns = row->times_ns[scaling->smallest], time_ns = row->times_ns[side];
    if (base_ns <= 0 || time_ns <= 0)
        return (struct scaling_point){NAN, NAN, NAN};
    double growth = growth_to(scaling, side);
    double speedup = base_ns / time_ns * (scaling->law == SCALING_WEAK ? growth : 1);
    double variance = scaling->runs[scaling->smallest].sample_ns / base_ns +
                      scaling->runs[side].sample_ns / time_ns;
    bool is_sampled = row->kind != SCALED_ELAPSED && side != scaling->smallest;
    return (struct scaling_point){speedup, speedup / growth,
                                  is_sampled ? 1.96 * sqrt(variance) : NAN};
}

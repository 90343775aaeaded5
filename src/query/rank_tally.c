#include "query/rank_tally.h"

#include "base/parse.h"
#include "base/text.h"

// Recorders write about once a second, so those that are killed together end this far apart.
#define KILLED_TOGETHER_NS UINT64_C(1200000000)

uint64_t effort_split_total(const struct effort_split *split)
{
    uint64_t total = 0;
    for (enum effort effort = 0; effort < EFFORT_COUNT; effort++)
        total += split->of[effort];
    return total;
}

static void list_ranks(struct rank_tally *tally)
{
    const struct profile *profile = tally->analysis->index->profile;
    const struct cluster *cluster = &profile->cluster;
    size_t thread_count = arrlenu(profile->threads);
    tally->rank_of = ALLOCATE(uint32_t, thread_count);
    if (!cluster->ranks) {
        arrput(tally->ranks, (struct tallied_rank){0});
        return;
    }
    AUTO_FREE bool *is_admitted = ALLOCATE(bool, arrlenu(cluster->ranks));
    for (thread_id id = 0; id < thread_count; id++) {
        const struct process *process = &profile->processes[profile->threads[id].process];
        const struct rank *rank = process->has_rank && tally->analysis->filter.threads[id]
                                      ? cluster_find_rank(cluster, process->rank)
                                      : NULL;
        tally->rank_of[id] = rank ? (uint32_t)(rank - cluster->ranks) : NO_RANK;
        if (rank)
            is_admitted[rank - cluster->ranks] = true;
    }
    AUTO_FREE uint32_t *rows = ALLOCATE(uint32_t, arrlenu(cluster->ranks));
    for (size_t i = 0; i < arrlenu(cluster->ranks); i++) {
        rows[i] = (uint32_t)arrlenu(tally->ranks);
        if (is_admitted[i])
            arrput(tally->ranks,
                   ((struct tallied_rank){cluster->ranks[i].number, cluster->ranks[i].host}));
    }
    for (thread_id id = 0; id < thread_count; id++)
        if (tally->rank_of[id] != NO_RANK)
            tally->rank_of[id] = rows[tally->rank_of[id]];
}

// UINT64_MAX if it is whole.
static uint64_t find_cut(const struct profile *profile, const struct tallied_rank *tallied)
{
    const struct rank *rank = cluster_find_rank(&profile->cluster, tallied->number);
    return !profile->cluster.members || !rank || rank->is_complete ? UINT64_MAX : rank->end_ns;
}

static void find_gaps(struct rank_tally *tally)
{
    const struct analysis *analysis = tally->analysis;
    const struct profile *profile = analysis->index->profile;
    size_t present = arrlenu(profile->cluster.ranks);
    if (present && profile->run.job_size > present && !analysis->query->ranks)
        tally->missing_count = profile->run.job_size - present;
    uint64_t latest_ns = 0;
    array_each (rank, tally->ranks)
        latest_ns = MAXIMUM(latest_ns, find_cut(profile, rank));
    array_each (rank, tally->ranks) {
        uint64_t cut_ns = find_cut(profile, rank);
        rank->is_cut = cut_ns < analysis->filter.to_ns;
        rank->is_left_out = rank->is_cut && latest_ns - cut_ns > KILLED_TOGETHER_NS;
        tally->cut_count += rank->is_cut;
        tally->left_out_count += rank->is_left_out;
        if (rank->is_cut && !rank->is_left_out)
            tally->common_end_ns = MINIMUM(tally->common_end_ns, cut_ns);
    }
}

uint64_t rank_tally_common_weight(const struct rank_tally *tally, size_t row)
{
    const struct sample_filter *filter = &tally->analysis->filter;
    uint64_t at_ns = MAXIMUM(filter->series->time_ns[row], filter->from_ns);
    uint64_t weight = at_ns < tally->common_end_ns ? rank_tally_weight(tally, row) : 0;
    if (!weight || !filter->is_timed || tally->common_end_ns == UINT64_MAX)
        return weight;
    uint64_t room_ns =
        zone_cover_clip_ns(filter->cover, filter->series->thread[row], at_ns, tally->common_end_ns);
    return MINIMUM(weight, room_ns * tally->analysis->metric.per_event);
}

enum { STACK_ASLEEP = 1, STACK_BRACKETED };

// By stack, for free().
static uint8_t *mark_stacks(const struct rank_tally *tally)
{
    const struct profile_index *index = tally->analysis->index;
    uint8_t *marks = ALLOCATE(uint8_t, index->calls.stack_count);
    for (stack_id stack = 0; stack < index->calls.stack_count; stack++) {
        struct stack_effort of = tally->efforts.of_stack[stack];
        if (of.effort == EFFORT_OTHER) {
            site_id site = index->calls.site[index->calls.leaf[stack]];
            const char *leaf = index->function_names[index->by_function.of_site[site]];
            marks[stack] = text_starts_with(leaf, "[blocked") && !of.is_unsure ? STACK_ASLEEP : 0;
        } else if (of.effort == EFFORT_MPI && of.mpi_call) {
            const char *call = efforts_call_name(&tally->efforts, of.mpi_call);
            if (!strcmp(call, "MPI_Init") || !strcmp(call, "MPI_Init_thread") ||
                !strcmp(call, "MPI_Finalize"))
                marks[stack] = STACK_BRACKETED;
        }
    }
    return marks;
}

// `is_used` is by CPU.
static void sum_events(struct rank_tally *tally, bool *is_used)
{
    // Copies, which the compiler knows that the sums do not change.
    const struct analysis analysis = *tally->analysis;
    const struct series series = *analysis.filter.series;
    const struct stack_effort *efforts = tally->efforts.of_stack;
    const uint32_t *rank_of = tally->rank_of;
    struct effort_split *of_thread = tally->of_thread;
    uint64_t *of_stack = tally->of_stack;
    const struct query *query = analysis.query;
    AUTO_FREE uint8_t *marks = mark_stacks(tally);
    bool is_clipped = tally->common_end_ns != UINT64_MAX;
    bool weighs_alike = series.type == SERIES_SAMPLES && !analysis.drops_stacks &&
                        !query_has_filters(query) && !query->cover;
    for (size_t row = analysis.filter.first; row < analysis.filter.end; row++) {
        uint64_t weight =
            weighs_alike ? analysis.metric.per_event : analysis_weight(tally->analysis, row);
        thread_id thread = series.thread[row];
        stack_id stack = series.stack[row];
        if (rank_of[thread] == NO_RANK) {
            tally->unranked += weight;
        } else if (weight && efforts[stack].effort != EFFORT_NONE) {
            of_thread[thread].of[efforts[stack].effort] += weight;
            of_stack[stack] += weight;
            is_used[series.cpu[row]] = true;
            struct tallied_rank *rank = &tally->ranks[rank_of[thread]];
            weight = is_clipped ? rank_tally_common_weight(tally, row) : weight;
            rank->common.of[efforts[stack].effort] += weight;
            rank->asleep += marks[stack] == STACK_ASLEEP ? weight : 0;
            rank->bracketed += marks[stack] == STACK_BRACKETED ? weight : 0;
        }
    }
}

static void sum_threads(struct rank_tally *tally)
{
    for (thread_id id = 0; id < arrlenu(tally->analysis->index->profile->threads); id++) {
        const struct effort_split *split = &tally->of_thread[id];
        if (!effort_split_total(split))
            continue;
        struct tallied_rank *rank = &tally->ranks[tally->rank_of[id]];
        rank->threads++;
        rank->busiest_thread = MAXIMUM(rank->busiest_thread, split->of[EFFORT_COMPUTE]);
        for (enum effort effort = 0; effort < EFFORT_COUNT; effort++)
            rank->split.of[effort] += split->of[effort];
    }
}

static void sum_stacks(struct rank_tally *tally)
{
    for (stack_id stack = 0; stack < tally->analysis->calls->stack_count; stack++) {
        struct stack_effort of = tally->efforts.of_stack[stack];
        uint64_t weight = tally->of_stack[stack];
        if (!weight)
            continue;
        tally->all.of[of.effort] += weight;
        tally->unsure.of[of.effort] += of.is_unsure ? weight : 0;
        tally->unknown_mpi += of.mpi_call == MPI_CALL_UNKNOWN ? weight : 0;
    }
}

void rank_tally_init(struct rank_tally *tally, const struct analysis *analysis)
{
    const struct profile *profile = analysis->index->profile;
    *tally = (struct rank_tally){
        analysis,
        .of_thread = ALLOCATE(struct effort_split, arrlenu(profile->threads)),
        .of_stack = ALLOCATE(uint64_t, analysis->calls->stack_count),
        .cpus_of_host = ALLOCATE(uint32_t, arrlenu(profile->cluster.hosts) + 1),
        .common_end_ns = UINT64_MAX,
    };
    efforts_init(&tally->efforts, analysis->index);
    list_ranks(tally);
    find_gaps(tally);
    AUTO_FREE bool *is_used = ALLOCATE(bool, PARSE_MAX_CPU + 1);
    sum_events(tally, is_used);
    sum_threads(tally);
    sum_stacks(tally);
    for (uint32_t cpu = 0; profile->cluster.hosts && cpu <= PARSE_MAX_CPU; cpu++)
        if (is_used[cpu])
            tally->cpus_of_host[cluster_host_of_cpu(&profile->cluster, cpu)]++;
}

void rank_tally_deinit(struct rank_tally *tally)
{
    efforts_deinit(&tally->efforts);
    arrfree(tally->ranks);
    free(tally->rank_of);
    free(tally->of_thread);
    free(tally->of_stack);
    free(tally->cpus_of_host);
    *tally = (struct rank_tally){0};
}

call_id *rank_tally_find_payers(const struct rank_tally *tally)
{
    const struct analysis *analysis = tally->analysis;
    const struct call_table *calls = analysis->calls;
    call_id *payers = ALLOCATE(call_id, calls->count);
    const bool *is_users = tally->efforts.is_users;
    for (call_id call = 1; call < calls->count; call++) {
        function_id function = analysis_function(analysis, call);
        enum module_kind kind = index_module_of(analysis->index, function)->kind;
        call_id above = payers[calls->parent[call]];
        bool is_paid_for = above && (is_users[analysis_function(analysis, above)] ||
                                     kind == MODULE_KERNEL || kind == MODULE_MARKERS);
        payers[call] = is_paid_for && !is_users[function] ? above : call;
    }
    return payers;
}

struct line_split *rank_tally_by_line(const struct rank_tally *tally)
{
    const struct grouping *lines = &tally->analysis->index->by_line;
    struct line_split *splits = ALLOCATE(struct line_split, lines->count);
    AUTO_FREE uint64_t *heaviest = ALLOCATE(uint64_t, lines->count);
    AUTO_FREE call_id *payers = rank_tally_find_payers(tally);
    CLEANUP(map_deinit) struct map of_call = {0};
    for (stack_id stack = 0; stack < tally->analysis->calls->stack_count; stack++) {
        uint64_t weight = tally->of_stack[stack];
        if (!weight)
            continue;
        struct stack_effort of = tally->efforts.of_stack[stack];
        uint32_t line = lines->of_site[rank_tally_site(tally, payers, stack)];
        splits[line].split.of[of.effort] += weight;
        uint64_t sum =
            of.mpi_call ? (*map_slot(&of_call, map_pair(line, of.mpi_call)) += weight) : 0;
        if (sum > heaviest[line]) {
            heaviest[line] = sum;
            splits[line].mpi_call = of.mpi_call;
        }
    }
    return splits;
}

struct effort_split *rank_tally_by_time(const struct rank_tally *tally, uint64_t from_ns,
                                        uint64_t step_ns, size_t count)
{
    const struct sample_filter *filter = &tally->analysis->filter;
    const struct series *series = filter->series;
    struct effort_split *steps = ALLOCATE(struct effort_split, count);
    for (size_t row = filter->first; count && row < filter->end; row++) {
        uint64_t left = rank_tally_weight(tally, row);
        if (!left)
            continue;
        enum effort effort = tally->efforts.of_stack[series->stack[row]].effort;
        uint64_t at_ns = MAXIMUM(series->time_ns[row], from_ns);
        size_t step = MINIMUM((at_ns - from_ns) / step_ns, count - 1);
        for (; filter->is_timed && left && step + 1 < count; step++) {
            uint64_t end_ns = from_ns + (step + 1) * step_ns;
            uint64_t part = zone_cover_clip_ns(filter->cover, series->thread[row], at_ns, end_ns);
            part = MINIMUM(part * tally->analysis->metric.per_event, left);
            steps[step].of[effort] += part;
            left -= part;
            at_ns = end_ns;
        }
        steps[step].of[effort] += left;
    }
    return steps;
}
